"""A logistic regression on keywords that have been judged."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack
from scipy.special import expit

from kugiri.arrays import Doubles, Flags
from kugiri.options import Options
from kugiri.pipeline.keywords.candidates import candidates
from kugiri.pipeline.keywords.choosing import keyword_at
from kugiri.pipeline.keywords.usefulness import Usefulness, clues
from kugiri.pipeline.pipeline import Pipeline
from kugiri.posts.post import Post

_FEWEST_SOURCES = 3  # of a clue. A rarer one is noise, or one writer's own word.
_CLUE_SCALE = 0.7  # under one penalty for all weights, this holds those of the clues smaller
_LEAST_WEIGHT = 0.05


@dataclass(frozen=True)
class JudgedSegment:
    post: Post  # with the segment's text alone
    useful: dict[str, bool]  # for each keyword that was judged


def fit_usefulness(segments: Sequence[JudgedSegment], word_lists: Sequence[frozenset[str]] = ()) -> Usefulness:
    """The words of a list share a weight, which those that were never judged get too."""
    prepared = Pipeline(Options()).prepare([each.post for each in segments], closing="flush")
    found = prepared and candidates(prepared.analysis, prepared.concepts, prepared.analysis.post_of_sentence)
    if not prepared or not found:
        raise ValueError("the posts have no keywords that were judged")
    judged, truth, examples, sources = [], [], [], []
    for place, (post, start, end) in enumerate(zip(found.posts, found.starts, found.ends, strict=True)):
        text, title = prepared.analysis.texts[post], prepared.analysis.titles[post]
        if (useful := segments[post].useful.get(keyword_at(text, start, end, title))) is not None:
            judged.append(place)
            truth.append(useful)
            examples.append(list(enumerate(clues(text, start, end))))
            sources.append(segments[post].post.source)

    uses = {(clue, source) for own, source in zip(examples, sources, strict=True) for clue in own}
    common = sorted(clue for clue, count in Counter(clue for clue, _ in uses).items() if count >= _FEWEST_SOURCES)
    if not common:
        raise ValueError(f"the judged keywords must come from at least {_FEWEST_SOURCES} sources")
    columns = {clue: column for column, clue in enumerate(common)}
    cells = np.array([(row, columns[clue]) for row, own in enumerate(examples) for clue in own if clue in columns])
    present = csr_array((np.full(len(cells), _CLUE_SCALE), tuple(cells.T)), (len(examples), len(common)))
    signs = np.array([np.ones(len(found.posts)), *found.signs.values()])[:, judged]
    listed = [[own[0][1] in words for own in examples] for words in word_lists]
    weights = _regression(hstack([csr_array(np.array([*signs, *listed]).T), present], format="csr"), np.array(truth))
    of_signs, of_lists, of_clues = np.split(weights, [len(signs), len(signs) + len(listed)])

    totals = defaultdict(float, zip(common, of_clues * _CLUE_SCALE, strict=True))
    for words, weight in zip(word_lists, of_lists, strict=True):
        for word in words:
            totals[0, word] += weight
    tables: list[dict[str, float]] = [{} for _ in examples[0]]
    for (place, clue), weight in sorted(totals.items()):
        if abs(weight) >= _LEAST_WEIGHT:
            tables[place][clue] = round(float(weight), 2)
    usual, *others = of_signs.round(2).tolist()
    return Usefulness(usual, dict(zip(found.signs, others, strict=True)), tables)


def _regression(rows: csr_array, truth: Flags) -> Doubles:
    def loss(weights: Doubles) -> tuple[float, Doubles]:
        odds = rows @ weights
        value = np.logaddexp(0, odds).sum() - odds @ truth + weights @ weights / 2
        return value, rows.T @ (expit(odds) - truth) + weights

    return np.asarray(minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B").x)
