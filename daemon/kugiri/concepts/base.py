"""The concept base: the model and the store, read and taught as one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from kugiri.arrays import Flags, Floats, Ints, normalised
from kugiri.concepts.batch import Batch
from kugiri.concepts.estimation import BatchReport, Estimation
from kugiri.concepts.learned import LearnedVectors
from kugiri.concepts.lessons import Material, learnable_places, mark_posts, sentence_totals
from kugiri.concepts.lexicon import Concepts, Lexicon
from kugiri.concepts.projection import corpus_evidence
from kugiri.concepts.store import Lesson, Store
from kugiri.concepts.store.contract import BLANK, PostMark
from kugiri.concepts.store.counts import Frequencies
from kugiri.concepts.store.records import extended, tag_of
from kugiri.concepts.stream_frequencies import StreamFrequencies
from kugiri.japanese.analysis import UNLISTED, Analysis
from kugiri.model.model import Model
from kugiri.options import Estimate
from kugiri.posts.post import Post

_ROWS_AT_ONCE = 512  # which stay in the processor's cache


class UnknownWords(NamedTuple):
    """Each use of a word that has no vector."""

    places: Ints  # in the analysis
    words: list[str]


@dataclass(frozen=True)
class Evidence:
    """What the store knows of some posts' words, once it has learned from those posts."""

    analysis: Analysis
    lexicon: Lexicon
    projected: Flags  # for each word of the lexicon: one of its sentences, or the corpus, gives it a projection
    ids: Ints  # the lexicon's words that the store was asked about
    records: list[bytes]  # of those words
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
        # By row. The last is for UNLISTED.
        self._is_context_word = np.append(model.context_scales > 0, False)
        self._in_corpus = np.append(model.scales > 0, False)

    def unknown(self, analysis: Analysis) -> UnknownWords:
        at = learnable_places(analysis, self.model.known)
        uses = zip(analysis.unlisted[at].tolist(), analysis.rows[at].tolist(), strict=True)
        words = [self.model.words[row] if word is None else word for word, row in uses]
        if self._estimate == "none" or not words:
            return UnknownWords(at, words)
        asked = list(dict.fromkeys(words))
        held = dict(zip(asked, self.store.holds(asked), strict=True))
        lacking = [not held[word] for word in words]
        return UnknownWords(at[lacking], list(compress(words, lacking)))

    def vectors(self, words: Sequence[str]) -> Floats:
        """Of distinct words; zero for one that has none. The store is asked only for words that the model lacks."""
        rows = np.array([self.model.rows.get(word, UNLISTED) for word in words], np.int64)
        known = (rows != UNLISTED) & (rows < self.model.known)
        vectors = corpus_evidence(self.model, rows)
        if others := [word for word, is_known in zip(words, known, strict=True) if not is_known]:
            vectors[~known] = self._learned.of(others, self.store.records(others))
        return normalised(vectors)

    def learn(self, analysis: Analysis, posts: Sequence[Post]) -> Evidence:
        """The learn stage. The analysis starts with the `posts`; any more that it holds teach nothing yet.

        A post with the id of an earlier one replaces it, and what the earlier one taught is withdrawn.
        So a blank post is how the base is told of a deletion.
        """
        lexicon = Lexicon.of(analysis, self.model)
        projected = np.zeros(len(lexicon.words), np.bool_)
        if self._estimate == "none":
            self._withdraw([post for post in posts if not post.text])
            return Evidence(analysis, lexicon, projected, np.arange(lexicon.known, len(projected)), [], None)
        places = learnable_places(analysis, self.model.known)
        projectable = self._projectable(analysis, places)
        projected[lexicon.ids[places[projectable]]] = True
        material = Material(analysis, lexicon, posts, places, projectable)
        records = self._teach_and_read(material) if self._teach else self._read(material)
        return Evidence(analysis, lexicon, projected, material.ids, records, self.store.counts.frequencies())

    def look_up(self, evidence: Evidence) -> Concepts:
        """The look-up stage: the model's vectors, and for other words the projection of their records."""
        lexicon, stream, known = evidence.lexicon, evidence.stream, evidence.lexicon.known
        vectors = np.zeros((len(lexicon.words), self.model.dimensions), np.float32)
        for at in range(0, known, _ROWS_AT_ONCE):
            part = slice(at, min(at + _ROWS_AT_ONCE, known))
            vectors[part] = self.model.vectors(lexicon.rows[part])
        if stream is not None:
            drift = self._frequencies.drift(stream) if self._centred else None
            vectors[evidence.ids] = self._learned.of(lexicon.words[evidence.ids].tolist(), evidence.records, drift)
        salience = np.ones(len(vectors), np.float32)
        salience[:known] = self.model.salience[lexicon.rows[:known]]
        shares = self._frequencies.shares(lexicon, stream)
        return Concepts(lexicon.ids, lexicon.words, lexicon.hashes, vectors, shares, salience)

    def complete(
        self, batches: Sequence[Batch], posts: Sequence[Post], evidence: Evidence, concepts: Concepts
    ) -> Iterator[BatchReport]:
        """Fills in `concepts`, and teaches the store, the vectors of the batches' words that projection left out.

        `posts` are all those of the analysis. The batches' reports are made only as they are asked for.
        """
        estimation = Estimation(evidence.analysis, evidence.lexicon, concepts.vectors, evidence.ids, evidence.projected)
        finished = [estimation.finish(batch, by_variance=self._estimate in ("hybrid", "variance")) for batch in batches]
        if self._teach and (records := estimation.provisional_records(self.model.name, posts)):
            self.store.learn(Lesson(words=list(records), contexts=list(records.values()), uses=[1] * len(records)))
        return (estimation.report(*each) for each in zip(batches, finished, strict=True))

    def _projectable(self, analysis: Analysis, places: Ints) -> Flags:
        """For the word at each place: would its sentence, or the corpus, give it a projection?"""
        if self._estimate == "variance":
            return np.zeros(len(places), np.bool_)
        has_context = sentence_totals(analysis, self._is_context_word.take(analysis.rows)) > 0
        found: Flags = has_context[analysis.sentence_of_word[places]] | self._in_corpus[analysis.rows[places]]
        return found

    def _teach_and_read(self, material: Material) -> list[bytes]:
        while True:  # again only if another worker has just learned one of these texts
            marks = mark_posts(material.tags, material.digests, self.store.recognises(material.digests))
            if (records := self.store.learn(material.lesson(marks, self.store.counts))) is not None:
                return records

    def _read(self, material: Material) -> list[bytes]:
        """The records as they would be after teaching. Nothing is withdrawn, so texts serve as the posts' tags."""
        marks = mark_posts(material.digests, material.digests, self.store.recognises(material.digests))
        lesson = material.lesson(marks)
        return list(map(extended, self.store.records(lesson.words), lesson.contexts))

    def _withdraw(self, posts: Sequence[Post]) -> None:
        if self._teach and posts:
            self.store.learn(Lesson([PostMark(tag, BLANK, False) for tag in {tag_of(post.id) for post in posts}]))
