"""The concept base: the model and the store, read and taught as one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kugiri.arrays import Flags, Floats, Ints, normalised
from kugiri.concepts.batch import Batch
from kugiri.concepts.estimation import BatchReport, Estimation
from kugiri.concepts.learned import LearnedVectors
from kugiri.concepts.lessons import make_lesson, text_digest
from kugiri.concepts.lexicon import Concepts, Lexicon
from kugiri.concepts.projection import corpus_evidence
from kugiri.concepts.store import Lesson, Store
from kugiri.concepts.store.contract import Frequencies
from kugiri.concepts.store.records import extended
from kugiri.concepts.stream_frequencies import StreamFrequencies
from kugiri.japanese.analysis import UNLISTED, Analysis
from kugiri.model.model import Model
from kugiri.options import Estimate
from kugiri.posts.post import Post


class UnknownWords(NamedTuple):
    """Each use of a word that has no vector."""

    places: Ints  # in the analysis
    words: list[str]


@dataclass(frozen=True)
class Evidence:
    """What the store knows of some posts' words, once it has learned from those posts."""

    analysis: Analysis
    lexicon: Lexicon
    projectable: Flags  # for each word of the analysis: its sentence, or the corpus, gives it a projection
    records: list[bytes]  # of the lexicon's words that the model has no vector for
    stream: Frequencies | None  # None if nothing is estimated


class ConceptBase:
    """With `teach` off, the store is read but never written. With `centred`, learned vectors lose the drift."""

    def __init__(
        self, model: Model, store: Store, estimate: Estimate = "hybrid", *, teach: bool = True, centred: bool = False
    ) -> None:
        self.model = model
        self.store = store
        self._estimate = estimate
        self._teach, self._centred = teach, centred
        self._learned = LearnedVectors(model)
        self._frequencies = StreamFrequencies(model)

    def unknown(self, analysis: Analysis) -> UnknownWords:
        at = np.flatnonzero((analysis.rows == UNLISTED) | (analysis.rows >= self.model.known))
        rows = analysis.rows[at]
        words = np.where(rows == UNLISTED, analysis.unlisted[at], self.model.word_array[rows]).tolist()
        if self._estimate == "none":
            return UnknownWords(at, words)
        asked = list(dict.fromkeys(words))
        held = dict(zip(asked, self.store.holds(asked), strict=True))
        return UnknownWords(at[[not held[word] for word in words]], [word for word in words if not held[word]])

    def vectors(self, words: Sequence[str]) -> Floats:
        """Of distinct words; zero for one that has none. The store is asked only for words that the model lacks."""
        rows = np.array([self.model.rows.get(word, UNLISTED) for word in words], np.int64)
        known = (rows != UNLISTED) & (rows < self.model.known)
        vectors = corpus_evidence(self.model, rows)
        if others := [word for word, is_known in zip(words, known, strict=True) if not is_known]:
            vectors[~known] = self._learned.of(others, self.store.records(others))
        return normalised(vectors)

    def learn(self, analysis: Analysis, posts: Sequence[Post]) -> Evidence:
        """The learn stage. The analysis starts with the `posts`; any more that it holds teach nothing yet."""
        lexicon = Lexicon.of(analysis, self.model)
        projectable = self._projectable(analysis, lexicon)
        if self._estimate == "none":
            return Evidence(analysis, lexicon, projectable, [], None)
        records = self._teach_and_read(analysis, lexicon, len(posts), projectable)
        return Evidence(analysis, lexicon, projectable, records, self.store.frequencies())

    def look_up(self, evidence: Evidence) -> Concepts:
        """The look-up stage: the model's vectors, and for other words the projection of their records."""
        lexicon, stream, known = evidence.lexicon, evidence.stream, evidence.lexicon.known
        vectors = np.zeros((len(lexicon.words), self.model.dimensions), np.float32)
        vectors[:known] = self.model.vectors(lexicon.rows[:known])
        if stream is not None:
            drift = self._frequencies.drift(stream) if self._centred else None
            vectors[known:] = self._learned.of(lexicon.words[known:].tolist(), evidence.records, drift)
        salience = np.ones(len(vectors), np.float32)
        salience[:known] = self.model.salience[lexicon.rows[:known]]
        return Concepts(lexicon.ids, lexicon.words, vectors, self._frequencies.shares(lexicon, stream), salience)

    def complete(self, batches: Sequence[Batch], evidence: Evidence, concepts: Concepts) -> list[BatchReport]:
        """Fills in `concepts`, and teaches the store, the vectors of the batches' words that projection left out."""
        estimation = Estimation(
            self.model.name, evidence.analysis, evidence.lexicon, concepts.vectors, evidence.projectable
        )
        reports = [estimation.finish(batch, by_variance=self._estimate in ("hybrid", "variance")) for batch in batches]
        if self._teach and (lines := estimation.provisional):
            self.store.learn(Lesson(words=list(lines), evidence=list(lines.values()), uses=[1] * len(lines)))
        return reports

    def _projectable(self, analysis: Analysis, lexicon: Lexicon) -> Flags:
        """For each word of the analysis: would its sentence, or the corpus, give it a projection?"""
        if self._estimate in ("variance", "none"):
            return np.zeros(len(analysis.rows), np.bool_)
        listed = analysis.rows != UNLISTED
        has_context = np.zeros(len(analysis.word_counts), np.bool_)
        has_context[analysis.sentence_of_word[listed & (self.model.context_scales[analysis.rows] > 0)]] = True
        in_corpus: Flags = listed & (self.model.scales[analysis.rows] > 0)
        return has_context[analysis.sentence_of_word] | in_corpus

    def _teach_and_read(self, analysis: Analysis, lexicon: Lexicon, posts: int, projectable: Flags) -> list[bytes]:
        """Teaches the store, and returns the unknown words' records as they then are."""
        digests = [text_digest(text) for text in analysis.texts[:posts]]
        words = lexicon.words[lexicon.known :].tolist()
        while True:  # again only if another worker has just learned one of these posts
            lesson = make_lesson(analysis, lexicon, digests, projectable, self.store.recognises)
            if not self._teach or not lesson.digests or self.store.learn(lesson):
                break
        records = self.store.records(words)
        if not self._teach:
            evidence = dict(zip(lesson.words, lesson.evidence, strict=True))
            records = [extended(record, evidence.get(word, b"")) for word, record in zip(words, records, strict=True)]
        return records
