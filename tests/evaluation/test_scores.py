import pytest
import segeval
from hypothesis import given, settings
from hypothesis import strategies as st

from kugiri.evaluation.scores import ConfidenceBand, Tally, calibration, matches, nearest_sentences, window_errors


@st.composite
def two_segmentations(draw):
    sentences = draw(st.integers(3, 40))
    cuts = st.sets(st.integers(1, sentences - 1)).map(sorted)
    return draw(cuts), draw(cuts), sentences


@settings(derandomize=True, deadline=None, max_examples=200)
@given(two_segmentations())
def test_pk_and_window_diff_are_segevals(case):
    *both, sentences = case
    found, true = ([b - a for a, b in zip([0, *cuts], [*cuts, sentences], strict=True)] for cuts in both)
    expected = float(segeval.pk(found, true)), float(segeval.window_diff(found, true))
    assert window_errors(*case) == pytest.approx(expected)


def test_an_offset_counts_as_the_nearest_sentence_once():
    assert nearest_sentences([2, 9, 11, 28], [0, 10, 20, 30]) == [1, 3]
    assert nearest_sentences([5], []) == []


def test_no_boundary_is_matched_twice():
    assert matches([4, 6], [5], 1) == 1
    assert matches([4, 5], [5, 6], 1) == 2
    assert matches([4, 5], [5, 6], 0) == 1


def test_figures_are_over_all_the_boundaries():
    tally = Tally()
    for found, true in [([3, 7], [3, 6, 9]), ([], []), ([2, 8], [])]:
        tally.add(found, true, 12)
    expected = {"precision": 25, "recall": 33.3, "f": 28.6, "f_within_1": 57.1, "left_whole": 50}
    assert tally.figures().items() >= expected.items()
    assert set(Tally().figures().values()) == {None}


def test_calibration():
    assert calibration([]) == []
    assert calibration([(0.7, True), (0.8, False), (1.0, True)]) == [
        ConfidenceBand(0.7, 0.9, 2, 75, 50),
        ConfidenceBand(0.9, 1.0, 1, 100, 100),
    ]
