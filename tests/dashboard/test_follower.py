import signal

from kugiri.dashboard.follower import HISTORY_MESSAGES
from kugiri.demo.embedded.servers import embedded_broker
from kugiri.kafka.messages import Outgoing
from kugiri.kafka.topics import ensure_topics
from tests.support.dashboard import Dashboard, dead_letter_headers, make_event, run_beside
from tests.support.rig import NEW_WORD, PATIENCE, TEACHING, make_posts


def state_is(state):
    return lambda board: board["connection"]["state"] == state


def has_posts(*titles):
    return lambda board: {post["title"] for post in board["feed"]["posts"]} >= {*titles}


def test_it_starts_with_recent_history_and_not_with_all_of_it(new_dashboard):
    dashboard = new_dashboard()
    for batch in range(10):
        dashboard.publish(*(make_event(f"{batch}-{number}") for number in range(HISTORY_MESSAGES // 5)))
    last = [f"last{number}" for number in range(20)]  # enough to reach every partition
    dashboard.publish(*map(make_event, last))
    board = dashboard.start().board_when(has_posts(*last))
    assert HISTORY_MESSAGES <= board["figures"]["events"] < 1.5 * HISTORY_MESSAGES


def test_it_waits_for_its_topics_and_finds_them(processes, module_broker, module_redis):
    dashboard = Dashboard(processes, module_broker, module_redis.url).start()
    assert dashboard.topic in dashboard.board_when(state_is("waiting"))["connection"]["problem"]
    run_beside(ensure_topics(dashboard.kafka, [dashboard.topic]))
    assert dashboard.board_when(state_is("live"))["connection"]["missing_topics"] == [dashboard.dead_topic]
    dashboard.create_topics().publish(make_event("first"))
    dashboard.send(Outgoing(dashboard.dead_topic, None, b"{", dead_letter_headers("invalid_json", 0)))
    dashboard.board_when(has_posts("first"))
    dashboard.board_when(lambda board: board["dead_letters"]["reasons"] == [["invalid_json", 1]])


def test_it_outlasts_a_broker_that_is_down_at_the_start_hangs_or_loses_its_data(new_dashboard, broker_server):
    dashboard = new_dashboard(broker=broker_server.address)
    dashboard.publish(*(make_event(f"before{number}") for number in range(30)))
    broker_server.proxy.down()
    dashboard.start().board_when(state_is("disconnected"))
    assert dashboard.request("/healthz")[:2] == (200, {"status": "ok", "broker": "disconnected"})
    broker_server.proxy.up()
    dashboard.board_when(lambda board: board["figures"]["events"] == 30)

    for _ in range(3):  # what the client does on a reset depends on the moment
        broker_server.proxy.down()
        dashboard.board_when(state_is("disconnected"))
        broker_server.proxy.up()
        dashboard.board_when(state_is("live"))

    broker_server.freeze()
    dashboard.board_when(state_is("disconnected"))
    broker_server.kill()
    broker_server.start()
    dashboard.create_topics().publish(make_event("after"))
    assert dashboard.board_when(has_posts("after"))["figures"]["events"] == 31

    broker_server.freeze()
    dashboard.process.send_signal(signal.SIGTERM)
    assert dashboard.process.wait(30) == 0


def test_a_real_workers_output_fills_every_panel(processes, make_rig, module_broker, redis_url):
    rig = make_rig(module_broker, redis_url)
    rig.start_worker()
    rig.send([{"id": "パン/1", "text": TEACHING, "title": "パン"}, *make_posts(3)])
    rig.send_raw([(b"broken", b"{")])
    dashboard = Dashboard(processes, module_broker, redis_url, topics=(rig.output, rig.dead_letters)).start()
    board = dashboard.board_when(
        lambda board: board["figures"]["events"] == 4 and board["dead_letters"]["count"] and board["learned"]["words"]
    )
    assert 0 < board["figures"]["median_delay"] < 2 * PATIENCE
    assert NEW_WORD in [each["word"] for each in board["learned"]["words"]]
    assert board["trend"]["rising"] and board["dead_letters"]["reasons"] == [["invalid_json", 1]]

    rig.send_raw([("パン/1".encode(), None)])
    dashboard.board_when(lambda board: board["feed"]["kept"] == 3 and NEW_WORD not in str(board))


def test_a_message_that_breaks_its_handler_stops_nothing(new_dashboard):
    dashboard = new_dashboard()
    unreadable_offset = dead_letter_headers("first", "9" * 5000)
    dashboard.send(
        *(Outgoing(dashboard.dead_topic, b"", b"", h) for h in (unreadable_offset, dead_letter_headers("next", 1)))
    )
    dashboard.start().board_when(lambda board: ["next", 1] in board["dead_letters"]["reasons"])


def test_it_reads_the_demos_broker(new_dashboard):
    with embedded_broker() as broker:
        dashboard = new_dashboard(broker=broker)
        dashboard.publish(make_event("old"))
        dashboard.start().board_when(has_posts("old"))
        dashboard.publish(make_event("new"))
        dashboard.board_when(has_posts("new"))
