"""How often the stream has used each word of late, and which sentences have been counted. It holds only hashes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kugiri.arrays import Flags, Ints

SENTENCE_SLOTS = 1 << 20
COUNT_SLOTS = 1 << 19
COUNTS_A_GENERATION = 10_000_000
TABLE_BYTES = 4 * (SENTENCE_SLOTS + 2 * COUNT_SLOTS)


@dataclass(frozen=True)
class Frequencies:
    counts: NDArray[np.int32]  # by a word's hash modulo COUNT_SLOTS
    total: int


def count_changes(fingerprints: Ints, hashes: Ints, counts: Ints) -> bytes:
    """Pairs of a place in the table and a value: these sentences have been counted, and these words' counts rise."""
    pairs = np.empty((len(fingerprints) + len(hashes), 2), "<i4")
    sentences, words = pairs[: len(fingerprints)], pairs[len(fingerprints) :]
    sentences[:, 0], sentences[:, 1] = _slots_and_checks(fingerprints)
    words[:, 0], words[:, 1] = hashes % COUNT_SLOTS + SENTENCE_SLOTS, counts
    return pairs.tobytes()


class WordCounts:
    """One table: a slot for each counted sentence, the words' counts, and the part of those that is due to fade."""

    def __init__(self, table: bytes = b"") -> None:
        self._table = np.frombuffer(table, "<i4").copy() if table else np.zeros(TABLE_BYTES // 4, "<i4")
        self._total, self._older_total = (int(part.sum()) if table else 0 for part in self._generations())

    def has_counted(self, fingerprints: Ints) -> Flags:
        slots, checks = _slots_and_checks(fingerprints)
        found: Flags = self._table[slots] == checks
        return found

    def frequencies(self) -> Frequencies:
        return Frequencies(self._generations()[0], self._total)

    def apply(self, changes: bytes) -> None:
        """Takes what `count_changes` gave, or several of those joined."""
        places, values = np.frombuffer(changes, "<i4").reshape(-1, 2).T
        of_sentences = places < SENTENCE_SLOTS
        self._table[places[of_sentences]] = values[of_sentences]
        rises = values[~of_sentences]
        np.add.at(self._table, places[~of_sentences], rises)
        self._total += int(rises.sum())
        if self._total - self._older_total >= COUNTS_A_GENERATION:
            counts, older = self._generations()
            counts -= older
            older[:] = counts
            self._total = self._older_total = self._total - self._older_total

    def to_bytes(self) -> bytes:
        return self._table.tobytes()

    def _generations(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        return self._table[SENTENCE_SLOTS:-COUNT_SLOTS], self._table[-COUNT_SLOTS:]


def _slots_and_checks(fingerprints: Ints) -> tuple[Ints, Ints]:
    """Where a sentence is remembered, and as what. A newer sentence may take the slot; none is mistaken for another."""
    return fingerprints & (SENTENCE_SLOTS - 1), fingerprints >> 32 | 1
