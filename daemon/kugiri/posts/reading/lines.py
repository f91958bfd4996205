"""A file or a pipe as lines, however it is packed and whatever its line ends."""

import codecs
import gzip
import io
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

from kugiri.errors import InvalidPostError
from kugiri.posts.limits import MAX_GZIP_RATIO, MAX_JSON_FILE_BYTES, MAX_MESSAGE_BYTES, too_large

GZIP_MAGIC = b"\x1f\x8b"
UTF_16_MARKS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def unpacked(source: BinaryIO) -> "io.BufferedReader[Any]":
    """The source's bytes, gunzipped if they are gzip data."""
    stream = io.BufferedReader(raw := _Counted(source))
    return io.BufferedReader(_Gunzipped(stream, raw)) if stream.peek(2).startswith(GZIP_MAGIC) else stream


def read_lines(source: BinaryIO) -> Iterator[bytes]:
    """Each line as soon as it has arrived, ending in \\n. UTF-16, which cannot be split as bytes, comes as UTF-8."""
    stream = unpacked(source)
    utf_16 = UTF_16_MARKS.get(stream.peek(2)[:2])
    text = io.TextIOWrapper(stream, encoding=utf_16 or "latin-1", errors="replace")  # Latin-1 keeps every byte
    while line := text.readline(MAX_JSON_FILE_BYTES + 1):
        if len(line) > MAX_JSON_FILE_BYTES:
            raise too_large("a line", MAX_JSON_FILE_BYTES, "bytes")
        yield line.encode("utf-8" if utf_16 else "latin-1")


def join_lines(lines: Iterable[bytes], what: str, limit: int) -> bytes:
    whole = bytearray()
    for line in lines:
        whole += line
        if len(whole) > limit:
            raise too_large(what, limit, "bytes")
    return bytes(whole)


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
