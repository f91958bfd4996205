"""From events to passages. A passage is a segment without the boilerplate at its ends."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import UNSET

from kugiri.arrays import ints
from kugiri.events import Event
from kugiri.history.bags import Bags
from kugiri.history.scope import day_of
from kugiri.history.terms import FIRST_DAY, find_uses, source_term
from kugiri.japanese.cleaning import code_points
from kugiri.model.model import Model

TITLE_WEIGHT = 3  # as many uses at the very start of the text
_TITLE_CHARS = 200
_RARE_WORDS = 50


@dataclass(frozen=True)
class Passage:
    segment: int
    start: int
    end: int
    bag: bytes
    rare_words: list[str]  # those that may have a learned vector


def passage_text(event: Event, segment: int, start: int, end: int) -> str:
    """Empty if the event was made without its text."""
    whole = event.segments[segment]
    return (whole.text or "")[start - whole.start : end - whole.start]


def find_passages(events: Sequence[Event], model: Model) -> list[list[Passage]]:
    """Those of each event. A segment that is blank, or all boilerplate, gives none."""
    spans = [(post, *prose) for post, event in enumerate(events) for prose in _prose(event)]
    found: list[list[Passage]] = [[] for _ in events]
    if spans:
        bags, rare_words = _bags(events, [span[0] for span in spans], [span[-1] for span in spans], model)
        for (post, number, start, end, _), bag, rare in zip(spans, bags.packed(), rare_words, strict=True):
            found[post].append(Passage(number, start, end, bag, rare[:_RARE_WORDS]))
    return found


def _prose(event: Event) -> Iterator[tuple[int, int, int, str]]:
    """For each segment with words of its own: its number, their span, and their text with any boilerplate blanked."""
    whole = "".join(segment.text or "" for segment in event.segments)
    if event.boilerplate:
        points = code_points(whole).copy()
        for span in event.boilerplate:
            points[span.start : span.end] = ord("\n")
        whole = points.tobytes().decode("utf-32-le")
    for number, segment in enumerate(event.segments):
        text = whole[segment.start : segment.end]
        if prose := text.strip():
            start = segment.start + len(text) - len(text.lstrip())
            yield number, start, start + len(prose), prose
        elif segment.text is UNSET and segment.keywords:
            yield number, segment.start, segment.end, "。".join(segment.keywords)


def _bags(
    events: Sequence[Event], post_of_text: list[int], texts: list[str], model: Model
) -> tuple[Bags, list[list[str]]]:
    """A term of the title goes to the passages that use it, or else to the first: a title may name several topics."""
    posts, first_passages = np.unique(post_of_text, return_index=True)
    uses = find_uses([*texts, *((events[post].title or "")[:_TITLE_CHARS] for post in posts.tolist())], model)
    in_body = uses.texts < len(texts)
    body = Bags.summed(len(texts), uses.texts[in_body], uses.terms[in_body], uses.weights[in_body])

    # A key is the number of a post's title and a term.
    title_keys = np.unique((uses.texts[~in_body] - len(texts)) << 32 | uses.terms[~in_body])
    body_keys = np.searchsorted(posts, post_of_text)[body.owners] << 32 | body.terms
    in_title = np.isin(body_keys, title_keys)
    unused = np.setdiff1d(title_keys, body_keys[in_title])

    labels = [(number, term) for number, post in enumerate(post_of_text) for term in _labels(events[post])]
    bags = Bags.summed(
        len(texts),
        np.concatenate([body.owners, first_passages[unused >> 32], ints([number for number, _ in labels])]),
        np.concatenate([body.terms, unused & 0xFFFFFFFF, ints([term for _, term in labels])]),
        np.concatenate(
            [body.weights + TITLE_WEIGHT * in_title, np.full(len(unused), TITLE_WEIGHT), np.zeros(len(labels))]
        ),
    )
    return bags, uses.rare_words[: len(texts)]


def _labels(event: Event) -> list[int]:
    """The day and the source are terms of no weight, so that the index can limit a search to them."""
    day = day_of(event.published_at)
    return [*([FIRST_DAY + day.toordinal()] if day else []), *([source_term(event.source)] if event.source else [])]
