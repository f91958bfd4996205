"""Posts, passages and subjects as the page lists them: of bounded size, however large the event."""

import re
from typing import Any

from kugiri.history.event_files import decode_event
from kugiri.history.scope import day_of
from kugiri.history.store.listing import StoredPost
from kugiri.history.store.reading import Excerpt
from kugiri.history.store.writing import key_of
from kugiri.history.subjects.subjects import Subject

STRIP_SEGMENTS, STRIP_KEYWORDS = 24, 5
TITLE_CHARS, WORD_CHARS = 200, 40
QUOTED_CHARS, LEAD_CHARS = 220, 50

Summary = dict[str, Any]


def post_summary(post: StoredPost) -> Summary:
    event = decode_event(post.event)
    opening = (event.segments[0].text or "") if event.segments else ""
    return {
        "key": post.key,
        "place": f"{post.arrived!r}_{post.number}",
        "time": post.arrived,
        "edited": bool(post.edited),
        "title": _shortened(event.title or "", TITLE_CHARS) or _shortened(opening or event.post_id, WORD_CHARS),
        "source": _shortened(event.source or "", WORD_CHARS),
        "length": event.segments[-1].end if event.segments else 0,
        "segment_count": len(event.segments),
        "segments": [
            {"start": segment.start, "end": segment.end, "keywords": _keywords(segment.keywords)}
            for segment in event.segments[:STRIP_SEGMENTS]
        ],
    }


def passage_summary(excerpt: Excerpt, words: list[str]) -> Summary:
    """It quotes the passage from a little before the first of the `words`."""
    text = " ".join(excerpt.text.split())
    found = re.search("|".join(map(re.escape, words)), text, re.IGNORECASE)
    start = found.start() - LEAD_CHARS if found and found.end() > QUOTED_CHARS - LEAD_CHARS else 0
    return {
        "key": key_of(excerpt.post_id),
        "segment": excerpt.segment,
        "title": _shortened(excerpt.title or excerpt.post_id, TITLE_CHARS),
        "source": _shortened(excerpt.source or "", WORD_CHARS),
        "day": day_of(excerpt.published_at),
        "keywords": _keywords(excerpt.keywords),
        "quote": "…" * (start > 0) + _shortened(text[max(start, 0) :], QUOTED_CHARS),
    }


def subject_summary(subject: Subject) -> Summary:
    """Its address is that of its oldest passage, which leads to it however it grows."""
    return {
        "key": passage_address(subject.passages[-1]),
        "name": _shortened(subject.name, TITLE_CHARS),
        "keywords": subject.keywords,
        "headline": _shortened(subject.headline or "", TITLE_CHARS),
        "posts": len(subject.post_ids),
        "sources": len(subject.sources),
        "rising": subject.rising,
        "days": subject.posts_by_day,
    }


def passage_address(excerpt: Excerpt) -> str:
    return f"{key_of(excerpt.post_id)}-{excerpt.segment}"


def _keywords(keywords: list[str]) -> list[str]:
    return [_shortened(keyword, WORD_CHARS) for keyword in keywords[:STRIP_KEYWORDS]]


def _shortened(text: str, longest: int) -> str:
    text = text.strip()
    return text if len(text) <= longest else text[: longest - 1] + "…"
