"""What a broker says about its cluster and its topics. This is the one place that asks."""

from collections.abc import Iterable
from dataclasses import dataclass
from io import BytesIO
from typing import Any

from aiokafka.conn import AIOKafkaConnection
from aiokafka.errors import BrokerResponseError, for_code
from aiokafka.protocol import metadata
from aiokafka.protocol.api import Request, RequestStruct, Response
from aiokafka.protocol.types import Boolean, CompactArray, CompactString, Int16, Int32, Schema, TaggedFields

NO_ID = bytes(16)


@dataclass(frozen=True)
class Topic:
    id: str  # a topic that is deleted and created again gets another. Empty before Apache Kafka 3.1.
    leaders: dict[int, int]  # each partition's broker, or -1
    error: type[BrokerResponseError] | None  # such as UnknownTopicOrPartitionError


@dataclass(frozen=True)
class Cluster:
    brokers: dict[int, tuple[str, int]]  # those that are up
    controller: int
    topics: dict[str, Topic]


async def read_cluster(line: AIOKafkaConnection, topics: Iterable[str], *, create: bool = False) -> Cluster:
    """With `create`, a broker that creates topics on first use does so. Raises aiokafka's errors."""
    answer = (await line.send(_Request(list(topics), create))).to_object()
    return Cluster(
        brokers={broker["node_id"]: (broker["host"], broker["port"]) for broker in answer["brokers"]},
        controller=answer["controller_id"],
        topics={
            topic["topic"]: Topic(
                id="" if topic.get("id", NO_ID) == NO_ID else topic["id"].hex(),
                leaders={partition["partition"]: partition["leader"] for partition in topic["partitions"]},
                error=for_code(topic["error_code"]) if topic["error_code"] else None,
            )
            for topic in answer["topics"]
        },
    )


# aiokafka speaks the versions of the request that have no topic ids, so version 12 is written out here.


class _Id:
    @staticmethod
    def encode(value: bytes) -> bytes:
        return value

    @staticmethod
    def decode(data: BytesIO) -> bytes:
        return data.read(len(NO_ID))


_TEXT, _NODES, _TAGS = CompactString("utf-8"), CompactArray(Int32), ("tags", TaggedFields)
_PARTITIONS = CompactArray(
    *[("error_code", Int16), ("partition", Int32), ("leader", Int32), ("leader_epoch", Int32)],
    *[("replicas", _NODES), ("isr", _NODES), ("offline_replicas", _NODES), _TAGS],
)
_TOPICS = CompactArray(
    *[("error_code", Int16), ("topic", _TEXT), ("id", _Id), ("is_internal", Boolean)],
    *[("partitions", _PARTITIONS), ("operations", Int32), _TAGS],
)


class _Answer12(Response):  # type: ignore[misc]
    API_KEY, API_VERSION = 3, 12
    SCHEMA = Schema(
        ("throttle_time_ms", Int32),
        ("brokers", CompactArray(("node_id", Int32), ("host", _TEXT), ("port", Int32), ("rack", _TEXT), _TAGS)),
        ("cluster_id", _TEXT),
        ("controller_id", Int32),
        ("topics", _TOPICS),
        _TAGS,
    )


class _Question12(RequestStruct):  # type: ignore[misc]
    API_KEY, API_VERSION, FLEXIBLE_VERSION, RESPONSE_TYPE = 3, 12, True, _Answer12
    SCHEMA = Schema(
        ("topics", CompactArray(("id", _Id), ("name", _TEXT), _TAGS)),
        ("allow_auto_topic_creation", Boolean),
        ("include_operations", Boolean),
        _TAGS,
    )


class _Request(Request[metadata.MetadataRequest_v1 | metadata.MetadataRequest_v4 | _Question12]):  # type: ignore[misc]
    API_KEY = 3

    def __init__(self, topics: list[str], create: bool) -> None:
        self._topics, self._create = topics, create

    def build(self, version: Any) -> Any:
        if version is _Question12:
            return version([(NO_ID, topic, {}) for topic in self._topics], self._create, False, {})
        return metadata.MetadataRequest(self._topics, self._create).build(version)
