"""Reads the output topic into the history, and comes back by itself after any failure of the broker."""

import asyncio
import contextlib
import logging
import time
from typing import Literal

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.conn import AIOKafkaConnection
from msgspec import Struct

from kugiri.dashboard.panels.traffic import SAMPLED_EVENTS
from kugiri.dashboard.recorder import Recorder
from kugiri.errors import DatabaseFileError
from kugiri.kafka.clients import REQUEST_SECONDS, BrokerError, Kafka
from kugiri.kafka.metadata import read_cluster

log = logging.getLogger(__name__)

MESSAGES_A_TURN = 500
CHECK_SECONDS = 1


class FollowerState(Struct, frozen=True):
    state: Literal["connecting", "waiting", "live", "disconnected", "unwritable"]
    problem: str | None = None


class TopicLayout(Struct, frozen=True):
    topic_id: str
    partitions: frozenset[TopicPartition]
    state: FollowerState


class Follower:
    """In no consumer group, so any number of dashboards each see everything. It creates no topic and commits nothing.

    It starts where the history left off, or else with the last `recent` messages, or with all.
    """

    def __init__(self, kafka: Kafka, recorder: Recorder, recent: int | None) -> None:
        self._kafka, self._recorder, self._recent = kafka, recorder, recent
        self.connection = FollowerState("connecting")
        self.unread = 0

    async def run(self) -> None:
        while True:
            try:
                with self._kafka.explaining("lost the connection"):
                    await self._follow()
            except (BrokerError, DatabaseFileError) as error:
                self._report(
                    FollowerState("unwritable" if isinstance(error, DatabaseFileError) else "disconnected", str(error))
                )
                await asyncio.sleep(CHECK_SECONDS)

    async def _follow(self) -> None:
        """Returns when the topic changes. A consumer is silent about a dead broker, so a second connection asks."""
        with contextlib.closing(await self._kafka.connect()) as line:
            layout = await self._layout(line)
            async with self._kafka.consumer() as consumer:
                if layout.partitions:
                    await asyncio.wait_for(self._assign(consumer, layout), REQUEST_SECONDS)
                while await self._layout(line) == layout:
                    if self.connection.state != "unwritable":  # which only a write can disprove
                        self._report(layout.state)
                    await (self._read(consumer, layout) if layout.partitions else asyncio.sleep(CHECK_SECONDS))

    async def _layout(self, line: AIOKafkaConnection) -> TopicLayout:
        name = self._recorder.topic
        topic = (await read_cluster(line, [name])).topics[name]
        partitions = frozenset(TopicPartition(name, number) for number in topic.leaders)
        cause = topic.error.__name__ if topic.error else "no partitions"
        state = FollowerState("live") if partitions else FollowerState("waiting", f"no topic {name}: {cause}")
        return TopicLayout(topic.id, partitions, state)

    async def _assign(self, consumer: AIOKafkaConsumer, layout: TopicLayout) -> None:
        partitions = list(layout.partitions)
        consumer.assign(partitions)
        firsts, ends = await consumer.beginning_offsets(partitions), await consumer.end_offsets(partitions)
        saved = await asyncio.to_thread(self._recorder.positions, layout.topic_id)
        for partition in partitions:
            first, end, offset = firsts[partition], ends[partition], saved.get(partition.partition)
            if offset is None or offset > end:  # or the topic has been made anew, on a broker that gives it no id
                # The newest events may all be in one partition.
                offset = end - max(self._recent // len(partitions), SAMPLED_EVENTS) if self._recent else first
            elif offset < first:
                log.warning("%d events expired unread", first - offset, extra={"partition": partition.partition})
            consumer.seek(partition, max(offset, first))

    async def _read(self, consumer: AIOKafkaConsumer, layout: TopicLayout) -> None:
        until = time.monotonic() + CHECK_SECONDS
        while time.monotonic() < until:
            fetched = await consumer.getmany(timeout_ms=CHECK_SECONDS * 1000, max_records=MESSAGES_A_TURN)
            if messages := [message for batch in fetched.values() for message in batch]:
                await self._recorder.record(messages, layout.topic_id)
                self._report(layout.state)
            positions = {
                each: await asyncio.wait_for(consumer.position(each), REQUEST_SECONDS) for each in layout.partitions
            }
            self.unread = sum(max((consumer.highwater(each) or 0) - at, 0) for each, at in positions.items())

    def _report(self, connection: FollowerState) -> None:
        if connection != self.connection:
            level = logging.WARNING if connection.problem else logging.INFO
            log.log(level, "%s", connection.problem or f"reading {self._recorder.topic}")
        self.connection = connection
