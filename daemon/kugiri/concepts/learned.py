"""From learned words' records to their vectors under one model."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np

from kugiri.arrays import Floats, edges, has_length, ints, normalised, numbered, weighted_sums
from kugiri.concepts.projection import corpus_evidence, project
from kugiri.concepts.store.records import PROVISIONAL, is_well_formed, provisional_vector
from kugiri.errors import FormatError
from kugiri.japanese.analysis import UNLISTED
from kugiri.model.model import Model

CACHED_WORDS = 14_000
_LINES_AT_ONCE = 4_000


class LearnedVectors:
    """Remembers the projections of recent words, so that only a record's new lines are read."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._slots: dict[str, int] = {}
        self._records = [b""] * CACHED_WORDS
        self._sums = np.zeros((CACHED_WORDS, model.dimensions + 1), np.float32)  # the last counts context words

    def of(self, words: Sequence[str], records: Sequence[bytes], drift: Floats | None = None) -> Floats:
        """Unit vectors of distinct words, or zeros where the evidence gives none. Each context word loses `drift`."""
        step = CACHED_WORDS // 2
        try:
            parts = [
                self._of(words[at : at + step], records[at : at + step], drift)
                for at in range(0, len(words) or 1, step)
            ]
        except ValueError:
            self._forget()
            raise FormatError("the concept base is damaged: a learned word's record cannot be read") from None
        return np.concatenate(parts)

    def _forget(self) -> None:
        self._slots, self._records = {}, [b""] * CACHED_WORDS

    def _make_room(self) -> None:
        """Keeps the longest records: those of the commonest words, and the dearest to read again."""
        words = list(self._slots)
        kept = np.argsort([-len(record) for record in self._records[: len(words)]])[: CACHED_WORDS // 2].tolist()
        self._sums[: len(kept)] = self._sums[kept]
        self._slots = {words[old]: slot for slot, old in enumerate(kept)}
        self._records = [self._records[old] for old in kept] + [b""] * (CACHED_WORDS - len(kept))

    def _of(self, words: Sequence[str], records: Sequence[bytes], drift: Floats | None) -> Floats:
        if len(self._slots) + len(words) > CACHED_WORDS:
            self._make_room()
        model, cached = self._model, self._records
        slots = [self._slots.setdefault(word, len(self._slots)) for word in words]
        restarted, extended, tails = [], [], []
        for slot, record in zip(slots, records, strict=True):
            old = cached[slot]
            if not old or not record.startswith(old):
                old = b""
                restarted.append(slot)
                if record and not is_well_formed(record):
                    raise ValueError
            if len(record) > len(old):
                extended.append(slot)
                tails.append(record[len(old) :])
            cached[slot] = record
        self._sums[restarted] = 0
        if tails:
            self._sums[extended] += _project_lines(model, tails)

        own_rows = [
            model.rows.get(word, UNLISTED) if record else UNLISTED for word, record in zip(words, records, strict=True)
        ]
        sums = self._sums[slots]
        vectors = sums[:, :-1] + corpus_evidence(model, ints(own_rows))
        if drift is not None:
            vectors -= np.outer(sums[:, -1] * has_length(vectors), drift)
        for place in [place for place, record in enumerate(records) if record[:1] == PROVISIONAL]:
            if (vector := provisional_vector(records[place], model.name)) is not None:
                vectors[place] = vector
        return normalised(vectors)


def _project_lines(model: Model, runs: list[bytes]) -> Floats:
    """h·P for each run of lines. The words of one sentence share its line, which is read once."""
    distinct, lines = numbered(b"".join(runs).split(b"\n")[:-1])
    parts = [_project_each(model, distinct[at : at + _LINES_AT_ONCE]) for at in range(0, len(distinct), _LINES_AT_ONCE)]
    sums = np.concatenate(parts)
    run_edges = edges(ints(list(map(bytes.count, runs, repeat(b"\n")))))
    return weighted_sums(sums, lines, np.ones(len(lines), np.float32), run_edges)


def _project_each(model: Model, lines: list[bytes]) -> Floats:
    # Fingerprints are split off with the words; the model lacks them, so they add nothing.
    fields = b"\t".join(lines).decode().split("\t")
    rows = np.fromiter(map(model.rows.get, fields, repeat(UNLISTED)), np.int64, len(fields))
    sizes = ints(list(map(bytes.count, lines, repeat(b"\t"))))
    return np.column_stack([project(model, rows, sizes + 1), sizes.astype(np.float32) - 1])
