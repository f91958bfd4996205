"""What has been sent, in an SQLite file that survives a restart or a kill."""

import os
import sqlite3
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from kugiri.database import Database, DatabaseKind
from kugiri.formats import Format
from kugiri.poller.subscriptions import Feed
from kugiri.posts.post import digest_of

FORGET_AFTER_SECONDS = 90 * 24 * 3600  # once an entry has left its feed


class FeedRow(NamedTuple):
    etag: str | None = None
    last_modified: str | None = None
    location: str | None = None  # where it has moved for good, or the feed that its page advertises
    is_location_private: bool = False  # no public server had a say in it
    is_feed: bool = False  # the subscribed URL has served a feed, so a page in its place is a fault
    failing_since: float | None = None
    gone_at: float | None = None


class EntryRow(NamedTuple):
    """One entry of one feed, in digests. A row from format 1 has None from `heading` on, until it is seen again."""

    entry: str  # of the id that the feed reader gives it
    content: str  # of what an edit changes
    post: str  # of the id that it was sent under
    heading: str | None  # of its name in the feed, and its title
    suffix: str | None  # what follows that name in the id that it was sent under
    link: str | None
    sketch: str | None  # some of its sentences
    size: int | None  # of the text, or 0 for a headline alone
    page_due_until: float | None = None  # its page could not be had, and is asked for again until then
    left_at: float | None = None


_FORMAT_1 = """
CREATE TABLE feeds (feed TEXT PRIMARY KEY, etag TEXT, last_modified TEXT) WITHOUT ROWID;
CREATE TABLE entries (feed TEXT, entry TEXT, content TEXT NOT NULL, left_at REAL, PRIMARY KEY (feed, entry))
    WITHOUT ROWID;
"""


def _to_format_2(database: sqlite3.Connection) -> sqlite3.Connection:
    added = {
        "feeds": "location TEXT, is_location_private INT DEFAULT 0, is_feed INT DEFAULT 1, "
        "failing_since REAL, gone_at REAL",
        "entries": "destination TEXT, post TEXT, heading TEXT, suffix TEXT, link TEXT, "
        "sketch TEXT, size INT, page_due_until REAL",
    }
    for table, columns in added.items():
        for column in columns.split(", "):
            database.execute(f"ALTER TABLE {table} ADD COLUMN {column}")
    database.execute("UPDATE entries SET post = entry")
    database.execute("CREATE INDEX entries_by_post ON entries (post)")
    return database


STATE = DatabaseKind("state file", b"kgrp", _FORMAT_1, Format([_to_format_2]))
FEED_COLUMNS, ENTRY_COLUMNS = ", ".join(FeedRow._fields), ", ".join(EntryRow._fields)


def default_path() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "kugiri/poll.sqlite3"


class State:
    """It is kept apart for each `destination`, which is a broker and a topic."""

    def __init__(self, path: Path, destination: str, feeds: Sequence[Feed]) -> None:
        self._destination, self._destination_key = destination, digest_of(destination)
        self._database = Database(STATE, path)
        with self._database.transaction(writing=True) as database:
            database.executemany(  # format 1 had the destination only inside the feed's digest
                "UPDATE entries SET destination = ? WHERE feed = ? AND destination IS NULL",
                [(self._destination_key, self._key(feed)) for feed in feeds],
            )

    def close(self) -> None:
        self._database.close()

    def feed(self, feed: Feed) -> FeedRow:
        with self._database.transaction() as database:
            row = database.execute(f"SELECT {FEED_COLUMNS} FROM feeds WHERE feed = ?", [self._key(feed)]).fetchone()
        return FeedRow(*row or ())

    def save_feed(self, feed: Feed, row: FeedRow) -> None:
        with self._database.transaction(writing=True) as database:
            marks = ", ?" * len(row)
            database.execute(f"REPLACE INTO feeds (feed, {FEED_COLUMNS}) VALUES (?{marks})", [self._key(feed), *row])

    def entries(self, feed: Feed) -> list[EntryRow]:
        with self._database.transaction() as database:
            rows = database.execute(f"SELECT {ENTRY_COLUMNS} FROM entries WHERE feed = ?", [self._key(feed)])
            return [EntryRow(*row) for row in rows]

    def holders(self, post: str, feed: Feed) -> list[tuple[bool, EntryRow]]:
        """The entries of any feed that have this digest of a post's id, each with whether it is this feed's."""
        query = f"SELECT feed = ?, {ENTRY_COLUMNS} FROM entries WHERE post = ? AND destination = ?"
        with self._database.transaction() as database:
            rows = database.execute(query, [self._key(feed), post, self._destination_key])
            return [(bool(is_own), EntryRow(*row)) for is_own, *row in rows]

    def save_entries(self, feed: Feed, rows: Iterable[EntryRow], replaced: Iterable[EntryRow]) -> None:
        key, marks = self._key(feed), ", ?" * len(EntryRow._fields)
        with self._database.transaction(writing=True) as database:
            database.executemany("DELETE FROM entries WHERE feed = ? AND entry = ?", [(key, r.entry) for r in replaced])
            database.executemany(
                f"REPLACE INTO entries (feed, destination, {ENTRY_COLUMNS}) VALUES (?, ?{marks})",
                [(key, self._destination_key, *row) for row in rows],
            )

    def note_present(self, feed: Feed, entries: Iterable[str]) -> None:
        """The feed holds these entries now. The others have left it, and are forgotten in time."""
        key, now = self._key(feed), time.time()
        with self._database.transaction(writing=True) as database:
            database.execute("UPDATE entries SET left_at = ? WHERE feed = ? AND left_at IS NULL", [now, key])
            present = [(key, entry) for entry in entries]
            database.executemany("UPDATE entries SET left_at = NULL WHERE feed = ? AND entry = ?", present)
            database.execute("DELETE FROM entries WHERE feed = ? AND left_at < ?", [key, now - FORGET_AFTER_SECONDS])

    def _key(self, feed: Feed) -> str:
        return digest_of(f"{self._destination} {feed.url}")
