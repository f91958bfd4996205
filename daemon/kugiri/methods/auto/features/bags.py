"""Bags of hashed features, and the sparse matrix that sums a table's rows for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kugiri.arrays import Flags, Floats, Ints, edges, spread

SLOT_BITS = 17
SLOTS = 1 << SLOT_BITS


@dataclass(frozen=True)
class Bags:
    """The weighted slots of one sentence after another."""

    slots: NDArray[np.integer[Any]]
    weights: Floats | Flags
    sizes: Ints

    @classmethod
    def of_keys(cls, keys: Ints, counted: Flags) -> Self:
        """Both arguments are keys × sentences."""
        slots = (keys.T.ravel() * 0x5851F42D4C957F2D) >> 40 & SLOTS - 1
        return cls(slots, counted.T.ravel(), np.full(keys.shape[1], len(keys)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([part.slots for part in parts], dtype=np.int32),
            np.concatenate([part.weights for part in parts], dtype=np.float32),
            np.concatenate([part.sizes for part in parts]),
        )

    @cached_property
    def _edges(self) -> Ints:
        return edges(self.sizes)

    def __getitem__(self, sentences: Ints) -> Self:
        own = spread(self._edges[sentences], sizes := self.sizes[sentences])
        return type(self)(self.slots[own], self.weights[own], sizes)


def slot_matrix(parts: Sequence[Bags]) -> csr_array:
    """Bags × slots. On one post, making a sparse matrix costs more than using it, so several parts share one."""
    bags = Bags.joined(parts)
    return csr_array((bags.weights, bags.slots, edges(bags.sizes).astype(np.int32)), (len(bags.sizes), SLOTS))
