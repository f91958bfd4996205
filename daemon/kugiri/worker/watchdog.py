"""Watches the broker and the consumer, which can both fail without a word."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Sized

from aiokafka import errors
from aiokafka.protocol.metadata import MetadataRequest

from kugiri.errors import KugiriError
from kugiri.kafka.clients import BrokerError, Kafka
from kugiri.worker import metrics
from kugiri.worker.agent import App
from kugiri.worker.health import Health
from kugiri.worker.progress import Progress
from kugiri.worker.settings import Settings

log = logging.getLogger(__name__)

CHECK_SECONDS = 1
SILENCE_SECONDS = 45  # longer than a request can take to time out
UNKNOWN_TOPIC = errors.UnknownTopicOrPartitionError.errno
REFUSALS = (
    errors.GroupAuthorizationFailedError,
    errors.TopicAuthorizationFailedError,
    errors.InvalidSessionTimeoutError,
    errors.InvalidGroupIdError,
    errors.InconsistentGroupProtocolError,
)


class ConsumerFaultError(Exception):
    """The consumer has failed or is stuck, and a new one should work."""


class Watchdog:
    def __init__(self, kafka: Kafka, settings: Settings, health: Health) -> None:
        self._kafka, self._settings, self._health = kafka, settings, health
        self._missing_topics: list[str] = []
        self._since: dict[str, float] = {}

    async def watch_broker(self) -> None:
        """Asks over a connection of its own, so the answer does not depend on the consumer's state."""
        request = MetadataRequest(list(self._settings.topics), allow_auto_topic_creation=False)
        while True:
            answered = False
            try:
                with contextlib.closing(await self._kafka.connect()) as line, self._kafka.explaining("connection lost"):
                    while True:
                        topics, answered = (await line.send(request)).topics, True
                        self._missing_topics = [topic for code, topic, *_ in topics if code == UNKNOWN_TOPIC]
                        self._health.resumed("broker")
                        await asyncio.sleep(CHECK_SECONDS)
            except BrokerError as error:
                if not answered:  # else another server of the cluster may answer at once
                    self._health.waiting("broker", str(error))
                    await asyncio.sleep(CHECK_SECONDS)

    async def watch_consumer(self, app: App, held: Sized) -> None:
        """Raises ConsumerFaultError, or KugiriError if the broker refuses the group for good."""
        metrics.COMMIT_AGE.set_function(lambda: time.monotonic() - app.consumer.committed_at)
        metrics.PENDING.set_function(lambda: len(held))
        answered_at = partitions = None
        while True:
            progress = await self._inspect(app)
            joined = app.rebalancing_count > 0 and not app.rebalancing
            commit_points = app.consumer.commit_points
            silent = progress is None or (progress.partitions > 0 and progress.answered_at == answered_at)
            self._allow(self._settings.rebalance_timeout * 3, "has not joined its group", not joined)
            self._allow(
                SILENCE_SECONDS, "has had no answer to its fetches", joined and silent and not commit_points.is_full
            )
            self._allow(SILENCE_SECONDS, "has mislaid messages", len(commit_points) > len(held))
            self._allow(CHECK_SECONDS * 3, "has lost a topic", bool(self._missing_topics))
            if progress and progress.forgotten:
                raise ConsumerFaultError("the broker has lost offsets that we committed, so it may have lost the topic")
            if progress:
                answered_at = progress.answered_at
                metrics.PARTITIONS.set(progress.partitions)
                if progress.lag is not None:
                    metrics.LAG.set(progress.lag)
            if not joined:
                self._health.waiting("group", f"joining the group {self._settings.group}", quietly=True)
            elif progress:
                self._health.resumed("group")
                if partitions != (partitions := progress.partitions):
                    log.info("reading", extra={"topic": self._settings.input_topic, "partitions": partitions})
            await asyncio.sleep(CHECK_SECONDS if joined else CHECK_SECONDS / 10)

    async def _inspect(self, app: App) -> Progress | None:
        try:
            if app.crash_reason:
                raise app.crash_reason
            return await app.consumer.inspect() if app.consumer.is_connected else None
        except Exception as error:
            if isinstance(error, REFUSALS):
                raise KugiriError(f"Kafka refuses the group {self._settings.group}: {error}") from None
            if isinstance(error, TimeoutError) and not app.crash_reason:
                return None
            log.warning("the consumer failed", exc_info=error)
            raise ConsumerFaultError(f"the consumer raised {type(error).__name__}") from None

    def _allow(self, seconds: float, symptom: str, present: bool) -> None:
        """A symptom is the consumer's own fault only once it has lasted with the broker in reach."""
        if not present or self._health.is_waiting("broker"):
            self._since.pop(symptom, None)
        elif time.monotonic() - self._since.setdefault(symptom, time.monotonic()) > seconds:
            raise ConsumerFaultError(f"the consumer {symptom} for {seconds:.0f} s")
