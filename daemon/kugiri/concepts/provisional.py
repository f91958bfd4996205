"""Vectors for a batch's unknown words from the sentences' own variance, with no co-occurrence words needed."""

import numpy as np

from kugiri.arrays import Flags, Floats, Ints, edges, normalised, owners, renumbered, spread, weighted_sums
from kugiri.concepts.variance import minimise_variance

FEWEST_TO_SOLVE = 10  # mean 0 and variance 1 over fewer words than this make noise of them


def estimate_by_variance(ids: Ints, sizes: Ints, vectors: Floats, known: Flags, unknown: Ints) -> Floats:
    """Unit vectors for the `unknown` ids, or zeros if the batch has no known word.

    `ids` are the batch's words in order and `sizes` its sentences' lengths; `vectors` and `known` are indexed by id.
    """
    column_of = np.full(len(vectors), -1)
    column_of[unknown] = np.arange(len(unknown))
    columns, sentences = column_of[ids], owners(sizes)
    is_unknown = columns >= 0
    is_known = known[ids] & ~is_unknown
    if not is_known.any():
        return np.zeros((len(unknown), vectors.shape[1]), np.float32)

    used, places = renumbered(ids[is_known], len(vectors))
    known_vectors = vectors.take(used, axis=0)
    shares = (np.bincount(places) / len(places)).astype(np.float32)
    mean = shares @ known_vectors
    known_sizes = np.bincount(sentences[is_known], minlength=len(sizes))
    known_edges = edges(known_sizes)

    def known_sums(first: Ints, stop: Ints) -> Floats:
        """Of each run of sentences."""
        lengths = known_edges[stop] - known_edges[first]
        rows = places[spread(known_edges[first], lengths)]
        return weighted_sums(known_vectors, rows, np.ones(len(rows), np.float32), edges(lengths))

    hosts, host_places = renumbered(sentences[is_unknown], len(sizes))
    counts = np.zeros((len(hosts), len(unknown)))
    np.add.at(counts, (host_places, columns[is_unknown]), 1)
    if len(unknown) < FEWEST_TO_SOLVE:
        around = counts.T @ known_sums(np.maximum(hosts - 1, 0), np.minimum(hosts + 2, len(sizes)))
        return normalised(np.where(around.any(axis=1, keepdims=True), around, mean).astype(np.float32))

    sums = known_sums(hosts, hosts + 1) - np.outer(known_sizes[hosts], mean)
    known_vectors *= known_vectors
    deviation = np.sqrt(np.maximum(shares @ known_vectors - mean * mean, 1e-12))
    values = minimise_variance(counts, sums / deviation, known_sizes[hosts] + counts.sum(axis=1))
    return normalised((values * deviation + mean).astype(np.float32))
