"""The measures that both the chain and the network weigh."""

import numpy as np

from kugiri.arrays import Flags, Floats, Ints
from kugiri.concepts.lexicon import Concepts
from kugiri.japanese.analysis import Analysis
from kugiri.methods.auto.features.characters import Characters
from kugiri.methods.auto.features.cohesion import Cohesion
from kugiri.methods.auto.features.layout import Layout, layout
from kugiri.methods.auto.features.phrases import phrase_features
from kugiri.methods.auto.features.repetition import Repetition
from kugiri.methods.auto.features.tables import STATES, accumulated

_BLOCK_SIZES = np.array([1, 2, 4, 8, 12])[:, None]
_EDGES = np.array([1, 2])[:, None]
_MOST_SENTENCES = np.array([16, 16, 120])[:, None]  # before a gap, after it and in all, past which more say nothing
_LOGS = np.log(np.arange(121, dtype=np.float32).clip(1))
_NEARBY = np.arange(-3, 3)[:, None]  # sentences, from the one after a gap
# Of those: the one before the gap, the one after it, the three before it and the three after it.
_SIDES = np.array([[0, 0, 1, 0, 0, 0], [0, 0, 0, 1, 0, 0], [1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1]], np.float32)


class Measures:
    """Of some posts, of which at least one has a sentence."""

    def __init__(self, analysis: Analysis, concepts: Concepts) -> None:
        self.analysis, self.concepts, self.characters = analysis, concepts, Characters.of(analysis)
        self.cohesion, self.repetition = Cohesion(analysis, concepts), Repetition(analysis, concepts)
        self.layout = layout(analysis, self.characters)
        self.before = before = analysis.place_of_sentence  # sentences of its post
        self.after = after = analysis.sentence_counts[analysis.post_of_sentence] - before  # the sentence itself too
        contrast = _contrast(self.cohesion, self.repetition, self.layout, before, after)
        centrality, masses = self.cohesion.centrality, self.cohesion.masses
        amounts = _LOGS[np.minimum((before, after, before + after), _MOST_SENTENCES)]
        means = (
            post_means(analysis, contrast[1:3], before > 0),
            post_means(analysis, (centrality / (masses + 0.01))[None], masses),
        )
        self.blocks: dict[str, Floats] = {  # each is rows × sentences
            "layout": np.concatenate((self.layout.features, self.layout.variety[None])),
            "phrases": phrase_features(self.characters),
            "position": np.concatenate((before == _EDGES, after == _EDGES, amounts)),
            "contrast": contrast,
            "flow": _flow(self.cohesion, self.repetition, before, after),
            "means": np.concatenate(means),
        }


def post_means(analysis: Analysis, rows: Floats, weights: Floats | Flags) -> Floats:
    posts = analysis.post_of_sentence
    means = np.array([np.bincount(posts, row * weights) for row in rows]) / (np.bincount(posts, weights) + 1e-6)
    spread: Floats = means.astype(np.float32).take(posts, axis=1)
    return spread


def _contrast(meaning: Cohesion, words: Repetition, look: Layout, before: Ints, after: Ints) -> Floats:
    """How alike the two sides of each gap are: for blocks of several sizes, and for the paragraphs that meet there."""
    size, places = len(before), np.arange(len(before))
    lefts = np.concatenate((np.minimum(_BLOCK_SIZES, np.maximum(before, 1)), np.minimum(look.above, STATES // 2)[None]))
    rights = np.concatenate((np.minimum(_BLOCK_SIZES, after), np.minimum(look.below, STATES // 2)[None]))
    left = lefts * size + (places - (size + 1))
    right = rights * (size + 1) + (places - (size + 1))
    cells = np.array((left, right, right + lefts * size))  # in a table: the left side, the right, and both together

    squares, scores = meaning.squares.take(cells), accumulated(words.repeats + words.crowding).take(cells)
    sides = np.maximum(squares[:2], 0)
    padded = sides + 0.3
    cosines = (squares[2] - sides[0] - sides[1]) / np.sqrt(4 * padded[0] * padded[1])
    shared = np.arcsinh((scores[2] - scores[0] - scores[1]) / 3)
    amounts = np.log1p(sides.take((2, -1), axis=1)).reshape(4, size)  # of the blocks of four, and the paragraphs
    return np.concatenate((cosines, shared, amounts))


def _flow(meaning: Cohesion, words: Repetition, before: Ints, after: Ints) -> Floats:
    """What the one and the three sentences on either side of each gap share with the rest of the post."""
    size = len(before)
    own = np.concatenate((words.links, (meaning.centrality, meaning.masses)))
    within = (-np.maximum(before, 1) <= _NEARBY) & (after > _NEARBY)
    nearby = own.take(np.arange(size) + _NEARBY, axis=1, mode="wrap") * within
    sums = _SIDES @ nearby  # the rows of `own` × sides × sentences
    rarity, linked, centrality, mass = sums[0], sums[1:5], sums[5], sums[6]
    measures = np.concatenate((linked / (rarity + 4), (centrality / (mass + 0.5), np.log1p(rarity / 4))))
    still_open = np.subtract(words.links[3], words.links[4], dtype=np.float64)
    crossing = np.maximum(np.add.accumulate(still_open) - still_open, 0)
    return np.concatenate((measures.swapaxes(0, 1).reshape(-1, size), np.log1p(crossing / 4)[None]), dtype=np.float32)
