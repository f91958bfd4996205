"""Posts in, events out: the one path that every interface calls.

The stages are analyse, find boilerplate, batch, learn and look up in `prepare`, and then
score, cut, describe and event.
"""

import copy
from collections.abc import Callable, Sequence
from functools import partial
from typing import Self

from kugiri.blas import one_blas_thread
from kugiri.concepts.base import ConceptBase
from kugiri.concepts.estimation import BatchReport
from kugiri.concepts.store import open_store
from kugiri.events import Event
from kugiri.japanese.analysis import Analysis, analyse
from kugiri.methods.choice import choose_method
from kugiri.methods.cuts import Cuts, some_posts
from kugiri.methods.optimal_cuts import Bounds
from kugiri.methods.portions import find_cuts
from kugiri.model.folder import load_model
from kugiri.model.model import Model
from kugiri.options import Options
from kugiri.pipeline.boilerplate.finder import BoilerplateFinder
from kugiri.pipeline.buffer import Batched, PostBuffer
from kugiri.pipeline.event import EventMaker
from kugiri.pipeline.keywords.choosing import UserWords, WordList
from kugiri.pipeline.prepared import Prepared
from kugiri.pipeline.segments import describe
from kugiri.posts.post import Post
from kugiri.posts.word_lists import read_word_list

__all__ = ["BatchReport", "Pipeline"]


class Pipeline:
    """Buffers posts until their batch closes, learns from them, and segments them. For one thread at a time.

    Each post gets one event, in order, and only after the store has learned from it. A call that raises drops every
    pending post: the caller adds them again, and none teaches twice. Calls block, and cost least on many posts at once.
    """

    @one_blas_thread()
    def __init__(
        self,
        options: Options,
        on_batch: Callable[[BatchReport], None] | None = None,
        *,
        teach: bool = True,
        model: Model | None = None,
    ) -> None:
        self.model = model or load_model(options.model)
        self.store = open_store(options.redis, options.max_words)
        centred = options.method == "auto"  # the papers' methods get the papers' vectors
        self.base = ConceptBase(self.model, self.store, options.estimate, teach=teach, centred=centred)
        self.method = choose_method(options, self.model)
        self.bounds = Bounds(options.segments, options.min_sentences, options.max_chars)
        self._options, self._on_batch = options, on_batch
        names, stop_words = read_word_list(options.names, "names"), read_word_list(options.stop_words, "stop_words")
        self.analyse = partial(analyse, vocabulary=self.model.rows, names=names)
        self._boilerplate = BoilerplateFinder(remember=teach)
        self._user_words = UserWords(WordList(names), WordList(stop_words))
        self._event_maker = EventMaker(options, self.model, [names, stop_words])
        self._buffer = self._empty_buffer()

    def _empty_buffer(self) -> PostBuffer:
        return PostBuffer(self._options.batch_words, estimating=self._options.estimate != "none")

    def sibling(self) -> Self:
        """A pipeline on the same concept base, with a buffer of its own."""
        other = copy.copy(self)
        other._buffer = self._empty_buffer()
        return other

    @one_blas_thread()
    def add(self, posts: Sequence[Post], analysis: Analysis | None = None, *, last: bool | str = False) -> list[Event]:
        """The events of the posts whose batches have now closed; with `last`, which may be the reason, of all.

        `analysis` is that of the posts, if another process has made it.
        """
        closing = "flush" if last is True else last or None
        try:
            if not (prepared := self.prepare(posts, analysis, closing)):
                return []
            return self.events(prepared, find_cuts(self.method, prepared.analysis, prepared.concepts, self.bounds))
        except BaseException:
            self._buffer = self._empty_buffer()
            raise

    def prepare(
        self, posts: Sequence[Post], analysis: Analysis | None = None, closing: str | None = None
    ) -> Prepared | None:
        """The posts whose batches have now closed, if any. `closing` is a reason to close the open batch too."""
        if posts:
            analysis = analysis or self.analyse(posts)
            analysis = analysis.with_boilerplate(self._boilerplate.find(posts, analysis))
            self._buffer.add(posts, analysis, self.base.unknown(analysis))
        if closing:
            self._buffer.close(closing)
        batched = self._buffer.take()
        return self._learn_and_look_up(batched) if batched else None

    def _learn_and_look_up(self, batched: Batched) -> Prepared | None:
        evidence = self.base.learn(batched.analysis, batched.posts)
        concepts = self.base.look_up(evidence)
        reports = self.base.complete(batched.batches, batched.posts + batched.waiting, evidence, concepts)
        if self._on_batch:
            for report in reports:
                if report.sentences:
                    self._on_batch(report)
        if not batched.posts:
            return None
        return Prepared(
            batched.posts, batched.new_words, *some_posts(batched.analysis, concepts, 0, len(batched.posts))
        )

    def events(self, prepared: Prepared, cuts: Cuts) -> list[Event]:
        segments = describe(
            prepared.analysis, prepared.concepts, cuts, self._user_words, with_vectors=self._options.segment_vectors
        )
        return self._event_maker.events(prepared, segments, cuts.warnings)
