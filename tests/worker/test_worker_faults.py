"""The delivery promise when the worker itself dies, hangs or raises, or shares its work."""

import pytest

from kugiri import Segmenter
from tests.support.rig import NEW_WORD, TEACHING, make_posts, wait_until

POISON = {"id": "poison", "text": "この投稿には毒がある。"}


def test_kill_9_at_each_step_loses_nothing_and_teaches_nothing_twice(rig):
    posts = make_posts(60)
    rig.send(posts)
    for step in ("die-before-learning", "die-before-sending", "die-before-commit"):
        assert rig.start_worker(fault=step).process.wait(90) == -9
        assert rig.committed() == 0
    rig.start_worker()
    wait_until(lambda: rig.committed() == len(posts))

    rig.wait_for_events(posts)
    wait_until(lambda: len(rig.records) > len(posts), "the duplicates")
    assert len({event["id"] for event in rig.events}) == len(posts)
    assert rig.store_stats().posts == len(posts)


def test_workers_join_and_leave_and_share_their_words(rig):
    """The first holds an open batch when the second joins, and the second holds one when it is killed."""
    first, early = rig.start_worker("--max-wait", "inf"), [{"id": "first", "text": TEACHING}, *make_posts(30, "early")]
    rig.send(early)
    wait_until(lambda: first.metric("kugiri_pending_posts") == len(early))
    second = rig.start_worker("--max-wait", "inf")
    rig.wait_for_events(early)  # the rebalance flushed them
    wait_until(lambda: all(worker.metric("kugiri_assigned_partitions") == 2 for worker in (first, second)))

    late = [{**post, "text": f"{NEW_WORD}を買った。{post['text']}"} for post in make_posts(30, "late")]
    rig.send(late)
    wait_until(lambda: second.metric("kugiri_pending_posts") > 0)
    second.kill()
    wait_until(lambda: first.metric("kugiri_assigned_partitions") == 4)
    third = rig.start_worker().wait_ready()
    assert first.stop() == 0

    assert not any(NEW_WORD in event["new_words"] for event in rig.wait_for_events(late))
    wait_until(lambda: rig.committed() == len(early) + len(late))
    assert third.metric("kugiri_posts_total") < len(early) + len(late)
    assert rig.store_stats().posts == len(early) + len(late)


def test_two_workers_learning_one_word_lose_no_evidence(rig):
    foods = ["蜂蜜", "牛乳", "紅茶", "苺", "卵", "胡桃", "林檎", "チーズ", "バター", "ハム", "珈琲", "野菜"]
    posts = [{"id": food, "text": f"朝食の{NEW_WORD}には{food}と果物を添えて食べる。"} for food in foods]
    rig.listen()
    workers = [rig.start_worker(), rig.start_worker()]
    wait_until(lambda: all(worker.metric("kugiri_assigned_partitions") == 2 for worker in workers))
    rig.send(posts)
    rig.wait_for_events(posts)
    wait_until(lambda: all(worker.metric("kugiri_posts_total") for worker in workers))

    alone = Segmenter()
    list(alone.segment_many(posts))
    (shared,), (expected,) = Segmenter(redis=rig.redis_url).near([NEW_WORD]), alone.near([NEW_WORD])
    assert expected and dict(shared) == pytest.approx(dict(expected), abs=1e-4)


def test_a_post_that_raises_or_has_too_large_an_event_is_dead_lettered_alone(rig):
    good, long = make_posts(40), {"id": "long", "text": "長い投稿です。" * 1000}
    rig.send([*good[:20], POISON, long, *good[20:]])
    worker = rig.start_worker("--max-event-bytes", "10000", fault="raise-on-poison")

    rig.wait_for_events(good)
    dead = {letter["key"]: letter["kugiri_reason"] for letter in rig.wait_for_dead(2)}
    assert dead == {b"poison": b"processing_error", b"long": b"event_too_large"}
    wait_until(lambda: rig.committed() == 42)
    assert (len(rig.records), len(rig.dead)) == (40, 2)
    assert "RuntimeError" in worker.log
    assert "毒" not in worker.log and "\\u6bd2" not in worker.log  # the exception quoted the post


@pytest.mark.parametrize(
    ("fault", "message"), [("raise-always", "every post fails"), ("raise-on-poison", "50 different posts in a row")]
)
def test_a_fault_that_hits_every_post_stops_the_worker(rig, fault, message):
    rig.send(make_posts(60, "毒"))
    worker = rig.start_worker(fault=fault)
    assert worker.process.wait(90) == 1
    assert message in worker.log
    assert rig.committed() == len(rig.dead) < (1 if fault == "raise-always" else 50)


def test_posts_that_kill_the_process_are_found_alone_and_dead_lettered(make_rig, broker, redis_url):
    rig, good = make_rig(broker, redis_url, partitions=1), make_posts(60)
    rig.send([*good[:20], POISON, *good[20:50], {**POISON, "id": "second"}, *good[50:]])

    def restart_until_done():  # as a supervisor does
        if not rig.workers or rig.workers[-1].process.poll() is not None:
            rig.start_worker("--session-timeout", "2", fault="die-on-poison")
        return len(rig.dead) == 2

    wait_until(restart_until_done, seconds=240)
    rig.wait_for_events(good)
    assert [(x["key"], x["kugiri_reason"]) for x in rig.wait_for_dead(2)] == [
        (b"poison", b"crash"),
        (b"second", b"crash"),
    ]
    assert len(rig.workers) == 4 + 3 + 1


def test_a_worker_that_dies_on_every_post_blames_none(rig):
    rig.send(make_posts(1))
    for _ in range(5):
        assert rig.start_worker("--session-timeout", "2", fault="die-before-learning").process.wait(90) == -9
    assert (rig.committed(), rig.dead) == (0, [])


def test_a_post_that_hangs_fails_healthz_and_the_worker_gets_past_it_by_itself(rig):
    worker = rig.start_worker("--stall-timeout", "3", fault="hang-on-poison").wait_ready()
    wait_until(lambda: worker.metric("kugiri_last_commit_age_seconds") > 4)
    assert worker.get("/healthz")[0] == 200  # it is only idle

    rig.send([POISON, *(good := make_posts(5))])
    wait_until(lambda: "pipeline" in worker.get("/healthz")[1])
    wait_until(lambda: rig.dead, seconds=240)
    rig.wait_for_events(good)
    assert [(letter["key"], letter["kugiri_reason"]) for letter in rig.wait_for_dead(1)] == [(b"poison", b"crash")]


def test_a_crashed_consumer_is_replaced_under_the_same_process_id(rig):
    worker, posts = rig.start_worker(fault="consumer-crashes-once"), make_posts(5)
    rig.send(posts)
    rig.wait_for_events(posts)
    assert "restarting" in worker.log
    assert worker.stop() == 0
