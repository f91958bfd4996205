"""What a store keeps, and what it promises. The sizes here are part of the stored format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from kugiri.arrays import Flags, Ints

DIGEST_SECONDS = 7 * 24 * 3600
MAX_DIGESTS = 500_000
SENTENCE_SLOTS = 1 << 20
COUNT_SLOTS = 1 << 19
COUNTS_A_GENERATION = 10_000_000


def _no_ints() -> Ints:
    return np.zeros(0, np.int64)


@dataclass(frozen=True)
class Lesson:
    """What some posts teach."""

    digests: list[bytes] = field(default_factory=list)  # one for each post
    words: list[str] = field(default_factory=list)
    evidence: list[bytes] = field(default_factory=list)  # for each word, lines to add to its record
    uses: list[int] = field(default_factory=list)  # for each word, how many of the posts hold it
    fingerprints: Ints = field(default_factory=_no_ints)  # of the sentences that `counts` come from
    count_slots: Ints = field(default_factory=_no_ints)  # distinct
    counts: Ints = field(default_factory=_no_ints)


@dataclass(frozen=True)
class Frequencies:
    """How often the stream has used each word of late, by its hash modulo COUNT_SLOTS."""

    counts: Ints
    total: int


@dataclass(frozen=True)
class StoreStats:
    words: int
    posts: int
    bytes: int


def slots_and_checks(fingerprints: Ints) -> tuple[Ints, Ints]:
    """Where a sentence is remembered, and as what. A newer sentence may take the slot; none is mistaken for another."""
    return fingerprints & (SENTENCE_SLOTS - 1), (fingerprints >> 32) & 0xFFFFFFFF | 1


class Store(Protocol):
    """Every call may block, and may raise StoreUnavailableError or FormatError."""

    def holds(self, words: Sequence[str]) -> list[bool]: ...

    def records(self, words: Sequence[str]) -> list[bytes]:
        """Each word's evidence; empty if there is none."""

    def recognises(self, digests: Sequence[bytes], fingerprints: Ints) -> tuple[Flags, Flags]:
        """Which posts have been learned, and which sentences counted."""

    def learn(self, lesson: Lesson) -> bool:
        """All of it or nothing. Nothing, and False, if one of its posts has been learned meanwhile."""

    def frequencies(self) -> Frequencies:
        """May be a few seconds old."""

    def stats(self) -> StoreStats: ...
