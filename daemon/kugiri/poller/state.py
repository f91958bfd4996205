"""What has been sent, in an SQLite file that survives a restart or a kill."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from kugiri.errors import FormatError
from kugiri.formats import Format
from kugiri.poller.fetching import Validators
from kugiri.poller.subscriptions import Feed
from kugiri.posts.post import Post, digest_of

FORMAT = Format[sqlite3.Connection]()
APPLICATION_ID = int.from_bytes(b"kgrp")
FORGET_AFTER_SECONDS = 90 * 24 * 3600  # once an entry has left its feed

SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS feeds (feed TEXT PRIMARY KEY, etag TEXT, last_modified TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS entries (
    feed TEXT, entry TEXT, content TEXT NOT NULL, left_at REAL, PRIMARY KEY (feed, entry)
) WITHOUT ROWID;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT.version};
COMMIT;
"""


def default_path() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "kugiri/poll.sqlite3"


class State:
    """Keeps URLs and entries only as digests. What one `destination` was sent, another has not been."""

    def __init__(self, path: Path, destination: str) -> None:
        self._path, self._destination = path, destination
        with self._explaining():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(path)
        try:
            self._prepare()
        except FormatError:
            self.close()
            raise

    def close(self) -> None:
        self._database.close()

    def validators(self, feed: Feed) -> Validators:
        with self._transaction() as database:
            row = database.execute("SELECT etag, last_modified FROM feeds WHERE feed = ?", [self._key(feed)]).fetchone()
        return Validators(*row or ())

    def unsent(self, feed: Feed, posts: Sequence[Post]) -> list[Post]:
        with self._transaction() as database:
            sent = set(database.execute("SELECT entry, content FROM entries WHERE feed = ?", [self._key(feed)]))
        return [post for post in posts if _digests(post) not in sent]

    def mark_sent(self, feed: Feed, posts: Sequence[Post]) -> None:
        key = self._key(feed)
        with self._transaction() as database:
            database.executemany("REPLACE INTO entries VALUES (?, ?, ?, NULL)", [(key, *_digests(p)) for p in posts])

    def finish(self, feed: Feed, posts: Sequence[Post], validators: Validators) -> None:
        """Records that this version of the feed, which holds `posts`, need not be fetched again."""
        key, now = self._key(feed), time.time()
        with self._transaction() as database:
            database.execute("REPLACE INTO feeds VALUES (?, ?, ?)", [key, validators.etag, validators.last_modified])
            database.execute("UPDATE entries SET left_at = ? WHERE feed = ? AND left_at IS NULL", [now, key])
            present = [(key, digest_of(post.id)) for post in posts]
            database.executemany("UPDATE entries SET left_at = NULL WHERE feed = ? AND entry = ?", present)
            database.execute("DELETE FROM entries WHERE feed = ? AND left_at < ?", [key, now - FORGET_AFTER_SECONDS])

    def _key(self, feed: Feed) -> str:
        return digest_of(f"{self._destination} {feed.url}")

    def _prepare(self) -> None:
        with self._transaction() as database:
            application, version, changes = (
                database.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("application_id", "user_version", "schema_version")
            )
            if changes and application != APPLICATION_ID:
                raise FormatError(f"{self._path} is not a state file of `kugiri poll`; name another with --state")
            if changes:
                FORMAT.upgraded(database, version, str(self._path))
            database.executescript(SCHEMA)  # a write every time, so that a read-only file shows before any send

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._explaining(), self._database:
            yield self._database

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise FormatError(f"cannot use the state file {self._path} (--state): {error}") from None


def _digests(post: Post) -> tuple[str, str]:
    """Of the entry, and of what an edit changes. Dates are left out: some feeds renew them on every request."""
    return digest_of(post.id), digest_of(repr((post.title, post.text, post.heading_offsets)))
