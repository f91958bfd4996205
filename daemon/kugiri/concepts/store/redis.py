"""A store that workers share. docs/formats.md describes its keys."""

import logging
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from redis.client import Pipeline

from kugiri.arrays import Flags, Ints
from kugiri.concepts.store import contract
from kugiri.concepts.store.connection import Connection
from kugiri.concepts.store.contract import COUNT_SLOTS, Frequencies, Lesson, StoreStats, slots_and_checks
from kugiri.concepts.store.records import MAX_CONTEXTS
from kugiri.errors import FormatError, StoreUnavailableError

FORMAT = "1"
PREFIX = "kugiri:"
FREQUENCY_SECONDS = 3
STAGING_SECONDS = 3600  # what a killed import leaves behind expires after this

_NAMES = ("meta", "records", "worth", "marks", "sentences", "counts", "older-counts")
KEYS = META, RECORDS, WORTH, DIGESTS, SENTENCES, COUNTS, OLDER_COUNTS = [PREFIX + name for name in _NAMES]
_KEY_TYPES = (b"hash", b"hash", b"zset", b"zset", b"string", b"string", b"string")

_LEARN, _RECOGNISE = (Path(__file__).with_name(f"{name}.lua").read_bytes() for name in ("learn", "recognise"))
_HOLDS = """local found = {}
for i, word in ipairs(cmsgpack.unpack(ARGV[1])) do found[i] = redis.call('HEXISTS', KEYS[1], word) end
return table.concat(found)"""
_RECORDS = """local found = {}
for i, word in ipairs(cmsgpack.unpack(ARGV[1])) do found[i] = redis.call('HGET', KEYS[1], word) or '' end
return found"""
_SWAP = """local count = #KEYS / 2
redis.call('HSET', KEYS[count + 1], 'format', ARGV[1], 'epoch', ARGV[2])
for i = 1, count do
  redis.call('UNLINK', KEYS[i])
  if redis.call('PERSIST', KEYS[count + i]) == 1 then redis.call('RENAME', KEYS[count + i], KEYS[i]) end
end"""

logger = logging.getLogger(__name__)


def _packed(values: Any) -> bytes:
    """One argument for a script, in place of thousands. Lua's MessagePack knows strings but not bytes."""
    return msgspec.msgpack.encode(values)


def _strings(values: Sequence[bytes]) -> list[str]:
    return list(map(bytes.decode, values))


def _pairs(slots: Ints, values: Ints) -> bytes:
    return np.stack([slots, values], axis=1).astype("<u4").tobytes()


def _flags(digits: bytes) -> Flags:
    found: Flags = np.frombuffer(digits, np.uint8) == ord("1")
    return found


class RedisStore:
    def __init__(self, url: str, max_words: int) -> None:
        self._connection = Connection(url)
        self.name = self._connection.name
        self._max_words = max_words
        self._epoch: bytes | None = None
        self._types_checked = False
        self._frequencies: Frequencies | None = None
        self._frequencies_read_at = 0.0

    def ask(self, request: Callable[[Pipeline], object]) -> list[Any]:
        """One round trip, which also checks that the base is still the one we know."""
        with self._connection.explaining_errors():
            if not self._types_checked:
                self._check_types()
            pipeline = self._connection.client.pipeline(transaction=False)
            pipeline.hmget(META, ["format", "epoch"])
            request(pipeline)
            (found, epoch), *answers = pipeline.execute()
        self._check_format(found)
        if self._epoch is not None and epoch != self._epoch:
            logger.warning("%s was emptied or replaced: what it had learned is gone, and learning restarts", self.name)
            self._frequencies = None
        self._epoch = epoch
        return answers

    def _check_format(self, found: Any) -> None:
        if found not in (None, FORMAT.encode()):
            raise FormatError(
                f"the concept base in {self.name} has format {found.decode(errors='replace')[:20]!r}, "
                f"and this kugiri reads {FORMAT}: upgrade kugiri"
            )

    def _check_types(self) -> None:
        """A key of the wrong type would stop a script between two of its writes."""
        client = self._connection.client
        self._check_format(client.hget(META, "format"))
        for key, expected in zip(KEYS, _KEY_TYPES, strict=True):
            if client.type(key) not in (expected, b"none"):
                raise FormatError(f"the concept base in {self.name} is damaged: {key} is not a {expected.decode()}")
        self._types_checked = True

    def _run(self, script: str | bytes, keys: Sequence[str], *arguments: bytes) -> Any:
        return self.ask(lambda pipeline: pipeline.execute_command("EVAL", script, len(keys), *keys, *arguments))[0]  # type: ignore[no-untyped-call]

    def holds(self, words: Sequence[str]) -> list[bool]:
        found: list[bool] = _flags(self._run(_HOLDS, [RECORDS], _packed(words))).tolist()
        return found

    def records(self, words: Sequence[str]) -> list[bytes]:
        found: list[bytes] = self._run(_RECORDS, [RECORDS], _packed(words))
        return found

    def recognises(self, digests: Sequence[bytes], fingerprints: Ints) -> tuple[Flags, Flags]:
        arguments = _packed(_strings(digests)), _pairs(*slots_and_checks(fingerprints))
        posts, sentences = self._run(_RECOGNISE, [DIGESTS, SENTENCES], *arguments)
        return _flags(posts), _flags(sentences)

    def learn(self, lesson: Lesson) -> bool:
        limits = {
            "format": FORMAT,
            "epoch": secrets.token_hex(8),
            "now": int(time.time()),
            "digest_seconds": contract.DIGEST_SECONDS,
            "digests": contract.MAX_DIGESTS,
            "words": self._max_words,
            "contexts": MAX_CONTEXTS,
            "generation": contract.COUNTS_A_GENERATION,
        }
        lists = _strings(lesson.digests), lesson.words, _strings(lesson.evidence), lesson.uses
        fingerprints, counts = _pairs(*slots_and_checks(lesson.fingerprints)), _pairs(lesson.count_slots, lesson.counts)
        arguments = msgspec.json.encode(limits), b"".join(map(_packed, lists)), fingerprints, counts
        return bool(self._run(_LEARN, KEYS, *arguments))

    def frequencies(self) -> Frequencies:
        if self._frequencies is None or time.monotonic() - self._frequencies_read_at > FREQUENCY_SECONDS:
            counts = np.zeros(COUNT_SLOTS, np.int64)
            for packed in self.ask(lambda pipeline: pipeline.mget(COUNTS, OLDER_COUNTS))[0]:
                generation = np.frombuffer(packed or b"", ">u4", min(len(packed or b"") // 4, COUNT_SLOTS))
                counts[: len(generation)] += generation
            self._frequencies, self._frequencies_read_at = Frequencies(counts, int(counts.sum())), time.monotonic()
        return self._frequencies

    def stats(self) -> StoreStats:
        def request(pipeline: Pipeline) -> None:
            pipeline.hlen(RECORDS)
            pipeline.hget(META, "posts")
            for key in KEYS:
                pipeline.memory_usage(key, samples=100)

        words, posts, *sizes = self.ask(request)
        return StoreStats(words, int(posts or 0), sum(size or 0 for size in sizes))

    def scan(self, sorted_set: str) -> Iterator[dict[str, float]]:
        """A sorted set in parts, without blocking Redis. A member may come twice."""
        cursor = 0
        while True:
            cursor, members = self.ask(partial(Pipeline.zscan, name=sorted_set, cursor=cursor, count=2_000))[0]
            yield {member.decode(): score for member, score in members}
            if not cursor:
                return

    @contextmanager
    def replacement(self) -> Iterator[dict[str, str]]:
        """For each key, another to write and to let expire. They replace the base at once, unless the block raises."""
        epoch = secrets.token_hex(8)
        staged = {key: f"{key}:import-{epoch}" for key in KEYS}
        try:
            yield staged
            self._run(_SWAP, [*staged, *staged.values()], FORMAT.encode(), epoch.encode())
            self._epoch = self._frequencies = None
        finally:
            with suppress(StoreUnavailableError):
                self.ask(lambda pipeline: pipeline.unlink(*staged.values()))
