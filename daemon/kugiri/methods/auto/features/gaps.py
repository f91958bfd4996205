"""The measures that both the chain and the network weigh."""

import numpy as np

from kugiri.arrays import Floats, Ints
from kugiri.concepts.lexicon import Concepts
from kugiri.japanese.analysis import Analysis
from kugiri.methods.auto.features.characters import Characters
from kugiri.methods.auto.features.cohesion import Cohesion
from kugiri.methods.auto.features.layout import Layout, layout
from kugiri.methods.auto.features.phrases import phrase_features
from kugiri.methods.auto.features.repetition import Repetition, repetition
from kugiri.methods.auto.features.tables import STATES, accumulated

_BLOCK_SIZES = np.array([1, 2, 4, 8, 12])[:, None]


class Measures:
    """Of some posts, of which at least one has a sentence."""

    def __init__(self, analysis: Analysis, concepts: Concepts) -> None:
        self.analysis, self.concepts, self.characters = analysis, concepts, Characters.of(analysis)
        self.cohesion, self.repetition = Cohesion(analysis, concepts), repetition(analysis, concepts)
        self.layout = layout(analysis, self.characters)
        self.before = before = analysis.place_of_sentence  # sentences of its post
        self.after = after = analysis.sentence_counts[analysis.post_of_sentence] - before  # the sentence itself too
        contrast = _contrast(self.cohesion, self.repetition, self.layout, before, after)
        centrality, masses = self.cohesion.centrality, self.cohesion.masses
        amounts = np.log(np.minimum([before, after, before + after], [[16], [16], [120]]).clip(1), dtype=np.float32)
        means = [
            post_means(analysis, contrast[1:3], (before > 0).astype(np.float32)),
            post_means(analysis, centrality[None] / (masses + 0.01), masses),
        ]
        self.blocks: dict[str, Floats] = {  # each is rows × sentences
            "layout": np.concatenate([self.layout.features, [self.layout.variety]]),
            "phrases": phrase_features(self.characters).astype(np.float32),
            "position": np.concatenate([[before == 1, before == 2, after == 1, after == 2], amounts]),
            "contrast": contrast,
            "flow": _flow(self.cohesion, self.repetition, before, after),
            "means": np.concatenate(means),
        }


def post_means(analysis: Analysis, rows: Floats, weights: Floats) -> Floats:
    posts = analysis.post_of_sentence
    means = np.array([np.bincount(posts, row * weights) for row in rows]) / (np.bincount(posts, weights) + 1e-6)
    spread: Floats = means.astype(np.float32).take(posts, axis=1)
    return spread


def _contrast(meaning: Cohesion, words: Repetition, look: Layout, before: Ints, after: Ints) -> Floats:
    """How alike the two sides of each gap are: for blocks of several sizes, and for the paragraphs that meet there."""
    size, places = len(before), np.arange(len(before))
    lefts = np.concatenate([np.minimum(_BLOCK_SIZES, before), [look.above]]).clip(1, STATES // 2)
    rights = np.concatenate([np.minimum(_BLOCK_SIZES, after), [look.below]]).clip(1, STATES // 2)
    left, right = (lefts - 1) * size + places - 1, (rights - 1) * size + places + rights - 1
    both = right + lefts * size

    left_squares, right_squares = (np.maximum(meaning.squares.take(side), 0) for side in (left, right))
    between = (meaning.squares.take(both) - left_squares - right_squares) / 2
    cosines = between / np.sqrt((left_squares + 0.3) * (right_squares + 0.3))
    scores = accumulated(words.repeats + words.crowding)
    shared = np.arcsinh((scores.take(both) - scores.take(left) - scores.take(right)) / 3)
    return np.concatenate([cosines, shared, np.log1p(left_squares[[2, -1]]), np.log1p(right_squares[[2, -1]])])


def _flow(meaning: Cohesion, words: Repetition, before: Ints, after: Ints) -> Floats:
    """What the one and the three sentences on either side of each gap share with the rest of the post."""
    own = np.concatenate([words.links, [meaning.centrality, meaning.masses]])
    previous = np.roll(own, 1, axis=1)
    three_before = previous + np.roll(own, 2, axis=1) * (before > 1) + np.roll(own, 3, axis=1) * (before > 2)
    three_after = own + np.roll(own, -1, axis=1) * (after > 1) + np.roll(own, -2, axis=1) * (after > 2)
    rows = []
    for rarity, *linked, centrality, mass in (previous, own, three_before, three_after):
        rows += [*(each / (rarity + 4) for each in linked), centrality / (mass + 0.5), np.log1p(rarity / 4)]
    opened, closed = words.links[3:].astype(np.float64)
    crossing = np.maximum(np.cumsum(opened - closed) - opened + closed, 0)
    return np.array([*rows, np.log1p(crossing / 4)], np.float32)
