"""Completes closed batches: variance minimisation for the words that projection left, and a report."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kugiri.arrays import Flags, Floats, Ints, has_length, ints
from kugiri.concepts.batch import Batch
from kugiri.concepts.lexicon import Lexicon
from kugiri.concepts.provisional import Sentences, estimate_by_variance
from kugiri.concepts.store.records import provisional_record, tag_of
from kugiri.japanese.analysis import Analysis
from kugiri.posts.post import Post

NEARBY_WORDS = 8  # on each side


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

    def __init__(self, analysis: Analysis, lexicon: Lexicon, vectors: Floats, learnable: Ints, projected: Flags):
        self._analysis, self._lexicon, self._vectors, self._projected = analysis, lexicon, vectors, projected
        self._has_vector = np.arange(len(vectors)) < lexicon.known
        self._has_vector[learnable] = has_length(vectors[learnable])
        self._id_of = dict(zip(lexicon.words[learnable].tolist(), learnable.tolist(), strict=True))
        self._estimated: dict[int, int] = {}  # for each word that got a vector here, a place where it is used

    def finish(self, batch: Batch, *, by_variance: bool) -> int:
        """Gives how many of its words got their vector here."""
        unknown = self._ids_of(batch)
        left = unknown[~(self._has_vector[unknown] | self._projected[unknown])]
        if not (by_variance and len(left)):
            return 0
        analysis, own = self._analysis, slice(batch.first, batch.stop)
        start, stop = analysis.sentence_edges[[batch.first, batch.stop]].tolist()
        ids = self._lexicon.ids[start:stop]
        sentences = Sentences(ids, analysis.word_counts[own], analysis.post_of_sentence[own])
        estimates = estimate_by_variance(sentences, self._vectors, self._has_vector, left)
        if not estimates.any():
            return 0
        self._vectors[left], self._has_vector[left] = estimates, True
        self._estimated |= {word: start + int(np.argmax(ids == word)) for word in left.tolist()}
        return len(estimates)

    def report(self, batch: Batch, by_variance: int) -> BatchReport:
        ids = self._lexicon.ids[slice(*self._analysis.sentence_edges[[batch.first, batch.stop]])]
        is_unknown = np.zeros(len(self._vectors), np.bool_)
        is_unknown[self._ids_of(batch)] = True
        return BatchReport(
            batch.reason,
            sentences=batch.stop - batch.first,
            tokens=len(ids),
            unknown_tokens=int(np.count_nonzero(is_unknown.take(ids))),
            unknown_words=len(batch.words),
            learned={"projection": int(np.count_nonzero(self._projected & is_unknown)), "variance": by_variance},
        )

    def provisional_records(self, model_name: str, posts: Sequence[Post]) -> dict[str, bytes]:
        """Each belongs to the post that used the word, and holds none of another's words, so it can be withdrawn."""
        analysis, lexicon, records = self._analysis, self._lexicon, {}
        latest = {post.id: number for number, post in enumerate(posts)}
        for word, place in self._estimated.items():
            number = analysis.post_of_sentence[analysis.sentence_of_word[place]]
            if latest[posts[number].id] == number:
                first, stop = analysis.sentence_edges[analysis.post_edges[[number, number + 1]]]
                nearby = lexicon.ids[max(place - NEARBY_WORDS, first) : min(place + NEARBY_WORDS, stop)]
                records[lexicon.words[word]] = provisional_record(
                    model_name, self._vectors[word], tag_of(posts[number].id), lexicon.hashes[nearby]
                )
        return records

    def _ids_of(self, batch: Batch) -> Ints:
        return ints(list(map(self._id_of.__getitem__, batch.words)))
