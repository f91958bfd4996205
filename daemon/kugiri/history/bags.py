"""A passage as a bag: each of its terms once, with a weight."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from kugiri.arrays import Doubles, Floats, Ints, edges, grouping, ints, owners

STORED = np.dtype([("term", "<u4"), ("weight", "<f2")])
_HEAVIEST = 10_000  # within a 16-bit float

# Okapi BM25's k1 and b, for weights that fall with the place in the text, and a usual sum of them.
_SATURATION, _LENGTH_SHARE, _USUAL_WEIGHT = 3, 0.4, 400


@dataclass(frozen=True)
class Bags:
    """A row for each term of each bag, in the order of the bags and then of the terms."""

    count: int
    owners: Ints
    terms: Ints
    weights: Floats

    @classmethod
    def summed(cls, count: int, bags: Ints, terms: Ints, weights: Doubles) -> Self:
        keys, places = np.unique(bags << 32 | terms, return_inverse=True)
        return cls(count, keys >> 32, keys & 0xFFFFFFFF, np.bincount(places, weights).astype(np.float32))

    @classmethod
    def unpacked(cls, blobs: Sequence[bytes], least_term: int = 0) -> Self:
        rows = np.frombuffer(b"".join(blobs), STORED)
        bags = owners(ints(list(map(len, blobs))) // STORED.itemsize)
        if least_term:
            kept = rows["term"] >= least_term
            rows, bags = rows[kept], bags[kept]
        return cls(len(blobs), bags, rows["term"].astype(np.int64), rows["weight"].astype(np.float32))

    def packed(self) -> list[bytes]:
        rows = np.empty(len(self.terms), STORED)
        rows["term"], rows["weight"] = self.terms, np.minimum(self.weights, _HEAVIEST)
        return [rows[first:stop].tobytes() for first, stop in pairwise(self.edges.tolist())]

    @property
    def edges(self) -> Ints:
        return edges(np.bincount(self.owners, minlength=self.count))

    def strengths(self) -> Floats:
        """From 0 to 1 for each row: how much of its bag is about the term."""
        totals = np.bincount(self.owners, self.weights, self.count)
        damping = _SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * totals / _USUAL_WEIGHT)
        strengths: Floats = self.weights / (self.weights + damping.astype(np.float32)[self.owners])
        return strengths

    def distinct_terms(self) -> tuple[Ints, Ints, Ints]:
        """The terms in order, how many bags have each, and each row's place among them."""
        if len(self.terms) >= 1 << 24:  # more than the faster way can take
            terms, places, counts = np.unique(self.terms, return_inverse=True, return_counts=True)
            return terms, counts, places
        first, counts, places = grouping(self.terms)
        return self.terms[first], counts, places


def unit_rows(matrix: csr_array) -> csr_array:
    """The rows at length 1. An empty row stays empty."""
    lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1))
    scaled = matrix.data / np.repeat(np.maximum(lengths, 1e-20), np.diff(matrix.indptr))
    return csr_array((scaled.astype(np.float32), matrix.indices, matrix.indptr), matrix.shape)


def find_sorted(table: Ints, keys: Ints) -> Ints:
    """Each key's place in the sorted table, or -1."""
    if not len(table):
        return np.full(len(keys), -1)
    places = np.minimum(np.searchsorted(table, keys), len(table) - 1)
    return np.where(table[places] == keys, places, -1)
