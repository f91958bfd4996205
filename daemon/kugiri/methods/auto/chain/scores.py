"""From features to the score of each sentence in each state."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from kugiri.arrays import Floats
from kugiri.methods.auto.chain.inputs import Features

Weights = Mapping[str, Floats]


@dataclass(frozen=True)
class Scored:
    scores: Floats  # sentences × states
    hidden: Floats  # units × sentences; kept for fitting


def score(features: Features, weights: Weights) -> Scored:
    """A weighted sum of a sentence's fits and a term for its state; for opening a segment, a small network's output."""
    hidden = weights["hidden"] @ features.gaps
    hidden += weights["hidden_bias"][:, None]
    np.maximum(hidden, 0, out=hidden)
    scores = np.tensordot(weights["fits"], features.fits, axes=1)
    scores += weights["states"][:, None]
    scores[0] += weights["output"] @ hidden + weights["direct"] @ features.gaps
    return Scored(scores.T, hidden)
