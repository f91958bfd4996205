"""Fits `auto`'s weights by maximum likelihood."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kugiri.arrays import Flags, Floats, owners
from kugiri.methods.auto.chain.inputs import Features
from kugiri.methods.auto.chain.posterior import posterior, states_of
from kugiri.methods.auto.chain.scores import Weights, score
from kugiri.methods.auto.features.tables import STATES

_UNITS = 24
_STEPS = 1_200
_RATE = 0.01
# Strong, since the posts met in use are by other writers than those fitted on.
_DECAY = {"hidden": 0.01, "output": 0.01, "direct": 0.02, "states": 1e-4}


@dataclass(frozen=True)
class Minibatch:
    features: Features
    opens: Flags  # for each sentence: it starts a segment, or a post
    post_weights: Floats


def gradient(minibatch: Minibatch, weights: Weights) -> dict[str, Floats]:
    """Of the weighted sum of the posts' negative log likelihoods."""
    features = minibatch.features
    scored = score(features, weights)
    errors: Floats = posterior(scored.scores, features.sentence_counts).states.astype(np.float32)
    errors[np.arange(len(errors)), states_of(minibatch.opens, STATES)] -= 1
    errors = np.ascontiguousarray(errors.T) * minibatch.post_weights[owners(features.sentence_counts)]
    hidden_errors = np.outer(weights["output"], errors[0]) * (scored.hidden > 0)
    return {
        "fits": features.fits.reshape(len(features.fits), -1) @ errors.ravel(),
        "states": errors.sum(axis=1),
        "hidden": hidden_errors @ features.gaps.T,
        "hidden_bias": hidden_errors.sum(axis=1),
        "output": scored.hidden @ errors[0],
        "direct": features.gaps @ errors[0],
    }


def fit(minibatches: Sequence[Minibatch]) -> dict[str, Floats]:
    """Adam on standardised features, with the weights averaged over the later steps."""
    random = np.random.default_rng(0)
    gaps = np.concatenate([minibatch.features.gaps for minibatch in minibatches], axis=1)
    mean, deviation = gaps.mean(axis=1, keepdims=True), np.maximum(gaps.std(axis=1, keepdims=True), 0.3)
    minibatches = [
        dataclasses.replace(
            each, features=dataclasses.replace(each.features, gaps=(each.features.gaps - mean) / deviation)
        )
        for each in minibatches
    ]
    posts = np.mean([each.post_weights.sum() for each in minibatches], dtype=np.float32)
    start = {
        "fits": np.zeros(len(minibatches[0].features.fits)),
        "states": np.eye(1, STATES)[0] * -2.5,
        "hidden": random.normal(0, len(gaps) ** -0.5, (_UNITS, len(gaps))),
        "hidden_bias": np.zeros(_UNITS),
        "output": random.normal(0, 0.05, _UNITS),
        "direct": np.zeros(len(gaps)),
    }
    weights = {name: values.astype(np.float32) for name, values in start.items()}
    momentum, energy, average = ({name: np.zeros_like(values) for name, values in weights.items()} for _ in range(3))
    for step in range(1, _STEPS + 1):
        rate = _RATE * min(1, step / 20, 2.2 - 2 * step / _STEPS)
        for name, slope in gradient(minibatches[step % len(minibatches)], weights).items():
            slope = slope / posts + _DECAY.get(name, 0) * weights[name]
            momentum[name] += 0.1 * (slope - momentum[name])
            energy[name] += max(0.01, 1 / step) * (slope * slope - energy[name])
            weights[name] -= rate * momentum[name] / (np.sqrt(energy[name]) + 1e-4)
            average[name] += (weights[name] - average[name]) / max(1, step - _STEPS * 2 // 3)

    average["hidden"] /= deviation.T
    average["direct"] /= deviation[:, 0]
    average["hidden_bias"] -= average["hidden"] @ mean[:, 0]
    average["states"][0] -= average["direct"] @ mean[:, 0]
    return average
