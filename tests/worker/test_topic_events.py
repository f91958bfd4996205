"""What Apache Kafka can do to a worker's topics: delete them, abort transactions, expire and compact messages."""

import json
import subprocess

import psutil
import pytest
from aiokafka import TopicPartition

from tests.support.admin import Admin, librdkafka_producer
from tests.support.rig import KUGIRI, make_posts, wait_until


@pytest.fixture
def admin(apache_kafka):
    return Admin(apache_kafka)


@pytest.fixture
def rig(make_rig, apache_kafka, redis_url):
    return make_rig(apache_kafka, redis_url, partitions=1)


def produce(producer, rig, posts):
    for post in posts:
        producer.produce(rig.input, json.dumps(post), post["id"])
    assert producer.flush(90) == 0


@pytest.mark.parametrize("frozen", [False, True], ids=["watching", "refilled before it can notice"])
def test_an_input_topic_that_is_made_again_is_read_from_its_start(rig, admin, frozen):
    worker, edits = (
        rig.start_worker("--session-timeout", "30"),
        [{**post, "text": "新しい版。"} for post in make_posts(300)],
    )
    rig.send(make_posts(100))
    wait_until(lambda: rig.committed() == 100)
    if frozen:
        psutil.Process(worker.process.pid).suspend()
    admin.delete(rig.input)
    admin.create(rig.input)
    produce(librdkafka_producer(rig.kafka.broker), rig, edits)
    psutil.Process(worker.process.pid).resume()
    wait_until(lambda: len({event["post_id"] for event in rig.events if event["sentences"] == 1}) == 300)
    rig.wait_for_events(edits)
    wait_until(lambda: rig.committed() == 300)


def test_an_offset_that_was_committed_for_an_earlier_topic_is_not_trusted(rig):
    async def commit_as_for_another_topic():
        async with rig.kafka.consumer(group_id=rig.group) as consumer:
            consumer.assign([partition := TopicPartition(rig.input, 0)])
            await consumer.commit({partition: (7, "the id of a deleted topic")})

    rig.send(posts := make_posts(10))
    rig.run(commit_as_for_another_topic())
    rig.start_worker()
    rig.wait_for_events(posts)


def test_an_aborted_transaction_does_nothing_and_markers_are_no_lag(rig):
    rig.listen()
    kept = make_posts(3, "kept")
    producer = librdkafka_producer(rig.kafka.broker, transactional_id=rig.group)
    producer.init_transactions(90)
    producer.begin_transaction()
    produce(producer, rig, kept)
    producer.commit_transaction(90)
    producer.begin_transaction()
    producer.produce(rig.input, None, kept[0]["id"])
    produce(producer, rig, make_posts(3, "aborted"))
    producer.abort_transaction(90)

    worker = rig.start_worker("--max-wait", "1000")
    wait_until(lambda: worker.metric("kugiri_consumer_lag") == worker.metric("kugiri_pending_posts") == len(kept))
    assert worker.stop() == 0
    assert rig.committed() == 3 + 1 + 4 + 1
    rig.wait_for_events(kept)
    assert len(rig.records) == len(kept)


def test_posts_that_expire_unread_are_counted_but_not_those_from_before_the_group(rig, admin):
    rig.send(make_posts(10, "before"))
    admin.expire(rig.input, 0, 10)
    first = rig.start_worker()
    wait_until(lambda: rig.committed() == 10)
    assert first.metric("kugiri_expired_messages_total") == 0
    assert first.stop() == 0

    rig.send(posts := make_posts(10))
    admin.expire(rig.input, 0, 17)
    second = rig.start_worker()
    rig.wait_for_events(posts[7:])
    assert second.metric("kugiri_expired_messages_total") == 7
    assert "removed messages before they were read" in second.log


def test_compacted_topics_take_events_tombstones_and_letters_without_a_key(rig, admin):
    for topic in rig.output, rig.dead_letters:
        admin.create(topic, settings={"cleanup.policy": "compact"})
    rig.send_raw(
        [(None, b"no JSON"), (b"key", b"nor this"), (None, '{"id": "a", "text": "本文。"}'.encode()), (b"a", None)]
    )
    rig.start_worker()
    wait_until(lambda: rig.committed() == 4 and len(rig.records) == 2)
    assert [record.value is None for record in rig.records] == [False, True]
    assert len(rig.wait_for_dead(2)) == 2

    command = [*KUGIRI, "dead-letters", "--json", *rig.connection, "--dead-letter-topic", rig.dead_letters]
    listed = map(json.loads, subprocess.run(command, capture_output=True, check=True).stdout.splitlines())
    assert {letter["key"]: letter["value"] for letter in listed} == {None: "no JSON", "key": "nor this"}


def test_a_message_that_unpacks_to_300_mib_is_refused_without_being_held(rig):
    rig.listen()
    worker, posts = rig.start_worker().wait_ready(), make_posts(2)
    before = worker.peak_memory()
    producer = librdkafka_producer(rig.kafka.broker, compression_type="gzip", message_max_bytes=400 << 20)
    producer.produce(rig.input, bytes(300 << 20), "bomb")
    produce(producer, rig, posts)
    rig.wait_for_events(posts)
    (letter,) = rig.wait_for_dead(1)
    assert (letter["key"], letter["kugiri_reason"], letter["kugiri_omitted"]) == (b"bomb", b"too_large", b"true")
    assert worker.peak_memory() - before < 150 << 20
