"""How close sentences are in concept space. Tables are as in tables.py.

A sentence whose weighted word vectors sum to length r in direction u is x = √r·u, of mass √r: a long sentence counts
for more, but not in proportion.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kugiri.arrays import Floats
from kugiri.concepts.lexicon import Concepts
from kugiri.japanese.analysis import Analysis
from kugiri.methods.auto.tables import accumulated, lagged, products, running
from kugiri.methods.cuts import sentence_sums


@dataclass(frozen=True)
class Cohesion:
    squares: Floats  # ‖Σx‖²
    tightness: Floats  # what sentence j adds to ‖Σx‖² / Σ mass
    likeness: Floats  # its x · the direction of the others
    closest: Floats  # its x · the direction of the nearest of them
    masses: Floats  # for each sentence
    centrality: Floats  # for each sentence, x · the direction of the rest of its post


def cohesion(analysis: Analysis, concepts: Concepts) -> Cohesion:
    vectors = sentence_sums(analysis, concepts, concepts.weights[concepts.ids])
    masses = np.sqrt(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)))
    vectors /= np.maximum(masses, 1e-6)[:, None]
    pairs = products(vectors)
    with_earlier = running(pairs)
    squares = accumulated(2 * with_earlier + pairs[0])
    earlier_squares = np.zeros_like(squares)
    earlier_squares[1:, 1:] = np.maximum(squares[:-1, :-1], 0)
    earlier_masses = running(lagged(masses)) + 1
    return Cohesion(
        squares=squares,
        tightness=squares / (earlier_masses + masses) - earlier_squares / earlier_masses,
        likeness=with_earlier / np.sqrt(earlier_squares + 1),
        closest=running(pairs * lagged(1 / (masses + 0.5)), np.maximum),
        masses=masses,
        centrality=_centrality(analysis, vectors, masses),
    )


def _centrality(analysis: Analysis, vectors: Floats, masses: Floats) -> Floats:
    with_whole, whole_squares = np.zeros(len(vectors), np.float32), np.zeros(len(analysis), np.float32)
    ones = np.ones(len(vectors), np.float32)
    for post, (first, stop) in enumerate(pairwise(analysis.post_edges.tolist())):
        whole = ones[first:stop].dot(own := vectors[first:stop])
        with_whole[first:stop], whole_squares[post] = own.dot(whole), whole.dot(whole)
    rest_squares = whole_squares[analysis.post_of_sentence] - 2 * with_whole + masses**2
    centrality: Floats = (with_whole - masses**2) / np.sqrt(np.maximum(rest_squares, 0) + 1)
    return centrality
