"""Fits several networks on real posts, and then the one that ships on what they say.

The mean of several is clearly better than any one of them, and one that learns from them costs no more to run.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kugiri.methods.auto.network.reader import boundary_probabilities
from kugiri.model.network import Network
from kugiri.training.network.datasets import Dataset
from kugiri.training.network.descent import Mix, Recipe, fit_once
from kugiri.training.network.material import FittingData

TEACHERS = 4
TEACHER = Recipe(16, {"real": (1, 1)}, decay=0.4, unit_dropout=0.2, measure_dropout=0.15, wording_dropout=0.6)
_WITH_MADE_UP: Mix = {"real": (1, 1), "remixed": (0.4, 0.7), "composed": (0.35, 0.5)}
STUDENT = Recipe(12, _WITH_MADE_UP, decay=0.1, unit_dropout=0.1, measure_dropout=0.05, wording_dropout=0.4)
# Fitting counts a cut that only one labelling made as partly wrong, and scoring counts it neither way. This much is
# added to the log odds, which calibrates them on blogs that were held out.
_LENIENCY = 0.4


def fit_student(material: FittingData, teachers: Sequence[Network]) -> Network:
    def with_opinions(dataset: Dataset) -> Dataset:
        if dataset.origin == "composed":  # the teachers have seen no such posts
            return dataset
        found = [boundary_probabilities(each.weights, each.wording, dataset.inputs) for each in teachers]
        return replace(dataset, answers=dataset.answers._replace(opinions=np.mean(found, axis=0)))

    student = fit_once(replace(material, datasets=list(map(with_opinions, material.datasets))), STUDENT, len(teachers))
    return replace(student, weights={**student.weights, "output.bias": student.weights["output.bias"] + _LENIENCY})


def fit_network(material: FittingData) -> Network:
    return fit_student(material, [fit_once(material, TEACHER, seed) for seed in range(TEACHERS)])
