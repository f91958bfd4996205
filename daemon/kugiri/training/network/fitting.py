"""Fits the network by gradient descent: first on made-up posts, then on real ones."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array, vstack
from torch.nn.functional import binary_cross_entropy_with_logits, embedding_bag

from kugiri.arrays import Floats, Ints, edges, owners, ranks, spread
from kugiri.methods.auto.features.wording import SLOTS
from kugiri.methods.auto.network.inputs import BLOCKS
from kugiri.methods.auto.network.layers import REACHES, Sequences, log_odds
from kugiri.model.network import Network
from kugiri.training.network.datasets import Dataset, Origin
from kugiri.training.network.material import FittingData

Tensor = Any
Minibatch = list[tuple[Dataset, Ints, float]]  # some posts of each dataset, and their weight

_UNITS, _MEANING_UNITS, _WORDING_UNITS = 64, 48, 16
_SENTENCES_A_STEP = 1_200
_RATE, _WORDING_RATE, _DECAY, _DROPOUT = 3e-3, 10.0, 0.05, 0.2
_ROLE_WEIGHT = 0.5


@dataclass(frozen=True)
class Phase:
    passes: int
    mix: dict[Origin, tuple[float, float]]  # the share of its posts that each pass takes, and their weight


PRETRAINING = Phase(2, {"remixed": (1, 1), "composed": (1, 0.6)})
TUNING = Phase(5, {"real": (1, 1), "composed": (0.35, 0.5)})
TUNINGS = 3  # from the one start. The mean of their weights is steadier than any of them, and costs no more to run.


class _Fitter:
    def __init__(self, datasets: Sequence[Dataset]) -> None:
        real = np.concatenate([each.inputs.measures for each in datasets if each.origin == "real"])
        self._mean, self._deviation = real.mean(axis=0), np.maximum(real.std(axis=0), 0.3)
        square = (_UNITS, _UNITS)
        with_bias = {
            "measures": (real.shape[1] + 1, _UNITS),
            "meanings": (datasets[0].inputs.meanings.shape[1], _MEANING_UNITS),
        }
        with_bias |= {
            "form": square,
            "post": square,
            "judging": square,
            "output": (_UNITS, 2),
            "roles": (2 * _WORDING_UNITS, 4),
        }
        with_bias |= {f"own{reach}": square for reach in REACHES}
        plain = {
            "wording": (2 * _WORDING_UNITS, _UNITS),
            "title": (_WORDING_UNITS, _UNITS),
            "meaning": (_MEANING_UNITS, _UNITS),
        }
        plain |= {f"{side}{reach}": square for side in ("earlier", "later") for reach in REACHES}
        self._weights = {}
        for name, shape in (with_bias | plain).items():
            inputs = shape[0] * (3 if name[-1].isdigit() else 1)
            self._weights[name] = (torch.rand(shape) * 2 - 1) / inputs**0.5
        self._weights |= {f"{name}.bias": torch.zeros(shape[1]) for name, shape in with_bias.items()}
        self._weights["roles.bias"] -= 2
        self._table = torch.zeros(SLOTS, _WORDING_UNITS)
        for values in *self._weights.values(), self._table:
            values.requires_grad_()

    def run(self, minibatches: Sequence[Minibatch]) -> None:
        optimiser = torch.optim.AdamW(self._weights.values(), _RATE, betas=(0.9, 0.98), weight_decay=_DECAY, fused=True)
        for step, minibatch in enumerate(minibatches):
            pace = min((step + 1) / 30, 1 - step / len(minibatches))
            optimiser.param_groups[0]["lr"] = _RATE * pace
            self._loss(minibatch).backward()
            torch.nn.utils.clip_grad_norm_(self._weights.values(), 0.5)
            optimiser.step()
            optimiser.zero_grad()
            # Plain steps, so that a rare run of characters gets only a small weight.
            slopes, self._table.grad = self._table.grad, None
            self._table.data.index_add_(0, slopes._indices()[0], slopes._values(), alpha=-_WORDING_RATE * pace)

    def _loss(self, minibatch: Minibatch) -> Tensor:
        rows = [
            (each, spread(each.post_edges[posts], each.inputs.sentence_counts[posts])) for each, posts, _ in minibatch
        ]
        counts = np.concatenate([each.inputs.sentence_counts[posts] for each, posts, _ in minibatch])
        posts = owners(counts)
        before = ranks(posts)
        origins = np.concatenate([np.full(len(own), each.origin) for each, own in rows])
        real = torch.tensor(origins == "real")[:, None]
        # Remixes change subject far more often than real posts, so the network is told which they are.
        measures = (np.concatenate([each.inputs.measures[own] for each, own in rows]) - self._mean) / self._deviation
        measures = np.column_stack([measures, (origins == "remixed") * np.float32(4)])
        wordings = torch.cat(
            [self._bags([getattr(each.inputs, name)[own] for each, own in rows]) for name in ("ends", "pairs")], 1
        )
        titles = (
            self._bags([each.inputs.title_ends[own] + each.inputs.title_pairs[own] for each, own, _ in minibatch]) / 2
        )
        # Made-up posts repeat their sentences many times, and the table would learn those by heart.
        given = Sequences(
            measures=torch.tensor(measures),
            meanings=torch.tensor(np.concatenate([each.inputs.meanings[own] for each, own in rows])),
            wordings=torch.where(real, wordings, wordings.detach()),
            titles=torch.where(real[edges(counts)[:-1]], titles, titles.detach()),
            posts=torch.tensor(posts),
            before=torch.tensor(before[:, None]),
            after=torch.tensor((counts[posts] - 1 - before)[:, None]),
            averaging=torch.tensor((np.arange(len(counts))[:, None] == posts) / counts[:, None], dtype=torch.float32),
        )
        cuts, doubtful, strong = (
            np.concatenate([getattr(each, name)[own] for each, own in rows])
            for name in ("cuts", "doubtful", "strong_breaks")
        )
        weights = np.concatenate([each.post_weights[own] ** 0.5 * weight for each, own, weight in minibatch])[posts]
        judged = np.column_stack([~doubtful, np.ones_like(cuts)]) * (weights * (before > 0))[:, None]
        loss = _cross_entropy(
            log_odds(self._weights, given, torch.relu, _dropout), np.column_stack([cuts, cuts | doubtful]), judged
        )

        # A side task with many more examples: does the wording open or close a topic, or a paragraph?
        opens = np.column_stack([cuts | doubtful, cuts | doubtful | strong]) | (before == 0)[:, None]
        roles = wordings @ self._weights["roles"] + self._weights["roles.bias"]
        truth = np.column_stack([opens, np.roll(opens, -1, axis=0)])
        return loss + _ROLE_WEIGHT * _cross_entropy(roles, truth, real.numpy() * weights[:, None])

    def _bags(self, parts: list[csr_array]) -> Tensor:
        rows = vstack(parts, format="csr")
        slots, starts = torch.tensor(rows.indices).long(), torch.tensor(rows.indptr[:-1]).long()
        return _dropout(
            embedding_bag(
                slots, self._table, starts, mode="sum", sparse=True, per_sample_weights=torch.tensor(rows.data)
            )
        )

    def network(self, material: FittingData) -> Network:
        """With the standardising folded in, and without what only fitting needs."""
        weights: dict[str, Floats] = {
            name: each.detach().numpy() for name, each in self._weights.items() if not name.startswith("roles")
        }
        weights["measures"] = weights["measures"][:-1] / self._deviation[:, None]
        weights["measures.bias"] = weights["measures.bias"] - self._mean @ weights["measures"]
        weights["title"] = weights["title"] / 2
        return Network(BLOCKS, weights, self._table.detach().numpy(), material.anchor_words, material.anchors)


def _dropout(rows: Tensor) -> Tensor:
    return rows * ((torch.rand_like(rows) > _DROPOUT) / (1 - _DROPOUT))


def _cross_entropy(odds: Tensor, truth: Any, weights: Floats) -> Tensor:
    each = binary_cross_entropy_with_logits(odds, torch.tensor(truth, dtype=torch.float32), reduction="none")
    return (each * torch.tensor(weights, dtype=torch.float32)).sum() / 1000


def _minibatches(datasets: Sequence[Dataset], phase: Phase, random: np.random.Generator) -> Iterator[Minibatch]:
    taken = []
    for dataset in datasets:
        if dataset.origin in phase.mix:
            share, weight = phase.mix[dataset.origin]
            posts = random.permutation(np.flatnonzero(dataset.inputs.sentence_counts > 1))
            taken.append((dataset, posts[: round(len(posts) * share)], weight))
    steps = sum(int(each.inputs.sentence_counts[posts].sum()) for each, posts, _ in taken) // _SENTENCES_A_STEP + 1
    for step in range(steps):
        dealt = [
            (each, posts[step * len(posts) // steps : (step + 1) * len(posts) // steps], weight)
            for each, posts, weight in taken
        ]
        yield [part for part in dealt if len(part[1])]


def fit_network(material: FittingData, seed: int = 0) -> Network:
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    random = np.random.default_rng(seed)

    def fitted(fitter: _Fitter, phase: Phase) -> _Fitter:
        fitter.run([each for _ in range(phase.passes) for each in _minibatches(material.datasets, phase, random)])
        return fitter

    start = fitted(_Fitter(material.datasets), PRETRAINING)
    tuned = [fitted(copy.deepcopy(start), TUNING).network(material) for _ in range(TUNINGS)]
    weights = {name: np.mean([each.weights[name] for each in tuned], axis=0) for name in tuned[0].weights}
    return replace(tuned[0], weights=weights, wording=np.mean([each.wording for each in tuned], axis=0))
