"""The stored posts, newest first. Each function is a part of its caller's transaction."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kugiri.history.scope import Scope
from kugiri.history.store.database import AMONG, listed
from kugiri.history.store.reading import within


class StoredPost(NamedTuple):
    number: int
    key: str
    arrived: float
    edited: bool
    event: bytes


class Arrival(NamedTuple):
    time: float
    delay: float | None
    segments: int


@dataclass(frozen=True)
class Selection:
    scope: Scope
    passages: Sequence[int] | None = None  # only the posts of these
    up_to: int | None = None  # only the posts that had been read when this was the last number

    def condition(self) -> tuple[str, list[object]]:
        condition, values = within(self.scope)
        if self.passages is not None:
            condition += f" AND number IN (SELECT post FROM passages WHERE number {AMONG})"
            values.append(listed(self.passages))
        if self.up_to is not None:
            condition += " AND +number <= ?"  # the plus keeps SQLite to an index, which is far smaller than the table
            values.append(self.up_to)
        return condition, values


_COLUMNS = ", ".join(StoredPost._fields)


def list_posts(
    db: sqlite3.Connection, selection: Selection, before: tuple[float, int] | None, count: int
) -> list[StoredPost]:
    """`before` is the `arrived` and `number` of the last post of the page before."""
    condition, values = selection.condition()
    numbers = f"""
        SELECT number FROM posts WHERE {condition} AND arrived <= ? AND (arrived, number) < (?, ?)
        ORDER BY arrived DESC, number DESC LIMIT ?
    """
    arrived, number = before or (float("inf"), 0)
    query = f"SELECT {_COLUMNS} FROM posts WHERE number IN ({numbers}) ORDER BY arrived DESC, number DESC"
    return [StoredPost(*row) for row in db.execute(query, [*values, arrived, arrived, number, count])]


def count_posts(db: sqlite3.Connection, selection: Selection) -> int:
    condition, values = selection.condition()
    where = f"WHERE {condition}" if values else ""
    return int(db.execute(f"SELECT count(*) FROM posts {where}", values).fetchone()[0])


def last_number(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(number), 0) FROM posts").fetchone()[0])


def find_post(db: sqlite3.Connection, key: str) -> StoredPost | None:
    row = db.execute(f"SELECT {_COLUMNS} FROM posts WHERE key = ?", [key]).fetchone()
    return StoredPost(*row) if row else None


def list_sources(db: sqlite3.Connection) -> list[str]:
    """It steps through the index from one name to the next, so its cost does not grow with the posts."""
    query = """
        WITH RECURSIVE names(name) AS (
            SELECT '' UNION ALL
            SELECT (SELECT min(source) FROM posts WHERE source > name) FROM names WHERE name IS NOT NULL
        ) SELECT name FROM names WHERE name > ''
    """
    return [name for (name,) in db.execute(query)]


def last_arrivals(db: sqlite3.Connection, count: int) -> list[Arrival]:
    query = "SELECT updated, delay, segments FROM posts ORDER BY updated DESC LIMIT ?"
    return [Arrival(*row) for row in db.execute(query, [count])]
