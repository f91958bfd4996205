"""Runs the score and cut stages on a few posts at a time, since a method's memory grows with the sentences."""

import dataclasses

import numpy as np

from kugiri.arrays import Doubles, edges, portions
from kugiri.concepts.lexicon import Concepts
from kugiri.japanese.analysis import Analysis
from kugiri.methods.cuts import Cuts, Method, Scores, SegmentScore, some_posts
from kugiri.methods.optimal_cuts import Bounds, cut


def find_cuts(method: Method, analysis: Analysis, concepts: Concepts, bounds: Bounds) -> Cuts:
    """A post with more sentences than the method may see at once is cut only at every n-th."""
    chosen, probabilities = np.zeros(len(analysis.starts), np.bool_), np.zeros(len(analysis.starts))
    warnings: dict[int, list[str]] = {}
    has_probabilities = False
    for first, stop in portions(analysis.post_edges, min(method.usual_sentences, method.most_sentences)):
        start, end = analysis.post_edges.item(first), analysis.post_edges.item(stop)
        step = max(-(-(end - start) // method.most_sentences), 1)
        posts, their_concepts = some_posts(analysis, concepts, first, stop)
        posts = _thinned(posts, step)
        scores = _scores(method, posts, their_concepts)
        chosen[start:end:step] = cut(posts, scores, bounds)
        if scores.probabilities is not None:
            probabilities[start:end:step], has_probabilities = scores.probabilities, True
        warnings |= {first + post: messages for post, messages in scores.warnings.items()}
    return Cuts(chosen, probabilities if has_probabilities else None, warnings)


def _scores(method: Method, analysis: Analysis, concepts: Concepts) -> Scores:
    """The method is shown the prose alone, as if the boilerplate had never been there."""
    scores = method.score(analysis.prose(), concepts)
    if not np.count_nonzero(analysis.boilerplate):
        return scores
    is_prose = ~analysis.boilerplate

    def widened(values: Doubles) -> Doubles:
        result = np.zeros(len(analysis.starts))
        result[is_prose] = values
        return result

    probabilities = None if scores.probabilities is None else widened(scores.probabilities)
    if not callable(worth := scores.worth):
        return Scores(widened(worth), probabilities, scores.warnings)
    prose_before = edges(is_prose)

    def post_score(first: int, stop: int) -> SegmentScore:
        score, places = (
            worth(prose_before[first], prose_before[stop]),
            prose_before[first : stop + 1] - prose_before[first],
        )
        return lambda starts, end: score(places[starts], places[end])

    return Scores(post_score, probabilities, scores.warnings)


def _thinned(post: Analysis, step: int) -> Analysis:
    """Each run of `step` sentences as one."""
    if step == 1:
        return post
    kept = np.arange(0, len(post.starts), step)
    return dataclasses.replace(
        post,
        sentence_counts=np.array([len(kept)]),
        starts=post.starts[kept],
        ends=np.maximum.reduceat(post.ends, kept),
        offsets=post.offsets[kept],
        line_breaks=post.line_breaks[kept],
        boilerplate=np.logical_and.reduceat(post.boilerplate, kept),
        headings=np.logical_or.reduceat(post.headings, kept),
        word_counts=np.add.reduceat(post.word_counts, kept),
    )
