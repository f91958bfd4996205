"""A store that lasts as long as its process."""

import heapq
import math
from collections.abc import Sequence
from itertools import islice, repeat

import numpy as np

from kugiri.arrays import Flags, Ints
from kugiri.concepts.store.contract import (
    COUNT_SLOTS,
    COUNTS_A_GENERATION,
    MAX_DIGESTS,
    SENTENCE_SLOTS,
    Frequencies,
    Lesson,
    StoreStats,
    slots_and_checks,
)
from kugiri.concepts.store.records import extended


class MemoryStore:
    def __init__(self, max_words: int) -> None:
        self._max_words = max_words
        self._records: dict[str, bytes] = {}
        self._worth: dict[str, float] = {}
        self._clock = 0.0
        self._digests: dict[bytes, None] = {}
        self._posts = 0
        self._sentences = np.zeros(SENTENCE_SLOTS, np.int64)
        self._counts, self._older_counts = np.zeros((2, COUNT_SLOTS), np.int64)  # the first includes the second
        self._total = self._older_total = 0

    def holds(self, words: Sequence[str]) -> list[bool]:
        return list(map(self._records.__contains__, words))

    def records(self, words: Sequence[str]) -> list[bytes]:
        return list(map(self._records.get, words, repeat(b"")))

    def recognises(self, digests: Sequence[bytes], fingerprints: Ints) -> tuple[Flags, Flags]:
        slots, checks = slots_and_checks(fingerprints)
        return np.array([digest in self._digests for digest in digests], np.bool_), self._sentences[slots] == checks

    def learn(self, lesson: Lesson) -> bool:
        if not self._digests.keys().isdisjoint(lesson.digests):
            return False
        self._digests.update(dict.fromkeys(lesson.digests))
        if len(self._digests) > MAX_DIGESTS * 1.1:
            self._digests = dict.fromkeys(islice(self._digests, len(self._digests) - MAX_DIGESTS, None))
        self._posts += len(lesson.digests)
        self._add_words(lesson)
        self._add_counts(lesson)
        return True

    def _add_words(self, lesson: Lesson) -> None:
        records, worth, clock = self._records, self._worth, self._clock
        before = len(records)
        for word, lines, uses in zip(lesson.words, lesson.evidence, lesson.uses, strict=True):
            if lines:
                records[word] = extended(records.get(word, b""), lines)
            elif word not in records:
                continue
            worth[word] = clock + math.log(uses + math.exp(worth.get(word, -math.inf) - clock))
        self._clock += (len(records) - before) / self._max_words
        if (excess := len(records) - self._max_words) > 0:
            # Finding the least worthy takes a pass over them all, so make room for a while.
            for word in heapq.nsmallest(excess + self._max_words // 20, worth, key=worth.__getitem__):
                del records[word], worth[word]

    def _add_counts(self, lesson: Lesson) -> None:
        slots, checks = slots_and_checks(lesson.fingerprints)
        self._sentences[slots] = checks
        self._counts[lesson.count_slots] += lesson.counts
        self._total += int(lesson.counts.sum())
        if self._total - self._older_total >= COUNTS_A_GENERATION:
            self._counts -= self._older_counts
            self._total -= self._older_total
            self._older_counts, self._older_total = self._counts.copy(), self._total

    def frequencies(self) -> Frequencies:
        return Frequencies(self._counts, self._total)

    def stats(self) -> StoreStats:
        return StoreStats(len(self._records), self._posts, sum(map(len, self._records.values())))
