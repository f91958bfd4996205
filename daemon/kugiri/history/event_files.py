"""Files of events, as `kugiri segment --json` writes them."""

import zlib
from collections.abc import Iterator
from typing import BinaryIO

import msgspec

from kugiri.errors import InvalidPostError
from kugiri.events import SCHEMA_VERSION, Event
from kugiri.posts.limits import MAX_POST_CHARS
from kugiri.posts.reading import Problem
from kugiri.posts.reading.lines import read_lines, unpacked

decode_event = msgspec.json.Decoder(Event).decode
_UNREADABLE = (InvalidPostError, OSError, EOFError, zlib.error)


class _Outline(msgspec.Struct):
    """What tells an event of any version from a post."""

    schema: int
    post_id: str
    segments: msgspec.Raw


def parse_event(line: bytes | str) -> Event:
    """For one that comes from outside. `decode_event` will do for one that has been stored."""
    try:
        event = decode_event(line)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise InvalidPostError("it is no event") from None
    if event.schema > SCHEMA_VERSION:
        raise InvalidPostError(f"its schema {event.schema} is newer than this kugiri's")
    end = 0
    for segment in event.segments:
        fits = not isinstance(segment.text, str) or len(segment.text) == segment.end - segment.start
        if not (fits and end == segment.start <= segment.end <= MAX_POST_CHARS):
            raise InvalidPostError("its segments do not join to one text")
        end = segment.end
    return event


def holds_events(stream: BinaryIO) -> bool:
    """By its first line, after which it rewinds. What cannot be read is left to the readers of posts, which say why."""
    try:
        msgspec.json.decode(next(_lines(stream), (0, ""))[1], type=_Outline)
    except (*_UNREADABLE, msgspec.DecodeError, UnicodeError, RecursionError):
        return False
    finally:
        stream.seek(0)
    return True


def read_events(stream: BinaryIO, name: str) -> Iterator[Event | Problem]:
    try:
        for number, line in _lines(stream):
            try:
                yield parse_event(line)
            except InvalidPostError as error:
                yield Problem(name, number, str(error))
    except _UNREADABLE as error:
        yield Problem(name, None, str(error))


def _lines(stream: BinaryIO) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(read_lines(unpacked(stream)), 1):
        if stripped := line.strip("\ufeff\x1a \t\r\n"):
            yield number, stripped
