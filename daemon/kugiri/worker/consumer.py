"""Faust's consumer, made to hand out each assignment whole.

No other file uses a private name of Faust, whose version pyproject.toml pins.
The aiokafka client lives in a thread of its own, so heartbeats go on while the worker is busy.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from aiokafka import TopicPartition
from aiokafka.errors import KafkaConnectionError
from faust.transport.drivers import aiokafka as driver
from faust.types import TP

from kugiri.kafka.batches import BoundedBatches
from kugiri.kafka.clients import CONSUMER_SETTINGS, Kafka
from kugiri.kafka.insides import Consumer, never_create_topics, read_batches_with
from kugiri.worker.assignment import Assignment
from kugiri.worker.settings import Settings

T = TypeVar("T")

RECONNECT_SECONDS = 0.5


class Client(Consumer):
    async def start(self) -> None:
        """Waits for a broker that has just gone. The watchdog says why, and ends the wait if the broker is in reach."""
        while True:
            try:
                await super().start()
                return
            except KafkaConnectionError:
                await asyncio.sleep(RECONNECT_SECONDS)


class _Thread(driver.AIOKafkaConsumerThread):
    logger = logging.getLogger("faust.consumer")  # or Faust's chatter would count as ours

    def _create_consumer(self, loop: asyncio.AbstractEventLoop) -> Client:
        read_batches_with(BoundedBatches)
        never_create_topics()
        kafka, settings = self.consumer.kafka, self.consumer.settings  # type: ignore[attr-defined]
        own = {
            "group_id": settings.group,
            "session_timeout_ms": round(settings.session_timeout * 1000),
            "heartbeat_interval_ms": round(min(3, settings.session_timeout / 6) * 1000),
            "rebalance_timeout_ms": round(settings.rebalance_timeout * 1000),
            "request_timeout_ms": round((settings.rebalance_timeout + 5) * 1000),  # a join waits out the rebalance
            "max_poll_interval_ms": 2**31 - 1,  # waiting for Redis is no reason to leave the group
            "metadata_max_age_ms": 10_000,  # so that added partitions are soon read
            "auto_offset_reset": "none",  # it would pass over expired posts without a word
        }
        return Client(**{**kafka.settings, **CONSUMER_SETTINGS, **own})


class AssigningConsumer(driver.Consumer):
    """Gives each assignment to `on_assigned`, and lets a rebalance go on only when that assignment is done."""

    logger = logging.getLogger("faust.consumer")

    def __init__(
        self,
        *arguments: Any,
        kafka: Kafka,
        settings: Settings,
        topic_id: str,
        on_assigned: Callable[[Assignment], Awaitable[None]],
        **keywords: Any,
    ) -> None:
        self.kafka, self.settings = kafka, settings
        self._topic_id, self._on_assigned = topic_id, on_assigned
        self.current: Assignment | None = None  # None until the group has been joined, and during a rebalance
        self._is_leaving = False
        super().__init__(*arguments, **keywords)

    async def on_partitions_assigned(self, assigned: set[TP], generation_id: int = 0) -> None:
        if not self._is_leaving:
            partitions = [TopicPartition(*each) for each in assigned]
            self.current = Assignment(self._thread._consumer, self._in_thread, partitions, self._topic_id)
            await self._on_assigned(self.current)

    async def on_partitions_revoked(self, revoked: set[TP]) -> None:
        if self.current:
            await self.current.end()
            self.current = None

    async def finish(self) -> None:
        """Ends the assignment, and takes no other."""
        self._is_leaving = True
        await self.on_partitions_revoked(set())

    async def raise_refusal(self) -> None:
        if client := self._thread._consumer:
            await self._in_thread(client.raise_refusal())

    async def commit(self, *_: Any, **__: Any) -> bool:
        """Faust would commit by its own account of acks, past any message that lacks one. The assignment commits."""
        return False

    async def verify_all_partitions_active(self) -> None:
        """Faust's check only logs. The watchdog acts."""

    def _new_consumer_thread(self) -> _Thread:
        return _Thread(self, loop=self.loop, beacon=self.beacon)

    def _in_thread(self, call: Coroutine[Any, Any, T]) -> Awaitable[T]:
        return asyncio.wrap_future(asyncio.run_coroutine_threadsafe(call, self._thread.thread_loop))
