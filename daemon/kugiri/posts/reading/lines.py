"""A file or a pipe as lines of text, however it is packed and whatever its line ends."""

import gzip
import io
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

from kugiri.errors import InvalidPostError
from kugiri.posts.decoding import CHUNK_BYTES, decoded_chunks
from kugiri.posts.limits import MAX_GZIP_RATIO, MAX_JSON_FILE_BYTES, MAX_MESSAGE_BYTES, too_large

GZIP_MAGIC = b"\x1f\x8b"


def unpacked(source: BinaryIO) -> "io.BufferedReader[Any]":
    """The source's bytes, gunzipped if they are gzip data."""
    stream = io.BufferedReader(raw := _Counted(source), CHUNK_BYTES)
    is_packed = stream.peek(2).startswith(GZIP_MAGIC)
    return io.BufferedReader(_Gunzipped(stream, raw), CHUNK_BYTES) if is_packed else stream


def read_lines(stream: BinaryIO, content_type: str | None = None) -> Iterator[str]:
    """Each line as soon as it has arrived, ending in \\n. It may hold damage: see `decoding`."""
    unfinished: list[str] = []
    length = 0
    for chunk in decoded_chunks(stream, content_type):
        *lines, rest = chunk.split("\n")
        for line in lines:
            yield "".join([*unfinished, line, "\n"])
            unfinished, length = [], 0
        unfinished.append(rest)
        if (length := length + len(rest)) > MAX_JSON_FILE_BYTES:
            raise too_large("a line", MAX_JSON_FILE_BYTES, "bytes")
    if length:
        yield "".join(unfinished)


def first_lines(lines: Iterator[str], chars: int) -> list[str]:
    """Takes lines until they hold that many characters."""
    head = []
    while chars > 0 and (line := next(lines, "")):
        head.append(line)
        chars -= len(line)
    return head


def join_lines(lines: Iterable[str], what: str, limit: int) -> str:
    """`limit` is in bytes, and a character counts as one."""
    whole, length = io.StringIO(), 0
    for line in lines:
        if (length := length + whole.write(line)) > limit:
            raise too_large(what, limit, "bytes")
    return whole.getvalue()


class _Counted(io.RawIOBase):
    """Knows how much was read, which a pipe cannot tell. Closing it leaves the source open."""

    def __init__(self, source: Any) -> None:
        self._source = source
        self.count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._source.read1(len(buffer))  # waits only if nothing has arrived
        buffer[: len(data)] = data
        self.count += len(data)
        return len(data)


class _Gunzipped(_Counted):
    """Stops at a decompression bomb."""

    def __init__(self, stream: BinaryIO, packed: _Counted) -> None:
        super().__init__(gzip.GzipFile(fileobj=stream, mode="rb"))
        self._packed = packed

    def readinto(self, buffer: Any) -> int:
        if self.count > max(MAX_MESSAGE_BYTES, MAX_GZIP_RATIO * self._packed.count):
            raise InvalidPostError(f"the gzip data expands too far: the limit is {MAX_GZIP_RATIO} times", "too_large")
        return super().readinto(buffer)
