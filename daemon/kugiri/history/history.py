"""The library's front door to search and subjects. The commands and the dashboard come through it too."""

import dataclasses
import itertools
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from msgspec.structs import asdict

from kugiri.blas import one_blas_thread
from kugiri.database import Database
from kugiri.errors import InvalidPostError, OptionError
from kugiri.events import Event
from kugiri.history.passages import Passage, find_passages
from kugiri.history.scope import Scope
from kugiri.history.search.learned import LearnedVectorSource
from kugiri.history.search.searcher import Ranking, Searcher
from kugiri.history.store import writing
from kugiri.history.store.database import HISTORY
from kugiri.history.store.reading import Excerpt, passages_of, read_excerpts
from kugiri.history.store.writing import Change, Retention, WriteOutcome, key_of
from kugiri.history.subjects.subjects import DEFAULT_PASSAGES, Subject, find_subjects
from kugiri.history.vocabulary import vocabulary_of
from kugiri.posts.groups import GROUP_CHARS, GROUP_POSTS
from kugiri.segmenter import PostLike, Segmenter

DEFAULT_DAYS = 90.0

Sources = str | Iterable[str]
Day = date | str | None


class Hit(Excerpt, kw_only=True):
    """A passage that a search found. `match` is true if it is about the query."""

    score: float
    match: bool


class History:
    """Keeps events, in memory or in the file at `path`, and finds passages and subjects in them.

    A file keeps a post for `days` after its latest event, and remembers that setting. With `create=False` it must
    exist. The other options are `Segmenter`'s; a Redis is read and never taught. Threads may share one.
    """

    def __init__(
        self, path: str | PathLike[str] | None = None, *, days: float | None = None, create: bool = True, **options: Any
    ) -> None:
        if days is not None and not days > 0:
            raise OptionError(f"a history must keep posts for more than 0 days, not {days}")
        teach = options.pop("teach", True) and not options.get("redis")
        self._segmenter = Segmenter(teach=teach, **options)
        model = self._segmenter.model
        self._vocabulary = vocabulary_of(model)
        self._searcher = Searcher(self._vocabulary, LearnedVectorSource(self._segmenter.vectors, model.dimensions))
        self.database = Database(HISTORY, None if path is None else Path(path).expanduser(), create=create)
        with self.database.transaction(writing=days is not None) as db:
            if days is not None:
                db.execute("REPLACE INTO settings VALUES ('days', ?)", [days])
            stored = db.execute("SELECT value FROM settings WHERE name = 'days'").fetchone()
        self.retention = Retention(stored[0]) if stored else Retention(DEFAULT_DAYS) if path else Retention()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def add(self, items: Iterable[Event | PostLike], *, jobs: int = 1) -> None:
        """Takes events, or posts, which it segments first. The last one for a post's id stands."""
        for events in self.as_events(items, jobs):
            self.store(self.prepare([Change(event.post_id, event, time.time()) for event in events]))
        self.trim()

    def delete(self, *post_ids: str) -> None:
        self.store(self.prepare([Change(str(post_id), None, time.time()) for post_id in post_ids]))

    def search(
        self, query: str, *, limit: int = 10, source: Sources = (), since: Day = None, until: Day = None
    ) -> list[Hit]:
        """The best passages, best first."""
        if limit < 1:
            raise OptionError(f"limit must be 1 or more, not {limit}")
        with self.database.transaction() as db, one_blas_thread():
            ranking = self._searcher.rank(db, query, Scope.of(source, since, until), limit)
            return self._hits(ranking, np.arange(len(ranking.numbers))[:limit])

    def subjects(
        self, *, source: Sources = (), since: Day = None, until: Day = None, passages: int | None = DEFAULT_PASSAGES
    ) -> list[Subject]:
        """Rising subjects first, and then the largest of late, among the last `passages` published, or all."""
        return find_subjects(self.database, self._vocabulary, Scope.of(source, since, until), passages)

    # The rest serves the consumers of the output topic.

    def as_events(self, items: Iterable[Event | PostLike], jobs: int = 1) -> Iterator[list[Event]]:
        """A portion at a time."""
        if isinstance(items, str | Mapping | Event):
            raise InvalidPostError("this takes many posts or events; put a single one in a list")
        for are_events, run in itertools.groupby(items, lambda item: isinstance(item, Event)):
            alike: Iterable[Any] = run
            yield from _portions(alike if are_events else self._segmenter.segment_many(alike, jobs=jobs))

    def prepare(self, changes: Sequence[Change]) -> list[tuple[Change, list[Passage]]]:
        """The last change of each post, with its passages. This is the slow half, and leaves the database free."""
        latest = list({change.post_id: change for change in changes}.values())
        passages = iter(find_passages([change.event for change in latest if change.event], self._vocabulary.model))
        return [(change, next(passages) if change.event else []) for change in latest]

    def store(self, prepared: Sequence[tuple[Change, list[Passage]]]) -> WriteOutcome:
        with self.database.transaction(writing=True) as db:
            return writing.apply(db, prepared)

    def bound(self, posts: int, size: int) -> None:
        self.retention = dataclasses.replace(self.retention, posts=posts, bytes=size)

    def trim(self, spared: Collection[str] = ()) -> int:
        """Erases the posts that are past the retention, and returns how many."""
        erased = 0
        while True:
            with self.database.transaction(writing=True) as db:
                if not (more := writing.trim(db, self.retention, time.time(), spared)):
                    return erased
            erased += more

    def matches(self, queries: Iterable[str], post_ids: Iterable[str], context: int) -> dict[str, list[Hit]]:
        """The passages of these posts that match, judged among the last `context` passages to be added."""
        with self.database.transaction() as db, one_blas_thread():
            asked = passages_of(db, map(key_of, post_ids))
            return {
                query: self._hits(ranking, np.flatnonzero(ranking.matches & np.isin(ranking.numbers, asked)))
                for query, ranking in self._searcher.rank_latest(db, queries, asked, context)
            }

    def having_words(self, text: str, scope: Scope) -> list[int]:
        """The numbers of the passages that have every word of the text."""
        with self.database.transaction() as db:
            return list(self._searcher.having_words(db, text, scope).tolist())

    def _hits(self, ranking: Ranking, places: np.ndarray) -> list[Hit]:
        columns = (each[places].tolist() for each in (ranking.numbers, ranking.scores, ranking.matches))
        rows = list(zip(*columns, strict=True))
        with self.database.transaction() as db:
            excerpts = read_excerpts(db, [number for number, _, _ in rows])
        return [Hit(**asdict(excerpts[number]), score=round(score, 4), match=match) for number, score, match in rows]


def _portions(events: Iterable[Event]) -> Iterator[list[Event]]:
    portion, chars = [], 0
    for event in events:
        portion.append(event)
        chars += event.segments[-1].end if event.segments else 0
        if chars >= GROUP_CHARS or len(portion) >= GROUP_POSTS:
            yield portion
            portion, chars = [], 0
    yield portion
