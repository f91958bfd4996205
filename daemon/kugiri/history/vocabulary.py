"""What the model knows of terms. A history stores nothing of it, so the model can be changed at any time."""

import functools

import numpy as np

from kugiri.arrays import Doubles, Ints, ints
from kugiri.history.bags import find_sorted
from kugiri.history.terms import FIRST_DAY, word_term
from kugiri.model.model import Model

_KANJI_SHARE = 1e-3


class Vocabulary:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.term_of_row = ints(list(map(word_term, model.words)))
        self._terms, self._rows = np.unique(self.term_of_row, return_index=True)  # of IT and it, the commoner

    def rows(self, terms: Ints) -> Ints:
        """In the model, or -1."""
        places = find_sorted(self._terms, terms)
        return np.where(places >= 0, self._rows[places], -1)

    def shares(self, terms: Ints) -> Doubles:
        """Each term's frequency among words in general. One that the model lacks counts as seen twice."""
        rows = self.rows(terms)
        shares = (np.where(rows >= 0, self.model.counts[rows], 0) + 2) / self.model.total
        return np.where(terms < FIRST_DAY, _KANJI_SHARE, shares)


@functools.lru_cache(4)
def vocabulary_of(model: Model) -> Vocabulary:
    return Vocabulary(model)
