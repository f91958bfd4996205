"""Copies a whole base out of Redis as lines, and into it. An upgrade is one after the other."""

import logging
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice
from typing import Any

from kugiri.concepts.store import format_1
from kugiri.concepts.store.connection import RedisConnection
from kugiri.concepts.store.counts import TABLE_BYTES, WordCounts
from kugiri.concepts.store.keyspace import FORMAT, MAP_ENTRY_BYTES, TYPES, Keyspace, new_epoch
from kugiri.concepts.store.lines import Counts, Header, Line, MapPart, Word, inflated
from kugiri.errors import FormatError, StoreUnavailableError
from kugiri.formats import Format

log = logging.getLogger(__name__)

BASE_FORMAT: Format[Iterable[Line]] = Format([format_1.upgrade])
_WORDS_AT_ONCE = 500


def stored_format(base: Keyspace) -> int:
    """Format 1 had other keys. Its `meta` key still says the format, so that the release that wrote it stands back."""
    with base.connection.client() as client:
        found, posts = client.hmget(format_1.META, ["format", "posts"])
        what = f"the concept base in {base.connection.name}"
        BASE_FORMAT.check(FORMAT if found is None else int(found) if found.isdigit() else 0, what)
        return 1 if posts is not None and not client.exists(base.keys["meta"]) else FORMAT


def claim_format(connection: RedisConnection) -> None:
    with connection.client() as client:
        client.hset(format_1.META, "format", FORMAT)


def upgrade_in_place(base: Keyspace) -> None:
    """Does nothing to a base of today's format. Any number of clients may try at once, and any may die midway."""
    if stored_format(base) == FORMAT:
        return
    connection = base.connection
    memory = connection.memory()
    if connection.evicting_policy() and 3 * memory["used_memory"] > memory["maxmemory"]:
        raise StoreUnavailableError(
            f"{connection.name} could evict the concept base while it is upgraded: set maxmemory-policy to noeviction"
        )
    log.warning("upgrading the concept base in %s to format %d", connection.name, FORMAT)
    claim_format(connection)  # from here on, no older worker changes it
    _replace(base, dump(base, 1), [format_1.META, *format_1.DATA_KEYS])
    claim_format(connection)


def dump(base: Keyspace, format: int) -> Iterator[Line]:
    """In today's format. Workers may go on, but the lines may lack what they learn meanwhile."""
    try:
        yield from BASE_FORMAT.upgraded(format_1.dump(base.connection) if format == 1 else _dump(base), format, "")
    except ValueError as error:
        raise FormatError(f"the concept base in {base.connection.name} is damaged: {error}") from None


def restore(base: Keyspace, lines: Iterable[Line]) -> None:
    """The base changes in one step, and only if all the lines are sound. It keeps what it knows of newer messages."""

    def with_live_versions() -> Iterator[Line]:
        yield from lines
        yield from (MapPart("versions", entries) for entries in base.map_entries("versions"))

    _replace(base, with_live_versions())
    with base.connection.client() as client:
        for key in format_1.META, *format_1.DATA_KEYS:
            client.unlink(key)
    claim_format(base.connection)


def _dump(base: Keyspace) -> Iterator[Line]:
    _, posts, clock, _ = base.run("summary")
    epoch = base.epoch
    yield Header(FORMAT, posts, float(clock))
    for name in MAP_ENTRY_BYTES:  # first, so that every post that is marked as learned has its contexts in the file
        yield from (MapPart(name, entries) for entries in base.map_entries(name))
    cursor = None
    seen: set[bytes] = set()
    while cursor != b"0":
        cursor, page = base.run("scan_words", cursor or 0)
        yield from (Word(word.decode(), float(worth), record) for word, worth, record in page if word not in seen)
        seen.update(word for word, _, _ in page)
    _, (table, changes, _, _) = base.run("recognises", "", -1, b"")
    counts = WordCounts(table)
    counts.apply(changes)
    yield Counts(zlib.compress(counts.to_bytes()))
    *_, is_whole = base.run("summary")
    if not is_whole or base.epoch != epoch:
        raise StoreUnavailableError(
            f"{base.connection.name} has lost part of the concept base: its maxmemory-policy must be noeviction"
        )


def _replace(base: Keyspace, lines: Iterable[Line], older_keys: Sequence[str] = ()) -> None:
    epoch = new_epoch()
    draft = Keyspace(base.connection, f":import-{epoch}")
    try:
        whole = all(draft.run(*call) for call in _staging_calls(lines, epoch))
        if not (whole and draft.run("publish", more_keys=[*base.keys.values(), *older_keys])):
            raise StoreUnavailableError(
                f"{base.connection.name} has no room for the new base beside the old one, and evicted part of the "
                "new one. Nothing has changed: raise its maxmemory"
            )
    finally:
        with suppress(StoreUnavailableError):
            draft.delete()


def _staging_calls(lines: Iterable[Line], epoch: str) -> Iterator[tuple[Any, ...]]:
    for _, run in groupby(lines, type):
        for line in run:
            match line:
                case Header():
                    yield "stage_header", epoch, line.posts, line.clock
                case Word():
                    words = [line, *(word for word in islice(run, _WORDS_AT_ONCE) if isinstance(word, Word))]
                    yield "stage", "words", *(field for word in words for field in (word.word, word.worth, word.record))
                case MapPart():
                    yield "stage", list(TYPES).index(line.name) + 1, MAP_ENTRY_BYTES[line.name], line.entries
                case Counts():
                    yield "stage", "counts", inflated(line.zlib, TABLE_BYTES)
