import time
import tracemalloc
from types import SimpleNamespace

import pytest

from kugiri.dashboard.board import board as board_module
from kugiri.dashboard.board import dead_letters, posts, trends
from kugiri.dashboard.board.board import Board
from kugiri.dashboard.board.posts import key_of
from kugiri.dashboard.board.traffic import Traffic
from kugiri.kafka.messages import POSTED_AT
from tests.support.dashboard import BASEBALL, DINNER, dead_letter_headers, make_event


def record(value, key=b"", headers=(), age=0.0):
    timestamp = int((time.time() - age) * 1000)
    return SimpleNamespace(topic="t", partition=0, offset=0, key=key, value=value, headers=headers, timestamp=timestamp)


def board_of(*events):
    board = Board()
    for event in events:
        board.add_event(record(None, event.encode()) if isinstance(event, str) else record(event.to_json()))
    return board


def titles(board, keyword="", source=""):
    return [post.title for post in board.posts.feed(keyword, source, []).posts]


def test_a_redelivered_event_counts_once_and_keeps_its_place():
    board = Board()
    for name, age in [("a", 3), ("b", 2), ("a", 1)]:
        board.add_event(record(make_event(name).to_json(), age=age))
    assert titles(board) == ["b", "a"]
    assert board.traffic.figures(time.time()).events == 2


def test_the_latest_event_of_a_post_stands_even_if_its_id_came_before():
    first, edit = make_event("a", title="first"), make_event("a", title="edit")
    assert titles(board_of(first, edit)) == ["edit"]
    assert titles(board_of(first, edit, first)) == ["first"]
    restored = board_of(first, "a", first).posts.feed("", "", [key_of("a")])
    assert (len(restored.posts), restored.deleted) == (1, [])


def test_a_deleted_post_leaves_every_panel():
    board = board_of(make_event("a", source="blog", new_words=["肉じゃが"]), make_event("b"), "a")
    feed = board.posts.feed("", "", [key_of("a"), key_of("b")])
    assert (titles(board), feed.sources, feed.deleted) == (["b"], [], [key_of("a")])
    assert board.posts.new_words(10) == board.trends.trend(10).rising == []


def test_history_is_in_time_order_whichever_partition_is_read_first():
    board = Board()
    for name, age in [("old", 30), ("new", 1), ("older", 60), ("wrong clock", -9999), ("newest", 0)]:
        time.sleep(0.002)
        board.add_event(record(make_event(name).to_json(), age=age))
    assert titles(board) == ["newest", "wrong clock", "new", "old", "older"]


def test_the_filter_looks_past_the_listed_posts_and_ignores_width_and_case():
    wanted = make_event("wanted", ("。", ["ｉＰｈｏｎｅ", "充電器"]), source="gadgets")
    board = board_of(wanted, *(make_event(str(number), source="diary") for number in range(100)))
    assert len(titles(board)) == posts.LISTED_POSTS
    assert titles(board, "iphone　充電") == titles(board, source="gadgets") == ["wanted"]
    assert titles(board, "iphone", "diary") == []


def test_a_post_without_a_title_is_named_by_its_opening_or_its_id():
    assert titles(board_of(make_event("a", title=None))) == [DINNER[0]]
    assert titles(board_of(make_event("a", title=None, segments=[], boundaries=[]))) == ["a"]


@pytest.mark.parametrize(
    "value", [b"", b"{}", b'{"title":"\xff"}', b'{"meta":' + b"[" * 100_000, make_event("a", schema=2).to_json()]
)
def test_what_is_no_event_is_skipped_and_counted(value, caplog):
    board = Board()
    board.add_event(record(value))
    assert (board.unreadable, titles(board)) == (1, [])
    assert "skipped a message" in caplog.text


def test_the_delay_is_from_the_posts_timestamp_to_the_events():
    board = Board()
    for number, delay in enumerate([1000, 2000, 9000, None, "soon"]):
        message = record(make_event(str(number)).to_json())
        posted = message.timestamp - delay if isinstance(delay, int) else delay
        message.headers = [(POSTED_AT, posted and str(posted).encode())]
        board.add_event(message)
    figures = board.traffic.figures(time.time())
    assert (figures.median_delay, figures.p95_delay, figures.delay_counts) == (2, 9, [0, 2, 0, 1, 0, 0])


def test_throughput_goes_by_when_events_were_sent_not_when_they_were_read():
    traffic, now = Traffic(), 100_005.0
    for age, segments in [(0, 1), (30, 1), (90, 2), (5000, 8)]:
        traffic.count(now - age, now, segments, None)
    figures = traffic.figures(now)
    assert (figures.events, figures.last_minute, figures.mean_segments) == (4, 2, 3)
    assert [59 - bar for bar, events in enumerate(figures.chart) if events] == [9, 3, 0]
    assert figures.segment_counts == [2, 1, 0, 0, 0, 1]
    assert traffic.figures(now + 700).chart == [0] * 60


def test_a_redelivered_dead_letter_counts_once():
    board = Board()
    for reason, offset in [("invalid_json", 1), ("invalid_json", 2), ("invalid_json", 1), ("too_large", 3)]:
        board.add_dead_letter(record(b"", headers=dead_letter_headers(reason, offset)))
    board.add_dead_letter(record(None))
    assert board.dead_letters.tally().reasons == [("invalid_json", 2), ("too_large", 1), ("unknown", 1)]


def test_memory_stops_growing_under_an_endless_feed(monkeypatch):
    for module, limit in [
        (board_module, "REMEMBERED_EVENT_IDS"),
        (posts, "KEPT_POSTS"),
        (posts, "REMEMBERED_DELETIONS"),
        (trends, "REMEMBERED_POSTS"),
        (dead_letters, "REMEMBERED_LETTERS"),
    ]:
        monkeypatch.setattr(module, limit, 100)
    board = Board()

    def memory_after(numbers):
        for number in numbers:
            event = make_event(f"p{number}", ("文。", [f"語{number}"]), source=f"s{number}", new_words=[f"新{number}"])
            board.add_event(record(event.to_json()))
            board.add_event(record(None, b"gone%d" % number))
            board.add_dead_letter(record(b"", headers=dead_letter_headers(f"reason{number}", number)))
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        assert -memory_after(range(1500)) + memory_after(range(1500, 5000)) < 50_000
    finally:
        tracemalloc.stop()


def test_huge_posts_are_bounded_by_bytes_and_listed_briefly(monkeypatch):
    monkeypatch.setattr(posts, "KEPT_BYTES", 1_000_000)
    board = board_of(*(make_event(str(number), *[BASEBALL] * 2000, title="長" * 9000) for number in range(10)))
    feed = board.posts.feed("", "", [])
    assert 1 <= feed.kept <= 3
    summary = feed.posts[0]
    assert (len(summary.title), len(summary.segments), summary.segment_count) == (120, 24, 2000)
