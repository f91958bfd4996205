"""Array types, and the few operations on runs of rows that batch-wide code is made of.

On one post the arrays are so small that only the number of calls counts. So the pipeline prefers an array's own methods
and these helpers to numpy's functions that are written in Python: np.roll and np.diff cost as much as ten additions.
"""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Ints = NDArray[np.int64]
Floats = NDArray[np.floating[Any]]  # float32 when run; numpy's stubs lose track of that in arithmetic
Doubles = NDArray[np.float64]
Flags = NDArray[np.bool_]

Item = TypeVar("Item", bound=Hashable)
Scalar = TypeVar("Scalar", bound=np.generic)


def ints(values: list[int]) -> Ints:
    return np.fromiter(values, np.int64, len(values))


def edges(sizes: Ints | Flags) -> Ints:
    """Where each run starts, and where the last one ends: [2, 3] gives [0, 2, 5]."""
    result = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, out=result[1:])
    return result


def run_sizes(starts: Ints, end: int) -> Ints:
    """Of runs that each reach to the next: [0, 2] and 5 give [2, 3]."""
    stops = np.empty(len(starts), np.int64)
    stops[:-1], stops[-1:] = starts[1:], end
    return stops - starts


def run_numbers(opens: Flags) -> Ints:
    """The run that each row belongs to, given the rows that open one: [True, False, True] gives [0, 0, 1]."""
    numbers: Ints = np.add.accumulate(opens, dtype=np.int64) - 1
    return numbers


def owners(sizes: Ints) -> Ints:
    """The run that each row belongs to: [2, 3] gives [0, 0, 1, 1, 1]."""
    return np.arange(len(sizes)).repeat(sizes)


def spread(starts: Ints, sizes: Ints) -> Ints:
    """The rows of runs that start anywhere: [7, 2] and [2, 3] give [7, 8, 2, 3, 4]."""
    run_edges = edges(sizes)
    rows: Ints = np.arange(run_edges[-1]) + (starts - run_edges[:-1]).repeat(sizes)
    return rows


def portions(run_edges: Ints, most_rows: int) -> Iterator[tuple[int, int]]:
    """The first and the stop of some runs that fit together, or of one that does not fit alone, in turn."""
    first = 0
    while first < len(run_edges) - 1:
        stop = max(int(run_edges.searchsorted(run_edges[first] + most_rows, side="right")) - 1, first + 1)
        yield first, stop
        first = stop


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


def rolled(values: NDArray[Scalar], by: int) -> NDArray[Scalar]:
    """As np.roll along the last axis, by no more than its length."""
    return np.concatenate((values[..., -by:], values[..., :-by]), axis=-1)


def windows(rows: NDArray[Scalar], length: int, step: int = 1) -> NDArray[Scalar]:
    """A view of the runs of `length` rows that start at every `step`-th row. The rows are contiguous."""
    shape = (len(rows) - length) // step + 1, length, *rows.shape[1:]
    return np.ndarray(shape, rows.dtype, rows, strides=(step * rows.strides[0], *rows.strides))


def appended(table: NDArray[Scalar], used: int, rows: NDArray[Scalar] | list[Any]) -> NDArray[Scalar]:
    """The table with these rows after its first `used`. It doubles when it is full."""
    if (size := used + len(rows)) > len(table):
        table = np.concatenate([table[:used], np.empty((size, *table.shape[1:]), table.dtype)])
    table[used:size] = rows
    return table


def distinct(keys: Ints) -> Ints:
    """The keys, sorted, each once. Several times faster than np.unique, which hashes first."""
    keys = keys.copy()
    keys.sort()
    return keys[firsts(keys)]


def among(keys: Ints, others: Ints) -> Flags:
    """As np.isin, but quick where the others are few."""
    sieve = np.zeros(1 << 16, np.bool_)
    sieve[others & 0xFFFF] = True
    found: Flags = sieve[keys & 0xFFFF]
    others, suspects = np.sort(others), keys[found]
    found[found] = others.take(others.searchsorted(suspects), mode="clip") == suspects
    return found


def grouping(keys: Ints) -> tuple[Ints, Ints, Ints]:
    """For the distinct keys, where each first occurs and how often; and for each key, which of them it is.

    Keys are below 2³⁹, and fewer than 2²⁴. Sorting them with their places packed in is far faster than np.unique.
    """
    packed = keys << 24 | np.arange(len(keys))
    packed.sort()
    order, opens = packed & 0xFFFFFF, firsts(packed >> 24)
    places = np.empty(len(keys), np.int64)
    places[order] = run_numbers(opens)
    return order[opens], np.bincount(places), places


def normalised(vectors: Floats) -> Floats:
    """Rows at length 1. A zero row stays zero."""
    lengths = np.sqrt(np.vecdot(vectors, vectors))
    result: Floats = vectors / np.maximum(lengths, 1e-20)[:, None]
    return result


def weighted_sums(vectors: Floats, rows: Ints, weights: Floats | Flags, run_edges: Ints) -> Floats:
    """For each run of `rows`, Σ weight · vectors[row]."""
    shape = len(run_edges) - 1, len(vectors)
    return np.asarray(csr_array((weights.astype(np.float32, copy=False), rows, run_edges), shape) @ vectors)


def run_sums(rows: Floats, sizes: Ints) -> Floats:
    """The sum of each run of rows; zero for an empty one. On few rows it is quicker than `weighted_sums`."""
    sums, (filled,) = np.zeros((len(sizes), rows.shape[1]), rows.dtype), sizes.nonzero()
    sums[filled] = np.add.reduceat(rows, edges(sizes)[filled])
    return sums


def has_length(vectors: Floats) -> Flags:
    """False for each row of zeros."""
    return np.asarray(np.vecdot(vectors, vectors) > 0)


def numbered(items: Sequence[Item]) -> tuple[list[Item], Ints]:
    """The distinct items in order of appearance, and each item's place among them."""
    places = {item: place for place, item in enumerate(dict.fromkeys(items))}
    return list(places), ints(list(map(places.__getitem__, items)))


def renumbered(keys: Ints, limit: int) -> tuple[Ints, Ints]:
    """The distinct keys, all in range(limit), and each key's place among them."""
    used = distinct(keys.astype(np.int32)).astype(np.int64)  # 32 bits sort twice as fast
    places = np.empty(limit, np.int64)
    places[used] = np.arange(len(used))
    return used, places[keys]
