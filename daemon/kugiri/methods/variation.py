"""`variation`: the cuts that leave word vectors closest to their own segment's mean (Bessho and Oku)."""

import numpy as np

from kugiri.arrays import Doubles, Floats, Ints, edges, has_length
from kugiri.concepts.lexicon import Concepts
from kugiri.japanese.analysis import Analysis
from kugiri.methods.cuts import Scores, SegmentScore, sentence_sums


def variation_score(sums: Floats, sizes: Ints, penalty: float) -> SegmentScore:
    """‖Σv‖² / n − penalty, from each sentence's Σv and n. Its greatest sum has the least Σ‖v − segment mean‖²."""
    prefixes = np.concatenate([np.zeros((1, sums.shape[1])), np.cumsum(sums, axis=0, dtype=np.float64)])
    squares, counts = np.einsum("ij,ij->i", prefixes, prefixes), edges(sizes)

    def score(starts: Ints, end: int) -> Doubles:
        lengths = squares[end] + squares[starts] - 2 * (prefixes.take(starts, axis=0) @ prefixes[end])
        scores: Doubles = lengths / np.maximum(counts[end] - counts[starts], 1) - penalty
        return scores

    return score


def score_by_variation(analysis: Analysis, concepts: Concepts, *, penalty: float) -> Scores:
    has_vector = has_length(concepts.vectors)[concepts.ids]
    sums = sentence_sums(analysis, concepts, has_vector)
    sizes = np.bincount(analysis.sentence_of_word[has_vector], minlength=len(sums))
    return Scores(lambda first, stop: variation_score(sums[first:stop], sizes[first:stop], penalty))
