"""The posts that are waiting for a worker, and why."""

import asyncio
import contextlib
import time
from collections import deque
from collections.abc import Mapping
from typing import Literal, NamedTuple

from aiokafka import TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import KafkaError, UnknownTopicOrPartitionError
from msgspec import Struct

from kugiri.concepts.store.connection import RedisConnection
from kugiri.errors import KugiriError
from kugiri.kafka.clients import REQUEST_SECONDS, Kafka
from kugiri.kafka.metadata import read_cluster

Cause = Literal["no_worker", "redis_down", "redis_full", "stalled", "behind"]

USUAL_WAIT_SECONDS = 12  # a batch may stay open for --max-wait, and its commit follows
_FULL_SHARE = 0.98


class Backlog(Struct):
    posts: int
    cause: Cause | None  # None while they wait no longer than usual
    detail: str | None = None


class Offsets(NamedTuple):
    time: float
    done: Mapping[TopicPartition, int]
    ends: Mapping[TopicPartition, int]


class BacklogGauge:
    """Compares the workers' commits with the ends of the input topic. It never joins their group."""

    def __init__(self, kafka: Kafka, topic: str, group: str, redis_url: str | None) -> None:
        self._kafka, self._topic, self._group = kafka, topic, group
        self._redis = RedisConnection(redis_url) if redis_url else None
        self._earlier: deque[Offsets] = deque(maxlen=100)

    async def measure(self) -> Backlog:
        with self._kafka.explaining(f"cannot see how many posts wait in {self._topic}"):
            async with asyncio.timeout(REQUEST_SECONDS):
                now = await self._offsets()
                self._earlier.append(now)
                if not (posts := sum(max(end - now.done[each], 0) for each, end in now.ends.items())):
                    return Backlog(0, None)
                if await self._has_no_worker():
                    return Backlog(posts, "no_worker")
        return Backlog(posts, *await asyncio.to_thread(self._redis_trouble) or (self._slowness(now), None))

    async def _offsets(self) -> Offsets:
        with contextlib.closing(await self._kafka.connect()) as line:
            topic = (await read_cluster(line, [self._topic])).topics[self._topic]
        if topic.error not in (None, UnknownTopicOrPartitionError):
            raise topic.error(self._topic)
        if not (partitions := [TopicPartition(self._topic, number) for number in topic.leaders]):
            return Offsets(time.monotonic(), {}, {})
        async with self._kafka.consumer(group_id=self._group) as consumer:
            ends, firsts = await consumer.end_offsets(partitions), await consumer.beginning_offsets(partitions)
            done = {each: max(await consumer.committed(each) or 0, firsts[each]) for each in partitions}
        return Offsets(time.monotonic(), done, ends)

    async def _has_no_worker(self) -> bool:
        """False too where the broker will not say."""
        with contextlib.suppress(KafkaError, KugiriError, NotImplementedError):
            async with self._kafka.started(AIOKafkaAdminClient) as admin:
                [answer] = await admin.describe_consumer_groups([self._group])
                return any(not group["error_code"] and not group["members"] for group in answer.to_object()["groups"])
        return False

    def _redis_trouble(self) -> tuple[Cause, str | None] | None:
        try:
            memory = self._redis.memory() if self._redis else {}
        except KugiriError as error:
            return "redis_down", str(error)
        is_full = memory.get("maxmemory") and memory["used_memory"] >= _FULL_SHARE * memory["maxmemory"]
        return (
            ("redis_full", None) if is_full and not str(memory.get("maxmemory_policy")).startswith("allkeys") else None
        )

    def _slowness(self, now: Offsets) -> Cause | None:
        """Whether a post that was there a while ago is still waiting, and if so whether any has been done since."""
        then = next((each for each in reversed(self._earlier) if now.time - each.time >= USUAL_WAIT_SECONDS), None)
        if not then or all(done >= min(then.ends.get(each, 0), now.ends[each]) for each, done in now.done.items()):
            return None
        return "stalled" if now.done == then.done else "behind"
