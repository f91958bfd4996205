"""Runs the pipeline on posts whose boundaries are known, and scores what it finds."""

import dataclasses
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, tee

import numpy as np

from kugiri.blas import one_blas_thread
from kugiri.evaluation.scores import Tally, nearest_sentences, sentences_at
from kugiri.events import Event
from kugiri.methods.cuts import Cuts, some_posts
from kugiri.methods.portions import find_cuts
from kugiri.options import Options
from kugiri.pipeline.pipeline import Pipeline
from kugiri.pipeline.prepared import Prepared
from kugiri.posts.groups import grouped
from kugiri.posts.reading import Record


@dataclass(frozen=True)
class Outcome:
    record: Record
    event: Event
    offsets: list[int]  # of the sentences as kugiri found them
    probabilities: list[float] | None  # of a boundary before each of those


@dataclass
class SetScores:
    """A boundary counts as the nearest sentence start: of the post's own `starts`, if it has them."""

    tally: Tally = field(default_factory=Tally)
    verdicts: list[tuple[float, bool]] = field(default_factory=list)  # each confidence, and whether it was right
    warned: int = 0  # posts on which the method had to fall back

    def add(self, outcome: Outcome) -> None:
        starts, boundaries = _starts(outcome.record, outcome.offsets), outcome.event.boundaries
        true = nearest_sentences(outcome.record.boundaries or (), starts)
        doubtful = set(nearest_sentences(outcome.record.doubtful or (), starts)) - set(true)
        self.tally.add(nearest_sentences([each.offset for each in boundaries], starts), true, len(starts), doubtful)
        places = sentences_at([each.offset for each in boundaries], starts)
        unclaimed = set(true)
        for boundary, place in zip(boundaries, places, strict=True):
            if boundary.confidence is not None and place not in doubtful:
                self.verdicts.append((boundary.confidence, place in unclaimed))
                unclaimed.discard(place)
        self.warned += bool(outcome.event.warnings)


def _starts(record: Record, offsets: list[int]) -> list[int]:
    return sorted(set(record.starts)) if record.starts else offsets


def score(outcomes: Iterable[Outcome]) -> SetScores:
    scores = SetScores()
    for outcome in outcomes:
        scores.add(outcome)
    return scores


def outcomes(
    records: Iterable[Record], options: Options, *, count_given: bool = False, pipeline: Pipeline | None = None
) -> Iterator[Outcome]:
    """In order. Unless a pipeline is given, the store starts empty; a Redis is read but learns nothing."""
    pipeline = (pipeline or Pipeline(options, teach=options.redis is None)).sibling()
    waiting: deque[Record] = deque()
    records, read = tee(records)
    for group in grouped(record.post for record in read):
        waiting.extend(islice(records, len(group.posts)))
        with one_blas_thread():
            if not (prepared := pipeline.prepare(group.posts, closing="flush" if group.last else None)):
                continue
            analysis, own_records = prepared.analysis, [waiting.popleft() for _ in prepared.posts]
            if count_given:
                cuts = _cuts_with_true_counts(pipeline, prepared, own_records)
            else:
                cuts = find_cuts(pipeline.method, analysis, prepared.concepts, pipeline.bounds)
            events = pipeline.events(prepared, cuts)
        for record, event, first, stop in zip(
            own_records, events, analysis.post_edges, analysis.post_edges[1:], strict=False
        ):
            probabilities = None if cuts.probabilities is None else cuts.probabilities[first:stop].tolist()
            yield Outcome(record, event, analysis.offsets[first:stop].tolist(), probabilities)


def _cuts_with_true_counts(pipeline: Pipeline, prepared: Prepared, records: list[Record]) -> Cuts:
    parts = []
    for place, record in enumerate(records):
        post, concepts = some_posts(prepared.analysis, prepared.concepts, place, place + 1)
        count = len(nearest_sentences(record.boundaries or (), _starts(record, post.offsets.tolist()))) + 1
        parts.append(find_cuts(pipeline.method, post, concepts, dataclasses.replace(pipeline.bounds, segments=count)))
    probabilities = [part.probabilities for part in parts if part.probabilities is not None]
    return Cuts(
        np.concatenate([part.chosen for part in parts]),
        np.concatenate(probabilities) if len(probabilities) == len(parts) else None,
        {place: part.warnings[0] for place, part in enumerate(parts) if part.warnings},
    )
