"""An SQLite database that kugiri keeps writing to: how it is made, recognised, upgraded and shared by threads."""

import contextlib
import os
import sqlite3
import stat
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from kugiri.errors import DatabaseFileError, FormatError
from kugiri.formats import Format

LOCK_SECONDS = 60
_OWNER_ALONE = stat.S_IRUSR | stat.S_IWUSR


@dataclass(frozen=True)
class DatabaseKind:
    noun: str  # for the user
    application_id: bytes  # four letters, which tell its files from any other database
    first_schema: str  # of format 1, with `;` and a line end after each statement. A new file is upgraded from it too.
    format: Format[sqlite3.Connection]
    pragmas: Sequence[str] = ()


class Database:
    """In memory without a `path`. With `create`, the file is made if it is missing, and is its owner's alone.

    It uses a rollback journal, since a write-ahead log would keep deleted text. A refused file is left as it was.
    """

    def __init__(self, kind: DatabaseKind, path: Path | None, *, create: bool = True) -> None:
        self._kind, self._name = kind, f"the {kind.noun} {path or 'in memory'}"
        self._turn = threading.RLock()
        with self._explaining():
            self._connection = sqlite3.connect(
                _address(path, create), LOCK_SECONDS, uri=True, isolation_level=None, check_same_thread=False
            )
            try:
                self._prepare(create)
                if path and create:
                    with contextlib.suppress(PermissionError):  # it may belong to another user of our group
                        path.chmod(_OWNER_ALONE)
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
        kind, own_id = self._kind, int.from_bytes(self._kind.application_id)
        for pragma in kind.pragmas:
            self._connection.execute(f"PRAGMA {pragma}")
        with self.transaction(writing=create) as db:
            if create and not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in kind.first_schema.split(";\n"):  # executescript would commit
                    db.execute(statement)
                db.execute(f"PRAGMA application_id = {own_id}")
                db.execute("PRAGMA user_version = 1")
            if db.execute("PRAGMA application_id").fetchone()[0] != own_id:
                raise FormatError(f"cannot open {self._name}: it is no {kind.noun} of kugiri's")
            found = db.execute("PRAGMA user_version").fetchone()[0]
            kind.format.upgraded(db, found, self._name)
            if create or found != kind.format.version:  # so a file that cannot be written shows at once
                db.execute(f"PRAGMA user_version = {kind.format.version}")

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise DatabaseFileError(f"cannot use {self._name}: {getattr(error, 'strerror', None) or error}") from None


def _address(path: Path | None, create: bool) -> str:
    if path is None:
        return ":memory:"
    if not path.exists():
        if create:
            path.parent.mkdir(parents=True, exist_ok=True)
        # Private from its first moment, or missing with a plain error. SQLite gives its journal the same permissions.
        os.close(os.open(path, os.O_RDWR | os.O_CREAT * create, _OWNER_ALONE))
    return f"{path.absolute().as_uri()}?mode=rw"
