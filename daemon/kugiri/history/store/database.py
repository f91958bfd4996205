"""Opens a history's database, and lets threads take turns at it."""

import contextlib
import json
import os
import sqlite3
import stat
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path

from kugiri.errors import FormatError, KugiriError
from kugiri.formats import Format

FORMAT = Format[sqlite3.Connection]()
APPLICATION_ID = int.from_bytes(b"kgHi")
PAGE_BYTES = 1024  # the schema pads rows by this much
LOCK_SECONDS = 60
AMONG = "IN (SELECT value FROM json_each(?))"  # takes `listed(...)`, which has no limit as parameters have


class HistoryError(KugiriError):
    """The history's file cannot be opened, read or written."""


def listed(values: Iterable[int | str]) -> str:
    return json.dumps(list(values))


class Database:
    """In memory without a `path`. It uses a rollback journal: a write-ahead log would keep deleted text."""

    def __init__(self, path: Path | None, *, create: bool) -> None:
        self.name = f"the history {path}" if path else "the history"
        self._turn = threading.RLock()
        with self._explaining():
            self._connection = sqlite3.connect(
                _address(path, create), LOCK_SECONDS, uri=True, isolation_level=None, check_same_thread=False
            )
            try:
                self._prepare(create)
                if path and create:
                    path.chmod(stat.S_IRUSR | stat.S_IWUSR)
            except BaseException:
                self._connection.close()
                raise

    def close(self) -> None:
        with self._turn:
            self._connection.close()

    @contextlib.contextmanager
    def transaction(self, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
        """One inside another is a part of it."""
        with self._turn, self._explaining():
            if self._connection.in_transaction:
                yield self._connection
                return
            self._connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            with self._connection:
                yield self._connection

    def _prepare(self, create: bool) -> None:
        run = self._connection.execute
        for setting in (
            f"page_size = {PAGE_BYTES}",
            "secure_delete = ON",
            "temp_store = MEMORY",
            "cache_size = -32000",
        ):
            run(f"PRAGMA {setting}")
        if create and not run("SELECT 1 FROM sqlite_schema").fetchone():
            marks = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT.version};"
            schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
            self._connection.executescript(f"BEGIN IMMEDIATE; {schema} {marks} COMMIT;")
        if run("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise FormatError(f"cannot open {self.name}: it is no history of kugiri's")
        if (found := run("PRAGMA user_version").fetchone()[0]) != FORMAT.version:
            with self.transaction(writing=True):
                FORMAT.upgraded(self._connection, found, self.name)
                run(f"PRAGMA user_version = {FORMAT.version}")

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, OSError) as error:
            raise HistoryError(f"cannot use {self.name}: {getattr(error, 'strerror', None) or error}") from None


def _address(path: Path | None, create: bool) -> str:
    if path is None:
        return ":memory:"
    if not path.exists():
        # Private from its first moment, or missing with a plain error. SQLite gives its journal the same permissions.
        os.close(os.open(path, os.O_RDWR | os.O_CREAT * create, stat.S_IRUSR | stat.S_IWUSR))
    return f"{path.absolute().as_uri()}?mode=rw"
