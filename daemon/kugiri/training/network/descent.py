"""Fits one network by gradient descent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from kugiri.arrays import Floats, Ints, edges
from kugiri.methods.auto.features.bags import SLOTS, slot_matrix
from kugiri.methods.auto.network.inputs import BLOCKS
from kugiri.methods.auto.network.layers import CONTRASTS, REACHES, Places, Sequences, log_odds
from kugiri.model.network import Network
from kugiri.training.network.datasets import Dataset, Origin, joined_answers
from kugiri.training.network.labels import SUBJECTS
from kugiri.training.network.losses import (
    GAP_TASKS,
    ROLE_TASKS,
    Tensor,
    gap_loss,
    opinion_loss,
    role_loss,
    subject_loss,
)
from kugiri.training.network.material import FittingData

Mix = dict[Origin, tuple[float, float]]  # the share of its posts that each pass takes, and their weight
Minibatch = list[tuple[Dataset, Ints, float]]  # some posts of each dataset, and their weight

_UNITS, _MEANING_UNITS, _WORDING_UNITS, _CONTRAST_UNITS = 64, 48, 16, 16
_WORDINGS = ("ends", "pairs", "words")
_SENTENCES_A_STEP = 1_200
_RATE, _WORDING_RATE = 3e-3, 3.0
_ROLE_WEIGHT, _SUBJECT_WEIGHT = 0.5, 0.1


@dataclass(frozen=True)
class Recipe:
    passes: int
    mix: Mix
    decay: float
    unit_dropout: float
    measure_dropout: float
    wording_dropout: float


def _first_weights(measures: int, dimensions: int) -> dict[str, Tensor]:
    square, wording = (_UNITS, _UNITS), len(_WORDINGS) * _WORDING_UNITS
    with_bias = {
        "measures": (measures, _UNITS),
        "meanings": (dimensions, _MEANING_UNITS),
        "compared": (_UNITS, _CONTRAST_UNITS),
        "output": (_UNITS, GAP_TASKS + len(SUBJECTS)),
        "side roles": (wording, ROLE_TASKS),
        "side subjects": (wording + dimensions, len(SUBJECTS)),
    }
    with_bias |= dict.fromkeys(("form", "post", "judging", *(f"own{reach}" for reach in REACHES)), square)
    plain = {"wording": (wording, _UNITS), "title": (_WORDING_UNITS, _UNITS), "meaning": (_MEANING_UNITS, _UNITS)}
    plain |= {f"{side}{reach}": square for side in ("earlier", "later") for reach in REACHES}
    plain |= {f"contrast of {size}": (_CONTRAST_UNITS, _UNITS) for size in CONTRASTS}
    # The layers that have a number in their name are added up in threes.
    weights = {
        name: (torch.rand(shape) * 2 - 1) / (shape[0] * (3 if name[-1].isdigit() else 1)) ** 0.5
        for name, shape in (with_bias | plain).items()
    }
    weights |= {f"{name}.bias": torch.zeros(shape[1]) for name, shape in with_bias.items()}
    weights["side roles.bias"] -= 2
    weights["output.bias"] -= 3
    return {name: values.requires_grad_() for name, values in weights.items()}


class _Dropout:
    """Its masks are stretches of one long run of random numbers, since new ones would take a fifth of the time."""

    def __init__(self, random: np.random.Generator, unit_share: float) -> None:
        self._random, self._unit_share = random, unit_share
        self._numbers = random.random(1 << 23, np.float32)

    def mask(self, size: int, share: float) -> Floats:
        start = self._random.integers(len(self._numbers) - size)
        return (self._numbers[start : start + size] > share) * np.float32(1 / (1 - share))

    def __call__(self, rows: Tensor) -> Tensor:
        return rows * torch.from_numpy(self.mask(rows.numel(), self._unit_share)).view(rows.shape)


class _Fitter:
    def __init__(self, datasets: Sequence[Dataset], recipe: Recipe) -> None:
        self._recipe = recipe
        real = np.concatenate([each.inputs.measures for each in datasets if each.origin == "real"])
        self._mean, self._deviation = real.mean(axis=0), np.maximum(real.std(axis=0), 0.3)
        self._weights = _first_weights(real.shape[1], datasets[0].inputs.meanings.shape[1])
        self._table = np.zeros((SLOTS, _WORDING_UNITS), np.float32)

    def run(self, minibatches: Sequence[Minibatch], random: np.random.Generator) -> None:
        optimiser = torch.optim.AdamW(
            self._weights.values(), _RATE, betas=(0.9, 0.98), weight_decay=self._recipe.decay, fused=True
        )
        dropout = _Dropout(random, self._recipe.unit_dropout)
        for step, minibatch in enumerate(minibatches):
            pace = min((step + 1) / 30, 1 - step / len(minibatches))
            optimiser.param_groups[0]["lr"] = _RATE * pace
            rows = [(each, each.sentences_of(posts)) for each, posts, _ in minibatch]
            # Every wording of every sentence is a row of one matrix, and the titles are its last rows.
            parts = [getattr(each.inputs, name)[own] for name in _WORDINGS for each, own in rows]
            bags = slot_matrix(parts + [each.inputs.titles[own] for each, own, _ in minibatch])
            bags.data *= dropout.mask(bags.nnz, self._recipe.wording_dropout)
            sums = torch.from_numpy(bags @ self._table).requires_grad_()
            self._loss(minibatch, rows, dropout(sums), dropout).backward()
            torch.nn.utils.clip_grad_norm_(self._weights.values(), 0.5, foreach=True)
            optimiser.step()
            optimiser.zero_grad()
            # Plain steps, so that a rare run of characters gets only a small weight.
            self._table -= bags.T @ (sums.grad * (_WORDING_RATE * pace)).numpy()

    def _loss(self, minibatch: Minibatch, rows: list[tuple[Dataset, Ints]], sums: Tensor, dropout: _Dropout) -> Tensor:
        counts = np.concatenate([each.inputs.sentence_counts[own] for each, own, _ in minibatch])
        places, origins = Places.of(counts), np.concatenate([np.full(len(own), each.origin) for each, own in rows])
        measures = (np.concatenate([each.inputs.measures[own] for each, own in rows]) - self._mean) / self._deviation
        measures *= dropout.mask(measures.size, self._recipe.measure_dropout).reshape(measures.shape)
        *wordings, titles = sums.split(len(_WORDINGS) * [len(origins)] + [len(counts)])
        wording, free = torch.cat(wordings, 1), torch.tensor(origins != "composed")[:, None]
        # Composed posts repeat their sentences many times, and the table would learn those by heart.
        given = Sequences(
            measures=torch.from_numpy(measures),
            meanings=torch.from_numpy(np.concatenate([each.inputs.meanings[own] for each, own in rows])),
            wordings=torch.where(free, wording, wording.detach()),
            titles=torch.where(free[edges(counts)[:-1]], titles, titles.detach()),
            places=Places(*map(torch.from_numpy, places)),
        )
        odds = log_odds(self._weights, given, torch.relu, dropout)

        def side(name: str, inputs: Tensor) -> Tensor:
            return inputs @ self._weights[f"side {name}"] + self._weights[f"side {name}.bias"]

        answers = joined_answers([column[own] for column in each.answers] for each, own in rows)
        weights = np.concatenate([each.post_weights[own] ** 0.5 * weight for each, own, weight in minibatch])
        weights, opens_post = weights[places.posts] / 1000, places.has_earlier[0, :, 0] == 0
        # Remixes change subject far more often than real posts, so only the teachers' opinion of them counts.
        loss = gap_loss(odds[:, :GAP_TASKS], answers, weights * ~opens_post * (origins != "remixed"))
        loss += opinion_loss(odds[:, 0], answers, weights * ~opens_post)
        loss += role_loss(side("roles", wording), answers, opens_post, weights * (origins == "real") * _ROLE_WEIGHT)
        for scores in odds[:, GAP_TASKS:], side("subjects", torch.cat([wording, dropout(given.meanings)], 1)):
            loss += subject_loss(scores, answers, weights * _SUBJECT_WEIGHT)
        return loss

    def network(self, material: FittingData) -> Network:
        """With the standardising folded in, and without what only fitting needs."""
        weights: dict[str, Floats] = {
            name: each.detach().numpy() for name, each in self._weights.items() if not name.startswith("side")
        }
        weights["measures"] = weights["measures"] / self._deviation[:, None]
        weights["measures.bias"] = weights["measures.bias"] - self._mean @ weights["measures"]
        weights["output"], weights["output.bias"] = weights["output"][:, :1], weights["output.bias"][:1]
        return Network(BLOCKS, weights, self._table, material.anchor_words, material.anchors)


def _minibatches(datasets: Sequence[Dataset], recipe: Recipe, random: np.random.Generator) -> Iterator[Minibatch]:
    taken = []
    for dataset in (each for each in datasets if each.origin in recipe.mix):
        share, weight = recipe.mix[dataset.origin]
        posts = random.permutation(np.flatnonzero(dataset.inputs.sentence_counts > 1))
        taken.append((dataset, posts[: round(len(posts) * share)], weight))
    steps = sum(int(each.inputs.sentence_counts[posts].sum()) for each, posts, _ in taken) // _SENTENCES_A_STEP + 1
    for step in range(steps):
        dealt = [
            (each, posts[step * len(posts) // steps : (step + 1) * len(posts) // steps], weight)
            for each, posts, weight in taken
        ]
        yield [part for part in dealt if len(part[1])]


def fit_once(material: FittingData, recipe: Recipe, seed: int) -> Network:
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    random, fitter = np.random.default_rng(seed), _Fitter(material.datasets, recipe)
    fitter.run([each for _ in range(recipe.passes) for each in _minibatches(material.datasets, recipe, random)], random)
    return fitter.network(material)
