"""Creates the topics that are missing, where the broker allows it."""

import asyncio
import contextlib
import logging
from collections.abc import Iterable

from aiokafka import errors
from aiokafka.conn import AIOKafkaConnection
from aiokafka.protocol.admin import CreateTopicsRequest, DescribeConfigsRequest

from kugiri.errors import KugiriError
from kugiri.kafka.clients import REQUEST_SECONDS, BrokerError, Kafka
from kugiri.kafka.metadata import Cluster, Topic, read_cluster

log = logging.getLogger(__name__)

PARTITIONS = 6  # the most workers that can share the topic
TOPIC_MESSAGE_BYTES = 16 << 20  # holds the largest post, and its event
SMALLER_MESSAGE_BYTES = (8 << 20, 4 << 20, 2 << 20, None)  # where a policy refuses that. None is the cluster's default.
APPEAR_SECONDS = 5
CLUSTER_DEFAULT = -1
_BROKER_RESOURCE = 4
_ON_ITS_WAY = (errors.UnknownTopicOrPartitionError, errors.LeaderNotAvailableError)
_REFUSED_SETTING = (errors.PolicyViolationError, errors.InvalidConfigurationError, errors.InvalidRequestError)
_UNSUPPORTED = (errors.IncompatibleBrokerVersion, NotImplementedError)


class MissingTopicError(KugiriError):
    """A topic does not exist and cannot be created, or we may not see it."""


async def ensure_topics(kafka: Kafka, topics: Iterable[str], partitions: int = PARTITIONS) -> dict[str, Topic]:
    """Raises BrokerError if the broker does not answer, and MissingTopicError if it will not have the topics."""
    names = sorted(set(topics))
    with contextlib.closing(await kafka.connect()) as line, kafka.explaining("cannot list the topics"):
        cluster = await read_cluster(line, names)
        missing = [name for name in names if cluster.topics[name].error is errors.UnknownTopicOrPartitionError]
        refusals = await _create(kafka, cluster, missing, partitions) if missing else {}
        for _ in range(APPEAR_SECONDS * 5):
            if not any(topic.error in _ON_ITS_WAY for topic in cluster.topics.values()):
                break
            await asyncio.sleep(0.2)
            # Asking creates a topic on some brokers that refuse, or lack, the request to create one.
            cluster = await read_cluster(line, names, create=bool(refusals))
    if absent := {name: topic.error for name, topic in cluster.topics.items() if topic.error}:
        causes = ", ".join(f"{name} ({refusals.get(name) or error.__name__})" for name, error in absent.items())
        if errors.TopicAuthorizationFailedError in absent.values():
            raise MissingTopicError(f"Kafka at {kafka.broker} has no ACL that lets us use these topics: {causes}")
        if not refusals:  # they were deleted again, or the broker is slow
            raise BrokerError(f"Kafka at {kafka.broker}: these topics have not appeared: {causes}")
        raise MissingTopicError(f"Kafka at {kafka.broker} lacks these topics, and did not let us create them: {causes}")
    if missing:
        log.info("created topics: %s", ", ".join(missing))
    return cluster.topics


async def _create(kafka: Kafka, cluster: Cluster, topics: list[str], partitions: int) -> dict[str, str]:
    """Gives the broker's reason for each topic that it refused."""
    if cluster.controller not in cluster.brokers:
        return dict.fromkeys(topics, "")
    replicas = await _replicas(kafka, cluster)
    with contextlib.closing(await kafka.connect(cluster.brokers[cluster.controller])) as line:
        try:
            refusals = {topic: await _create_one(line, topic, partitions, replicas) for topic in topics}
        except _UNSUPPORTED:
            return dict.fromkeys(topics, "")
    return {topic: refusal for topic, refusal in refusals.items() if refusal}


async def _replicas(kafka: Kafka, cluster: Cluster) -> int:
    """The cluster's default, even while a broker is down. Where that is less, as many as there are, up to three."""
    wanted = [(_BROKER_RESOURCE, str(cluster.controller), ["default.replication.factor"])]
    line = await kafka.connect(cluster.brokers[cluster.controller])
    with contextlib.closing(line), contextlib.suppress(errors.KafkaConnectionError, *_UNSUPPORTED):
        for *_, settings in (await line.send(DescribeConfigsRequest(wanted))).resources:
            for name, value, *_ in settings:
                if name == "default.replication.factor":
                    return max(int(value), min(3, len(cluster.brokers)))
    return CLUSTER_DEFAULT  # the broker will not tell us


async def _create_one(line: AIOKafkaConnection, topic: str, partitions: int, replicas: int) -> str | None:
    for limit in TOPIC_MESSAGE_BYTES, *SMALLER_MESSAGE_BYTES:
        settings = [("max.message.bytes", str(limit))] if limit else []
        request = CreateTopicsRequest([(topic, partitions, replicas, [], settings)], REQUEST_SECONDS * 1000, False)
        [(_, code, *text)] = (await line.send(request)).topic_errors
        error = errors.for_code(code)
        if error not in _REFUSED_SETTING:
            break
    if error is errors.NoError and limit != TOPIC_MESSAGE_BYTES:
        log.warning("the cluster allows %s only smaller messages than the largest posts and events need", topic)
    if error in (errors.NoError, errors.TopicAlreadyExistsError):
        return None
    if error is errors.InvalidReplicationFactorError or error.retriable:  # until enough brokers are back
        raise error(*text)
    return ": ".join(filter(None, [error.__name__, *text]))
