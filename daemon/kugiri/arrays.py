"""Array types, and the few operations on runs of rows that batch-wide code is made of."""

from collections.abc import Hashable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Ints = NDArray[np.int64]
Floats = NDArray[np.floating[Any]]  # float32 when run; numpy's stubs lose track of that in arithmetic
Doubles = NDArray[np.float64]
Flags = NDArray[np.bool_]

Item = TypeVar("Item", bound=Hashable)


def ints(values: list[int]) -> Ints:
    return np.fromiter(values, np.int64, len(values))


def edges(sizes: Ints | Flags) -> Ints:
    """Where each run starts, and where the last one ends: [2, 3] gives [0, 2, 5]."""
    result = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(out=result[1:])
    return result


def owners(sizes: Ints) -> Ints:
    """The run that each row belongs to: [2, 3] gives [0, 0, 1, 1, 1]."""
    return np.arange(len(sizes)).repeat(sizes)


def spread(starts: Ints, sizes: Ints) -> Ints:
    """The rows of runs that start anywhere: [7, 2] and [2, 3] give [7, 8, 2, 3, 4]."""
    run_edges = edges(sizes)
    return np.arange(run_edges[-1]) + np.repeat(starts - run_edges[:-1], sizes)


def firsts(keys: Ints) -> Flags:
    """True where a run of equal keys starts."""
    result = np.empty(len(keys), np.bool_)
    result[:1] = True
    np.not_equal(keys[1:], keys[:-1], out=result[1:])
    return result


def ranks(keys: Ints) -> Ints:
    """Each row's place in its run of equal keys: [7, 7, 9] gives [0, 1, 0]."""
    places = np.arange(len(keys))
    return places - np.maximum.accumulate(places * firsts(keys))


def distinct(keys: Ints) -> Ints:
    """The keys, sorted, each once. Several times faster than np.unique, which hashes first."""
    keys = np.sort(keys)
    return keys[firsts(keys)]


def among(keys: Ints, others: Ints) -> Flags:
    """As np.isin, but quick where the others are few."""
    sieve = np.zeros(1 << 16, np.bool_)
    sieve[others & 0xFFFF] = True
    found: Flags = sieve[keys & 0xFFFF]
    others, suspects = np.sort(others), keys[found]
    found[found] = others.take(np.searchsorted(others, suspects), mode="clip") == suspects
    return found


def grouping(keys: Ints) -> tuple[Ints, Ints, Ints]:
    """For the distinct keys, where each first occurs and how often; and for each key, which of them it is.

    Keys are below 2³⁹, and fewer than 2²⁴. Sorting them with their places packed in is far faster than np.unique.
    """
    packed = np.sort(keys << 24 | np.arange(len(keys)))
    order, opens = packed & 0xFFFFFF, firsts(packed >> 24)
    places = np.empty(len(keys), np.int64)
    places[order] = np.cumsum(opens) - 1
    return order[opens], np.diff(np.flatnonzero(opens), append=len(keys)), places


def normalised(vectors: Floats) -> Floats:
    """Rows at length 1. A zero row stays zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    result: Floats = vectors / np.maximum(lengths, 1e-20)[:, None]
    return result


def weighted_sums(vectors: Floats, rows: Ints, weights: Floats | Flags, run_edges: Ints) -> Floats:
    """For each run of `rows`, Σ weight · vectors[row]."""
    shape = len(run_edges) - 1, len(vectors)
    return np.asarray(csr_array((weights.astype(np.float32, copy=False), rows, run_edges), shape) @ vectors)


def has_length(vectors: Floats) -> Flags:
    """False for each row of zeros."""
    return np.asarray(vectors.any(axis=1))


def numbered(items: Sequence[Item]) -> tuple[list[Item], Ints]:
    """The distinct items in order of appearance, and each item's place among them."""
    places = {item: place for place, item in enumerate(dict.fromkeys(items))}
    return list(places), ints(list(map(places.__getitem__, items)))


def renumbered(keys: Ints, limit: int) -> tuple[Ints, Ints]:
    """The distinct keys, all in range(limit), and each key's place among them."""
    present = np.zeros(limit, np.bool_)
    present[keys] = True
    used = np.flatnonzero(present)
    places = np.empty(limit, np.int64)
    places[used] = np.arange(len(used))
    return used, places[keys]
