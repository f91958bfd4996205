"""The distinct words of some posts, numbered."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kugiri.arrays import Doubles, Floats, Ints, numbered, renumbered
from kugiri.japanese.analysis import UNLISTED, Analysis
from kugiri.model.model import Model, word_hashes, word_weights


@dataclass(frozen=True)
class Lexicon:
    """The model's known words have the lowest ids, then come its rarer words, then those it lacks."""

    ids: Ints  # for each word of the analysis
    words: NDArray[np.object_]  # by id, as are the next two
    rows: Ints  # in the model, or UNLISTED
    hashes: Ints
    known: int

    @classmethod
    def of(cls, analysis: Analysis, model: Model) -> Self:
        keys, (missing,) = analysis.rows.copy(), (analysis.rows == UNLISTED).nonzero()
        unlisted, places = numbered(analysis.unlisted[missing].tolist())
        keys[missing] = len(model.words) + places
        rows, ids = renumbered(keys, len(model.words) + len(unlisted))
        listed = len(rows) - len(unlisted)
        known, rows[listed:] = int(rows[:listed].searchsorted(model.known)), UNLISTED
        words = model.word_array[rows]
        words[listed:] = unlisted
        return cls(ids, words, rows, np.concatenate((model.hashes(rows[:listed]), word_hashes(unlisted))), known)


@dataclass(frozen=True)
class Concepts:
    """What the concept base knows of some posts' words: all that a segmenting method needs of it."""

    ids: Ints  # for each word of the analysis
    words: NDArray[np.object_]  # by id, as are the rest
    hashes: Ints
    vectors: Floats  # of length 1, or 0 for a word that has none
    shares: Doubles  # relative frequency
    salience: Floats  # how well the word foretells the sentences around it; 1 is usual

    @cached_property
    def weights(self) -> Floats:
        """How much each word counts towards what a text is about."""
        return word_weights(self.shares) * self.salience
