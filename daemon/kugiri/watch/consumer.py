"""Reads the output topic as a consumer group, and commits only what has been delivered."""

import asyncio
import contextlib
import logging
import time
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, ConsumerRecord, TopicPartition

from kugiri.kafka.changes import ChangeReader
from kugiri.kafka.clients import REQUEST_SECONDS, BrokerError, Kafka
from kugiri.kafka.metadata import read_cluster
from kugiri.watch.destinations import Deliver
from kugiri.watch.watcher import Watcher

log = logging.getLogger(__name__)

CONTEXT_MESSAGES = 200  # of each partition, read again so that a watch judges alike before and after a restart
MESSAGES_A_TURN = 500
REMEMBERED_MATCHES = 50_000
CHECK_SECONDS, RETRY_SECONDS = 10, 2
GROUP_SETTINGS = {
    "session_timeout_ms": 10_000,
    "max_poll_interval_ms": 2**31 - 1,  # a webhook may be down for days
    "metadata_max_age_ms": 10_000,
}


@dataclass
class WatchProgress:
    """Offsets in one partition. Messages before `unreported` are only context."""

    unreported: int
    end_at_start: int


class AssignmentListener(ConsumerRebalanceListener):  # type: ignore[misc]
    """What a member knows of its partitions. It is dropped at each rebalance."""

    def __init__(self) -> None:
        self.progress: dict[TopicPartition, WatchProgress] = {}
        self.has_joined = False

    def on_partitions_revoked(self, revoked: object) -> None:
        self.progress, self.has_joined = {}, False

    def on_partitions_assigned(self, assigned: object) -> None:
        self.progress, self.has_joined = {}, True


class WatchConsumer:
    """A group that is new starts `lookback` seconds ago."""

    def __init__(
        self, kafka: Kafka, topic: str, group: str, lookback: float, watcher: Watcher, destinations: Sequence[Deliver]
    ) -> None:
        self._kafka, self._topic, self._group = kafka, topic, group
        self._since = max(time.time() - lookback, 0)
        self._watcher, self._destinations = watcher, destinations
        self._changes = ChangeReader()
        self._topic_id: str | None = None
        self._made_anew: set[int] = set()  # partitions whose commits may be those of the topic before
        self._delivered: OrderedDict[str, None] = OrderedDict()

    async def run(self, *, once: bool = False) -> None:
        """With `once`, it returns when it has dealt with the events that were there at its start."""
        said = None
        while True:
            try:
                with self._kafka.explaining(f"cannot follow {self._topic}"):
                    return await self._consume(once)
            except BrokerError as error:
                if once:
                    raise
                if said != (said := str(error)):
                    log.warning("%s; trying again", error)
                await asyncio.sleep(RETRY_SECONDS)

    async def _consume(self, once: bool) -> None:
        await self._check_topic()  # subscribing could create it, with the broker's own settings
        async with self._kafka.consumer(group_id=self._group, **GROUP_SETTINGS) as consumer:
            consumer.subscribe([self._topic], listener=(assignment := AssignmentListener()))
            checked_at = time.monotonic()
            while not (once and await self._is_done(consumer, assignment)):
                if assignment.has_joined and (new := list(consumer.assignment() - assignment.progress.keys())):
                    await asyncio.wait_for(self._take_up(consumer, assignment.progress, new), REQUEST_SECONDS)
                fetched = await consumer.getmany(timeout_ms=250, max_records=MESSAGES_A_TURN)
                await self._handle(consumer, assignment.progress, fetched)
                if time.monotonic() - checked_at > CHECK_SECONDS:
                    await self._check_topic()
                    checked_at = time.monotonic()

    async def _check_topic(self) -> None:
        """Also finds a broker that has gone, which a consumer is silent about."""
        with contextlib.closing(await self._kafka.connect()) as line:
            topic = (await read_cluster(line, [self._topic])).topics[self._topic]
        if topic.error:
            raise BrokerError(f"Kafka at {self._kafka.broker} has no topic {self._topic} ({topic.error.__name__})")
        known_id, self._topic_id = self._topic_id, topic.id
        if known_id not in (None, topic.id):
            self._made_anew = set(topic.leaders)
            raise BrokerError(f"{self._topic} has been made anew, and will be read from its start")

    async def _take_up(
        self,
        consumer: AIOKafkaConsumer,
        progress: dict[TopicPartition, WatchProgress],
        partitions: list[TopicPartition],
    ) -> None:
        firsts, ends = await consumer.beginning_offsets(partitions), await consumer.end_offsets(partitions)
        for partition in partitions:
            first, end, start = firsts[partition], ends[partition], await consumer.committed(partition)
            if partition.partition in self._made_anew or (start or 0) > end:
                start = first
            elif start is None:
                start = await self._offset_of_lookback(consumer, partition, end) if self._since else first
            elif start < first:
                log.warning("%d events expired unread", first - start, extra={"partition": partition.partition})
            await consumer.commit({partition: start})  # or a restart would look back from a later time
            self._made_anew.discard(partition.partition)
            progress[partition] = WatchProgress(start, end)
            consumer.seek(partition, max(start - CONTEXT_MESSAGES, first))
        log.info("watching %s", self._topic, extra={"group": self._group, "partitions": len(progress)})

    async def _offset_of_lookback(self, consumer: AIOKafkaConsumer, partition: TopicPartition, end: int) -> int:
        found = (await consumer.offsets_for_times({partition: int(self._since * 1000)}))[partition]
        return int(found.offset) if found else end

    async def _handle(
        self,
        consumer: AIOKafkaConsumer,
        progress: dict[TopicPartition, WatchProgress],
        fetched: dict[TopicPartition, list[ConsumerRecord]],
    ) -> None:
        earlier: list[ConsumerRecord] = []
        fresh: list[ConsumerRecord] = []
        for partition in fetched.keys() & progress.keys():  # the others are fetched again once they are taken up
            own = progress[partition]
            for message in fetched[partition]:
                (earlier if message.offset < own.unreported else fresh).append(message)
                if message.offset >= own.unreported:
                    own.unreported = 0  # the context is over, even if the offsets should start again
        if not earlier and not fresh:
            return
        matches = await asyncio.to_thread(self._watcher.follow, self._changes.read(fresh), self._changes.read(earlier))
        if matches := [match for match in matches if match.id not in self._delivered]:
            for deliver in self._destinations:
                await deliver(matches)
        self._delivered.update(dict.fromkeys(match.id for match in matches))
        while len(self._delivered) > REMEMBERED_MATCHES:
            self._delivered.popitem(last=False)
        if offsets := {TopicPartition(message.topic, message.partition): message.offset + 1 for message in fresh}:
            await asyncio.wait_for(consumer.commit(offsets), REQUEST_SECONDS)

    async def _is_done(self, consumer: AIOKafkaConsumer, assignment: AssignmentListener) -> bool:
        progress = assignment.progress
        if not assignment.has_joined or consumer.assignment() != progress.keys():
            return False
        return all([await consumer.position(partition) >= own.end_at_start for partition, own in progress.items()])
