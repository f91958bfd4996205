"""Words that sentences repeat. Tables are as in tables.py."""

from dataclasses import dataclass

import numpy as np

from kugiri.arrays import Floats, firsts
from kugiri.concepts.lexicon import Concepts
from kugiri.japanese.analysis import Analysis
from kugiri.japanese.words import Kind
from kugiri.methods.auto.features.tables import STATES, lagged, running

_ALPHA = 300  # how many words a segment must have before its own counts weigh as much as the base's
_EARLIER_USES = 4


@dataclass(frozen=True)
class Repetition:
    """A word counts once a sentence. With c earlier uses among t earlier words it scores log[(c + αp) / ((t + α)p)]."""

    repeats: Floats  # Σ log(1 + c / αp)
    names: Floats  # the same, over names alone
    crowding: Floats  # −Σ log(1 + t / α)
    # 5 × sentences: the rarity of all its words, and of those its post uses before, after, only after and only before
    links: Floats


def repetition(analysis: Analysis, concepts: Concepts) -> Repetition:
    size = len(analysis.word_counts)
    # A use is packed into one number: its word in the top half, then its sentence, and a last bit that is 0 for a name.
    # One sort then lists each word's sentences in order, far faster than sorting by three columns.
    uses = np.sort(concepts.ids << 32 | analysis.sentence_of_word << 1 | (analysis.kinds != Kind.NAME))
    uses = uses[firsts(uses >> 1)]
    ids, sentences, is_name = uses >> 32, (uses & 0xFFFFFFFF) >> 1, uses & 1 == 0
    weights, expected = (concepts.salience**0.3)[ids], (_ALPHA * concepts.shares).astype(np.float32)[ids]
    chains = ids << 32 | analysis.post_of_sentence[sentences]

    has_earlier = ~firsts(chains)
    has_later = np.append(has_earlier[1:], False)[: len(uses)]
    rarity = np.log1p(1 / expected) * weights
    alone, closing, opening, midway = np.bincount(
        (has_earlier + 2 * has_later) * size + sentences, rarity, 4 * size
    ).reshape(4, size)
    links = np.array(
        [alone + closing + opening + midway, closing + midway, opening + midway, opening, closing], np.float32
    )

    # The n-th use back adds its part to every state that reaches it.
    cells, gains, later = [], [], np.flatnonzero(has_earlier)
    for back in range(1, _EARLIER_USES + 1):
        distances = sentences[later] - sentences[later - back]
        near = distances < STATES
        later = later[near]
        cells.append((is_name[later] * STATES + distances[near]) * size + sentences[later])
        gains.append(np.log1p(1 / (expected[later] + (back - 1))) * weights[later])
        later = later[has_earlier[later - back]]
    table = np.zeros(2 * STATES * size, np.float32)
    np.add.at(table, np.concatenate(cells), np.concatenate(gains))
    others, names = map(running, table.reshape(2, STATES, size))

    words = np.bincount(sentences, weights, size).astype(np.float32)
    crowding = -words * np.log(1 + running(lagged(words / _ALPHA)))
    return Repetition(others + names, names, crowding, links)
