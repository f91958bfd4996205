"""A search: the index gives some likely passages, and those are read and scored."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kugiri.arrays import Doubles, Flags, Ints
from kugiri.concepts.nearest import nearest
from kugiri.errors import OptionError
from kugiri.history.scope import Scope
from kugiri.history.search.background import SAMPLED_PASSAGES, Background, Profiles
from kugiri.history.search.learned import LearnedVectorSource
from kugiri.history.search.scores import (
    ASIDE_WEIGHT,
    POSSIBLE_ALERT,
    POSSIBLE_MATCH,
    Query,
    direct_scores,
    find_matches,
    likeness,
)
from kugiri.history.store.postings import IndexReader
from kugiri.history.store.reading import last_added, latest_passages, passages_spelling, read_bags
from kugiri.history.terms import FIRST_CODE, find_uses
from kugiri.history.vocabulary import Vocabulary

MAX_QUERY_CHARS = 1_000
SPELLED_POSTS = 20_000  # how far back a query with no word is looked for
_BY_WORDS, _BY_OTHER_WORDS = 500, 250  # how many passages are read for the query's words, and for others
_OTHER_WORDS = 8  # each costs a look-up in every block
_STALE_SHARE = 0.1  # of the background's sample


class Candidates(NamedTuple):
    numbers: Ints
    weights: Doubles  # of their scores
    profiles: Profiles


@dataclass(frozen=True)
class Ranking:
    """Columns of passages, best first."""

    numbers: Ints
    scores: Doubles
    matches: Flags


def checked_query(text: str) -> str:
    if not isinstance(text, str) or not text.strip():
        raise OptionError("the query is empty")
    if len(text) > MAX_QUERY_CHARS:
        raise OptionError(f"the query is too long: the limit is {MAX_QUERY_CHARS:,} characters")
    return text.strip().encode(errors="replace").decode()


class Searcher:
    def __init__(self, vocabulary: Vocabulary, learned_vectors: LearnedVectorSource) -> None:
        self._vocabulary, self._learned_vectors = vocabulary, learned_vectors
        self._background: Background | None = None
        self._sampled_at = 0

    def rank(self, db: sqlite3.Connection, text: str, scope: Scope, count: int) -> Ranking:
        """At least the best `count`, if there are so many."""
        if not (query := self._query(db, text)):
            return _spelled(db, text, scope)
        background, index = self._current_background(db), IndexReader(db, scope)
        count = max(count, _BY_WORDS)
        numbers = latest_passages(db, scope, count + 2 * _BY_OTHER_WORDS)
        if len(numbers) < count + 2 * _BY_OTHER_WORDS:
            return _ranked(query, _read(db, numbers, background))

        by_words, by_meaning = index.best(query.terms, query.weights, count), self._by_near_words(index, query)
        likely = np.concatenate([by_words, by_meaning, numbers[: count - len(by_words)]])

        def like(examples: Query) -> Candidates:
            heaviest = np.sort(np.argsort(-examples.weights * (examples.terms >= FIRST_CODE))[:_OTHER_WORDS])
            others = index.best(examples.terms[heaviest], examples.weights[heaviest], _BY_OTHER_WORDS)
            return _read(db, np.setdiff1d(others, likely), background)

        return _ranked(query, _read(db, likely, background), like)

    def rank_latest(
        self, db: sqlite3.Connection, texts: Iterable[str], asked: Ints, count: int
    ) -> Iterator[tuple[str, Ranking]]:
        """For each query that an `asked` passage might match, ranks those and the last `count` to be added.

        They are read once for all the queries, and not at all if none has a chance.
        """
        background, latest = self._current_background(db), None
        own = _read(db, asked, background).profiles
        for text in texts:
            if not (query := self._query(db, text)):
                yield text, _spelled(db, text, Scope())
            elif (direct_scores(own, query) >= POSSIBLE_ALERT).any():
                latest = latest or _read(db, np.append(last_added(db, count), asked), background)
                yield text, _ranked(query, latest, possible=POSSIBLE_ALERT)

    def having_words(self, db: sqlite3.Connection, text: str, scope: Scope) -> Ints:
        """The passages that have every word of the text, in no order."""
        terms = find_uses([checked_query(text)], self._vocabulary.model, with_parts=False).terms
        if len(words := np.unique(terms[terms >= FIRST_CODE])):
            return IndexReader(db, scope).having_all(words)
        return _spelled(db, text, scope).numbers

    def _query(self, db: sqlite3.Connection, text: str) -> Query | None:
        """None for a text with no word, such as らくらく or 2012."""
        uses = find_uses([checked_query(text)], self._vocabulary.model)
        return Query.typed(uses, self._current_background(db)) if (uses.terms >= FIRST_CODE).any() else None

    def _by_near_words(self, index: IndexReader, query: Query) -> Ints:
        (rows,), (cosines,) = nearest(query.vector[None], self._vocabulary.model.known_vectors, _OTHER_WORDS)
        terms, first = np.unique(self._vocabulary.term_of_row[rows], return_index=True)
        return index.best(terms, np.maximum(cosines[first], 0), _BY_OTHER_WORDS)

    def _current_background(self, db: sqlite3.Connection) -> Background:
        newest = int(last_added(db, 1).sum())
        if not self._background or abs(newest - self._sampled_at) > _STALE_SHARE * self._background.size:
            sample = read_bags(db, last_added(db, SAMPLED_PASSAGES)).bags
            self._background, self._sampled_at = Background(sample, self._vocabulary, self._learned_vectors), newest
        return self._background


def _ranked(
    query: Query,
    candidates: Candidates,
    find_more: Callable[[Query], Candidates] | None = None,
    possible: float = POSSIBLE_MATCH,
) -> Ranking:
    if not len(candidates.numbers):
        return Ranking(candidates.numbers, np.zeros(0), np.zeros(0, np.bool_))
    profiles = candidates.profiles
    examples = Query.like_the_best(profiles, direct_scores(profiles, query) * candidates.weights)
    parts = [candidates, find_more(examples)] if find_more else [candidates]
    columns = [
        (numbers, weights, direct_scores(each, query), likeness(each, examples)) for numbers, weights, each in parts
    ]
    numbers, weights, direct, alike = map(np.concatenate, zip(*columns, strict=True))
    scores, matches = (direct + alike) * weights, find_matches(direct, alike, possible)
    order = np.lexsort([-numbers, -scores])[: np.count_nonzero(scores > 0)]
    return Ranking(numbers[order], scores[order], matches[order])


def _spelled(db: sqlite3.Connection, text: str, scope: Scope) -> Ranking:
    numbers = passages_spelling(db, checked_query(text), scope, SPELLED_POSTS)
    return Ranking(numbers, np.ones(len(numbers)), np.ones(len(numbers), np.bool_))


def _read(db: sqlite3.Connection, numbers: Ints, background: Background) -> Candidates:
    passages = read_bags(db, numbers)
    profiles = background.profiles(passages.bags, "\t".join(passages.rare_words).split("\t"))
    return Candidates(passages.numbers, ASIDE_WEIGHT + (1 - ASIDE_WEIGHT) * passages.prominence, profiles)
