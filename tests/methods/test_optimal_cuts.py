import itertools

import numpy as np
import pytest

from kugiri.methods import optimal_cuts
from kugiri.methods.optimal_cuts import Bounds, best_cuts
from kugiri.methods.variation import variation_score


def all_cuts(size):
    return (cuts for count in range(size) for cuts in itertools.combinations(range(1, size), count))


def spans(cuts, size):
    return list(itertools.pairwise([0, *cuts, size]))


@pytest.mark.parametrize("count", [None, 1, 2, 4])
@pytest.mark.parametrize("seed", range(10))
def test_variation_finds_the_least_variation_that_brute_force_finds(seed, count):
    random = np.random.default_rng(seed)
    sentences = [random.normal(size=(random.integers(4), 3)) for _ in range(8)]

    def cost(cuts):
        segments = [np.concatenate(sentences[a:b]) for a, b in spans(cuts, 8)]
        return sum(((each - each.mean(axis=0)) ** 2).sum() for each in segments if len(each)) + 2.5 * len(cuts)

    score = variation_score(
        np.array([each.sum(axis=0) for each in sentences]), np.array([len(each) for each in sentences]), 2.5
    )
    found = best_cuts(score, np.arange(9), Bounds(segments=count))
    assert count in (None, len(found) + 1)
    assert cost(found) == pytest.approx(min(cost(cuts) for cuts in all_cuts(8) if count in (None, len(cuts) + 1)))


@pytest.mark.parametrize("bounds", [Bounds(None, 2, None), Bounds(None, 1, 9), Bounds(None, 2, 14), Bounds(3, 2, 20)])
@pytest.mark.parametrize("seed", range(10))
def test_bounds_give_the_best_of_the_segmentations_that_keep_them(seed, bounds):
    random = np.random.default_rng(seed)
    scores, offsets = random.normal(size=(10, 10)), np.cumsum([0, *random.integers(1, 5, 9)])

    def allowed(cuts):
        sizes = [(b - a, offsets[b] - offsets[a]) for a, b in spans(cuts, 9)]
        fits = all(count >= bounds.min_sentences and chars <= (bounds.max_chars or 99) for count, chars in sizes)
        return fits and bounds.segments in (None, len(sizes))

    best = max(filter(allowed, all_cuts(9)), key=lambda cuts: sum(scores[span] for span in spans(cuts, 9)))
    assert best_cuts(lambda starts, end: scores[starts, end], offsets, bounds) == list(best)


def flat(starts, end):
    return -np.ones(len(starts))


def test_bounds_that_cannot_be_kept_give_way_in_order():
    offsets = np.array([0, 5, 50, 55])
    assert best_cuts(flat, offsets, Bounds(min_sentences=9)) == []
    assert best_cuts(flat, offsets, Bounds(min_sentences=9, max_chars=10)) == [1, 2]
    assert best_cuts(flat, offsets, Bounds(segments=1, max_chars=10)) == []
    assert best_cuts(flat, offsets, Bounds(segments=9)) == [1, 2]


@pytest.mark.parametrize("count", [None, 3])
def test_the_beam_forces_no_cut_into_a_segment_far_longer_than_itself(monkeypatch, count):
    monkeypatch.setattr(optimal_cuts, "BEAM", 16)
    sums = np.repeat(np.eye(3), [200, 90, 150], axis=0) + np.random.default_rng(0).normal(0, 0.05, (440, 3))
    assert best_cuts(variation_score(sums, np.ones(440, int), 2), np.arange(441), Bounds(count)) == [200, 290]


@pytest.mark.parametrize("bounds", [Bounds(None, 30, 100), Bounds(5, 30, None)])
def test_the_beam_keeps_bounds_wider_than_itself(monkeypatch, bounds):
    monkeypatch.setattr(optimal_cuts, "BEAM", 16)
    gains = np.random.default_rng(0).normal(size=400)
    sizes = np.diff([0, *best_cuts(lambda starts, _: gains[starts], np.arange(401), bounds), 400])
    assert sizes.min() >= 30
    assert sizes.max() <= (bounds.max_chars or 400)
