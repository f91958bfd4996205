"""Creates the topics that are missing, where the broker allows it."""

import asyncio
import logging
from collections.abc import Iterable

from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.errors import KafkaError, LeaderNotAvailableError, NoError, UnknownTopicOrPartitionError, for_code
from aiokafka.protocol.metadata import MetadataRequest

from kugiri.errors import KugiriError
from kugiri.kafka.clients import Kafka

log = logging.getLogger(__name__)

PARTITIONS = 6  # the most workers that can share the topic
TOPIC_MESSAGE_BYTES = 16 << 20  # holds the largest post, and its event
APPEAR_SECONDS = 5


class MissingTopicError(KugiriError):
    """A topic does not exist and cannot be created."""


async def ensure_topics(kafka: Kafka, topics: Iterable[str], partitions: int = PARTITIONS) -> None:
    """Raises BrokerError if the broker does not answer, and MissingTopicError if it will not have the topics."""
    async with kafka.started(AIOKafkaAdminClient) as admin:
        with kafka.explaining("cannot list the topics"):
            existing = {topic["topic"] for topic in await admin.describe_topics() if not topic["error_code"]}
            if not (missing := sorted(set(topics) - existing)):
                return
            refusals = await _create(admin, missing, partitions)
    if absent := await _wait_for(kafka, missing):
        causes = ", ".join(f"{topic} ({refusals.get(topic, cause)})" for topic, cause in absent.items())
        raise MissingTopicError(f"Kafka at {kafka.broker} lacks these topics, and did not let us create them: {causes}")
    log.info("created topics: %s", ", ".join(missing))


async def _create(admin: AIOKafkaAdminClient, topics: list[str], partitions: int) -> dict[str, str]:
    """Gives the broker's reason for each topic that it refused."""
    cluster = await admin.describe_cluster()
    if cluster["controller_id"] not in [broker["node_id"] for broker in cluster["brokers"]]:
        return {}
    replicas, settings = min(3, len(cluster["brokers"])), {"max.message.bytes": str(TOPIC_MESSAGE_BYTES)}
    try:
        answer = await admin.create_topics([NewTopic(t, partitions, replicas, topic_configs=settings) for t in topics])
    except (KafkaError, NotImplementedError):  # a broker without this request may still create topics on first use
        return {}
    return {
        topic: ": ".join(filter(None, [for_code(code).__name__, *text]))
        for topic, code, *text in answer.topic_errors
        if code
    }


async def _wait_for(kafka: Kafka, topics: list[str]) -> dict[str, str]:
    """Asks for the topics by name, which creates them on some brokers. Gives those that do not appear, and why."""
    on_their_way = {UnknownTopicOrPartitionError, LeaderNotAvailableError}
    connection = await kafka.connect()
    try:
        for _ in range(APPEAR_SECONDS * 5):
            with kafka.explaining("cannot list the topics"):
                answer = await connection.send(MetadataRequest(topics))
            errors = {topic: for_code(code) for code, topic, *_ in answer.topics if code != NoError.errno}
            if on_their_way.isdisjoint(errors.values()):
                break
            await asyncio.sleep(0.2)
    finally:
        connection.close()
    return {topic: error.__name__ for topic, error in errors.items()}
