"""The trained layer of the concept base."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kugiri.arrays import Doubles, Floats, Ints
from kugiri.model.policy import Policy, usual_policies
from kugiri.options import Granularity

WEIGHT_SMOOTHING = 1e-3


def word_weights(shares: Doubles) -> Floats:
    """a / (a + p): close to 1 but for the commonest words."""
    return (WEIGHT_SMOOTHING / (WEIGHT_SMOOTHING + shares)).astype(np.float32)


def word_hashes(words: Iterable[str]) -> Ints:
    """The same in every process and under every model. Part of the store's format."""
    return np.fromiter(map(zlib.crc32, map(str.encode, words)), np.int64)


def quantised(vectors: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Bytes and a scale for each row, whose product is the row to within 0.4% of its largest component."""
    scales = (np.abs(vectors).max(axis=1, initial=0) / 127).astype(np.float32)
    return np.rint(vectors / np.maximum(scales, 1e-30)[:, None]).astype(np.int8), scales


@dataclass(frozen=True, eq=False)
class Model:
    """Read-only, and the same for every worker.

    Row w of `table` times scales[w] is word w's concept vector if w < known. For a rarer word it is Y[w]·P, the
    unnormalised start of its projection. P[c] is row context_rows[c] of the table times context_scales[c].
    """

    name: str
    words: list[str]  # commonest first
    known: int
    counts: Ints
    table: NDArray[np.int8]
    scales: Floats
    context_rows: Ints
    context_scales: Floats  # 0 for a word that is no co-occurrence word
    salience: Floats  # for each known word, how well it foretells the sentences around it; 1 is usual
    weights: Mapping[str, Floats] = field(default_factory=dict)  # fitted for the segmenting methods
    features: dict[str, int] = field(default_factory=dict)  # that the chain's weights were fitted to
    policies: dict[Granularity, Policy] = field(default_factory=usual_policies)

    @property
    def dimensions(self) -> int:
        return int(self.table.shape[1])

    def weights_of(self, group: str) -> dict[str, Floats]:
        """Those named `group.NAME`, by NAME."""
        return {name.partition(".")[2]: values for name, values in self.weights.items() if name.startswith(f"{group}.")}

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def word_array(self) -> NDArray[np.object_]:
        return np.array(self.words, object)

    @cached_property
    def total(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def _hashes(self) -> Ints:
        return np.full(len(self.words), -1)

    def hashes(self, rows: Ints) -> Ints:
        missing = rows[self._hashes[rows] < 0]
        self._hashes[missing] = word_hashes(self.word_array[missing])
        return self._hashes[rows]

    def vectors(self, rows: Ints) -> Floats:
        vectors = self.table.take(rows, axis=0).astype(np.float32)
        vectors *= self.scales[rows, None]
        return vectors

    @cached_property
    def known_vectors(self) -> Floats:
        return self.vectors(np.arange(self.known))
