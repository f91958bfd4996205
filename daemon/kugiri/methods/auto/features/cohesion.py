"""How close sentences are in concept space. Tables are as in tables.py.

A sentence whose weighted word vectors sum to length r in direction u is x = √r·u, of mass √r: a long sentence counts
for more, but not in proportion.
"""

from functools import cached_property
from itertools import pairwise

import numpy as np

from kugiri.arrays import Floats
from kugiri.concepts.lexicon import Concepts
from kugiri.japanese.analysis import Analysis
from kugiri.methods.auto.features.tables import accumulated, lagged, products, running
from kugiri.methods.cuts import sentence_sums


class Cohesion:
    def __init__(self, analysis: Analysis, concepts: Concepts) -> None:
        self.vectors = sentence_sums(analysis, concepts, concepts.weights[concepts.ids])  # each sentence's x
        self.masses = np.sqrt(np.sqrt(np.vecdot(self.vectors, self.vectors)))
        self.vectors /= np.maximum(self.masses, 1e-6)[:, None]
        self.products = products(self.vectors)
        self._with_earlier = running(self.products)
        self.squares = accumulated(2 * self._with_earlier + self.products[0])  # ‖Σx‖²
        self.centrality = _centrality(analysis, self.vectors, self.masses)  # x · the direction of the rest of its post

    @cached_property
    def _earlier_squares(self) -> Floats:
        squares = np.zeros_like(self.squares)
        squares[1:, 1:] = np.maximum(self.squares[:-1, :-1], 0)
        return squares

    @cached_property
    def tightness(self) -> Floats:
        """What sentence j adds to ‖Σx‖² / Σ mass."""
        earlier_masses = running(lagged(self.masses)) + 1
        added: Floats = self.squares / (earlier_masses + self.masses) - self._earlier_squares / earlier_masses
        return added

    @cached_property
    def likeness(self) -> Floats:
        """Its x · the direction of the others."""
        return self._with_earlier / np.sqrt(self._earlier_squares + 1)

    @cached_property
    def closest(self) -> Floats:
        """Its x · the direction of the nearest of them."""
        closeness = self.products * lagged(1 / (self.masses + 0.5))
        closeness[0] = 0
        return np.maximum.accumulate(closeness)


def _centrality(analysis: Analysis, vectors: Floats, masses: Floats) -> Floats:
    with_whole, whole_squares = np.zeros(len(vectors), np.float32), np.zeros(len(analysis), np.float32)
    ones = np.ones(len(vectors), np.float32)
    for post, (first, stop) in enumerate(pairwise(analysis.post_edges.tolist())):
        whole = ones[first:stop].dot(own := vectors[first:stop])
        with_whole[first:stop], whole_squares[post] = own.dot(whole), whole.dot(whole)
    with_rest = with_whole - masses * masses
    rest_squares = whole_squares[analysis.post_of_sentence] - with_whole - with_rest
    centrality: Floats = with_rest / np.sqrt(np.maximum(rest_squares, 0) + 1)
    return centrality
