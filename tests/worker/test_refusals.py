"""A broker that answers, but with errors."""

import contextlib

import pytest
from aiokafka import errors

from tests.support.mock_cluster import JOIN_GROUP, OFFSET_COMMIT, PRODUCE, MockCluster
from tests.support.rig import make_posts, wait_until


@pytest.fixture
def cluster():
    with contextlib.closing(MockCluster()) as cluster:
        yield cluster


@pytest.fixture
def rig(cluster, make_rig, redis_url):
    return make_rig(cluster.address, redis_url)


def test_failed_sends_and_commits_are_retried_and_what_is_too_large_gives_way(cluster, rig):
    posts = make_posts(10)
    rig.send(posts)
    cluster.fail(PRODUCE, *[errors.TopicAuthorizationFailedError] * 3)
    cluster.fail(OFFSET_COMMIT, errors.UnknownError)
    worker = rig.start_worker("--session-timeout", "10")
    rig.wait_for_events(posts)
    wait_until(lambda: rig.committed() == len(posts))
    assert f"cannot write to {rig.output}" in worker.log and "could not commit" in worker.log
    assert rig.dead == []

    for number, refusals in enumerate((1, 2), start=1):  # first the event, then also the dead letter
        cluster.fail(PRODUCE, errors.NoError, *[errors.MessageSizeTooLargeError] * refusals)  # the first is our post
        rig.send(make_posts(1, f"large{number}"))
        rig.wait_for_dead(number)
    whole, omitted = rig.wait_for_dead(2)
    assert whole["kugiri_reason"] == omitted["kugiri_reason"] == b"event_too_large"
    assert b"large1" in whole["value"] and "kugiri_omitted" not in whole
    assert (omitted["value"], omitted["kugiri_omitted"]) == (b"", b"true")
    wait_until(lambda: rig.committed() == len(posts) + 2)


def test_a_topic_that_cannot_be_created_is_named(cluster, rig):
    cluster.refuse_topic(rig.output, errors.TopicAuthorizationFailedError)
    worker = rig.start_worker()
    assert worker.process.wait(90) == 1
    assert f"{rig.output} (TopicAuthorizationFailedError)" in worker.log


def test_a_refused_group_is_named(cluster, rig):
    cluster.fail(JOIN_GROUP, *[errors.GroupAuthorizationFailedError] * 10)
    worker = rig.start_worker()
    assert worker.process.wait(90) == 1
    assert f"Kafka refuses the group {rig.group}" in worker.log
