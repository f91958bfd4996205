"""Reads fetched record batches with bounded memory, however much a compressed one unpacks to.

aiokafka unpacks a batch whole, and a kilobyte of gzip can hold a megabyte.
"""

import contextlib
import gzip
import io
import mmap
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

import cramjam
from aiokafka.record.default_records import DefaultRecordBatch
from aiokafka.record.memory_records import MemoryRecords

from kugiri.kafka.messages import UNREAD, Headers
from kugiri.kafka.topics import TOPIC_MESSAGE_BYTES

UNPACKED_BYTES = 64 << 20  # of one batch, in the codecs that cannot be read a part at a time
SKIPPED_BYTES = 1 << 30  # of one gzip batch, to reach the records behind one that is too large
_KEY_BYTES = 1_000  # read from a record that is too large, for the sake of its key

_Stream = io.BytesIO | gzip.GzipFile | mmap.mmap
_START = struct.Struct(">8xi4xb")  # a batch's length from byte 12 on, and its format
_COUNT = struct.Struct(">57xi")  # its records, which follow
_XERIAL = b"\x82SNAPPY\0"  # how Java's clients start snappy data: 16 bytes, then blocks that each follow their length


class BatchRecord(NamedTuple):
    offset: int
    timestamp: int
    timestamp_type: int
    key: bytes | None
    value: bytes | None
    headers: Headers
    checksum: None = None


class BoundedBatches:
    """Stands in for aiokafka's MemoryRecords. A record that is too large comes with no value and the header UNREAD."""

    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    def size_in_bytes(self) -> int:
        return len(self._data)

    def has_next(self) -> bool:
        left = len(self._data) - self._at
        return left >= _START.size and left >= 12 + _START.unpack_from(self._data, self._at)[0]

    def next_batch(self) -> Any:
        length, format = _START.unpack_from(self._data, self._at)
        data = self._data[self._at : self._at + 12 + length]
        self._at += len(data)
        batch = MemoryRecords(data).next_batch()
        return _CompressedBatch(batch, data) if format >= 2 and batch.compression_type else batch


class _CompressedBatch:
    def __init__(self, batch: DefaultRecordBatch, data: bytes) -> None:
        self._batch, self._data = batch, data

    def __getattr__(self, name: str) -> Any:
        return getattr(self._batch, name)

    def __iter__(self) -> Iterator[BatchRecord]:
        batch, (count,) = self._batch, _COUNT.unpack_from(self._data)
        stream, offset, unread = _unpacked(batch.compression_type, self._data[_COUNT.size :]), batch.base_offset, 0
        skipped = 0
        with contextlib.suppress(EOFError, ValueError):  # the unpacked part has ended
            while count and (skipped := skipped + unread) <= SKIPPED_BYTES:
                if unread:
                    stream.seek(unread, io.SEEK_CUR)
                length = _read_number(stream)
                wanted = length if length <= TOPIC_MESSAGE_BYTES else _KEY_BYTES
                if len(data := stream.read(wanted)) < wanted:
                    break
                unread = length - wanted
                yield (record := self._record(data, is_whole=not unread))
                count, offset = count - 1, record.offset + 1
        if count:  # they lie beyond what may be unpacked
            for lost in range(offset, batch.next_offset):
                yield BatchRecord(lost, batch.max_timestamp, batch.timestamp_type, None, b"", [(UNREAD, b"true")])

    def _record(self, data: bytes, *, is_whole: bool) -> BatchRecord:
        batch, stream = self._batch, io.BytesIO(data)
        stream.read(1)  # unused attributes
        timestamp, offset = batch.first_timestamp + _read_number(stream), batch.base_offset + _read_number(stream)
        start = offset, batch.max_timestamp if batch.timestamp_type else timestamp, batch.timestamp_type
        key = _read_field(stream)
        if not is_whole:
            return BatchRecord(*start, key if stream.tell() < len(data) else None, b"", [(UNREAD, b"true")])
        value = _read_field(stream)
        pairs = [(_read_field(stream) or b"", _read_field(stream)) for _ in range(_read_number(stream))]
        return BatchRecord(*start, key, value, [(name.decode(errors="replace"), text) for name, text in pairs])


def _unpacked(codec: int, packed: bytes) -> _Stream:
    """All of it for gzip, and otherwise its first UNPACKED_BYTES."""
    if codec == DefaultRecordBatch.CODEC_GZIP:
        return gzip.GzipFile(fileobj=io.BytesIO(packed))
    room = mmap.mmap(-1, UNPACKED_BYTES, mmap.MAP_PRIVATE)  # takes memory only where it is written
    if codec != DefaultRecordBatch.CODEC_SNAPPY:
        with contextlib.suppress(cramjam.DecompressionError):  # the room is full
            (cramjam.lz4 if codec == DefaultRecordBatch.CODEC_LZ4 else cramjam.zstd).decompress_into(packed, room)
        return room
    at = UNPACKED_BYTES  # what fits is put at the end of the room, so that the stream ends where it does
    blocks = []
    for block in _snappy_blocks(packed):
        if (size := cramjam.snappy.decompress_raw_len(block)) > at:
            break
        blocks.append(block)
        at -= size
    room.seek(at)
    for block in blocks:
        room.write(cramjam.snappy.decompress_raw(block))
    room.seek(at)
    return room


def _snappy_blocks(packed: bytes) -> Iterator[bytes]:
    if not packed.startswith(_XERIAL):
        yield packed
        return
    stream = io.BytesIO(packed[16:])
    while length := stream.read(4):
        yield stream.read(int.from_bytes(length))


def _read_number(stream: _Stream) -> int:
    """Seven bits to a byte, lowest first, with the sign in the lowest bit of all."""
    value = shift = 0
    while byte := stream.read(1):
        value, shift = value | (byte[0] & 0x7F) << shift, shift + 7
        if byte[0] < 0x80:
            return (value >> 1) ^ -(value & 1)
    raise EOFError


def _read_field(stream: io.BytesIO) -> bytes | None:
    return None if (length := _read_number(stream)) < 0 else stream.read(length)
