"""Bessho and Oku's projection (概念空間法)."""

import numpy as np
from numpy.typing import NDArray

from kugiri.arrays import Floats, Ints, edges, renumbered, weighted_sums
from kugiri.japanese.analysis import UNLISTED
from kugiri.model.model import Model

_FEW_WORDS = 1_500  # so few are read from the table one by one, which is quicker than finding the distinct ones
_PREFIX_BITS = 18


def project(model: Model, rows: Ints, sizes: Ints) -> Floats:
    """h·P, unnormalised, for each run of words. `rows` are the model's, or negative for a word that it lacks."""
    scales, used = np.where(rows >= 0, model.context_scales[rows], 0), model.context_rows[rows]
    used, columns = (used, np.arange(len(used))) if len(used) < _FEW_WORDS else renumbered(used, len(model.table))
    return weighted_sums(model.table.take(used, axis=0).astype(np.float32), columns, scales, edges(sizes))


def corpus_evidence(model: Model, rows: Ints) -> Floats:
    """Y[w]·P for the model's rarer words, and zero for a word that it lacks."""
    evidence = np.zeros((len(rows), model.dimensions), np.float32)
    evidence[rows >= 0] = model.vectors(rows[rows >= 0])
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
        further = np.flatnonzero(self._hashes.take(places) < hashes)
        places[further] = np.searchsorted(self._hashes, hashes[further])
        return np.where(self._hashes.take(places) == hashes, self._rows.take(places), UNLISTED)
