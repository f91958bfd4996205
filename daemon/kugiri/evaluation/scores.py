"""How close predicted boundaries are to the true ones. Boundaries here are sentence numbers."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from kugiri.arrays import Doubles

_BAND_EDGES = (0.0, 0.3, 0.5, 0.7, 0.9, 1.0)


def sentences_at(offsets: Sequence[int], starts: Sequence[int]) -> list[int]:
    """For each offset, the sentence whose start is nearest."""
    midpoints = (np.array(starts[:-1]) + np.array(starts[1:])) / 2
    sentences: list[int] = np.searchsorted(midpoints, offsets).tolist()
    return sentences


def nearest_sentences(offsets: Sequence[int], starts: Sequence[int]) -> list[int]:
    """The sentences whose starts are nearest to the offsets, each once. The first sentence is no boundary."""
    return sorted(set(sentences_at(offsets, starts)) - {0})


def matches(found: Sequence[int], true: Sequence[int], tolerance: int) -> int:
    """The most pairs that lie within the tolerance, with no boundary in two pairs. Both are sorted."""
    pairs = at = 0
    for boundary in found:
        while at < len(true) and true[at] < boundary - tolerance:
            at += 1
        if at < len(true) and true[at] <= boundary + tolerance:
            pairs, at = pairs + 1, at + 1
    return pairs


def window_errors(found: Sequence[int], true: Sequence[int], sentences: int) -> tuple[float, float] | None:
    """Pk and WindowDiff, with a window of half the mean true segment. None for a post no longer than the window."""
    window = max(round(sentences / (len(true) + 1) / 2), 2)
    if sentences <= window:
        return None
    before = (np.searchsorted(cuts, np.arange(sentences), side="right") for cuts in (found, true))
    ours, theirs = (counts[window:] - counts[:-window] for counts in before)
    return float(np.mean((ours > 0) != (theirs > 0))), float(np.mean(ours != theirs))


@dataclass
class Tally:
    """Precision, recall and F are over all the posts' boundaries; Pk and WindowDiff are means over the posts."""

    posts: int = 0
    found: int = 0
    true: int = 0
    right: dict[int, int] = field(default_factory=lambda: {0: 0, 1: 0})  # by tolerance
    one_topic_posts: int = 0
    left_whole: int = 0
    errors: list[tuple[float, float]] = field(default_factory=list)

    def add(self, found: Sequence[int], true: Sequence[int], sentences: int, doubtful: Set[int] = frozenset()) -> None:
        """A cut at a doubtful place counts neither way, and a post that has such a place is not taken for one topic."""
        found = [place for place in found if place not in doubtful]
        self.posts += 1
        self.found += len(found)
        self.true += len(true)
        for tolerance in self.right:
            self.right[tolerance] += matches(found, true, tolerance)
        self.one_topic_posts += not true and not doubtful
        self.left_whole += not true and not doubtful and not found
        if errors := window_errors(found, true, sentences):
            self.errors.append(errors)

    def figures(self) -> dict[str, float | None]:
        """In percent; None where there is nothing to divide by."""

        def percent(part: float, whole: float) -> float | None:
            return round(100 * part / whole, 1) if whole else None

        figures = {}
        for tolerance, right in self.right.items():
            suffix = f"_within_{tolerance}" if tolerance else ""
            figures["precision" + suffix] = percent(right, self.found)
            figures["recall" + suffix] = percent(right, self.true)
            figures["f" + suffix] = percent(2 * right, self.found + self.true)
        figures["pk"] = percent(sum(pk for pk, _ in self.errors), len(self.errors))
        figures["window_diff"] = percent(sum(difference for _, difference in self.errors), len(self.errors))
        figures["left_whole"] = percent(self.left_whole, self.one_topic_posts)
        return figures


@dataclass(frozen=True)
class ConfidenceBand:
    """Boundaries of like confidence. If it is well calibrated, `right` is close to `confidence`. Both in percent."""

    low: float
    high: float
    boundaries: int
    confidence: float
    right: float


def calibration(verdicts: Sequence[tuple[float, bool]]) -> list[ConfidenceBand]:
    """From each boundary's confidence and whether it was right. Empty bands are left out."""
    confidences, right = np.array(verdicts, float).reshape(-1, 2).T
    bands = np.searchsorted(_BAND_EDGES[1:-1], confidences, side="right")
    return [
        ConfidenceBand(low, high, int(own.sum()), _mean_percent(confidences[own]), _mean_percent(right[own]))
        for band, (low, high) in enumerate(pairwise(_BAND_EDGES))
        if (own := bands == band).any()
    ]


def _mean_percent(values: Doubles) -> float:
    return round(100 * float(values.mean()), 1)
