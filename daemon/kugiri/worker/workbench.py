"""What a worker keeps from one assignment to the next: the pipeline with its thread, and the way out."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from kugiri.concepts.store.redis import RedisStore
from kugiri.errors import OptionError, StoreUnavailableError
from kugiri.kafka.clients import BrokerError, Kafka
from kugiri.kafka.sending import Sender
from kugiri.options import Options
from kugiri.pipeline.pipeline import Pipeline
from kugiri.posts.post import PostFormat
from kugiri.worker import metrics
from kugiri.worker.health import Cause, Health
from kugiri.worker.memory import return_free_pages
from kugiri.worker.newest import NewestVersions
from kugiri.worker.outbox import Outbox
from kugiri.worker.processing import Processor
from kugiri.worker.sends import Sends
from kugiri.worker.settings import Settings

log = logging.getLogger(__name__)
T = TypeVar("T")

RETRY_SECONDS = 1
SEND_PATIENCE_SECONDS = 2  # short, since an answer that has waited must be checked against newer messages again
STORE_CHECK_SECONDS = 2


class GaveUpError(Exception):
    """Redis or the broker is failing, and the assignment cannot wait for it."""


class Workbench:
    """Making one loads the model."""

    def __init__(
        self, kafka: Kafka, options: Options, post_format: PostFormat, settings: Settings, health: Health
    ) -> None:
        self.kafka, self.settings, self.health = kafka, settings, health
        self._options, self._post_format = options, post_format
        self._pipeline = Pipeline(options, on_batch=metrics.count_batch)
        if not isinstance(self._pipeline.store, RedisStore):
            raise OptionError("a worker needs --redis")
        self.store = self._pipeline.store
        self.newest = NewestVersions(self.store, settings.input_topic)
        self.sends = Sends(self.store.connection, settings.input_topic, settings.output_topic)
        self.outbox = Outbox(Sender(kafka, SEND_PATIENCE_SECONDS), settings)
        self._thread = ThreadPoolExecutor(1, "pipeline")
        self._store_checked_at = -float(STORE_CHECK_SECONDS)

    def new_processor(self) -> Processor:
        return Processor(self._pipeline, self.newest, self._options, self._post_format, self.settings)

    async def in_thread(self, call: Callable[..., T], *arguments: Any) -> T:
        with self.health.working():
            return await asyncio.wrap_future(self._thread.submit(call, *arguments))

    async def persist(self, attempt: Callable[[], Awaitable[T]], ending: asyncio.Event | None = None) -> T:
        """Tries until Redis and the broker let it succeed, or raises GaveUpError once `ending` is set."""
        causes: set[Cause] = set()
        while True:
            try:
                result = await attempt()
            except (StoreUnavailableError, BrokerError) as error:
                cause: Cause = "delivery" if isinstance(error, BrokerError) else "redis"
                causes.add(cause)
                self.health.waiting(cause, str(error))
                if ending and ending.is_set():
                    self.health.resumed("delivery")  # nothing is left to send
                    raise GaveUpError from None
                await asyncio.sleep(RETRY_SECONDS)
            else:
                for each in causes:
                    self.health.resumed(each)
                return result

    async def open_store(self) -> None:
        """Outside `in_thread`, since upgrading a large base is no stall."""
        await asyncio.to_thread(self.store.stats)
        if policy := await asyncio.to_thread(self.store.connection.evicting_policy):
            log.warning("Redis may evict the concept base: set its maxmemory-policy to noeviction, not %s", policy)

    async def check_store(self) -> None:
        """Now and then, so that an idle worker too knows whether Redis is there."""
        if time.monotonic() - self._store_checked_at > STORE_CHECK_SECONDS:
            return_free_pages()
            stats = await self.in_thread(self.store.stats)
            metrics.STORE_WORDS.set(stats.words)
            metrics.STORE_BYTES.set(stats.bytes)
            self.health.resumed("redis")
            self._store_checked_at = time.monotonic()
