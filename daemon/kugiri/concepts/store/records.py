"""A learned word's record: a small sample of its contexts, from which any model can make its vector.

A context is a row of little-endian 32-bit numbers: its sentence's fingerprint, its source, its post's tag (two
numbers), and the hashes of the sentence's words, padded with zeros. A record is such rows, oldest first.

A provisional record is for a word that has no context yet. It is one row with the fingerprint 0 and the words nearby,
followed by the hash of a model's name and a vector in that model's space.
"""

import hashlib
import zlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from kugiri.arrays import Floats

Contexts = NDArray[np.uint32]  # contexts × COLUMNS

CONTEXT_WORDS = 32
FINGERPRINT, SOURCE, POST, WORDS = 0, 1, slice(2, 4), slice(4, None)
COLUMNS = 4 + CONTEXT_WORDS
CONTEXT_BYTES = 4 * COLUMNS
TAG_BYTES = 8
PROVISIONAL = bytes(4)
NO_SOURCE = 0  # of a context that was learned before sources were kept

MAX_CONTEXTS = 32
CONTEXTS_A_SOURCE = 12  # where other sources use the word too
_FULL_BYTES = MAX_CONTEXTS * CONTEXT_BYTES
_PASSED_OVER = 0b110  # a full record takes one sentence in four: those whose fingerprint has neither of these bits


def tag_of(name: str) -> bytes:
    """A short stand-in for a post's id."""
    return hashlib.blake2b(name.encode(), digest_size=TAG_BYTES).digest()


def as_contexts(data: bytes) -> Contexts:
    return np.frombuffer(data, "<u4").reshape(-1, COLUMNS)


def context(fingerprint: int, source: int, post: bytes, hashes: Iterable[int]) -> bytes:
    words = np.fromiter(hashes, "<u4")[:CONTEXT_WORDS].tobytes()
    return (np.array([fingerprint, source], "<u4").tobytes() + post + words).ljust(CONTEXT_BYTES, b"\0")


def provisional_record(model_name: str, vector: Floats, post: bytes, nearby: Iterable[int]) -> bytes:
    return context(0, NO_SOURCE, post, nearby) + _model_mark(model_name) + vector.astype("<f2").tobytes()


def provisional_vector(record: bytes, model_name: str) -> Floats | None:
    """The vector in a provisional record, if this model made it."""
    if not record.startswith(_model_mark(model_name), CONTEXT_BYTES):
        return None
    return np.frombuffer(record, "<f2", offset=CONTEXT_BYTES + 4).astype(np.float32)


def contexts_in(record: bytes) -> bytes:
    return record[:CONTEXT_BYTES] if record.startswith(PROVISIONAL) else record


def posts_in(record: bytes) -> list[bytes]:
    """The tag of each context's post."""
    return [record[at + 8 : at + 16] for at in range(0, len(contexts_in(record)), CONTEXT_BYTES)]


def is_well_formed(record: bytes) -> bool:
    if record.startswith(PROVISIONAL):
        return len(record) > CONTEXT_BYTES + 4 and len(record) % 2 == 0
    return 0 < len(record) <= _FULL_BYTES and len(record) % CONTEXT_BYTES == 0


def extended(record: bytes, contexts: bytes) -> bytes:
    """The record after it has been offered these contexts, in order. `extended` in base.lua must agree."""
    if not contexts or contexts.startswith(PROVISIONAL):
        return record or contexts
    if not record or record.startswith(PROVISIONAL):
        record, contexts = contexts[:CONTEXT_BYTES], contexts[CONTEXT_BYTES:]
    for at in range(0, len(contexts), CONTEXT_BYTES):
        if (contexts[at] & _PASSED_OVER and len(record) == _FULL_BYTES) or record.find(contexts[at : at + 4]) >= 0:
            continue
        if len(record) >= CONTEXTS_A_SOURCE * CONTEXT_BYTES:
            record = _with_room(record, contexts[at + 4 : at + 8])
        record += contexts[at : at + CONTEXT_BYTES]
    return record


def without_post(record: bytes, post: bytes) -> bytes:
    kept = [at * CONTEXT_BYTES for at, owner in enumerate(posts_in(record)) if owner != post]
    if record.startswith(PROVISIONAL):
        return record if kept else b""
    return b"".join(record[at : at + CONTEXT_BYTES] for at in kept)


def _with_room(record: bytes, source: bytes) -> bytes:
    """The oldest context goes. But beside rivals, a source that has its share takes only from one that has more."""
    sources, own = memoryview(record).cast("I")[SOURCE::COLUMNS].tolist(), memoryview(source).cast("I")[0]
    held = sources.count(own)
    if CONTEXTS_A_SOURCE <= held < len(sources) - sources.count(NO_SOURCE):
        rival = max(set(sources) - {own, NO_SOURCE}, key=sources.count)
        at = sources.index(rival if sources.count(rival) > held + 1 else own) * CONTEXT_BYTES
        return record[:at] + record[at + CONTEXT_BYTES :]
    return record[CONTEXT_BYTES:] if len(record) == _FULL_BYTES else record


def _model_mark(name: str) -> bytes:
    return zlib.crc32(name.encode()).to_bytes(4, "little")
