"""Adds, replaces and erases posts. Each function is a part of its caller's transaction."""

import hashlib
import sqlite3
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from kugiri.arrays import ints
from kugiri.events import Event
from kugiri.history.bags import Bags
from kugiri.history.passages import Passage
from kugiri.history.scope import day_of
from kugiri.history.store.database import AMONG, PAGE_BYTES, listed
from kugiri.history.store.postings import BLOCK, index_block, unindex

_ERASED_AT_ONCE = 2_000
_TRIMMED_SHARE = 0.05  # a full history makes room for many posts at once, which costs far less than for each

_UPSERT = """
    INSERT INTO posts (key, version, source, day, arrived, updated, edited, delay, segments, event)
    VALUES (?1, ?2, ?3, ?4, ?5, ?5, FALSE, ?6, ?7, ?8)
    ON CONFLICT (key) DO UPDATE
    SET version = ?2, source = ?3, day = ?4, updated = ?5, edited = TRUE, delay = ?6, segments = ?7, event = ?8
    RETURNING number
"""


@dataclass(frozen=True)
class Change:
    """A post's latest event, or without one its deletion."""

    post_id: str
    event: Event | None
    time: float  # at which it was sent
    delay: float | None = None  # since its post was sent


@dataclass(frozen=True)
class Retention:
    """The posts whose latest events are oldest leave first."""

    days: float = float("inf")
    posts: float = float("inf")
    bytes: float = float("inf")


@dataclass(frozen=True)
class WriteOutcome:
    """A redelivery is in neither."""

    added: list[Change]  # new posts, and edits
    withdrawn: set[str]  # the ids of the posts whose stored event was replaced or deleted


def key_of(name: str) -> str:
    """Short and safe in a URL, which a post's own id need not be."""
    return hashlib.blake2b(name.encode(errors="replace"), digest_size=12).hexdigest()


def apply(db: sqlite3.Connection, changes: Sequence[tuple[Change, list[Passage]]]) -> WriteOutcome:
    """Takes at most one change for each post."""
    keys = [key_of(change.post_id) for change, _ in changes]
    rows = db.execute(f"SELECT key, number, version FROM posts WHERE key {AMONG}", [listed(keys)]).fetchall()
    numbers, versions = {key: number for key, number, _ in rows}, {key: version for key, _, version in rows}
    news = [
        (key, change, passages)
        for key, (change, passages) in zip(keys, changes, strict=True)
        if versions.get(key) != (change.event and key_of(change.event.id))
    ]
    _erase_passages(db, [numbers[key] for key, _, _ in news if key in numbers])
    for key, change, passages in news:
        if not (event := change.event):
            db.execute("DELETE FROM posts WHERE key = ?", [key])
            continue
        day = day_of(event.published_at)
        facts = key, key_of(event.id), event.source, day and day.toordinal(), change.time, change.delay
        [(post,)] = db.execute(_UPSERT, [*facts, len(event.segments), event.to_json()]).fetchall()
        for passage in passages:
            _add_passage(db, post, passage)
    return WriteOutcome(
        [change for _, change, _ in news if change.event], {change.post_id for key, change, _ in news if key in numbers}
    )


def trim(db: sqlite3.Connection, retention: Retention, now: float, spared: Collection[str]) -> int:
    """Erases some of the posts that are past the retention, and returns how many. `spared` keys go by age alone."""
    expired = "SELECT number FROM posts WHERE updated < ? LIMIT ?"
    rows = db.execute(expired, [now - retention.days * 86_400, _ERASED_AT_ONCE]).fetchall()
    if not rows and (excess := _excess(db, retention)):
        oldest = f"SELECT number FROM posts WHERE key NOT {AMONG} ORDER BY updated, number LIMIT ?"
        rows = db.execute(oldest, [listed(spared), excess]).fetchall()
    posts = [number for (number,) in rows]
    _erase_passages(db, posts)
    db.executemany("DELETE FROM posts WHERE number = ?", rows)
    return len(posts)


def _excess(db: sqlite3.Connection, retention: Retention) -> int:
    if retention.posts == retention.bytes == float("inf"):
        return 0
    (posts,) = db.execute("SELECT count(*) FROM posts").fetchone()
    (pages,) = db.execute("SELECT page_count - freelist_count FROM pragma_page_count, pragma_freelist_count").fetchone()
    if posts <= retention.posts and pages * PAGE_BYTES <= retention.bytes:
        return 0
    return int(max(posts - retention.posts, posts * _TRIMMED_SHARE, 1))


def _add_passage(db: sqlite3.Connection, post: int, passage: Passage) -> None:
    number = db.execute(
        "INSERT INTO passages (post, segment, start, end, bag, rare_words) VALUES (?, ?, ?, ?, ?, ?)",
        [post, passage.segment, passage.start, passage.end, passage.bag, "\t".join(passage.rare_words)],
    ).lastrowid
    if number and (number + 1) % BLOCK == 0:
        index_block(db, number // BLOCK)


def _erase_passages(db: sqlite3.Connection, posts: list[int]) -> None:
    if rows := db.execute(f"DELETE FROM passages WHERE post {AMONG} RETURNING number, bag", [listed(posts)]).fetchall():
        unindex(db, ints([number for number, _ in rows]), Bags.unpacked([bag for _, bag in rows]))
