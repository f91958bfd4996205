"""The watchdog's judgement, on a clock that the test moves."""

import asyncio
import itertools
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest
from aiokafka import ConsumerRecord, TopicPartition, errors

from kugiri.errors import KugiriError
from kugiri.kafka.metadata import Topic
from kugiri.worker import watchdog
from kugiri.worker.assignment import Assignment, ConsumerFaultError
from kugiri.worker.settings import Settings
from kugiri.worker.watchdog import MISSING_SECONDS, SILENCE_SECONDS, Observation, Symptoms, Watchdog, explained

SETTINGS = Settings()
WELL = Observation(has_joined=True, is_unanswered=False, topics={"posts": Topic("first", {0: 1}, None)})
MISSING = Topic("", {}, errors.UnknownTopicOrPartitionError)


@pytest.fixture
def judge():
    """`judge(seconds, observation)`"""
    now = [0.0]
    symptoms = Symptoms(SETTINGS, "first", lambda: now[0])

    def judge(at, seen):
        now[0] = at
        symptoms.judge(seen)

    return judge


@pytest.mark.parametrize(
    ("ill", "seconds"),
    [
        (replace(WELL, has_joined=False), SETTINGS.rebalance_timeout * 3),
        (replace(WELL, is_unanswered=True), SILENCE_SECONDS),
        (replace(WELL, topics={"segments": MISSING}), MISSING_SECONDS),
    ],
)
def test_a_symptom_is_a_fault_once_it_has_lasted_with_the_broker_up(judge, ill, seconds):
    for at, seen in enumerate([ill, ill, WELL, ill, replace(ill, broker_is_up=False), ill, ill]):
        judge(at * seconds, seen)
    with pytest.raises(ConsumerFaultError):
        judge(6 * seconds + 0.1, ill)


def test_silence_is_not_the_consumers_fault_while_a_partition_has_no_leader(judge):
    ill = replace(WELL, is_unanswered=True)
    judge(0, ill)
    judge(2 * SILENCE_SECONDS, replace(ill, topics={"posts": Topic("first", {0: 1, 1: -1}, None)}))
    judge(3 * SILENCE_SECONDS, ill)
    with pytest.raises(ConsumerFaultError):
        judge(5 * SILENCE_SECONDS, ill)


class OneSilentPartition:
    """A client whose first partition has a steady flow, and whose second never answers."""

    def __init__(self):
        self._arrivals = itertools.cycle([True, False])

    async def getmany(self, **_):
        message = ConsumerRecord("posts", 0, 0, 0, 0, b"a", b"{}", None, 1, 2, ())
        return {0: [message]} if next(self._arrivals) else {}

    def last_poll_timestamp(self, partition):
        return 1 if partition.partition else time.time_ns()

    async def commits(self, _):
        return {}

    async def end_offsets(self, _):
        return {}

    def seek(self, *_):
        pass

    def highwater(self, _):
        return None


def test_a_silent_partition_is_noticed_while_another_keeps_the_worker_busy(monkeypatch):
    monkeypatch.setattr(watchdog, "SILENCE_SECONDS", 0.2)
    monkeypatch.setattr(watchdog, "CHECK_SECONDS", 0)

    async def run():
        partitions = [TopicPartition("posts", number) for number in range(2)]
        assignment = Assignment(OneSilentPartition(), lambda call: call, partitions, "first")
        # The watchdog always looks between two fetches, as it often does in a busy worker.
        consumer = SimpleNamespace(current=assignment, raise_refusal=lambda: assignment.fetch(0))
        health = SimpleNamespace(resumed=lambda _: None, is_waiting=lambda _: False)
        app = SimpleNamespace(crash_reason=None, consumer=consumer)
        await asyncio.wait_for(Watchdog(None, SETTINGS, health).watch_consumer(app, "first", int), 20)

    with pytest.raises(ConsumerFaultError, match="no answer to its fetches"):
        asyncio.run(run())


def test_a_topic_with_another_id_is_a_fault_at_once(judge):
    judge(0, replace(WELL, topics={"posts": Topic("", {0: 1}, None)}))  # a broker that gives no ids
    with pytest.raises(ConsumerFaultError, match="created again"):
        judge(0, replace(WELL, topics={"posts": Topic("second", {0: 1}, None)}))


def test_a_refusal_ends_the_worker_and_any_other_error_restarts_it():
    assert isinstance(explained(errors.InvalidSessionTimeoutError(), SETTINGS), KugiriError)
    assert isinstance(explained(errors.CorruptRecordException(), SETTINGS), ConsumerFaultError)


def test_a_crash_of_faust_is_a_fault(caplog):
    app = SimpleNamespace(crash_reason=RuntimeError("Event loop is closed"))
    with pytest.raises(ConsumerFaultError, match="RuntimeError"):
        asyncio.run(Watchdog(None, SETTINGS, None).watch_consumer(app, "first", int))
    assert "the consumer failed" in caplog.text
