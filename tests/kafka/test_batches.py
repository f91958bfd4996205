import tracemalloc

import pytest
from aiokafka.record.default_records import DefaultRecordBatch, DefaultRecordBatchBuilder
from aiokafka.record.memory_records import MemoryRecords
from hypothesis import given, settings
from hypothesis import strategies as st

from kugiri.kafka import batches
from kugiri.kafka.batches import BoundedBatches
from kugiri.kafka.messages import UNREAD

CODECS = {name: getattr(DefaultRecordBatch, f"CODEC_{name.upper()}") for name in ("gzip", "snappy", "lz4", "zstd")}
FIELD = st.none() | st.binary(max_size=200)
RECORD = st.tuples(st.integers(0, 2**41), FIELD, FIELD, st.lists(st.tuples(st.text(max_size=5), FIELD), max_size=3))


def packed(codec, records):
    builder = DefaultRecordBatchBuilder(2, CODECS[codec], False, -1, -1, -1, 1 << 30)
    for offset, record in enumerate(records):
        builder.append(offset, *record)
    return bytes(builder.build())


def read(reader):
    found = []
    while reader.has_next():
        found += [(r.offset, r.timestamp, r.key, r.value, list(r.headers)) for r in reader.next_batch()]
    return found


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.sampled_from(list(CODECS)), st.lists(RECORD, min_size=1, max_size=5), st.integers(0, 70))
def test_it_reads_what_aiokafka_reads_and_leaves_a_batch_that_was_cut_short(codec, records, cut):
    batch = packed(codec, records)
    data = batch * 2 + batch[: min(cut, len(batch) - 1)]
    assert read(BoundedBatches(data)) == read(MemoryRecords(data))


@pytest.mark.parametrize("codec", CODECS)
@pytest.mark.parametrize("beyond_the_room", [False, True])
def test_a_huge_record_is_marked_and_not_held_and_no_offset_goes_missing(codec, beyond_the_room, monkeypatch):
    monkeypatch.setattr(batches, "TOPIC_MESSAGE_BYTES", 100_000)
    if beyond_the_room:
        monkeypatch.setattr(batches, "UNPACKED_BYTES", 1 << 20)
        monkeypatch.setattr(batches, "SKIPPED_BYTES", 1 << 20)
    data = packed(codec, [(1, b"a", b"first", []), (2, b"huge", bytes(20 << 20), []), (3, b"c", b"last", [])])

    tracemalloc.start()
    found = read(BoundedBatches(data))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    unread = [(UNREAD, b"true")]
    last = (2, 3, None, b"", unread) if beyond_the_room else (2, 3, b"c", b"last", [])
    assert found == [(0, 1, b"a", b"first", []), (1, 2, b"huge", b"", unread), last]
    assert peak < 6 << 20
