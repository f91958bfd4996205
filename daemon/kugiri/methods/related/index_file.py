"""A search index on disk: one SQLite file. docs/search-methods.md describes its tables."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import numpy as np

from kugiri.atomic import replacing
from kugiri.errors import FormatError, KugiriError
from kugiri.formats import Format
from kugiri.japanese.analysis import analyse
from kugiri.posts.groups import grouped, mapped
from kugiri.posts.post import Post

FORMAT = Format[sqlite3.Connection]()
APPLICATION_ID = int.from_bytes(b"kgri")
WORD_ID = np.dtype("<u4")
PASSAGE_WORDS = 60  # about a search result's title and snippet, and the text around them

# The engine sees word numbers only, so it needs no Japanese tokenizer and no word can be read as query syntax.
_TABLES = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT.version};
PRAGMA journal_mode = OFF;
CREATE TABLE words (id INTEGER PRIMARY KEY, word TEXT NOT NULL, passages INTEGER NOT NULL);
CREATE TABLE passages (id INTEGER PRIMARY KEY, words BLOB NOT NULL);
CREATE VIRTUAL TABLE search USING fts5(words, content='', tokenize=ascii);
"""


def write_index(posts: Iterable[Post], path: Path, jobs: int = 1) -> int:
    """Returns the number of passages. An older index at the path stays whole until the new one is."""
    try:
        if path.exists() and not _is_index(path):
            raise KugiriError(f"{path} exists and is no search index, so it is not replaced")
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            with closing(sqlite3.connect(draft)) as database, database:
                count = _fill(database, (each for _, made in mapped(_passages, grouped(posts), jobs) for each in made))
            if not count:
                raise KugiriError("the input holds no words to index")
    except (OSError, sqlite3.Error) as error:
        raise KugiriError(f"cannot write the index to {path}: {getattr(error, 'strerror', error)}") from None
    return count


def _passages(posts: list[Post]) -> list[list[str]]:
    """Each post's words, in equal parts."""
    analysis = analyse(posts, {})
    return [
        part.tolist()
        for first, stop in pairwise(analysis.sentence_edges[analysis.post_edges].tolist())
        if stop > first
        for part in np.array_split(analysis.unlisted[first:stop], max(round((stop - first) / PASSAGE_WORDS), 1))
    ]


def _fill(database: sqlite3.Connection, passages: Iterator[list[str]]) -> int:
    database.executescript(_TABLES)
    ids: dict[str, int] = {}
    holders: Counter[int] = Counter()
    count = 0
    for count, passage in enumerate(passages, 1):
        words = [ids.setdefault(word, len(ids)) for word in passage]
        holders.update(distinct := sorted(set(words)))
        database.execute("INSERT INTO passages VALUES (?, ?)", (count, np.array(distinct, WORD_ID).tobytes()))
        database.execute("INSERT INTO search (rowid, words) VALUES (?, ?)", (count, " ".join(map(str, words))))
    database.executemany("INSERT INTO words VALUES (?, ?, ?)", ((id, word, holders[id]) for word, id in ids.items()))
    database.execute("INSERT INTO search (search) VALUES ('optimize')")
    return count


def _is_index(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.read(72)
    return header.startswith(b"SQLite format 3\0") and int.from_bytes(header[68:]) == APPLICATION_ID


def open_index(path: Path) -> sqlite3.Connection:
    """Read-only, for one thread at a time."""
    try:
        if not _is_index(path):
            raise FormatError(f"{path} is not a search index: make one with `kugiri index`")
    except OSError as error:
        choices = "--related takes `concepts`, a file made by `kugiri index` or an http(s) URL"
        raise FormatError(f"cannot read the search index {path}: {error.strerror}; {choices}") from None
    database = sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True, check_same_thread=False)
    if (found := database.execute("PRAGMA user_version").fetchone()[0]) == FORMAT.version:
        return database
    with closing(database):
        FORMAT.check(found, what := f"the search index {path}")
        database.backup(copy := sqlite3.connect("", check_same_thread=False))  # the user's file is never written
    return FORMAT.upgraded(copy, found, what)
