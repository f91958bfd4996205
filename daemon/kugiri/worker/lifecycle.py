"""Starts a worker, and ends it: by a signal, by a fault, or by starting afresh."""

import asyncio
import gc
import logging
import os
import signal
import sys
from collections.abc import Coroutine
from functools import partial
from typing import Any, NoReturn

from aiokafka.errors import KafkaError

from kugiri.errors import KugiriError
from kugiri.kafka.clients import BrokerError, Kafka
from kugiri.kafka.topics import ensure_topics
from kugiri.options import Options
from kugiri.posts.post import PostFormat
from kugiri.worker import metrics
from kugiri.worker.agent import App, create_app
from kugiri.worker.assignment import Assignment, ConsumerFaultError
from kugiri.worker.delivery import Delivery
from kugiri.worker.health import BEAT_SECONDS, Health
from kugiri.worker.settings import Settings
from kugiri.worker.watchdog import Watchdog, explained
from kugiri.worker.workbench import RETRY_SECONDS, Workbench

log = logging.getLogger(__name__)

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)
FLUSH_SECONDS = 14
LEAVE_SECONDS = 3


class Worker:
    def __init__(
        self, kafka: Kafka, options: Options, post_format: PostFormat, settings: Settings, health: Health
    ) -> None:
        self._kafka, self._settings, self._health = kafka, settings, health
        self._create_bench = partial(Workbench, kafka, options, post_format, settings, health)
        self._delivery: Delivery | None = None
        self._watchdog = Watchdog(kafka, settings, health)
        self._app: App | None = None
        self._watching: asyncio.Task[None] | None = None
        self._tasks: list[asyncio.Task[None]] = []
        metrics.STORE_MAX_WORDS.set(options.max_words)

    async def run(self) -> NoReturn:
        """Ends the process itself, since Faust's threads can keep a plain exit waiting."""
        loop = asyncio.get_running_loop()
        self._ending: asyncio.Future[BaseException | None] = loop.create_future()
        for number in STOP_SIGNALS:
            loop.add_signal_handler(number, self._stop)
        for coroutine in self._beat(), self._watchdog.watch_broker(), self._start():
            self._spawn(coroutine)
        fault = await self._ending
        if fault is None:
            log.info("stopping")
            await self._leave(LEAVE_SECONDS if self._health.is_waiting("broker") else FLUSH_SECONDS)
            log.info("stopped")
        elif isinstance(fault, ConsumerFaultError):
            await self._restart(str(fault))
        else:
            known = isinstance(fault, KugiriError)
            log.error("stopping: %s", fault if known else "unexpected error", exc_info=None if known else fault)
            self._health.stopping = True
            await self._leave(LEAVE_SECONDS)
            os._exit(1)
        os._exit(0)

    async def _start(self) -> None:
        bench = await asyncio.to_thread(self._create_bench)
        await bench.persist(bench.open_store)  # partitions are of no use without Redis
        topic_id = await self._ensure_topics()
        app = self._app = create_app(self._kafka, self._settings, topic_id, partial(self._work, bench, topic_id))
        gc.freeze()  # or each full collection walks the model and every module
        self._watching = self._spawn(self._watchdog.watch_consumer(app, topic_id, lambda: len(self._delivery or ())))
        try:
            await app.start()
        except Exception as error:
            raise ConsumerFaultError(f"the consumer did not start: {type(error).__name__}") from None

    async def _ensure_topics(self) -> str:
        """Gives the input topic's id."""
        while True:
            try:
                topics = await ensure_topics(self._kafka, self._settings.topics, self._settings.partitions)
                return topics[self._settings.input_topic].id
            except BrokerError as error:
                self._health.waiting("broker", str(error))
                await asyncio.sleep(RETRY_SECONDS)

    async def _work(self, bench: Workbench, topic_id: str, assignment: Assignment) -> None:
        """A fault ends the worker. Faust would start the agent again, with the assignment half read."""
        self._delivery = Delivery(assignment, bench, topic_id)
        try:
            await self._delivery.run()
        except (KafkaError, TimeoutError) as error:
            self._end(explained(error, self._settings))
        except BaseException as fault:
            self._end(fault)
        self._delivery = None

    async def _leave(self, seconds: float) -> None:
        """Flushes, commits and leaves the group, as far as the time allows."""
        if self._watching:
            self._watching.cancel()  # a consumer that is being closed has not failed
        if self._app and not (await asyncio.wait([asyncio.ensure_future(self._app.stop())], timeout=seconds))[0]:
            log.warning("could not finish; whatever is not committed will be delivered again")

    async def _restart(self, why: str) -> None:
        """Replaces the process, under the same id: a half-stopped Faust app would keep its seat in the group."""
        log.warning("restarting: %s", why)
        self._health.waiting("group", why, quietly=True)
        while self._health.is_waiting("broker") and not self._health.stopping:
            await asyncio.sleep(0.2)
        self._health.consumer_fault = why
        await self._leave(LEAVE_SECONDS)
        signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)  # held for the new process, until it can handle them
        await asyncio.sleep(0.05)
        if not self._health.stopping:
            os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])

    async def _beat(self) -> None:
        while True:
            self._health.beat()
            if self._health.is_hung():
                raise ConsumerFaultError("one step of the pipeline has hung")
            await asyncio.sleep(BEAT_SECONDS)

    def _spawn(self, coroutine: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._tasks.append(task := asyncio.create_task(self._guard(coroutine)))
        return task

    async def _guard(self, coroutine: Coroutine[Any, Any, None]) -> None:
        try:
            await coroutine
        except BaseException as fault:
            self._end(fault)

    def _stop(self) -> None:
        self._health.stopping = True
        self._end(None)

    def _end(self, fault: BaseException | None) -> None:
        if not self._ending.done():
            self._ending.set_result(fault)
