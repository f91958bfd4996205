"""Files of events, as `kugiri segment --json` writes them."""

import zlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from kugiri.errors import InvalidPostError
from kugiri.events import SCHEMA_VERSION, Event
from kugiri.posts.reading import Problem
from kugiri.posts.reading.lines import read_lines, unpacked

_decode = msgspec.json.Decoder(Event).decode
_UNREADABLE = (InvalidPostError, OSError, EOFError, zlib.error)


class _Outline(msgspec.Struct):
    """What tells an event of any version from a post."""

    schema: int
    post_id: str
    segments: msgspec.Raw


def parse_event(line: bytes | str) -> Event:
    try:
        event = _decode(line)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise InvalidPostError("it is no event") from None
    if event.schema > SCHEMA_VERSION:
        raise InvalidPostError(f"its schema {event.schema} is newer than this kugiri's")
    return event


def holds_events(path: Path) -> bool:
    """By its first line. A file that cannot be read is left to the readers of posts, which say why."""
    try:
        msgspec.json.decode(next(_lines(path), (0, ""))[1], type=_Outline)
    except (*_UNREADABLE, msgspec.DecodeError, UnicodeError, RecursionError):
        return False
    return True


def read_events(path: Path, name: str) -> Iterator[Event | Problem]:
    try:
        for number, line in _lines(path):
            try:
                yield parse_event(line)
            except InvalidPostError as error:
                yield Problem(name, number, str(error))
    except _UNREADABLE as error:
        yield Problem(name, None, str(error))


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    with path.open("rb") as stream:
        for number, line in enumerate(read_lines(unpacked(stream)), 1):
            if stripped := line.strip("\ufeff\x1a \t\r\n"):
                yield number, stripped
