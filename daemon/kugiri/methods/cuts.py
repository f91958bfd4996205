"""What every segmenting method takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from kugiri.arrays import Doubles, Flags, Floats, Ints, weighted_sums
from kugiri.concepts.lexicon import Concepts
from kugiri.japanese.analysis import Analysis

SegmentScore = Callable[[Ints, int], Doubles]
"""The scores of the segments that run from each of some sentences up to, but not including, one sentence."""

PostScore = Callable[[int, int], SegmentScore]
"""That of one post, given its first sentence and the one after its last."""


@dataclass(frozen=True)
class Scores:
    """What a method thinks of some posts. The same scores serve any count of segments, and any bounds."""

    worth: Doubles | PostScore  # the gain of a cut before each sentence, or else the score of each possible segment
    probabilities: Doubles | None = None  # that a new topic starts, for each sentence
    warnings: dict[int, list[str]] = field(default_factory=dict)  # by the post's place in the analysis


@dataclass(frozen=True)
class Method:
    score: Callable[[Analysis, Concepts], Scores]
    most_sentences: int = 25_000  # that it may be given at once
    usual_sentences: int = 4_000  # of several posts; with more, its arrays outgrow the processor's cache


@dataclass(frozen=True)
class Cuts:
    chosen: Flags  # for each sentence of the analysis: a new topic starts here. Never a post's first.
    probabilities: Doubles | None = None  # as in Scores
    warnings: dict[int, list[str]] = field(default_factory=dict)


def some_posts(analysis: Analysis, concepts: Concepts, first: int, stop: int) -> tuple[Analysis, Concepts]:
    """What a method takes, for the posts from `first` up to `stop` alone."""
    if stop - first == len(analysis):
        return analysis, concepts
    words = slice(*analysis.sentence_edges[analysis.post_edges[[first, stop]]])
    return analysis.posts(first, stop), replace(concepts, ids=concepts.ids[words])


def sentence_sums(analysis: Analysis, concepts: Concepts, weights: Floats | Flags) -> Floats:
    """Each sentence's word vectors, weighted by `weights` (one for each word of the analysis) and summed."""
    return weighted_sums(concepts.vectors, concepts.ids, weights, analysis.sentence_edges)
