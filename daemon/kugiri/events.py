"""The event that goes out for each post."""

from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

SCHEMA_VERSION = 1

Offset = Annotated[int, Meta(ge=0, description="Counts code points of the post's text.")]


class Boundary(Struct, gc=False):
    """The place where a new topic starts."""

    offset: Offset
    sentence: Annotated[int, Meta(ge=1, description="How many sentences come before it.")]
    confidence: Annotated[float, Meta(ge=0, le=1, description="The probability that the topic changes here.")] | None


class Segment(Struct):
    """A stretch of the post on one topic. The segments' texts, joined, are the post's text."""

    start: Offset
    end: Offset
    keywords: list[str]
    text: Annotated[str, Meta(description="Absent with --no-segment-text.")] | UnsetType = UNSET
    vector: Annotated[list[float], Meta(description="Present with --segment-vectors.")] | UnsetType = UNSET


class Span(Struct, gc=False):
    """A stretch of the post's text."""

    start: Offset
    end: Offset


class Event(Struct, kw_only=True):
    """One post's topic boundaries. The latest event for a post_id stands."""

    schema: int
    id: Annotated[str, Meta(description="Depends only on the post and on what segments it, and how.")]
    post_id: str
    title: str | None
    url: str | None
    source: str | None
    published_at: str | None
    meta: Any
    processed_at: str
    model: str
    method: str
    sentences: int
    boundaries: list[Boundary]
    segments: list[Segment]
    boilerplate: Annotated[list[Span], Meta(description="A site's furniture, such as link lists and credits.")] = (
        msgspec.field(default_factory=list)
    )
    new_words: Annotated[list[str], Meta(description="Words that had no vector when the post arrived.")]
    warnings: Annotated[list[str], Meta(description="Present if the method had to fall back.")] | UnsetType = UNSET

    def to_json(self) -> bytes:
        return msgspec.json.encode(self)

    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = msgspec.to_builtins(self)
        return fields
