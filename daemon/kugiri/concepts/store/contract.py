"""What a store keeps, and what it promises."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from kugiri.concepts.store.counts import WordCounts

BLANK = bytes(8)  # the digest of a post with no text, which is how a deleted post is learned

# A word's worth decides which words go when the store is full. It is the logarithm of the word's uses, each counting
# e times more than one made a storeful of new words ago. A word that only one post has used is this much below that,
# so it is below zero, and below every established word.
PROBATION = 1 << 20
# Established words make way only for one another, when they pass this share of the store. New words need the rest.
ESTABLISHED_SHARE = 0.95


class PostMark(NamedTuple):
    """Says that the post with this tag now has this text. What it taught with another text is withdrawn."""

    tag: bytes
    digest: bytes
    teaches: bool  # False if the text is blank or has been learned before


@dataclass(frozen=True)
class Lesson:
    """What some posts teach. No two of them have one tag."""

    posts: list[PostMark] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    contexts: list[bytes] = field(default_factory=list)  # for each word, contexts to offer or a provisional record
    uses: list[int] = field(default_factory=list)  # for each word, how many of the teaching posts hold it; may be 0
    count_changes: bytes = b""


@dataclass(frozen=True)
class StoreStats:
    words: int
    posts: int
    bytes: int  # 0 if the server will not say


class Store(Protocol):
    """Every call may block, and may raise StoreUnavailableError or FormatError."""

    counts: WordCounts  # as of the last call to `recognises` or `learn`

    def holds(self, words: Sequence[str]) -> list[bool]: ...

    def records(self, words: Sequence[str]) -> list[bytes]:
        """Each word's record; empty if there is none."""

    def recognises(self, digests: Sequence[bytes]) -> list[bool]:
        """Which texts have been learned."""

    def learn(self, lesson: Lesson) -> list[bytes] | None:
        """Learns all of it and gives its words' records, or None and nothing if a text has been learned meanwhile."""

    def stats(self) -> StoreStats: ...
