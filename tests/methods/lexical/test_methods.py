import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kugiri import Segmenter
from kugiri.methods import lexical
from tests.support.topics import BASEBALL, CURRY, ELECTION, UNREPEATED, cut_sentences, joined

THREE = joined(CURRY, BASEBALL, ELECTION)["text"]

pytestmark = pytest.mark.parametrize("method", ["threshold", "noun-search", "texttiling"])


def test_finds_the_changes_of_subject(method):
    event = Segmenter(method=method).segment(THREE)
    assert cut_sentences(event) == [5, 10]
    assert (event.method, event.boundaries[0].confidence) == (method, None)
    assert "warnings" not in event.to_dict()


def test_posts_of_one_batch_do_not_affect_each_other(method):
    texts = ["".join(CURRY), "", THREE, "！？", "猫。", "".join(BASEBALL * 40), joined(ELECTION, CURRY)["text"]]
    events = Segmenter(method=method).segment_many(texts)
    assert list(map(cut_sentences, events)) == [[], [], [5, 10], [], [], [], [5]]


@pytest.mark.parametrize("count", [1, 2, 3, 4, 9, 15, 40])
def test_honours_the_count_and_takes_the_true_cuts_first(method, count):
    cuts = cut_sentences(Segmenter(method=method, segments=count).segment(THREE))
    assert len(cuts) == min(count, 15) - 1
    assert set(cuts) <= {5, 10} or set(cuts) >= {5, 10}


def test_honours_the_bounds(method):
    (cut,) = cut_sentences(Segmenter(method=method, min_sentences=5).segment(joined(CURRY, BASEBALL, ELECTION[:4])))
    assert cut == 5
    assert all(len(segment.text) <= 60 for segment in Segmenter(method=method, max_chars=60).segment(THREE).segments)


def test_a_long_post_is_cut_all_along(method):
    event = Segmenter(method=method).segment(joined(*[CURRY * 5, BASEBALL * 5, ELECTION * 5] * 6))
    assert cut_sentences(event) == list(range(25, 450, 25))


def test_past_the_most_searches_sentences_are_taken_in_runs(method, monkeypatch):
    monkeypatch.setattr(lexical, "MOST_SEARCHES", 15)
    post = joined(CURRY * 3, BASEBALL * 3, ELECTION * 3)
    assert cut_sentences(Segmenter(method=method).segment(post)) == [15, 30]
    assert len(Segmenter(method=method, segments=15).segment(post).segments) == 15


def test_only_related_words_join_sentences_that_share_no_word(method):
    assert (6 in cut_sentences(Segmenter(method=method).segment(UNREPEATED))) == (method != "texttiling")


@settings(max_examples=25, derandomize=True, deadline=None)
@given(parts=st.lists(st.sampled_from([*CURRY, *BASEBALL, "。", "\n", "あ。", "ポルミガンテ。", "走る。"]), min_size=1))
def test_segments_join_to_any_text(method, parts):
    text = "".join(parts)
    segments = Segmenter(method=method).segment(text).segments
    assert "".join(segment.text for segment in segments) == (text if text.strip() else "")
