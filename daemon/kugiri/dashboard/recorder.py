"""Keeps the history current: it stores what the follower reads, and erases what is past the retention."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable, Sequence

from aiokafka import ConsumerRecord

from kugiri.dashboard.panels.traffic import RESTORED_ARRIVALS, Traffic
from kugiri.errors import DatabaseFileError
from kugiri.history.history import History
from kugiri.history.store.listing import Arrival, last_arrivals
from kugiri.history.store.positions import load_positions, save_positions
from kugiri.history.store.writing import WriteOutcome
from kugiri.kafka.changes import ChangeReader
from kugiri.posts.limits import MIB

log = logging.getLogger(__name__)

MEMORY_POSTS, MEMORY_BYTES = 10_000, 128 * MIB  # of a history with no file
HELD_POSTS, HELD_SECONDS = 600, 120
TRIM_SECONDS = 10


class Recorder:
    """`revision` counts all changes to the history, and `withdrawals` those that made something shown untrue."""

    def __init__(self, history: History, topic: str) -> None:
        self.history, self.topic = history, topic
        self.changes = ChangeReader()
        self.revision = self.withdrawals = time.time_ns() // 1000  # so that a page notices a restart
        self.on_withdrawal: Callable[[set[str]], None] = lambda post_ids: None
        self._held: dict[str, float] = {}
        with history.database.transaction() as db:
            self.traffic = Traffic(last_arrivals(db, RESTORED_ARRIVALS))

    def positions(self, topic_id: str) -> dict[int, int]:
        with self.history.database.transaction() as db:
            return load_positions(db, self.topic, topic_id)

    async def record(self, messages: Sequence[ConsumerRecord], topic_id: str) -> None:
        outcome = await asyncio.to_thread(self._store, messages, topic_id)
        self.traffic.count(Arrival(c.time, c.delay, len(c.event.segments)) for c in outcome.added if c.event)
        self.revision += 1
        if outcome.withdrawn:
            self.withdrawals += 1
            self.on_withdrawal(outcome.withdrawn)
        await self._trim()

    def hold(self, keys: Iterable[str]) -> None:
        """Keeps the posts that a page has open, or paused, though a fast feed would push them out of memory."""
        now = time.monotonic()
        for key in keys:
            self._held.pop(key, None)
            self._held[key] = now
        self._held = dict(list(self._held.items())[-HELD_POSTS:])

    async def keep_trimmed(self) -> None:
        while True:
            try:
                await self._trim()
            except DatabaseFileError as error:
                log.warning("%s", error)
            await asyncio.sleep(TRIM_SECONDS)

    async def _trim(self) -> None:
        held = [key for key, asked_at in self._held.items() if time.monotonic() - asked_at < HELD_SECONDS]
        if await asyncio.to_thread(self.history.trim, held):
            self.revision += 1

    def _store(self, messages: Sequence[ConsumerRecord], topic_id: str) -> WriteOutcome:
        prepared = self.history.prepare(self.changes.read(messages))
        with self.history.database.transaction(writing=True) as db:
            save_positions(db, self.topic, topic_id, {message.partition: message.offset + 1 for message in messages})
            return self.history.store(prepared)
