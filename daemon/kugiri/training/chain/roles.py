"""Fits the weights that tell opening and closing sentences by their wording."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, vstack

from kugiri.arrays import Doubles, Floats
from kugiri.japanese.analysis import analyse
from kugiri.methods.auto.features.bags import SLOTS, slot_matrix
from kugiri.methods.auto.features.characters import Characters
from kugiri.methods.auto.features.wording import pair_wording, role_wording
from kugiri.posts.post import Post
from kugiri.training.chain.topics import Topic

_PENALTY = 5.0
_STEPS = 25


def fit_roles(samples: Iterable[tuple[Sequence[Topic], float]]) -> Floats:
    """Two logistic regressions on samples of topics, each with its weight.

    Each sample has its own base rate, so that a register cannot earn weight by having short topics.
    """
    matrices, labels, offsets, importance = [], [], [], []
    for topics, weight in samples:
        analysis = analyse([Post(id="", text="\n".join(each.text for each in topic)) for topic in topics], {})
        characters, counts, starts = Characters.of(analysis), analysis.sentence_counts, analysis.starts
        matrices.append(slot_matrix([role_wording(characters)]) + slot_matrix([pair_wording(characters)]))
        labels.append(np.stack([np.roll(characters.final, 1), characters.final], axis=1))
        offsets.append(np.full(len(starts), -np.log(max(counts.mean() - 1, 0.5))))
        importance.append(np.full(len(starts), weight))
    matrix, truth = csr_array(vstack(matrices)), np.concatenate(labels)
    offset, weights = np.concatenate(offsets)[:, None], np.concatenate(importance)

    def loss(flat: Doubles) -> tuple[float, Doubles]:
        odds = matrix @ flat.reshape(SLOTS, 2).astype(np.float32) + offset
        errors = ((1 / (1 + np.exp(-odds)) - truth) * weights[:, None]).astype(np.float32)
        total = (weights @ (np.logaddexp(0, odds) - truth * odds)).sum() + _PENALTY / 2 * flat @ flat
        return total, (matrix.T @ errors).ravel() + _PENALTY * flat

    found = minimize(loss, np.zeros(2 * SLOTS), jac=True, method="L-BFGS-B", options={"maxiter": _STEPS, "maxcor": 4})
    return np.asarray(found.x, np.float32).reshape(SLOTS, 2)
