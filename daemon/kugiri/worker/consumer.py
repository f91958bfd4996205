"""Faust's consumer, fetching by bytes and committing by confirmed offsets.

It leans on the insides of the Faust and aiokafka versions that pyproject.toml pins. The aiokafka client lives
in a thread of its own, so heartbeats go on while the event loop is busy.
"""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Coroutine, Mapping
from typing import Any, TypeVar

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import CommitFailedError
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, Message

from kugiri.kafka.clients import CLIENT_ERRORS, CONSUMER_SETTINGS, Kafka
from kugiri.kafka.messages import size_of
from kugiri.worker.commit_points import CommitPoints
from kugiri.worker.progress import Progress, read_progress
from kugiri.worker.settings import Settings

log = logging.getLogger(__name__)
T = TypeVar("T")

FETCH_BYTES = 512 << 10
FETCH_MESSAGES = 500
CALL_SECONDS = 5


class _Thread(driver.AIOKafkaConsumerThread):
    logger = logging.getLogger("faust.consumer")  # or Faust's chatter would count as ours

    def _create_consumer(self, loop: asyncio.AbstractEventLoop) -> AIOKafkaConsumer:
        kafka, settings = self.consumer.kafka, self.consumer.settings  # type: ignore[attr-defined]
        group = {
            "group_id": settings.group,
            "session_timeout_ms": round(settings.session_timeout * 1000),
            "heartbeat_interval_ms": round(min(3, settings.session_timeout / 6) * 1000),
            "rebalance_timeout_ms": round(settings.rebalance_timeout * 1000),
            "request_timeout_ms": round((settings.rebalance_timeout + 5) * 1000),  # a join waits out the rebalance
            "max_poll_interval_ms": 2**31 - 1,  # waiting for Redis is no reason to leave the group
        }
        return AIOKafkaConsumer(**{**kafka.settings, **CONSUMER_SETTINGS, **group})


class ConfirmingConsumer(driver.Consumer):
    logger = logging.getLogger("faust.consumer")

    def __init__(self, *arguments: Any, kafka: Kafka, settings: Settings, **keywords: Any) -> None:
        self.kafka, self.settings = kafka, settings
        self.commit_points = CommitPoints()
        self.committed_at = time.monotonic()
        self.is_evicted = False  # the group has gone on without us, and refuses our commits
        self._committed: dict[TopicPartition, int] = {}
        self._committing = asyncio.Lock()
        super().__init__(*arguments, **keywords)

    @property
    def is_connected(self) -> bool:
        return self._thread._consumer is not None and self._client._coordinator is not None

    def confirm(self, message: Message) -> None:
        """The message's event, tombstone or dead letter has reached the broker."""
        self.commit_points.confirmed(message.tp, message.offset)

    async def inspect(self) -> Progress:
        return await self._in_thread(read_progress(self._client, self.commit_points.offsets(), self._committed))

    async def commit(self, *_: Any, **__: Any) -> bool:
        async with self._committing:  # Faust would skip the last commit if a timed one is under way
            return await self._commit_ledger()

    async def _commit_ledger(self) -> bool:
        self._acked.clear()  # Faust's own account, which would grow
        self._acked_index.clear()
        points = self.commit_points.offsets()
        if points == self._committed or not points:
            return False
        try:
            await self._in_thread(self._client.commit(points))
        except CLIENT_ERRORS as error:  # the next commit covers it, or the posts are redelivered
            self.is_evicted = isinstance(error, CommitFailedError)
            log.warning("could not commit offsets: %s", type(error).__name__)
            return False
        self._committed, self.committed_at, self.is_evicted = points, time.monotonic(), False
        return True

    async def on_partitions_revoked(self, revoked: set[TP]) -> None:
        self.stop_flow()  # Faust would not if we had no partitions
        await super().on_partitions_revoked(revoked)  # waits for the agent's acks, then commits
        # The client starts each assignment at the committed offsets.
        self.commit_points, self._committed, self.is_evicted = CommitPoints(), {}, False

    async def perform_seek(self) -> None:
        """Faust calls this after it has dropped what it fetched."""
        if not self.unacked:  # else the assignment is ending, and what the agent holds may yet be confirmed
            await self._in_thread(self._seek_back(self.commit_points.rewind()))

    async def _drain_messages(self, fetcher: Any) -> None:
        """Faust's loop, less its gap tracking and the four tasks that it starts for each message."""
        while not (self.should_stop or fetcher.should_stop):
            async for _, message in self.getmany(timeout=1.0):
                await self.callback(message)

    async def _getmany(self, active_partitions: Any, timeout: float) -> Mapping[TP, list[Any]]:
        if self.commit_points.is_full or not self.flow_active:
            await asyncio.sleep(0.05)
            return {}
        fetching = asyncio.run_coroutine_threadsafe(self._fetch(timeout), self._thread.thread_loop)
        rebalances, records = await asyncio.wrap_future(fetching)
        if rebalances != self.app.rebalancing_count:  # they belong to an assignment that has ended
            return {}
        for partition, batch in records.items():
            for record in batch:
                self.commit_points.fetched(partition, record.offset, size_of(record))
        return records

    async def _fetch(self, timeout: float) -> tuple[int, dict[TopicPartition, list[ConsumerRecord]]]:
        """Takes a few records at a time, since a small compressed fetch can hold many huge posts."""
        records: dict[TopicPartition, list[ConsumerRecord]] = defaultdict(list)
        size = count = 0
        while size < FETCH_BYTES and count < FETCH_MESSAGES:
            more = await self._client.getmany(timeout_ms=0 if count else timeout * 1000, max_records=8)
            if not more:
                break
            for partition, batch in more.items():
                records[partition] += batch
                size, count = size + sum(map(size_of, batch)), count + len(batch)
        return self.app.rebalancing_count, dict(records)

    async def _seek_back(self, points: Mapping[TopicPartition, int]) -> None:
        for partition in self._client.assignment() & points.keys():
            self._client.seek(partition, points[partition])

    async def _in_thread(self, call: Coroutine[Any, Any, T]) -> T:
        running = asyncio.run_coroutine_threadsafe(call, self._thread.thread_loop)
        return await asyncio.wait_for(asyncio.wrap_future(running), CALL_SECONDS)

    @property
    def _client(self) -> AIOKafkaConsumer:
        return self._thread._ensure_consumer()

    def _new_consumer_thread(self) -> _Thread:
        return _Thread(self, loop=self.loop, beacon=self.beacon)

    async def verify_all_partitions_active(self) -> None:
        """Faust's check only logs. The watchdog acts."""
