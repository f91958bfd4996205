"""Bessho and Oku's projection (概念空間法)."""

import numpy as np

from kugiri.arrays import Floats, Ints, edges, renumbered, weighted_sums
from kugiri.model.model import Model


def project(model: Model, rows: Ints, sizes: Ints) -> Floats:
    """h·P, unnormalised, for each run of words. `rows` are the model's, or negative for a word that it lacks."""
    scales = np.where(rows >= 0, model.context_scales[rows], 0)
    used, columns = renumbered(model.context_rows[rows], len(model.table))
    return weighted_sums(model.table.take(used, axis=0).astype(np.float32), columns, scales, edges(sizes))


def corpus_evidence(model: Model, rows: Ints) -> Floats:
    """Y[w]·P for the model's rarer words, and zero for a word that it lacks."""
    evidence = np.zeros((len(rows), model.dimensions), np.float32)
    evidence[rows >= 0] = model.vectors(rows[rows >= 0])
    return evidence
