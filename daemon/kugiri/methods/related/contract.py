"""What every source of related words takes and gives."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from kugiri.arrays import Doubles, Floats, Ints

NO_WORDS = np.zeros(0, np.int64)
RESULTS = 20  # of a search
WORDS_FROM_RESULTS = 200


@dataclass(frozen=True)
class Searches:
    """One post's searches, one for each sentence."""

    terms: list[tuple[str, ...]]  # the most telling first
    vectors: Floats  # the terms' weighted sum


@dataclass(frozen=True)
class Related:
    """One post's related words. They are many, so they come as numbers."""

    words: Sequence[Ints]  # for each search, each once; none if it failed
    numbers: Mapping[str, int]  # of the source's words, from 0 up
    failures: Counter[str] = field(default_factory=Counter)  # by cause, which holds no secret and no term


Source = Callable[[Sequence[Searches]], Iterable[Related]]
"""Answers each post in order. It is given all the posts at hand, so that one deadline can cover them."""


def best_words(words: Ints, rarities: Doubles) -> Ints:
    """The best by tf-idf, from the words of all the results (each once a result) and the rarity of each of those."""
    distinct, places, counts = np.unique(words, return_index=True, return_counts=True)
    return distinct[np.argsort(-counts * rarities[places], kind="stable")[:WORDS_FROM_RESULTS]]
