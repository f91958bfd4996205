"""`threshold` and `noun-search`: cuts where the words related to neighbouring sentences differ (Abe et al.)."""

from collections.abc import Callable

import numpy as np

from kugiri.arrays import Doubles, Flags, Ints
from kugiri.concepts.lexicon import Concepts
from kugiri.japanese.analysis import Analysis
from kugiri.japanese.words import Kind
from kugiri.methods.cuts import Scores
from kugiri.methods.lexical.blocks import Blocks, gains_by_stretches, local_minima, peaks_beside, ranked
from kugiri.methods.lexical.expansion import expand
from kugiri.methods.related.contract import Source

WIDTHS = np.arange(2, 9)  # of the blocks either side of a gap, in sentences
HIGHEST_VALLEY = 0.45  # of the peaks beside it. Q cannot say "no cut", so it is offered only minima below this.
FIXED_THRESHOLD = 0.1


def connectivity(blocks: Blocks) -> Doubles:
    """For each gap, the cosine of the sentences before and after it, averaged over the widths."""
    gaps = np.arange(1, blocks.size)
    curve: Doubles = blocks.across_gaps(gaps - WIDTHS[:, None], gaps + WIDTHS[:, None]).mean(axis=0)
    return curve


def evaluation(blocks: Blocks, cuts: Ints) -> float:
    """The paper's Q: the segments' mean cosine with the whole text, plus that of neighbouring segments."""
    edges = np.concatenate([[0], np.sort(cuts), [blocks.size]])
    with_whole = blocks.cosines((edges[:-1], edges[1:]), (0, blocks.size))
    with_next = blocks.cosines((edges[:-2], edges[1:-1]), (edges[1:-1], edges[2:]))
    return float(with_whole.mean() + with_next.mean())


def selected_threshold(blocks: Blocks) -> Doubles:
    curve = connectivity(blocks)
    minima, chosen = local_minima(curve), np.zeros(len(curve), np.bool_)
    offered = np.flatnonzero(minima & (curve < HIGHEST_VALLEY * peaks_beside(curve)))
    lowest_first = offered[np.argsort(curve[offered], kind="stable")]
    choices = [lowest_first[:count] for count in range(1, len(offered) + 1)]
    chosen[min(choices, key=lambda gaps: evaluation(blocks, gaps + 1), default=offered)] = True
    return ranked(chosen, minima, 1 - curve)


def fixed_threshold(blocks: Blocks) -> Doubles:
    curve = connectivity(blocks)
    minima = local_minima(curve)
    return ranked(minima & (curve < FIXED_THRESHOLD), minima, 1 - curve)


def score_by_threshold(analysis: Analysis, concepts: Concepts, *, source: Source) -> Scores:
    return _score(analysis, concepts, np.ones(len(analysis.kinds), np.bool_), selected_threshold, source)


def score_by_noun_search(analysis: Analysis, concepts: Concepts, *, source: Source) -> Scores:
    return _score(analysis, concepts, analysis.kinds <= Kind.COUNTER, fixed_threshold, source)


def _score(
    analysis: Analysis,
    concepts: Concepts,
    is_term: Flags,
    rule: Callable[[Blocks], Doubles],
    source: Source,
) -> Scores:
    gains, warnings = np.zeros(len(analysis.offsets)), {}
    for place, post in enumerate(expand(analysis, concepts, is_term, source)):
        gains[post.sentences] = gains_by_stretches(post.counts, rule)
        if post.warnings:
            warnings[place] = post.warnings
    return Scores(gains, warnings=warnings)
