"""A Redis concept base as a file of JSON Lines, and back. docs/formats.md describes it."""

import math
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import IO, BinaryIO

import msgspec

from kugiri.concepts.store import format_1
from kugiri.concepts.store.connection import RedisConnection
from kugiri.concepts.store.copying import BASE_FORMAT, dump, restore, stored_format
from kugiri.concepts.store.counts import TABLE_BYTES
from kugiri.concepts.store.keyspace import MAP_ENTRY_BYTES, Keyspace
from kugiri.concepts.store.lines import Counts, End, Header, Line, MapPart, Word, inflated
from kugiri.concepts.store.records import is_well_formed
from kugiri.errors import FormatError, KugiriError
from kugiri.posts.reading.lines import read_lines

_LINES = {1: format_1.LINES, 2: Header | Word | MapPart | Counts | End}


def export_base(url: str, out: IO[bytes]) -> int:
    """Returns the number of words. A base of an older format is left as it is, and written in today's."""
    base = Keyspace(RedisConnection(url))
    format = stored_format(base)
    if not _exists(base, format):
        raise KugiriError(f"{base.connection.name} holds no concept base, so there is nothing to export")
    lines = words = 0
    for line in dump(base, format):
        out.write(msgspec.json.encode(line) + b"\n")
        lines, words = lines + 1, words + isinstance(line, Word)
    out.write(msgspec.json.encode(End(lines)) + b"\n")
    return words


def import_base(url: str, source: BinaryIO, *, replace: bool) -> int:
    """Returns the number of words. The base changes in one step, and only if the whole file is sound."""
    base = Keyspace(RedisConnection(url))
    name = base.connection.name
    if _exists(base, stored_format(base)) and not replace:
        raise KugiriError(f"{name} already holds a concept base: --replace discards it")
    if policy := base.connection.evicting_policy():
        raise KugiriError(f"{name} would evict words, since its maxmemory-policy is {policy}: set it to noeviction")
    restore(base, read_export(source))
    return int(base.run("summary")[0])


def read_export(source: BinaryIO) -> Iterator[Line]:
    """Its lines in today's format, without the last. Raises FormatError as soon as one is not sound."""
    texts = (text for text in read_lines(source, "application/json; charset=utf-8") if text.strip())
    number = 1

    def decoded(format: int) -> Iterator[Line]:
        nonlocal number
        decoder = msgspec.json.Decoder(_LINES[format])
        for text in texts:
            number += 1
            if isinstance(line := decoder.decode(text), Header):
                raise ValueError("only the first line can be a header")
            if isinstance(line, End):
                if line.lines != number - 1:
                    raise ValueError(f"it should have {line.lines + 1} lines")
                return
            yield line
        raise FormatError("the export is damaged: it ends early")

    try:
        header = msgspec.json.decode(next(texts, ""), type=Header)
        lines = BASE_FORMAT.upgraded(chain([header], decoded(header.format)), header.format, "the export")
        yield from map(_checked, lines)
    except (ValueError, zlib.error, RecursionError) as error:
        what = f"the export is damaged at line {number}" if number > 1 else "this is not a kugiri export"
        raise FormatError(f"{what}: {error}") from None


def _exists(base: Keyspace, format: int) -> bool:
    """Whether it has learned anything."""
    return format == 1 or any(base.run("summary")[:2])


def _checked(line: Line) -> Line:
    if isinstance(line, Word) and not (is_well_formed(line.record) and math.isfinite(line.worth)):
        raise ValueError("a word's record cannot be read")
    if isinstance(line, MapPart) and (not (size := MAP_ENTRY_BYTES.get(line.name)) or len(line.entries) % size):
        raise ValueError("a map has the wrong name or size")
    if isinstance(line, Counts) and len(inflated(line.zlib, TABLE_BYTES)) != TABLE_BYTES:
        raise ValueError("a table has the wrong size")
    return line
