"""Vectors for a batch's unknown words from the words around them, with no co-occurrence words needed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kugiri.arrays import Doubles, Flags, Floats, Ints, edges, normalised, owners, renumbered, spread, weighted_sums
from kugiri.concepts.variance import minimise_variance

FEWEST_TO_SOLVE = 10  # mean 0 and variance 1 over fewer words than this make noise of them


@dataclass(frozen=True)
class Sentences:
    """Those of a batch."""

    ids: Ints  # of their words, in order
    sizes: Ints
    posts: Ints  # that each belongs to


class _KnownWords:
    """The uses of words that have a vector."""

    def __init__(self, sentences: Sentences, vectors: Floats, is_known: Flags) -> None:
        self._vectors, self._ids = vectors, sentences.ids[is_known]
        self.edges = edges(is_known)[edges(sentences.sizes)]

    def sums(self, first: Ints, stop: Ints) -> Floats:
        """Of each run of sentences."""
        lengths = self.edges[stop] - self.edges[first]
        ids = self._ids[spread(self.edges[first], lengths)]
        return weighted_sums(self._vectors, ids, np.ones(len(ids), np.float32), edges(lengths))

    @cached_property
    def mean_and_deviation(self) -> tuple[Floats, Floats]:
        used, places = renumbered(self._ids, len(self._vectors))
        vectors, shares = self._vectors.take(used, axis=0), (np.bincount(places) / len(places)).astype(np.float32)
        mean = shares @ vectors
        return mean, np.sqrt(np.maximum(shares @ (vectors * vectors) - mean * mean, 1e-12))


def estimate_by_variance(sentences: Sentences, vectors: Floats, has_vector: Flags, unknown: Ints) -> Floats:
    """Unit vectors for the `unknown` ids, or zeros if no word has a vector. The two other arrays are by id."""
    if not (is_known := has_vector[sentences.ids]).any():
        return np.zeros((len(unknown), vectors.shape[1]), np.float32)
    known = _KnownWords(sentences, vectors, is_known)
    hosts, counts = _uses(sentences, unknown, len(vectors))
    if len(unknown) < FEWEST_TO_SOLVE:
        return normalised(_surroundings(known, sentences.posts, hosts, counts))
    (mean, deviation), known_sizes = known.mean_and_deviation, known.edges[hosts + 1] - known.edges[hosts]
    sums = known.sums(hosts, hosts + 1) - np.outer(known_sizes, mean)
    values = minimise_variance(counts, sums / deviation, known_sizes + counts.sum(axis=1))
    return normalised((values * deviation + mean).astype(np.float32))


def _uses(sentences: Sentences, unknown: Ints, words: int) -> tuple[Ints, Doubles]:
    """The sentences that hold any of the unknown words, and how often each holds each."""
    column_of = np.full(words, -1)
    column_of[unknown] = np.arange(len(unknown))
    columns = column_of[sentences.ids]
    hosts, rows = renumbered(owners(sentences.sizes)[columns >= 0], len(sentences.sizes))
    counts = np.zeros((len(hosts), len(unknown)))
    np.add.at(counts, (rows, columns[columns >= 0]), 1)
    return hosts, counts


def _surroundings(known: _KnownWords, posts: Ints, hosts: Ints, counts: Doubles) -> Floats:
    """Each word's sentences and their neighbours in the post, summed, or failing those the batch's mean."""
    first = np.maximum(hosts - 1, posts.searchsorted(posts[hosts]))
    stop = np.minimum(hosts + 2, posts.searchsorted(posts[hosts], side="right"))
    sums = (counts.T @ known.sums(first, stop)).astype(np.float32)
    if (alone := ~sums.any(axis=1)).any():
        sums[alone] = known.mean_and_deviation[0]
    return sums
