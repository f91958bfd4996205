"""The best way to cut a post, given a score for each possible segment and the user's bounds."""

from dataclasses import dataclass

import numpy as np

from kugiri.arrays import Doubles, Flags, Ints, edges
from kugiri.japanese.analysis import Analysis
from kugiri.methods.cuts import Scores, SegmentScore

BEAM = 1024  # start positions kept; the search is exact for a post with no more sentences than this

# Bounds are costs, so that a post that cannot meet them all still gets its best segmentation.
_IN_BOILERPLATE, _TOO_SHORT, _TOO_LONG = 1e4, 1e6, 1e8


@dataclass(frozen=True)
class Bounds:
    segments: int | None = None
    min_sentences: int = 1
    max_chars: int | None = None


def best_cuts(score: SegmentScore, offsets: Ints, bounds: Bounds) -> list[int]:
    """The sentences that start the second and later segments. `offsets` are the sentences' starts, then the end."""
    size = len(offsets) - 1
    count = min(bounds.segments, size) if bounds.segments else None
    # With a count, row k of `totals` is for paths of k segments. Without, one row serves all.
    step, rows = (1, count) if count else (0, 1)
    totals, starts, live = np.full((rows, BEAM + 1), -np.inf), np.zeros(BEAM + 1, np.int64), 1
    totals[0, 0] = 0
    came_from, every_row = np.zeros((size + 1, rows), np.int32), np.arange(rows)
    for end in range(1, size + 1):
        candidates = totals[:, :live] + _bounded(score, starts[:live], end, offsets, bounds)
        winners = candidates.argmax(axis=1)
        best = candidates[every_row, winners]
        came_from[end] = starts[winners]
        if live > BEAM:
            kept = _survivors(candidates, best)
            live = len(kept)
            totals[:, :live], starts[:live] = totals[:, kept], starts[kept]
        totals[:step, live], totals[step:, live], starts[live] = -np.inf, best[: rows - step], end
        live += 1
    cuts, end, row = [], size, rows - 1
    while end := int(came_from[end, row]):
        cuts.append(end)
        row -= step
    return cuts[::-1]


def _bounded(score: SegmentScore, starts: Ints, end: int, offsets: Ints, bounds: Bounds) -> Doubles:
    scores = score(starts, end)
    if bounds.min_sentences > 1:
        scores = scores - _TOO_SHORT * (end - starts < bounds.min_sentences)
    if bounds.max_chars:
        scores = scores - _TOO_LONG * (offsets[end] - offsets[starts] > bounds.max_chars) * (end - starts - 1)
    return scores


def _survivors(candidates: Doubles, best: Doubles) -> Ints:
    """The newest starts, which have not yet shown their worth, and the older ones closest to winning some row."""
    reached = np.isfinite(best)
    regrets = (best[reached, None] - candidates[reached]).min(axis=0)
    regrets[-BEAM // 4 :] = -1
    return np.sort(np.argsort(regrets, kind="stable")[: BEAM * 3 // 4])


def cut(analysis: Analysis, scores: Scores, bounds: Bounds) -> Flags:
    """The cut stage: the sentences that start a segment, so that the scores have their greatest sum.

    Boilerplate goes with the prose before it, or at the top of a post with that after it, unless the bounds forbid.
    """
    prose_before = edges(~analysis.boilerplate)
    barred = analysis.boilerplate | (prose_before[:-1] == prose_before[analysis.post_edges[analysis.post_of_sentence]])
    if not callable(scores.worth) and bounds == Bounds():
        gainful: Flags = (scores.worth > 0) & ~barred
        return gainful
    chosen = np.zeros(len(analysis.offsets), np.bool_)
    for first, stop, length in zip(analysis.post_edges, analysis.post_edges[1:], analysis.lengths, strict=False):
        if stop - first > 1:
            offsets = np.concatenate([[0], analysis.offsets[first + 1 : stop], [length]])
            chosen[first:stop][best_cuts(_score_of_post(scores, barred, first, stop), offsets, bounds)] = True
    return chosen


def _score_of_post(scores: Scores, barred: Flags, first: int, stop: int) -> SegmentScore:
    costs = np.append(0, barred[first + 1 : stop] * _IN_BOILERPLATE)
    if callable(scores.worth):
        score = scores.worth(first, stop)
        return lambda starts, end: score(starts, end) - costs[starts]
    gains = scores.worth[first:stop] - costs
    return lambda starts, _: gains[starts]
