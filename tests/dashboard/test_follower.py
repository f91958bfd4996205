import asyncio
import signal

from kugiri import History
from kugiri.dashboard.follower import Follower
from kugiri.dashboard.recorder import MEMORY_POSTS, Recorder
from kugiri.demo.embedded.servers import embedded_broker
from kugiri.kafka.messages import Outgoing
from tests.support.dashboard import DINNER, Dashboard, Topics, dead_letter_headers, make_event, run_beside
from tests.support.rig import NEW_WORD, PATIENCE, TEACHING, make_posts
from tests.support.waiting import wait_until


def wait_for_state(dashboard, state):
    return dashboard.answer_when("status", lambda status: status["connection"]["state"] == state)


def test_memory_starts_with_the_newest_events_and_stays_bounded(new_dashboard):
    dashboard = new_dashboard()
    for batch in range(12):
        dashboard.publish(*(make_event(f"{batch}-{n}", DINNER) for n in range(1000)), delay=100 * (batch < 11))
    dashboard.start().answer_when("status", lambda status: sum(status["figures"]["delay_counts"][:-1]) == 1000)
    dashboard.publish(*(make_event(f"last-{n}", DINNER) for n in range(100)))
    dashboard.answer_when("posts?words=last", lambda posts: posts["count"] == 100)
    dashboard.answer_when("posts", lambda posts: 0.9 * MEMORY_POSTS < posts["count"] <= MEMORY_POSTS)


def test_a_file_resumes_after_a_kill_with_what_happened_meanwhile(new_dashboard, tmp_path):
    dashboard = new_dashboard("--history", str(tmp_path / "history.db"))
    dashboard.publish(make_event("kept"), make_event("edited"), make_event("deleted", ("内緒の話。", ["内緒"])))
    dashboard.send(Outgoing(dashboard.topic, b"junk", b"{"))
    dashboard.start().wait_for_titles("kept", "edited", "deleted")
    dashboard.answer_when("status", lambda status: status["unreadable"] == 1)
    assert History(tmp_path / "history.db", create=False).search("内緒")[0].post_id == "deleted"
    dashboard.process.kill()
    dashboard.process.wait()
    dashboard.publish(make_event("edited", title="second"), make_event("new"))
    dashboard.delete("deleted")
    dashboard.start().wait_for_titles("kept", "second", "new")
    status = dashboard.request("/api/status")[1]
    assert status["unreadable"] == 0 and sum(status["figures"]["delay_counts"]) >= 3
    assert "内緒".encode() not in b"".join(path.read_bytes() for path in tmp_path.iterdir())


def test_a_topic_that_is_made_anew_is_read_from_its_start(new_dashboard, apache_kafka, tmp_path):
    dashboard = new_dashboard("--history", str(tmp_path / "history.db"))
    before, after = [f"before{n}" for n in range(10)], [f"after{n}" for n in range(40)]
    dashboard.publish(*map(make_event, before))
    dashboard.start().wait_for_titles(*before)
    dashboard.stop()
    dashboard.remake_topic().publish(*map(make_event, after))
    dashboard.start().wait_for_titles(*before, *after)


def test_it_waits_for_its_topics_and_finds_them(processes, broker, module_redis):
    dashboard = Dashboard(processes, broker, module_redis.url).start()
    assert dashboard.topic in wait_for_state(dashboard, "waiting")["connection"]["problem"]
    dashboard.answer_when("status", lambda status: dashboard.dead_topic in (status["dead_letters"]["problem"] or ""))
    dashboard.create_topics().publish(make_event("first"))
    dashboard.wait_for_titles("first")
    for reason, offset in [("same_origin", 0), ("same_origin", 0), ("strange", "9" * 5000)]:
        dashboard.send(Outgoing(dashboard.dead_topic, None, b"{", dead_letter_headers(reason, offset)))
    reasons = [["same_origin", 2], ["strange", 1]]
    dashboard.answer_when("status", lambda status: (status["dead_letters"]["value"] or {}).get("reasons") == reasons)


def test_it_outlasts_a_broker_that_is_down_at_the_start_hangs_or_loses_its_data(new_dashboard, broker_server):
    dashboard = new_dashboard(broker=broker_server.address)
    before = [f"before{number}" for number in range(30)]
    dashboard.publish(*map(make_event, before))
    broker_server.proxy.down()
    wait_for_state(dashboard.start(), "disconnected")
    assert dashboard.request("/healthz")[:2] == (200, {"status": "ok", "broker": "disconnected"})
    broker_server.proxy.up()
    dashboard.wait_for_titles(*before)

    for _ in range(3):  # what the client does on a reset depends on the moment
        broker_server.proxy.down()
        wait_for_state(dashboard, "disconnected")
        broker_server.proxy.up()
        wait_for_state(dashboard, "live")

    broker_server.freeze()
    wait_for_state(dashboard, "disconnected")
    broker_server.kill()
    broker_server.start()
    dashboard.create_topics().publish(make_event("after"))
    dashboard.wait_for_titles(*before, "after")
    dashboard.answer_when("status", lambda status: status["backlog"]["value"] and status["dead_letters"]["value"])

    broker_server.freeze()
    dashboard.process.send_signal(signal.SIGTERM)
    assert dashboard.process.wait(30) == 0


def test_a_real_workers_output_fills_the_panels_and_a_deletion_leaves_them(rig, dashboard_of):
    rig.start_worker()
    rig.send([{"id": "パン/1", "text": TEACHING, "title": "パン"}, *make_posts(3)])
    dashboard = dashboard_of(rig)
    status = dashboard.answer_when("status", lambda status: NEW_WORD in str(status["learned"]["value"]))
    assert 0 < status["figures"]["median_delay"] < 2 * PATIENCE
    rig.send_raw([("パン/1".encode(), None)])
    dashboard.answer_when("posts", lambda posts: posts["count"] == 3)
    dashboard.answer_when("status", lambda status: NEW_WORD not in str(status))


def test_it_reads_the_demos_broker(new_dashboard):
    with embedded_broker() as broker:
        dashboard = new_dashboard(broker=broker)
        dashboard.publish(make_event("old"))
        dashboard.start().wait_for_titles("old")
        dashboard.publish(make_event("new"))
        dashboard.wait_for_titles("old", "new")


def test_events_wait_in_kafka_while_the_history_is_full(broker):
    topics, history = Topics(broker).create_topics(), History()
    topics.publish(*(make_event(str(number)) for number in range(50)))
    follower = Follower(topics.kafka, Recorder(history, topics.topic), None)

    def allow_pages(count):
        with history.database.transaction() as db:
            db.execute(f"PRAGMA max_page_count = {count}")

    async def follow():
        allow_pages(1)
        following = asyncio.create_task(follower.run())
        await asyncio.to_thread(wait_until, lambda: follower.connection.state == "unwritable", "the refusal")
        assert "full" in follower.connection.problem
        allow_pages(10**6)
        await asyncio.to_thread(wait_until, lambda: len(history.search("投手", limit=99)) >= 50, "every post")
        await asyncio.to_thread(wait_until, lambda: follower.connection.state == "live", "the recovery")
        following.cancel()

    run_beside(follow())
