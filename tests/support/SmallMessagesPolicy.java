import java.util.Map;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** Caps a topic's messages at 5 MB, as a managed service might. */
public class SmallMessagesPolicy implements CreateTopicPolicy {
    public void validate(RequestMetadata topic) {
        if (Long.parseLong(topic.configs().getOrDefault("max.message.bytes", "0")) > 5_000_000) {
            throw new PolicyViolationException("max.message.bytes is too high");
        }
    }

    public void configure(Map<String, ?> settings) {}

    public void close() {}
}
