"""What a worker is told beside the segmenting options."""

from dataclasses import dataclass

from kugiri.errors import OptionError
from kugiri.kafka.topics import PARTITIONS, TOPIC_MESSAGE_BYTES


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Times are in seconds."""

    input_topic: str = "posts"
    output_topic: str = "segments"
    dead_letter_topic: str = "posts.dead"
    partitions: int = PARTITIONS
    group: str = "kugiri"
    max_wait: float = 5
    session_timeout: float = 20
    stall_timeout: float = 120
    max_event_bytes: int = TOPIC_MESSAGE_BYTES
    max_failures: int = 50
    web_host: str = "127.0.0.1"
    web_port: int = 6066

    def __post_init__(self) -> None:
        if len(set(self.topics)) < len(self.topics):
            raise OptionError("the input, output and dead-letter topics must be three different topics")
        if not self.group:
            raise OptionError("--group must not be empty")
        # Written so that NaN fails each test.
        if not self.max_wait >= 0:
            raise OptionError("--max-wait must be 0 or more seconds, or inf")
        if not 1 <= self.session_timeout <= 3600:
            raise OptionError("--session-timeout must be from 1 to 3600 seconds")
        if not self.stall_timeout >= 1:
            raise OptionError("--stall-timeout must be 1 or more seconds")

    @property
    def topics(self) -> tuple[str, str, str]:
        return self.input_topic, self.output_topic, self.dead_letter_topic

    @property
    def rebalance_timeout(self) -> float:
        """How long the group waits for a member to flush and rejoin."""
        return max(30, self.session_timeout)
