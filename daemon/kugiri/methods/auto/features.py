"""Everything that `auto` weighs about each sentence, and about the gap before it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kugiri.arrays import Floats, Ints
from kugiri.concepts.lexicon import Concepts
from kugiri.japanese.analysis import Analysis
from kugiri.methods.auto.characters import Characters
from kugiri.methods.auto.cohesion import Cohesion, cohesion
from kugiri.methods.auto.layout import Layout, layout
from kugiri.methods.auto.phrases import phrase_features
from kugiri.methods.auto.repetition import Repetition, repetition
from kugiri.methods.auto.tables import STATES, accumulated

_BLOCK_SIZES = np.array([1, 2, 4, 8, 12])[:, None]
_LOG_STATES = np.log1p(np.arange(STATES, dtype=np.float32))[:, None]


@dataclass(frozen=True)
class Features:
    fits: Floats  # measures × states × sentences: how the sentence fits a segment of that many before it
    gaps: Floats  # features × sentences
    sentence_counts: Ints
    variety: Floats  # for each sentence, of its post's layout


def features(analysis: Analysis, concepts: Concepts, characters: Characters, roles: Floats) -> Features:
    meaning, words, look = cohesion(analysis, concepts), repetition(analysis, concepts), layout(analysis, characters)
    fits = [meaning.tightness, meaning.likeness, meaning.closest, words.repeats, words.names, words.crowding]
    fits += [meaning.centrality * _LOG_STATES, meaning.masses * _LOG_STATES]
    # Where a post has paragraphs, content has other work to do: to choose among the breaks.
    fits += [fit * look.variety for fit in (meaning.tightness, meaning.closest, _LOG_STATES)]

    before = analysis.place_of_sentence
    after = analysis.sentence_counts[analysis.post_of_sentence] - before  # the sentence itself too
    contrast = _contrast(meaning, words, look, before, after)
    gaps: list[ArrayLike] = [
        roles,
        np.roll(roles, 1, axis=1),
        np.roll(roles, 2, axis=1) * (before > 1),
        np.roll(roles, -1, axis=1) * (after > 1),
        look.features,
        [look.variety],
        phrase_features(characters),
        [before == 1, before == 2, after == 1, after == 2],
        np.log(np.clip([before, after, before + after], 1, [[16], [16], [120]]), dtype=np.float32),
        contrast,
        _flow(meaning, words, before, after),
        _post_means(analysis, np.concatenate([roles, contrast[1:3]]), (before > 0).astype(np.float32)),
        _post_means(analysis, meaning.centrality[None] / (meaning.masses + 0.01), meaning.masses),
    ]
    return Features(np.stack(fits), np.concatenate(gaps, dtype=np.float32), analysis.sentence_counts, look.variety)


def _post_means(analysis: Analysis, rows: Floats, weights: Floats) -> Floats:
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
