import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kugiri import Segmenter
from kugiri.errors import InvalidPostError, OptionError, StoreUnavailableError
from kugiri.options import CHOICES, Options
from kugiri.pipeline.pipeline import Pipeline
from tests.support.topics import BASEBALL, CURRY, ELECTION, cut_sentences
from tests.support.words import invented, post

TEXT = "".join(CURRY + BASEBALL + ELECTION)


def with_new_words(count, start):
    return post("".join(f"{word}を鍋で煮る。" for word in invented(count, start)), id=f"from-{start}")


def test_an_event_waits_until_all_its_sentences_have_been_through_a_batch():
    reports = []
    pipeline = Pipeline(Options(), reports.append)
    assert pipeline.add([with_new_words(60, 0)]) == []
    assert [event.post_id for event in pipeline.add([with_new_words(60, 60)])] == ["from-0"]
    second, third = pipeline.add([with_new_words(110, 90)])
    assert second.new_words == invented(60, 60)
    assert third.new_words == invented(100, 100)
    assert [(each.reason, each.sentences, each.unknown_words) for each in reports] == [
        ("words", 100, 100),
        ("words", 130, 100),
    ]
    assert (pipeline.add([], last=True), pipeline.store.stats().words) == ([], 200)


def test_one_post_may_span_several_batches():
    reports = []
    pipeline = Pipeline(Options(batch_words=10, estimate="variance"), reports.append)
    assert pipeline.add([with_new_words(25, 0)]) == []
    assert pipeline.add([], last="wait")[0].new_words == invented(25)
    assert [(each.reason, each.learned["variance"]) for each in reports] == [("words", 10), ("words", 10), ("wait", 5)]


def test_after_a_failure_the_same_posts_can_be_added_again(redis_server):
    pipeline, posts = Pipeline(Options(redis=redis_server.url)), [with_new_words(3, 0), with_new_words(3, 3)]
    pipeline.add(posts)
    redis_server.kill()
    with pytest.raises(StoreUnavailableError, match="unavailable"):
        pipeline.add([], last=True)
    redis_server.start()
    assert [event.post_id for event in pipeline.add(posts, last=True)] == ["from-0", "from-3"]
    assert pipeline.store.stats().posts == 2


def test_the_id_depends_on_the_post_and_the_segmenting_options_alone():
    fields = {"id": "a", "text": TEXT, "meta": {"x": 1, "y": 2}}
    segmenter = Segmenter()
    same = [
        segmenter.segment(fields),
        segmenter.segment({**fields, "meta": {"y": 2, "x": 1}}),
        Segmenter(batch_words=5).segment(fields),
    ]
    others = [
        segmenter.segment({**fields, **change}) for change in ({"id": "b"}, {"title": "題"}, {"text": TEXT + "。"})
    ]
    others += [Segmenter(**change).segment(fields) for change in ({"method": "variation"}, {"segments": 2})]
    assert len({event.id for event in same}) == 1
    assert len({event.id for event in [same[0], *others]}) == 1 + len(others)


@pytest.mark.parametrize("count", [None, 3])
def test_variation_finds_the_subjects_with_or_without_the_count(count):
    event = Segmenter(method="variation", segments=count).segment("".join(CURRY * 2 + BASEBALL * 2 + ELECTION * 2))
    assert [(each.sentence, each.confidence) for each in event.boundaries] == [(10, None), (20, None)]


def test_bounds_reach_the_default_method():
    assert all(len(each.text) <= 60 for each in Segmenter(max_chars=60).segment(TEXT).segments)
    assert {5, 10} <= set(cut_sentences(Segmenter(max_chars=60).segment(TEXT)))
    assert len(Segmenter(min_sentences=6).segment(TEXT).segments) <= 2


def test_text_can_be_left_out_and_vectors_added():
    segments = Segmenter(segment_text=False, segment_vectors=True).segment(TEXT).to_dict()["segments"]
    assert [set(each) for each in segments] == [{"start", "end", "keywords", "vector"}] * 3
    assert [sum(x * x for x in each["vector"]) for each in segments] == pytest.approx([1] * 3, abs=0.01)


@pytest.mark.parametrize(
    "options",
    [
        {"method": "best"},
        {"segments": 0},
        {"segments": 10**6},
        {"max_chars": "9"},
        {"max_char": 9},
        {"batch_words": None},
        {"segments": True},
        {"related": 3},
        {"redis": 6379},
        {"model": 1},
        {"segment_text": "no"},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        Segmenter(**options)


def test_numpy_values_and_none_are_taken_for_what_they_mean():
    plain = Segmenter(method="threshold", segments=2, segment_text=False).segment(TEXT)
    given = Segmenter(method="threshold", segments=np.int64(2), segment_text=np.False_, related=None).segment(TEXT)
    assert (given.id, given.segments) == (plain.id, plain.segments)


def test_the_id_changes_with_the_algorithm(monkeypatch):
    before = Segmenter().segment(TEXT).id
    monkeypatch.setattr("kugiri.pipeline.event.ALGORITHM_VERSION", 0)
    assert Segmenter().segment(TEXT).id != before


def test_one_text_is_not_taken_for_many_posts():
    with pytest.raises(InvalidPostError, match="give one to segment"):
        list(Segmenter().segment_many(TEXT))


def test_a_bad_post_among_many_costs_none_before_it():
    events = Segmenter().segment_many([TEXT, {"title": "本文なし"}])
    assert len(next(events).segments) == 3
    with pytest.raises(InvalidPostError):
        next(events)


def test_a_call_between_two_streamed_events_gets_its_own_event():
    segmenter = Segmenter()
    events = segmenter.segment_many(with_new_words(3, 3 * number) for number in range(1100))
    next(events)
    assert segmenter.segment({"id": "between", "text": TEXT}).post_id == "between"
    assert [event.post_id for event in events] == [f"from-{3 * number}" for number in range(1, 1100)]


pieces = st.sampled_from(
    [*CURRY, *BASEBALL, *invented(3), "\n", "\r\n\r\n", "「", "）", "\ud83d", "\u200b", "😀", "■", " "]
)
texts = st.text(st.characters(), max_size=30) | st.lists(pieces, max_size=25).map("".join)


@pytest.mark.parametrize("method", CHOICES["method"])
def test_nothing_raises_on_any_string_and_the_segments_join_to_it(method):
    segmenters = [Segmenter(method=method, batch_words=2), Segmenter(method=method, max_chars=30, estimate="variance")]

    @settings(derandomize=True, max_examples=100, deadline=None)
    @given(st.lists(texts, max_size=3), st.sampled_from(segmenters))
    def check(texts, segmenter):
        for text, event in zip(texts, segmenter.segment_many(texts), strict=True):
            sent = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            assert "".join(each.text for each in event.segments) == (sent if event.sentences else "")
            assert [each.offset for each in event.boundaries] == [each.start for each in event.segments[1:]]
            assert event.sentences or not any(character.isalnum() for character in text)
            assert event.to_json()

    check()
