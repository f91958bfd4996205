"""Watches the broker and the consumer, which can both fail without a word."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from aiokafka import errors

from kugiri.errors import KugiriError
from kugiri.kafka.clients import BrokerError, Kafka
from kugiri.kafka.metadata import Topic, read_cluster
from kugiri.worker import metrics
from kugiri.worker.agent import App
from kugiri.worker.assignment import ConsumerFaultError
from kugiri.worker.health import Health
from kugiri.worker.settings import Settings

log = logging.getLogger(__name__)

CHECK_SECONDS = 1
SILENCE_SECONDS = 45  # longer than a request can take to time out
MISSING_SECONDS = 3  # a broker that has just started may not know of a topic yet
GROUP_REFUSALS = (
    errors.GroupAuthorizationFailedError,
    errors.InvalidSessionTimeoutError,
    errors.InvalidGroupIdError,
    errors.InconsistentGroupProtocolError,
)


@dataclass(frozen=True)
class Observation:
    has_joined: bool
    is_unanswered: bool  # it has fetched since the last look, and a partition has had no answer, not even an empty one
    topics: Mapping[str, Topic]  # as the broker last described them
    broker_is_up: bool = True


class Symptoms:
    """Decides when the consumer must be replaced."""

    def __init__(self, settings: Settings, topic_id: str, clock: Callable[[], float] = time.monotonic) -> None:
        self._settings, self._topic_id, self._clock = settings, topic_id, clock
        self._since: dict[str, float] = {}

    def judge(self, seen: Observation) -> None:
        """Raises ConsumerFaultError. A symptom is the consumer's fault once it has lasted with the broker up."""
        topic = seen.topics.get(self._settings.input_topic)
        if topic and topic.id and topic.id != self._topic_id:
            raise ConsumerFaultError("the input topic was deleted and created again")
        lacks_topic = any(topic.error is errors.UnknownTopicOrPartitionError for topic in seen.topics.values())
        is_led = not topic or min(topic.leaders.values(), default=0) >= 0  # no consumer could read it otherwise
        for symptom, is_present, seconds in [
            ("has not joined its group", not seen.has_joined, self._settings.rebalance_timeout * 3),
            ("has had no answer to its fetches", seen.is_unanswered and is_led, SILENCE_SECONDS),
            ("has lacked one of its topics", lacks_topic, MISSING_SECONDS),
        ]:
            if not (is_present and seen.broker_is_up):
                self._since.pop(symptom, None)
            elif self._clock() - self._since.setdefault(symptom, self._clock()) > seconds:
                raise ConsumerFaultError(f"the consumer {symptom} for {seconds:.0f} s")


def explained(error: BaseException, settings: Settings) -> Exception:
    """For an error of the consumer's: KugiriError if the broker refuses us for good, or else ConsumerFaultError."""
    if isinstance(error, errors.TopicAuthorizationFailedError):
        return KugiriError(f"Kafka has no ACL that lets us read the topic {settings.input_topic}")
    if isinstance(error, GROUP_REFUSALS):
        return KugiriError(f"Kafka refuses the group {settings.group}: {error}")
    log.warning("the consumer failed", exc_info=error)
    return ConsumerFaultError(f"the consumer raised {type(error).__name__}")


class Watchdog:
    def __init__(self, kafka: Kafka, settings: Settings, health: Health) -> None:
        self._kafka, self._settings, self._health = kafka, settings, health
        self._topics: Mapping[str, Topic] = {}

    async def watch_broker(self) -> None:
        """Asks over a connection of its own, so the answer does not depend on the consumer's state."""
        while True:
            answered = False
            try:
                with contextlib.closing(await self._kafka.connect()) as line, self._kafka.explaining("connection lost"):
                    while True:
                        self._topics, answered = (await read_cluster(line, self._settings.topics)).topics, True
                        self._health.resumed("broker")
                        await asyncio.sleep(CHECK_SECONDS)
            except BrokerError as error:
                if not answered:  # else another server of the cluster may answer at once
                    self._health.waiting("broker", str(error))
                    await asyncio.sleep(CHECK_SECONDS)

    async def watch_consumer(self, app: App, topic_id: str, held: Callable[[], int]) -> None:
        """Raises ConsumerFaultError, or KugiriError if the broker refuses us for good."""
        symptoms, self._topics = Symptoms(self._settings, topic_id), {}
        seen = answered_at = fetches = None
        while True:
            await self._raise_failure(app)
            is_unanswered = False
            if assignment := app.consumer.current:
                if assignment is not seen:
                    seen, count = assignment, len(assignment.partitions)
                    metrics.PARTITIONS.set(count)
                    self._health.resumed("group")
                    log.info("reading", extra={"topic": self._settings.input_topic, "partitions": count})
                progress = await assignment.progress()
                is_asking = assignment.is_fetching or assignment.short_fetches != fetches
                is_unanswered = is_asking and progress.answered_at is not None and progress.answered_at == answered_at
                answered_at, fetches = progress.answered_at, assignment.short_fetches
                if progress.unfetched is not None:
                    metrics.LAG.set(progress.unfetched + held())
            else:
                self._health.waiting("group", f"joining the group {self._settings.group}", quietly=True)
            broker_is_up = not self._health.is_waiting("broker")
            symptoms.judge(Observation(assignment is not None, is_unanswered, self._topics, broker_is_up))
            await asyncio.sleep(CHECK_SECONDS if assignment else CHECK_SECONDS / 10)

    async def _raise_failure(self, app: App) -> None:
        try:
            if app.crash_reason:
                raise app.crash_reason
            await asyncio.wait_for(app.consumer.raise_refusal(), SILENCE_SECONDS)
        except Exception as error:
            raise explained(error, self._settings) from None
