"""A Redis concept base as a file of JSON Lines, and back. docs/formats.md describes it."""

import math
import zlib
from collections.abc import Iterable, Iterator
from typing import IO

import msgspec
from redis.client import Pipeline

from kugiri.concepts.store import redis as keys
from kugiri.concepts.store.contract import COUNT_SLOTS, SENTENCE_SLOTS
from kugiri.concepts.store.records import is_well_formed
from kugiri.concepts.store.redis import RedisStore
from kugiri.errors import FormatError, KugiriError

FORMAT = 1
_NAME = "kugiri-base"
_AT_ONCE = 2_000
_LONGEST_LINE = 16 << 20
_TABLE_BYTES = {"sentences": 4 * SENTENCE_SLOTS, "counts": 4 * COUNT_SLOTS, "older-counts": 4 * COUNT_SLOTS}


class _Line(msgspec.Struct, tag_field="kind", tag=str.lower): ...


class Header(_Line, tag=_NAME):
    format: int
    posts: int = 0
    clock: float = 0
    counted: int = 0


class Word(_Line):
    word: str
    worth: float
    record: str


class Marks(_Line):
    marks: dict[str, float]


class Table(_Line):
    name: str
    zlib: bytes


class End(_Line):
    lines: int  # before this one


def export_base(store: RedisStore, out: IO[bytes]) -> int:
    """Returns the number of words. Workers may go on, but the file may lack some of what they learn meanwhile."""
    lines = words = 0
    for line in _dump(store):
        out.write(msgspec.json.encode(line) + b"\n")
        lines, words = lines + 1, words + isinstance(line, Word)
    out.write(msgspec.json.encode(End(lines)) + b"\n")
    return words


def _dump(store: RedisStore) -> Iterator[_Line]:
    posts, clock, counted = store.ask(lambda pipeline: pipeline.hmget(keys.META, ["posts", "clock", "counted"]))[0]
    yield Header(FORMAT, int(posts or 0), float(clock or 0), int(counted or 0))
    # Marks come first, so that every post marked as learned has its evidence in the file.
    yield from (Marks(marks) for marks in store.scan(keys.DIGESTS))
    for worths in store.scan(keys.WORTH):
        for (word, worth), record in zip(worths.items(), store.records(list(worths)), strict=True):
            if record:
                yield Word(word, worth, record.decode())
    tables = store.ask(lambda pipeline: pipeline.mget([keys.PREFIX + name for name in _TABLE_BYTES]))[0]
    yield from (Table(name, zlib.compress(table)) for name, table in zip(_TABLE_BYTES, tables, strict=True) if table)


def import_base(store: RedisStore, source: IO[bytes], *, replace: bool) -> int:
    """Returns the number of words. The base changes in one step, and only if the whole file is sound."""
    held = store.stats()
    if (held.words or held.posts) and not replace:
        raise KugiriError(f"{store.name} already holds a concept base of {held.words:,} words: --replace discards it")
    with store.replacement() as staged:
        waiting: list[_Line] = []
        for line in _parse(source):
            waiting.append(line)
            if len(waiting) >= _AT_ONCE or isinstance(line, Marks | End):
                store.ask(lambda pipeline: _write(pipeline, staged, waiting))
                waiting.clear()
    return store.stats().words


def _parse(source: IO[bytes]) -> Iterator[_Line]:
    decoder = msgspec.json.Decoder(Header | Word | Marks | Table | End)
    data = (line.removeprefix(b"\xef\xbb\xbf") for line in iter(lambda: source.readline(_LONGEST_LINE), b""))
    for number, text in enumerate(line for line in data if line.strip()):
        try:
            line = decoder.decode(text)
            _check(line, number)
        except (ValueError, zlib.error, RecursionError) as error:
            what = f"the export is damaged at line {number + 1}" if number else "this is not a kugiri export"
            raise FormatError(f"{what}: {error}") from None
        yield line
        if isinstance(line, End):
            return
    raise FormatError("the export is damaged: it ends early")


def _check(line: _Line, number: int) -> None:
    if isinstance(line, Header) != (number == 0):
        raise ValueError("the header must be the first line")
    if isinstance(line, Header) and line.format != FORMAT:
        raise FormatError(f"the export has format {line.format}, and this kugiri reads {FORMAT}: upgrade kugiri")
    if isinstance(line, Word) and not (is_well_formed(line.record.encode()) and math.isfinite(line.worth)):
        raise ValueError("a word's record cannot be read")
    if isinstance(line, End) and line.lines != number:
        raise ValueError(f"it should have {line.lines + 1} lines")
    if isinstance(line, Table):
        unpacker = zlib.decompressobj()
        line.zlib = unpacker.decompress(line.zlib, _TABLE_BYTES.get(line.name, 0) + 1)
        if not unpacker.eof or len(line.zlib) > _TABLE_BYTES.get(line.name, -1):
            raise ValueError("a table has the wrong name or size")


def _write(pipeline: Pipeline, staged: dict[str, str], lines: Iterable[_Line]) -> None:
    for line in lines:
        match line:
            case Header(posts=posts, clock=clock, counted=counted):
                pipeline.hset(staged[keys.META], mapping={"posts": posts, "clock": clock, "counted": counted})
            case Word(word=word, worth=worth, record=record):
                pipeline.hset(staged[keys.RECORDS], word, record)
                pipeline.zadd(staged[keys.WORTH], {word: worth})
            case Marks(marks=marks) if marks:
                pipeline.zadd(staged[keys.DIGESTS], dict(marks))
            case Table(name=name, zlib=table):
                pipeline.set(staged[keys.PREFIX + name], table)
    for key in staged.values():
        pipeline.expire(key, keys.STAGING_SECONDS)
