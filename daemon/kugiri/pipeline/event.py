"""The last stage: from posts and their segments to events."""

import hashlib
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import pairwise

import msgspec
import numpy as np

from kugiri.events import SCHEMA_VERSION, Boundary, Event, Segment, Span
from kugiri.japanese.analysis import Analysis
from kugiri.model.model import Model
from kugiri.model.network import shipped_network
from kugiri.options import Options
from kugiri.pipeline.prepared import Prepared
from kugiri.pipeline.segments import Segments

# Part of every event's id. Raise it with any change to the code that gives a post other cuts or keywords, or a
# consumer that removes duplicates would drop the new event. The model, its thresholds and the network are covered.
ALGORITHM_VERSION = 3

_canonical = msgspec.json.Encoder(order="sorted").encode


class EventMaker:
    def __init__(self, options: Options, model: Model, word_lists: Sequence[frozenset[str]]) -> None:
        self._options, self._model_name = options, model.name
        makers = [ALGORITHM_VERSION, shipped_network().name, model.name, model.policies]
        self._identity = hashlib.sha256(_canonical([makers, options.segmenting(), word_lists])).digest()

    def events(self, prepared: Prepared, segments: Segments, warnings: Mapping[int, list[str]]) -> list[Event]:
        starts, ends = segments.starts.tolist(), segments.ends.tolist()
        confidences = [None] * len(starts) if segments.confidences is None else segments.confidences.round(3).tolist()
        boundaries = list(map(Boundary, starts, segments.sentences_before.tolist(), confidences))
        parts = list(map(Segment, starts, ends, segments.keywords))
        if segments.vectors is not None:
            for part, vector in zip(parts, segments.vectors.astype(float).round(4).tolist(), strict=True):
                part.vector = vector
        sentence_counts = prepared.analysis.sentence_counts.tolist()
        boilerplate = _boilerplate_spans(prepared.analysis)
        now = datetime.now(UTC).isoformat(timespec="milliseconds")

        events = []
        for place, (first, stop) in enumerate(pairwise(segments.post_edges.tolist())):
            post = prepared.posts[place]
            if self._options.segment_text:
                for part in parts[first:stop]:
                    part.text = post.text[part.start : part.end]
            events.append(
                Event(
                    schema=SCHEMA_VERSION,
                    id=hashlib.sha256(self._identity + _canonical(post)).hexdigest()[:32],
                    post_id=post.id,
                    title=post.title,
                    url=post.url,
                    source=post.source,
                    published_at=post.published_at,
                    meta=post.meta,
                    processed_at=now,
                    model=self._model_name,
                    method=self._options.method,
                    sentences=sentence_counts[place],
                    boundaries=boundaries[first + 1 : stop],
                    segments=parts[first:stop],
                    boilerplate=boilerplate[place],
                    new_words=prepared.new_words[place],
                    warnings=warnings.get(place, msgspec.UNSET),
                )
            )
        return events


def _boilerplate_spans(analysis: Analysis) -> list[list[Span]]:
    """For each post, its runs of such sentences, with the white space that follows them."""
    spans: list[list[Span]] = [[] for _ in range(len(analysis))]
    (marked,) = analysis.boilerplate.nonzero()
    posts = analysis.post_of_sentence[marked]
    following = marked + 1
    is_last = following == analysis.post_edges[1:][posts]
    ends = np.where(is_last, analysis.lengths[posts], analysis.offsets.take(following, mode="clip"))
    for post, start, end in zip(posts.tolist(), analysis.offsets[marked].tolist(), ends.tolist(), strict=True):
        if (own := spans[post]) and own[-1].end == start:
            own[-1].end = end
        else:
            own.append(Span(start, end))
    return spans
