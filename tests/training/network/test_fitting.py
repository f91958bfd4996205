import dataclasses
import itertools

import numpy as np
import pytest

from kugiri.methods.auto.network.reader import boundary_probabilities
from kugiri.model.folder import load_model
from kugiri.training.chain.topics import Example
from kugiri.training.network.datasets import make_dataset
from kugiri.training.network.material import FittingData
from tests.support.topics import BASEBALL, CURRY, ELECTION
from tests.support.words import post


@pytest.fixture(scope="module")
def dataset():
    pairs = itertools.product(itertools.permutations([CURRY, BASEBALL, ELECTION], 2), range(2, 6))
    examples = [Example(post("".join(a[:size] + b)), [len("".join(a[:size]))], [len(a[0])]) for (a, b), size in pairs]
    return make_dataset("real", 0, examples, [1.0] * len(examples), load_model(), np.eye(200, 8, dtype=np.float32))


def test_a_dataset_has_each_answer_at_its_sentence(dataset):
    assert (np.flatnonzero(dataset.answers.cuts) - dataset.post_edges[:-1]).tolist() == [2, 3, 4, 5] * 6
    assert (np.flatnonzero(dataset.answers.doubtful) - dataset.post_edges[:-1]).tolist() == [1] * 24


def test_what_pytorch_fits_numpy_reproduces(dataset, monkeypatch):
    pytest.importorskip("torch", reason="the `network` extra is not installed")
    from kugiri.training.network import fitting

    monkeypatch.setattr(fitting, "TEACHERS", 2)
    for name in "TEACHER", "STUDENT":
        monkeypatch.setattr(fitting, name, dataclasses.replace(getattr(fitting, name), passes=150))
    network = fitting.fit_network(FittingData([dataset], ["猫"], np.zeros((1, 8), np.float32)))
    found = boundary_probabilities(network.weights, network.wording, dataset.inputs) > 0.5
    assert (found == dataset.answers.cuts)[~dataset.answers.doubtful].all()
