"""Bessho and Oku's projection (概念空間法)."""

import numpy as np
from numpy.typing import NDArray

from kugiri.arrays import Floats, Ints, edges, owners, renumbered, weighted_sums
from kugiri.japanese.analysis import UNLISTED
from kugiri.model.model import Model

_DENSE_CELLS = 30_000  # up to here, as for a single post, a plain product is done before a sparse one is set up
_PREFIX_BITS = 18


def project(model: Model, rows: Ints, sizes: Ints) -> Floats:
    """h·P, unnormalised, for each run of words. `rows` are the model's, or negative for a word that it lacks."""
    scales, used = model.context_scales[rows] * (rows >= 0), model.context_rows[rows]
    if len(rows) * len(sizes) <= _DENSE_CELLS:
        weights = np.zeros((len(sizes), len(rows)), np.float32)
        weights[owners(sizes), np.arange(len(rows))] = scales
        return weights @ model.table.take(used, axis=0).astype(np.float32)
    used, columns = renumbered(used, len(model.table))
    return weighted_sums(model.table.take(used, axis=0).astype(np.float32), columns, scales, edges(sizes))


def corpus_evidence(model: Model, rows: Ints) -> Floats:
    """Y[w]·P for the model's rarer words, and zero for a word that it lacks."""
    evidence = model.vectors(rows)
    evidence[rows < 0] = 0
    return evidence


class ContextWords:
    """Finds the model's co-occurrence words by their hashes, which is how a stored context names them."""

    def __init__(self, model: Model) -> None:
        rows = np.flatnonzero(model.context_scales > 0)
        hashes = model.hashes(rows)
        order = np.argsort(hashes, kind="stable")
        self._rows = np.append(rows[order], UNLISTED)
        self._hashes = np.append(hashes[order], 0xFFFFFFFF).astype(np.uint32)
        # Where the hashes with each prefix start. Few share one, so that is nearly always the end of the search.
        self._starts = edges(np.bincount(hashes >> (32 - _PREFIX_BITS), minlength=1 << _PREFIX_BITS)).astype(np.int32)

    def rows(self, hashes: NDArray[np.uint32]) -> Ints:
        places = self._starts.take(hashes >> (32 - _PREFIX_BITS))
        further = (self._hashes.take(places) < hashes).nonzero()
        places[further] = self._hashes.searchsorted(hashes[further])
        return np.where(self._hashes.take(places) == hashes, self._rows.take(places), UNLISTED)
