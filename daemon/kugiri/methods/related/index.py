"""Related words from the user's own corpus, by SQLite's full-text search."""

import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from kugiri.arrays import Ints
from kugiri.errors import FormatError
from kugiri.methods.related.contract import NO_WORDS, RESULTS, Related, Searches, best_words
from kugiri.methods.related.index_file import WORD_ID, open_index

# The engine scores every passage that holds a term. So the rarest terms are used, up to this many passages in all.
MOST_MATCHES = 1_000

_BEST_PASSAGES = f"""
SELECT words FROM passages WHERE id IN (
    SELECT rowid FROM (SELECT rowid, bm25(search) AS score FROM search WHERE search MATCH ? LIMIT {MOST_MATCHES})
    ORDER BY score LIMIT {RESULTS}
)"""


class IndexSearch:
    def __init__(self, path: str) -> None:
        self._path = Path(path).expanduser()
        with self._reporting_damage():
            self._database = open_index(self._path)
            weakref.finalize(self, self._database.close)
            words, holders = zip(*self._database.execute("SELECT word, passages FROM words ORDER BY id"), strict=True)
            (passages,) = self._database.execute("SELECT max(id) FROM passages").fetchone()
            self._holders = np.array(holders, np.int64)
            self._ids = {word: id for id, word in enumerate(words)}
            self._rarities = np.log(passages / self._holders)

    def __call__(self, posts: Iterable[Searches]) -> Iterator[Related]:
        for searches in posts:
            with self._reporting_damage():
                found = {terms: self._search(terms) for terms in set(searches.terms)}
            yield Related([found[terms] for terms in searches.terms], self._ids)

    def _search(self, terms: tuple[str, ...]) -> Ints:
        ids = np.array([self._ids[term] for term in terms if term in self._ids], np.int64)
        if not len(ids):
            return NO_WORDS
        ids = ids[np.argsort(self._holders[ids], kind="stable")]
        affordable = max(np.count_nonzero(self._holders[ids].cumsum() <= MOST_MATCHES), 1)
        results = self._database.execute(_BEST_PASSAGES, [" OR ".join(map(str, ids[:affordable]))])
        words = np.frombuffer(b"".join(passage for (passage,) in results), WORD_ID).astype(np.int64)
        return best_words(words, self._rarities[words])

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, IndexError, TypeError, ValueError) as error:
            raise FormatError(f"the search index {self._path} is damaged: {error}") from None
