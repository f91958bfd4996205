"""From learned words' records to their vectors under one model."""

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat

import numpy as np

from kugiri.arrays import Floats, edges, has_length, ints, normalised
from kugiri.concepts.projection import ContextWords, corpus_evidence, project
from kugiri.concepts.store.records import (
    CONTEXT_BYTES,
    CONTEXT_WORDS,
    PROVISIONAL,
    WORDS,
    as_contexts,
    is_well_formed,
    provisional_vector,
)
from kugiri.errors import FormatError
from kugiri.japanese.analysis import UNLISTED
from kugiri.model.model import Model

CACHED_WORDS = 14_000
_WORDS_AT_ONCE = 1_500


class LearnedVectors:
    """Remembers the projections of recent words, so that only a record's new contexts are read."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._slots: dict[str, int] = {}
        self._records = [b""] * CACHED_WORDS
        self._sums = np.zeros((CACHED_WORDS, model.dimensions + 1), np.float32)  # the last counts context words

    def of(self, words: Sequence[str], records: Sequence[bytes], drift: Floats | None = None) -> Floats:
        """Unit vectors of distinct words, or zeros where there is no record. Each context word loses `drift`."""
        vectors = np.empty((len(words), self._model.dimensions), np.float32)
        step = min(_WORDS_AT_ONCE, CACHED_WORDS // 2)
        try:
            for at in range(0, len(words), step):
                vectors[at : at + step] = self._of(words[at : at + step], records[at : at + step], drift)
        except ValueError:
            self._slots, self._records = {}, [b""] * CACHED_WORDS
            raise FormatError("the concept base is damaged: a learned word's record cannot be read") from None
        return vectors

    def _of(self, words: Sequence[str], records: Sequence[bytes], drift: Floats | None) -> Floats:
        if len(self._slots) + len(words) > CACHED_WORDS:
            self._make_room()
        slots = [self._slots.setdefault(word, len(self._slots)) for word in words]
        self._update(words, slots, records)
        sums = self._sums.take(ints(slots), axis=0)
        vectors = sums[:, :-1]
        if drift is not None:
            vectors -= (sums[:, -1] * has_length(vectors))[:, None] * drift
        for place, record in enumerate(records):
            if record[:4] == PROVISIONAL and (vector := provisional_vector(record, self._model.name)) is not None:
                vectors[place] = vector
        return normalised(vectors)

    def _update(self, words: Sequence[str], slots: list[int], records: Sequence[bytes]) -> None:
        """Brings the sums in these slots up to date with the records."""
        model, cached = self._model, self._records
        restarted, own_words, changed, unread = [], [], [], []
        for word, slot, record in zip(words, slots, records, strict=True):
            old, cached[slot] = cached[slot], record
            if old and record.startswith(old):
                if len(record) > len(old):
                    changed.append(slot)
                    unread.append(record[len(old) :])
                continue
            restarted.append(slot)
            own_words.append(word if record else "")
            if record:
                if not is_well_formed(record):
                    raise ValueError
                changed.append(slot)
                unread.append(record[:CONTEXT_BYTES] if record[:4] == PROVISIONAL else record)
        if restarted:
            own_rows = ints(list(map(model.rows.get, own_words, repeat(UNLISTED))))
            at = ints(restarted)
            self._sums[at, :-1], self._sums[at, -1] = corpus_evidence(model, own_rows), 0
        if changed:
            self._sums[ints(changed)] += self._project(unread)

    def _project(self, runs: list[bytes]) -> Floats:
        """For each run of contexts: h·P, and then how many words they hold beside the learned one."""
        hashes = as_contexts(b"".join(runs))[:, WORDS].ravel()
        contexts = ints([len(run) // CONTEXT_BYTES for run in runs])
        (present,) = hashes.nonzero()
        run_edges = present.searchsorted(edges(contexts) * CONTEXT_WORDS)
        sizes = run_edges[1:] - run_edges[:-1]
        sums = np.empty((len(runs), self._model.dimensions + 1), np.float32)
        sums[:, :-1] = project(self._model, self._context_words.rows(hashes[present]), sizes)
        sums[:, -1] = sizes - contexts
        return sums

    def _make_room(self) -> None:
        """Keeps the longest records: those of the commonest words, and the dearest to read again."""
        words = list(self._slots)
        kept = np.argsort([-len(record) for record in self._records[: len(words)]])[: CACHED_WORDS // 2].tolist()
        self._sums[: len(kept)] = self._sums[kept]
        self._slots = {words[old]: slot for slot, old in enumerate(kept)}
        self._records = [self._records[old] for old in kept] + [b""] * (CACHED_WORDS - len(kept))

    @cached_property
    def _context_words(self) -> ContextWords:
        return ContextWords(self._model)
