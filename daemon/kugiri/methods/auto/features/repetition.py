"""Words that sentences repeat. Tables are as in tables.py."""

from functools import cached_property

import numpy as np

from kugiri.arrays import Floats, firsts, rolled, windows
from kugiri.concepts.lexicon import Concepts
from kugiri.japanese.analysis import Analysis
from kugiri.japanese.words import Kind
from kugiri.methods.auto.features.tables import STATES, lagged, running

_ALPHA = 300  # how many words a segment must have before its own counts weigh as much as the base's
_EARLIER_USES = 4
_BACK = np.arange(_EARLIER_USES, dtype=np.float32)[:, None]
_POST_APART = STATES  # added to a sentence's number for each post before its own, so that no table reaches across
_NO_USES = np.full(_EARLIER_USES, -1 << 32)
# From the words that its post uses nowhere else, only before, only after, and on both sides, to the rows of `links`.
_LINKS = np.array([[1, 1, 1, 1], [0, 1, 0, 1], [0, 0, 1, 1], [0, 0, 1, 0], [0, 1, 0, 0]], np.float64)


class Repetition:
    """A word counts once a sentence. With c earlier uses among t earlier words it scores log[(c + αp) / ((t + α)p)].

    `repeats` is the table of Σ log(1 + c / αp), and `crowding` that of −Σ log(1 + t / α). `links` is 5 × sentences:
    the rarity of all its words, and of those that its post uses before, after, only after and only before.
    """

    def __init__(self, analysis: Analysis, concepts: Concepts) -> None:
        self._size = size = len(analysis.word_counts)
        # A use is packed into one number: its word in the top half, then its sentence, and a last bit that is 0 for a
        # name. One sort then lists each word's sentences in order, far faster than sorting by three columns.
        uses = concepts.ids << 32 | analysis.sentence_of_word << 1 | (analysis.kinds != Kind.NAME)
        uses.sort()
        uses = uses[firsts(uses >> 1)]
        ids, sentences = uses >> 32, (uses & 0xFFFFFFFF) >> 1
        weights, expected = (concepts.salience**0.3)[ids], (_ALPHA * concepts.shares).astype(np.float32)[ids]
        posts = analysis.post_of_sentence[sentences]

        has_earlier = ~firsts(ids << 32 | posts)
        sides = has_earlier + 2 * rolled(has_earlier, -1)
        rarities = np.bincount(sides * size + sentences, np.log1p(1 / expected) * weights, 4 * size)
        self.links: Floats = _LINKS.dot(rarities.reshape(4, size)).astype(np.float32)

        # The n-th use back adds its part to every state that reaches it. Farther uses go to a row that is dropped.
        (later,) = has_earlier.nonzero()
        places = np.concatenate((_NO_USES, (uses >> 1) + posts * _POST_APART))
        recent = windows(places, len(uses))[::-1].take(later, axis=1)  # each use's place, and those before it
        self._cells = np.minimum(recent[0] - recent[1:], STATES) * size + sentences[later]
        self._gains = np.log1p(1 / (expected[later] + _BACK)) * weights[later]
        self._uses = uses[later]
        self.repeats = self._table(self._gains)

        words = np.bincount(sentences, weights, size).astype(np.float32)
        self.crowding: Floats = -words * np.log(1 + running(lagged(words / _ALPHA)))

    @cached_property
    def names(self) -> Floats:
        """As `repeats`, over names alone."""
        return self._table(self._gains * (self._uses & 1 == 0))

    def _table(self, gains: Floats) -> Floats:
        table = np.zeros((STATES + 1) * self._size, np.float32)
        np.add.at(table, self._cells.ravel(), gains.ravel())
        return running(table.reshape(STATES + 1, self._size)[:STATES])
