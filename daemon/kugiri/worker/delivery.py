"""The loop that keeps the promise: learn in Redis, send, await confirmation, and only then ack, in order."""

import asyncio
import functools
import itertools
import time
from collections import deque
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from faust.types import EventT

from kugiri.errors import StoreUnavailableError
from kugiri.kafka.clients import BrokerError
from kugiri.kafka.messages import Incoming, size_of
from kugiri.worker import metrics
from kugiri.worker.consumer import ConfirmingConsumer
from kugiri.worker.health import Cause, Health
from kugiri.worker.memory import return_free_pages
from kugiri.worker.outbox import Outbox
from kugiri.worker.processing import Job, Processor

T = TypeVar("T")

# The pipeline is far cheaper a post on many posts at once, so arrivals gather for a moment.
GATHER_SECONDS = 0.2
GROUP_BYTES = 512 << 10
# What may wait for an open batch. Both are below the limits in commit_points.py, at which fetching stops.
HELD_BYTES = 1 << 20
HELD_MESSAGES = 2000
FETCH_SECONDS = 0.1  # how much of a post's time in Kafka counts towards --max-wait; clocks differ, so no more
STORE_CHECK_SECONDS = 2
RETRY_SECONDS = 1


class Delivery:
    def __init__(self, outbox: Outbox, health: Health, max_wait: float) -> None:
        self._outbox, self._health, self._max_wait = outbox, health, max_wait
        self._thread = ThreadPoolExecutor(1, "pipeline")
        self._inbox: deque[Job] = deque()  # taken from Faust
        self._started: deque[Job] = deque()  # handed to the processor
        self._store_checked_at = 0.0

    def __len__(self) -> int:
        return len(self._inbox) + len(self._started)

    def take(self, event: EventT[Any]) -> None:
        message: Incoming = event.message  # type: ignore[assignment]
        on_the_way = min(max(time.time() - (event.message.timestamp or 0), 0), FETCH_SECONDS)
        self._inbox.append(Job(event, message, size_of(message), time.monotonic() - on_the_way))

    async def prepare(self, create_processor: Callable[[], Processor]) -> None:
        """Loads the model and waits for Redis."""
        self._processor = await self._in_thread(create_processor)
        await self._persist("redis", self._check_store, lambda: True)

    async def run(self, consumer: ConfirmingConsumer) -> None:
        while True:
            if not await self._step(consumer):
                await self._let_go()
            if not self._inbox:
                await asyncio.sleep(self._pause())

    async def _step(self, consumer: ConfirmingConsumer) -> bool:
        """False if the partitions are going and what we hold cannot be delivered, or is another worker's by now."""

        def assigned() -> bool:
            return consumer.flow_active

        if consumer.is_evicted and not assigned():
            return False
        overfull = len(self._started) >= HELD_MESSAGES or sum(job.size for job in self._started) >= HELD_BYTES
        if group := [] if overfull else self._next_group():
            self._started.extend(group)
            await self._in_thread(self._processor.read, group)
        flush = "size" if overfull else self._flush_reason(consumer)
        advance = functools.partial(self._in_thread, self._processor.advance, flush)
        if (group or flush) and not await self._persist("redis", advance, assigned):
            return False
        if finished := list(itertools.takewhile(lambda job: job.result, self._started)):
            if not await self._persist("delivery", lambda: self._outbox.send(finished), assigned):
                return False
            for job in finished:
                consumer.confirm(job.event.message)
                self._started.popleft().event.ack()
        if time.monotonic() - self._store_checked_at > STORE_CHECK_SECONDS and assigned():
            return_free_pages()
            return await self._persist("redis", self._check_store, assigned)
        return True

    def _next_group(self) -> list[Job]:
        group, size = [], 0
        while self._inbox and size < GROUP_BYTES:
            group.append(self._inbox.popleft())
            size += group[-1].size
        return group

    def _flush_reason(self, consumer: ConfirmingConsumer) -> str | None:
        if self._inbox or not self._started:
            return None
        if not consumer.flow_active:  # a rebalance or a stop, which waits for our acks
            return "flush"
        return "wait" if time.monotonic() >= self._started[0].arrived + self._max_wait else None

    def _pause(self) -> float:
        if self._started:
            return min(GATHER_SECONDS, self._started[0].arrived + self._max_wait - time.monotonic())
        return min(GATHER_SECONDS, max(self._max_wait / 2, 0.01))

    async def _let_go(self) -> None:
        """Frees the rebalance or the stop. Nothing here is confirmed, so the partitions' next reader gets it all."""
        for jobs in (self._started, self._inbox):
            while jobs:
                jobs.popleft().event.ack()
        self._health.resumed("delivery")  # nothing is left to send
        await self._in_thread(self._processor.forget)

    async def _persist(self, cause: Cause, attempt: Callable[[], Awaitable[None]], go_on: Callable[[], bool]) -> bool:
        while True:
            try:
                await attempt()
            except (StoreUnavailableError, BrokerError) as error:
                self._health.waiting(cause, str(error))
                if not go_on():
                    return False
                await asyncio.sleep(RETRY_SECONDS)
            else:
                self._health.resumed(cause)
                return True

    async def _check_store(self) -> None:
        stats = await self._in_thread(self._processor.pipeline.store.stats)
        metrics.STORE_WORDS.set(stats.words)
        metrics.STORE_BYTES.set(stats.bytes)
        self._store_checked_at = time.monotonic()

    async def _in_thread(self, call: Callable[..., T], *arguments: Any) -> T:
        with self._health.working():
            return await asyncio.wrap_future(self._thread.submit(call, *arguments))
