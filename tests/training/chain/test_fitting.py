import numpy as np
import pytest

from kugiri.methods.auto.chain.inputs import Features
from kugiri.methods.auto.chain.posterior import posterior
from kugiri.methods.auto.chain.scores import score
from kugiri.methods.auto.features.tables import STATES
from kugiri.training.chain.fitting import Minibatch, gradient


def test_the_gradient_is_the_slope_of_the_negative_log_likelihood():
    random = np.random.default_rng(0)
    counts, importance = np.array([4, 7]), np.array([1.0, 3.0])
    features = Features(random.normal(size=(2, STATES, 11)), random.normal(size=(3, 11)), counts)
    shapes = {"fits": 2, "states": STATES, "hidden": (5, 3), "hidden_bias": 5, "output": 5, "direct": 3}
    weights = {name: random.normal(0, 0.5, shape) for name, shape in shapes.items()}

    def loss(weights):  # of both posts being whole
        return -importance @ np.log(posterior(score(features, weights).scores, counts).whole)

    slopes = gradient(Minibatch(features, np.isin(np.arange(11), [0, 4]), importance), weights)
    for name, values in weights.items():
        step = random.normal(0, 1e-6, values.shape)
        assert loss({**weights, name: values + step}) - loss(weights) == pytest.approx(
            (slopes[name] * step).sum(), rel=1e-3
        )
