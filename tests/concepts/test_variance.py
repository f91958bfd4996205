import numpy as np
import pytest
from scipy.optimize import minimize

from kugiri.concepts.provisional import Sentences, estimate_by_variance
from kugiri.concepts.variance import minimise_variance


def problem(seed):
    random = np.random.default_rng(seed)
    sentences, words = random.integers(1, 9), random.integers(2, 8)
    counts = random.poisson(0.4, (sentences, words)).astype(float)
    counts[random.integers(sentences, size=words), np.arange(words)] += 1
    known_sums = random.normal(size=(sentences, 3)) * [3, 0.01, 0]  # the last is the case with no multiplier
    return counts, known_sums, counts.sum(axis=1) + random.integers(1, 6, sentences)


@pytest.mark.parametrize("seed", range(25))
def test_the_solution_meets_the_constraints_and_no_general_solver_beats_it(seed):
    counts, known_sums, lengths = problem(seed)
    shares = counts.sum(axis=0) / counts.sum()
    solution = minimise_variance(counts, known_sums, lengths)
    np.testing.assert_allclose(shares @ solution, 0, atol=1e-7)
    np.testing.assert_allclose(shares @ solution**2, 1, atol=1e-7)

    constraints = [{"type": "eq", "fun": lambda x: shares @ x}, {"type": "eq", "fun": lambda x: shares @ x**2 - 1}]
    for ours, known in zip(solution.T, known_sums.T, strict=True):

        def loss(x, known=known):
            return -((known + counts @ x) ** 2 / lengths).sum()

        starts = np.random.default_rng(seed).normal(size=(8, len(shares)))
        runs = [minimize(loss, start, method="SLSQP", constraints=constraints, tol=1e-12) for start in starts]
        assert loss(ours) == pytest.approx(min(run.fun for run in runs if run.success), rel=1e-5, abs=1e-6)


@pytest.mark.parametrize("pairs", [1, 10])
def test_an_unknown_word_leans_to_the_known_words_of_its_sentence(pairs):
    vectors = np.zeros((2 + 2 * pairs, 2), np.float32)
    vectors[:2] = np.eye(2)
    unknown = np.arange(2, len(vectors))
    sentences = [[word % 2, word % 2, word] for word in sorted(unknown, key=lambda word: word % 2)]
    ids, sizes = np.concatenate([*sentences[:pairs], *sentences[pairs:]]), np.array([3] * pairs + [0] + [3] * pairs)
    estimates = estimate_by_variance(Sentences(ids, sizes, 0 * sizes), vectors, vectors.any(axis=1), unknown)
    assert estimates.argmax(axis=1).tolist() == (unknown % 2).tolist()
    np.testing.assert_allclose(np.linalg.norm(estimates, axis=1), 1, rtol=1e-5)
