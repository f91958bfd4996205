"""Reads a base of format 1, from Redis or from an export, as the lines of format 2.

Format 1 kept a context's words as text, and did not say which post or source the context came from.
"""

import base64
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from kugiri.concepts.store import records
from kugiri.concepts.store.connection import RedisConnection
from kugiri.concepts.store.counts import COUNT_SLOTS, SENTENCE_SLOTS
from kugiri.concepts.store.lines import Counts, End, Header, Line, MapPart, Word, inflated
from kugiri.model.model import word_hashes

PREFIX = "kugiri:"
META = PREFIX + "meta"
_TABLE_SLOTS = {"sentences": SENTENCE_SLOTS, "counts": COUNT_SLOTS, "older-counts": COUNT_SLOTS}
DATA_KEYS = [PREFIX + name for name in ("records", "worth", "marks", *_TABLE_SLOTS)]
_RECORD = re.compile(r"(?:[0-9a-f]{8}\t[^\n]*\n)+|~[^\t\n]*:[A-Za-z0-9+/=]+\t[^\n]*\n")
_NO_POST = bytes(records.TAG_BYTES)


class TextWord(Line, tag="word"):
    word: str
    worth: float
    record: str


class Marks(Line):
    marks: dict[str, float]


class Table(Line):
    name: str
    zlib: bytes


LINES = Header | TextWord | Marks | Table | End


def dump(connection: RedisConnection) -> Iterator[Line]:
    with connection.client() as client:
        posts, clock = client.hmget(META, ["posts", "clock"])
        yield Header(1, int(posts or 0), float(clock or 0))
        for marks in _scan(client, PREFIX + "marks"):
            yield Marks(marks)
        for worths in _scan(client, PREFIX + "worth"):
            for (word, worth), record in zip(worths.items(), client.hmget(PREFIX + "records", worths), strict=True):
                if record:
                    yield TextWord(word, worth, record.decode())
        for name in _TABLE_SLOTS:
            yield Table(name, zlib.compress(client.get(PREFIX + name) or b"", 1))


def upgrade(lines: Iterable[Line]) -> Iterator[Line]:
    """Raises ValueError at a line that cannot be read."""
    tables = {name: np.zeros(slots, "<i4") for name, slots in _TABLE_SLOTS.items()}
    for line in lines:
        match line:
            case Header():
                yield Header(2, line.posts, line.clock)
            case TextWord():
                yield Word(line.word, max(line.worth, 0), _record(line.record))
            case Marks():
                yield MapPart("texts", b"".join(bytes.fromhex(mark)[:8] + _NO_POST for mark in line.marks))
            case Table(name=name):
                if name not in tables:
                    raise ValueError("a table has the wrong name")
                values = np.frombuffer(inflated(line.zlib, tables[name].nbytes), ">i4")
                tables[name][: len(values)] = values
    tables["counts"] += tables["older-counts"]
    yield Counts(zlib.compress(np.concatenate(list(tables.values())).tobytes(), 1))


def _record(text: str) -> bytes:
    if not _RECORD.fullmatch(text):
        raise ValueError("a word's record cannot be read")
    rows = [line.split("\t") for line in text.split("\n")[:-1]]
    if text.startswith("~"):
        (head, *nearby), *_ = rows
        model, _, vector = head[1:].rpartition(":")
        return records.provisional_record(
            model, np.frombuffer(base64.b64decode(vector), "<f2"), _NO_POST, word_hashes(nearby)
        )
    return b"".join(
        records.context(int(fingerprint, 16) | 1, records.NO_SOURCE, _NO_POST, word_hashes(words))
        for fingerprint, *words in rows
    )


def _scan(client: Any, sorted_set: str) -> Iterator[dict[str, float]]:
    cursor = None
    while cursor != 0:
        cursor, members = client.zscan(sorted_set, cursor or 0, count=1_000)
        if members:
            yield {member.decode(): score for member, score in members}
