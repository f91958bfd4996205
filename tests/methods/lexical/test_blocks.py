import numpy as np
import pytest
from scipy.sparse import csr_array

from kugiri.methods.lexical.blocks import Blocks, gains_by_stretches, local_minima, peaks_beside
from kugiri.methods.lexical.threshold import connectivity, evaluation, selected_threshold


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def random_counts(sentences):
    return np.random.default_rng(0).integers(0, 4, (sentences, 12)).astype(float)


def test_connectivity_is_the_mean_cosine_of_the_blocks_either_side():
    counts = random_counts(11)
    expected = [
        np.mean([cosine(counts[max(gap - b, 0) : gap].sum(0), counts[gap : gap + b].sum(0)) for b in range(2, 9)])
        for gap in range(1, 11)
    ]
    assert connectivity(Blocks(csr_array(counts))) == pytest.approx(expected)


def test_q_is_the_papers():
    counts = random_counts(9)
    a, b, c = (part.sum(0) for part in np.split(counts, [2, 6]))
    expected = np.mean([cosine(part, a + b + c) for part in (a, b, c)]) + (cosine(a, b) + cosine(b, c)) / 2
    assert evaluation(Blocks(csr_array(counts)), np.array([6, 2])) == pytest.approx(expected)


def test_q_refuses_a_deep_valley_between_segments_that_are_alike():
    # Subjects 0 and 1 mix, but for a stretch where they take turns. Subject 2 is another.
    rows = [[1, 1, 0]] * 10 + [[1, 0.01, 0]] * 8 + [[0, 1, 0]] * 8 + [[1, 1, 0]] * 10 + [[0, 0, 1]] * 10
    blocks = Blocks(csr_array(np.array(rows, float)))
    assert connectivity(blocks)[[17, 35]] == pytest.approx([0.01, 0], abs=1e-4)
    assert np.flatnonzero(selected_threshold(blocks) > 0).tolist() == [35]


def test_sentences_without_words_are_no_sign_of_change():
    assert connectivity(Blocks(csr_array((5, 3)))).tolist() == [1] * 4


def test_minima_and_peaks():
    curve = np.array([0, 5, 2, 2, 3, 3, 7, 1, 4, 0.0])
    assert np.flatnonzero(local_minima(curve)).tolist() == [2, 7]
    assert peaks_beside(curve)[[2, 7]].tolist() == [6, 5.5]


@pytest.mark.parametrize("sentences", [0, 1, 2, 120, 121, 161, 162, 500])
def test_stretches_give_each_gap_the_gain_it_has_in_the_whole_post(sentences):
    counts = csr_array(random_counts(sentences))
    whole = connectivity(Blocks(counts)) if sentences > 1 else []
    assert gains_by_stretches(counts, connectivity)[1:] == pytest.approx(whole)
