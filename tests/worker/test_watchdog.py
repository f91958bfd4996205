"""The watchdog's judgement, on a clock that the test moves."""

import asyncio
from dataclasses import replace
from types import SimpleNamespace

import pytest
from aiokafka import errors

from kugiri.errors import KugiriError
from kugiri.kafka.metadata import Topic
from kugiri.worker.assignment import ConsumerFaultError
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
