"""`texttiling`: cuts in the deepest valleys of word overlap (Hearst)."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from kugiri.arrays import Doubles
from kugiri.concepts.lexicon import Concepts
from kugiri.japanese.analysis import Analysis
from kugiri.methods.cuts import Scores
from kugiri.methods.lexical.blocks import Blocks, gains_by_stretches, local_minima, peaks_beside, ranked
from kugiri.model.model import word_weights

BLOCK_WORDS = 90  # either side of a gap, made up to whole sentences
HIGHEST_VALLEY = 0.33  # of the peaks beside it. Hearst's cutoff alone would cut nearly every post.


def deep_valleys(blocks: Blocks) -> Doubles:
    at_gaps = blocks.words_before[1:-1]
    firsts = np.searchsorted(blocks.words_before, at_gaps - BLOCK_WORDS, side="right") - 1
    curve = blocks.across_gaps(firsts, np.searchsorted(blocks.words_before, at_gaps + BLOCK_WORDS))
    minima, heights = local_minima(curve), peaks_beside(curve)
    depths = heights - curve
    cutoff = depths[minima].mean() - depths[minima].std() - 1e-9 if minima.any() else 0
    chosen = minima & (depths >= cutoff) & (curve < HIGHEST_VALLEY * heights)
    return ranked(chosen, minima, depths / np.maximum(heights, 1e-9))


def score_by_texttiling(analysis: Analysis, concepts: Concepts) -> Scores:
    weights = word_weights(concepts.shares)[concepts.ids]  # in place of a stop list
    shape = len(analysis.offsets), len(concepts.words)
    counts = csr_array((weights, (analysis.sentence_of_word, concepts.ids)), shape)
    gains = np.zeros(len(analysis.offsets))
    for first, stop in pairwise(analysis.post_edges.tolist()):
        gains[first:stop] = gains_by_stretches(counts[first:stop], deep_valleys)
    return Scores(gains)
