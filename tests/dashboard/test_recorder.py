import asyncio
import time
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kugiri import History
from kugiri.dashboard.recorder import Recorder
from kugiri.dashboard.views import Views
from kugiri.errors import OptionError
from kugiri.events import Segment, Span
from kugiri.history.store.writing import key_of
from kugiri.kafka.messages import POSTED_AT
from tests.support.dashboard import BASEBALL, DINNER, make_event
from tests.support.stories import TYPHOON

ODD_TEXT = st.text(max_size=8) | st.sampled_from(
    ["猫。", "\x00", "http://[", "0001-01-01", "9999-12-31T23:59:59-12:00"]
)


def message(value, key=b"", age=0.0, delay=None):
    timestamp = int((time.time() - age) * 1000)
    headers = [] if delay is None else [(POSTED_AT, str(timestamp - 1000 * delay).encode())]
    value = value.to_json() if hasattr(value, "to_json") else value
    return SimpleNamespace(topic="t", partition=0, offset=0, key=key, value=value, headers=headers, timestamp=timestamp)


@pytest.fixture
def recorder():
    return Recorder(History(), "t")


def record(recorder, *messages):
    asyncio.run(recorder.record(messages, "id"))


def listed(recorder, **query):
    return asyncio.run(Views(recorder).posts(query))["posts"]


def titles(recorder, **query):
    return [post["title"] for post in listed(recorder, **query)]


def test_posts_are_in_order_of_time_and_a_redelivery_counts_once(recorder):
    for name, age in [("old", 30), ("new", 1), ("older", 50), ("wrong clock", -9999), ("newest", -9999), ("old", 0)]:
        record(recorder, message(make_event(name), age=age))
    assert titles(recorder) == ["newest", "wrong clock", "new", "old", "older"]
    assert recorder.traffic.figures(time.time()).last_minute == 5


@pytest.mark.parametrize(
    "value",
    [
        b"",
        b"{}",
        b'{"title":"\xff"}',
        b'{"meta":' + b"[" * 100_000,
        make_event("a", schema=2),
        make_event("a", segments=[Segment(0, 2**70, ["猫"])]),
        make_event("a", segments=[Segment(0, 1, [], "長すぎる")]),
    ],
)
def test_what_is_no_event_is_skipped_and_counted(recorder, value, caplog):
    record(recorder, message(value))
    assert (recorder.changes.unreadable, titles(recorder)) == (1, [])
    assert "skipped a message" in caplog.text


def test_the_delay_is_of_the_newest_thousand_whichever_were_read_last_and_after_a_restart(recorder):
    record(recorder, *(message(make_event(f"new{n}", DINNER), delay=2) for n in range(1000)))
    record(recorder, *(message(make_event(f"old{n}"), age=5000, delay=72) for n in range(1300)))
    for traffic in (recorder.traffic, Recorder(recorder.history, "t").traffic):
        figures = traffic.figures(time.time())
        assert (figures.p95_delay, figures.delay_counts, figures.mean_segments) == (2, [0, 1000, 0, 0, 0, 0], 1)
        assert figures.last_minute == sum(figures.chart) == 1000


def test_a_paused_list_and_an_open_post_outlast_a_flood(recorder):
    recorder.history.bound(20, 10**9)
    record(recorder, *(message(make_event(name)) for name in ("paused", "open", "other")))
    assert titles(recorder, up_to="1") == ["paused"]
    asyncio.run(Views(recorder).post({"key": key_of("open")}))
    record(recorder, *(message(make_event(str(number))) for number in range(100)))
    assert titles(recorder, up_to="3") == ["open", "paused"]


def test_the_filter_ignores_width_and_case_and_needs_every_word(recorder):
    wanted = make_event("wanted", ("ｉＰｈｏｎｅの充電器を買った。", []), source="gadgets")
    record(recorder, message(wanted), message(make_event("other", ("iPhoneを落とした。", []))))
    assert titles(recorder, words="iphone　充電器") == titles(recorder, source="gadgets") == ["wanted"]
    assert titles(recorder, words="iphone", source="diary") == []


def test_a_post_is_listed_briefly_and_named_by_its_opening_or_its_id(recorder):
    huge = make_event("huge", *[BASEBALL] * 2000, title="長" * 9000)
    untitled, blank = make_event("a", title=None), make_event("b", title=None, segments=[], boundaries=[])
    record(recorder, *map(message, (huge, untitled, blank)))
    assert titles(recorder) == ["b", DINNER[0], "長" * 199 + "…"]
    assert (len(listed(recorder)[2]["segments"]), listed(recorder)[2]["segment_count"]) == (24, 2000)


def test_remembered_subjects_never_show_a_deleted_post(recorder, monkeypatch):
    monkeypatch.setattr("kugiri.dashboard.subject_cache._USE_FOR_WORK", 10**9)
    views = Views(recorder)
    record(recorder, *(message(make_event(str(n), (text, ["台風"]))) for n, text in enumerate(TYPHOON)))
    assert asyncio.run(views.subjects({}))["subjects"][0]["posts"] == 3
    record(recorder, message(None, b"1"))
    assert asyncio.run(views.subjects({}))["subjects"][0]["posts"] == 2


@pytest.mark.parametrize("query", [{"before": "x"}, {"up_to": "9" * 30}, {"since": "soon"}])
def test_an_address_that_makes_no_sense_is_refused(recorder, query):
    with pytest.raises(OptionError):
        listed(recorder, **query)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(ODD_TEXT, st.lists(ODD_TEXT, max_size=2)), min_size=1, max_size=3),
    ODD_TEXT,
    st.integers(0, 2**70),
)
def test_any_event_can_be_stored_and_asked_about(parts, word, end):
    recorder = Recorder(History(), "t")
    fields = dict.fromkeys(["title", "source", "url", "published_at"], word) | {"boilerplate": [Span(1, end)]}
    record(recorder, *(message(make_event(name, *parts, **fields)) for name in "ab"))
    assert len(listed(recorder, source=word)) == 2
    views = Views(recorder)
    assert asyncio.run(views.subjects({}))["count"] <= len(parts)
    assert len(asyncio.run(views.search({"q": f"猫{word}"}))["passages"]) <= 2 * len(parts)
