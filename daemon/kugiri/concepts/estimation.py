"""Completes closed batches: variance minimisation for the words that projection left, and a report."""

from dataclasses import dataclass

import numpy as np

from kugiri.arrays import Flags, Floats, Ints, has_length
from kugiri.concepts.batch import Batch
from kugiri.concepts.lessons import CONTEXT_WORDS
from kugiri.concepts.lexicon import Lexicon
from kugiri.concepts.provisional import estimate_by_variance
from kugiri.concepts.store.records import provisional_line
from kugiri.japanese.analysis import Analysis


@dataclass(frozen=True)
class BatchReport:
    reason: str  # why the batch closed: "words", "size", or what `flush` was given
    sentences: int
    tokens: int
    unknown_tokens: int
    unknown_words: int
    learned: dict[str, int]  # by estimator


class Estimation:
    """Goes through closed batches in order, giving vectors to the words that projection left without."""

    def __init__(self, model_name: str, analysis: Analysis, lexicon: Lexicon, vectors: Floats, projectable: Flags):
        self._model_name, self._analysis, self._lexicon, self._vectors = model_name, analysis, lexicon, vectors
        self._has_vector = np.ones(len(vectors), np.bool_)
        self._has_vector[lexicon.known :] = has_length(vectors[lexicon.known :])
        self._projected = np.zeros(len(vectors), np.bool_)
        self._projected[lexicon.ids[projectable]] = True
        self._id_of = {word: at for at, word in enumerate(lexicon.words[lexicon.known :].tolist(), lexicon.known)}
        self.provisional: dict[str, bytes] = {}

    def finish(self, batch: Batch, *, by_variance: bool) -> BatchReport:
        first, stop = batch.first, batch.stop
        ids = self._lexicon.ids[slice(*self._analysis.sentence_edges[[first, stop]])]
        unknown = np.array([self._id_of[word] for word in batch.words], np.int64)
        left = ~self._has_vector[unknown] & ~self._projected[unknown]
        if by_variance and left.any():
            sizes = self._analysis.word_counts[first:stop]
            estimates = estimate_by_variance(ids, sizes, self._vectors, self._has_vector, unknown)
            self._keep(ids, unknown[left], estimates[left])
        learned = {
            "projection": int(self._projected[unknown].sum()),
            "variance": int(self._has_vector[unknown[left]].sum()),
        }
        return BatchReport(
            batch.reason, stop - first, len(ids), int(np.isin(ids, unknown).sum()), len(unknown), learned
        )

    def _keep(self, batch_ids: Ints, ids: Ints, estimates: Floats) -> None:
        if not estimates.any():
            return
        self._vectors[ids], self._has_vector[ids] = estimates, True
        for word, vector in zip(ids, estimates, strict=True):
            start = max(int(np.argmax(batch_ids == word)) - CONTEXT_WORDS // 4, 0)
            nearby = self._lexicon.words[batch_ids[start : start + CONTEXT_WORDS // 2]]
            self.provisional[self._lexicon.words[word]] = provisional_line(self._model_name, vector, nearby)
