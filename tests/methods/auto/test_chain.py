import itertools

import numpy as np
import pytest

from kugiri.methods.auto.chain.posterior import posterior, states_of


@pytest.mark.parametrize("seed", range(8))
def test_probabilities_are_those_of_enumerating_every_segmentation(seed):
    random = np.random.default_rng(seed)
    counts = np.array([*random.integers(0, 8, 4), 7])
    scores = random.normal(0, 2, (counts.sum(), 3)).astype(np.float32)
    found = posterior(scores, counts)
    for post, (first, size) in enumerate(zip(np.cumsum(counts) - counts, counts, strict=True)):
        if size:
            ways = [states_of(np.array([True, *cuts]), 3) for cuts in itertools.product([False, True], repeat=size - 1)]
            weights = np.exp([scores[first + np.arange(size), states].sum() for states in ways])
            expected = np.tensordot(weights / weights.sum(), np.eye(3)[ways], axes=1)
            np.testing.assert_allclose(found.states[first : first + size], expected, atol=1e-5)
            assert found.whole[post] == pytest.approx(weights[0] / weights.sum(), abs=1e-5)


def test_extreme_scores_over_a_long_post_still_give_probabilities():
    found = posterior(np.random.default_rng(0).normal(0, 300, (3000, 32)).astype(np.float32), np.array([3000]))
    np.testing.assert_allclose(found.states.sum(axis=1), 1, atol=1e-6)
