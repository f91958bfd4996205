"""The newest message about a post wins, with real workers. test_delivery.py has the finer cases."""

import json
import subprocess

import psutil
import pytest

from kugiri.concepts.store import open_store
from tests.support.admin import librdkafka_producer
from tests.support.rig import KUGIRI, NEW_WORD, TEACHING, make_posts, wait_until


def latest(rig):
    return {record.key.decode(): record.value and json.loads(record.value)["meta"] for record in rig.records}


def test_tombstones_win_though_another_client_puts_them_in_other_partitions_and_on_a_replay(rig):
    posts = make_posts(200)
    rig.send(posts)
    producer = librdkafka_producer(rig.kafka.broker)
    for post in posts:
        producer.produce(rig.input, None, post["id"])
    assert producer.flush(90) == 0

    workers = [rig.start_worker(), rig.start_worker()]
    wait_until(lambda: rig.committed() == 400)
    wait_until(lambda: [record.value for record in {r.key: r for r in rig.records}.values()] == [None] * 200)
    assert rig.store_stats().posts == 0

    assert [worker.stop() for worker in workers] == [0, 0]
    rig.group += "-again"
    replaying = rig.start_worker()
    wait_until(lambda: rig.committed() == 400)
    assert (replaying.metric("kugiri_posts_total"), replaying.metric("kugiri_superseded_total")) == (0, 200)


def test_a_worker_that_wakes_with_old_events_in_hand_undoes_no_edit_or_deletion(rig):
    old = [{"id": name, "text": f"{name}。{TEACHING}", "meta": "old"} for name in ("edited", "deleted")]
    rig.send(old)
    sleeper = psutil.Process(rig.start_worker(fault="freeze-before-sending").process.pid)
    wait_until(lambda: sleeper.status() == psutil.STATUS_STOPPED)
    rig.send([{"id": "edited", "text": "書き直した。", "meta": "new"}])
    rig.send_raw([(b"deleted", None)])
    rig.start_worker()
    wait_until(lambda: rig.committed() == 4)

    sleeper.resume()
    wait_until(lambda: rig.workers[0].metric("kugiri_repeats_total") == 2)
    wait_until(lambda: len(rig.records) == sum(worker.answers() for worker in rig.workers))
    assert latest(rig) == {"edited": "new", "deleted": None}
    assert open_store(rig.redis_url, 1).holds([NEW_WORD]) == [False]


def test_a_worker_that_wakes_sends_and_is_killed_undoes_no_edit_or_deletion(rig):
    rig.send([{"id": name, "text": f"{name}。{TEACHING}", "meta": "old"} for name in ("edited", "deleted")])
    sleeper = psutil.Process(rig.start_worker(fault="freeze-send-and-die").process.pid)
    wait_until(lambda: sleeper.status() == psutil.STATUS_STOPPED)
    rig.send([{"id": "edited", "text": "書き直した。", "meta": "new"}])
    rig.send_raw([(b"deleted", None)])
    rig.start_worker()
    wait_until(lambda: rig.committed() == 4 and latest(rig) == {"edited": "new", "deleted": None})
    old_before = sum(event["meta"] == "old" for event in rig.events)

    sleeper.resume()
    wait_until(lambda: sum(event["meta"] == "old" for event in rig.events) > old_before)
    assert rig.workers[0].process.wait(90) == -9
    wait_until(lambda: latest(rig) == {"edited": "new", "deleted": None}, seconds=240)


@pytest.mark.parametrize("newer", [None, "new"])
def test_a_resent_dead_letter_counts_as_of_when_it_first_came(rig, newer):
    letters = [(key, json.dumps({"body": "古い版。", "meta": "old"}).encode()) for key in (b"changed", b"unchanged")]
    rig.send_raw([*letters, (b"changed", newer and json.dumps({"text": "新しい版。", "meta": newer}).encode())])
    first = rig.start_worker()
    rig.wait_for_dead(2)
    assert first.stop() == 0

    rig.start_worker("--text-field", "body")
    resend = [*KUGIRI, "dead-letters", "resend", *rig.connection, "--dead-letter-topic", rig.dead_letters]
    subprocess.run(resend, check=True)
    wait_until(lambda: rig.committed() == 5 and "unchanged" in latest(rig))
    assert latest(rig) == {"changed": newer, "unchanged": "old"}
    assert [event["post_id"] for event in rig.events if event["meta"] == "old"] == ["unchanged"]


def test_send_delete_removes_the_post_and_what_it_taught(rig):
    rig.start_worker()
    rig.send(posts := [{"id": "記事 1", "text": TEACHING}])
    rig.wait_for_events(posts)
    assert open_store(rig.redis_url, 1).holds([NEW_WORD]) == [True]
    command = [*KUGIRI, "send", *rig.connection, "--input-topic", rig.input, "--delete", "記事 1", "never sent"]
    assert subprocess.run(command, capture_output=True, text=True).stdout == f"Sent 2 tombstones to {rig.input}.\n"
    wait_until(lambda: len(rig.records) == 3)
    assert {record.key.decode() for record in rig.records if record.value is None} == {"記事 1", "never sent"}
    assert open_store(rig.redis_url, 1).holds([NEW_WORD]) == [False]
