"""The describe stage: from cuts to segments, with their spans, keywords and vectors."""

from dataclasses import dataclass

import numpy as np

from kugiri.arrays import Doubles, Floats, Ints, normalised, rolled, run_numbers, weighted_sums
from kugiri.concepts.lexicon import Concepts
from kugiri.japanese.analysis import Analysis
from kugiri.methods.cuts import Cuts
from kugiri.pipeline.keywords.choosing import UserWords, keywords


@dataclass(frozen=True)
class Segments:
    """Columns that run through the segments of some posts. A post's segments join to its whole text."""

    post_edges: Ints  # post p has the segments from post_edges[p] up to post_edges[p + 1]
    starts: Ints  # in the text as sent
    ends: Ints
    sentences_before: Ints  # in its post
    confidences: Doubles | None  # that the topic changes at its start
    keywords: list[list[str]]
    vectors: Floats | None  # of length 1, or 0 if none of its words has one


def describe(
    analysis: Analysis, concepts: Concepts, cuts: Cuts, user_words: UserWords, *, with_vectors: bool
) -> Segments:
    opens = cuts.chosen | (analysis.place_of_sentence == 0)
    (first_sentences,) = opens.nonzero()
    starts = (analysis.offsets * cuts.chosen)[first_sentences]
    next_starts = rolled(starts, -1)  # 0 after a post's last segment
    return Segments(
        post_edges=first_sentences.searchsorted(analysis.post_edges),
        starts=starts,
        ends=np.where(next_starts, next_starts, analysis.lengths[analysis.post_of_sentence[first_sentences]]),
        sentences_before=analysis.place_of_sentence[first_sentences],
        confidences=None if cuts.probabilities is None else cuts.probabilities[opens],
        keywords=keywords(analysis, concepts, run_numbers(opens), len(first_sentences), user_words),
        vectors=_vectors(analysis, concepts, first_sentences) if with_vectors else None,
    )


def _vectors(analysis: Analysis, concepts: Concepts, first_sentences: Ints) -> Floats:
    edges = np.append(analysis.sentence_edges[first_sentences], len(concepts.ids))
    return normalised(weighted_sums(concepts.vectors, concepts.ids, concepts.weights[concepts.ids], edges))
