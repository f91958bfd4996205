"""Cosines between the word counts of runs of sentences."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from kugiri.arrays import Doubles, Flags, Ints, edges

# A long post is judged a stretch at a time, each with some sentences either side. This keeps the cost linear,
# and every mean at the scale of the posts that the methods were made for.
STRETCH, MARGIN = 80, 20


Edge = Ints | int


class Blocks:
    """Made from some sentences' word counts. Any two runs of those sentences then compare in constant time."""

    def __init__(self, counts: csr_array) -> None:
        self.size: int = counts.shape[0]
        self.words_before = edges(np.diff(counts.indptr))  # each counted once a sentence
        self._sums = np.zeros((self.size + 1, self.size + 1))
        self._sums[1:, 1:] = (counts @ counts.T).toarray().cumsum(axis=0, dtype=np.float64).cumsum(axis=1)

    def cosines(self, these: tuple[Edge, Edge], those: tuple[Edge, Edge]) -> Doubles:
        """A run is its first sentence and the one after its last. One without words is no sign of change: 1."""
        squares = self._dots(these, these) * self._dots(those, those)
        return np.where(squares > 1e-6, self._dots(these, those) / np.sqrt(np.maximum(squares, 1e-6)), 1)

    def across_gaps(self, firsts: Ints, stops: Ints) -> Doubles:
        """For each gap, the cosine of the run from its `first` up to it with the run from it up to its `stop`."""
        gaps = np.arange(1, self.size)
        return self.cosines((firsts.clip(0), gaps), (gaps, stops.clip(max=self.size)))

    def _dots(self, these: tuple[Edge, Edge], those: tuple[Edge, Edge]) -> Doubles:
        (a, b), (c, d) = these, those
        dots: Doubles = self._sums[b, d] - self._sums[a, d] - self._sums[b, c] + self._sums[a, c]
        return dots


def gains_by_stretches(counts: csr_array, rule: Callable[[Blocks], Doubles]) -> Doubles:
    """The gain of a cut before each of a post's sentences. The rule gives those of the gaps in two or more."""
    gains = np.zeros(counts.shape[0])
    step = STRETCH if len(gains) > STRETCH + 2 * MARGIN else STRETCH + 2 * MARGIN
    for start in range(1, len(gains), step):
        first = max(start - MARGIN, 0)
        gains[start : start + step] = rule(Blocks(counts[first : start + step + MARGIN]))[start - first - 1 :][:step]
    return gains


def local_minima(curve: Doubles) -> Flags:
    """Never an end. Of a flat bottom, the first point."""
    curve = curve.round(9)
    moves = np.flatnonzero(np.diff(curve))
    falls = np.diff(curve)[moves] < 0
    minima = np.zeros(len(curve), np.bool_)
    minima[moves[:-1][falls[:-1] & ~falls[1:]] + 1] = True
    return minima


def peaks_beside(curve: Doubles) -> Doubles:
    """The mean of the two heights that are reached from each point by climbing to the left and to the right."""

    def leftwards(heights: Doubles) -> Doubles:
        tops = np.diff(heights, prepend=-np.inf) > 0
        return heights[np.maximum.accumulate(np.arange(len(heights)) * tops)]

    return (leftwards(curve) + leftwards(curve[::-1])[::-1]) / 2


def ranked(chosen: Flags, minima: Flags, strengths: Doubles) -> Doubles:
    """Gains that are positive for the chosen gaps. Where bounds need more cuts, other minima come first.

    Strengths run from 0 to 1.
    """
    return strengths + np.where(chosen, 1.0, np.where(minima, -1.5, -3.0))
