"""A concept base's keys in Redis, and the one script that works on them. docs/formats.md describes the keys."""

import hashlib
import secrets
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from redis.exceptions import NoScriptError, ResponseError

from kugiri.concepts.store import contract, records
from kugiri.concepts.store.connection import RedisConnection
from kugiri.errors import FormatError

FORMAT = 2
PREFIX = "kugiri:{base}:"  # the braces keep all the keys on one node of a cluster, as a script needs
TYPES = {
    "meta": "hash",
    "records": "hash",
    "worth": "zset",
    "taught": "zset",
    "texts": "hash",
    "posts": "hash",
    "versions": "hash",
    "counts": "string",
    "count-log": "string",
}
VERSION_BYTES = 24
MAP_ENTRY_BYTES = {"texts": 16, "posts": 16, "versions": records.TAG_BYTES + VERSION_BYTES}
BUCKET_ENTRIES = 128  # so a map remembers about the last 8 million posts
STAGING_SECONDS = 3600  # what a killed import leaves behind expires after this

_SETTINGS = {
    "format": f"'{FORMAT}'",
    "context_bytes": records.CONTEXT_BYTES,
    "contexts": records.MAX_CONTEXTS,
    "contexts_a_source": records.CONTEXTS_A_SOURCE,
    "probation": contract.PROBATION,
    "established_share": contract.ESTABLISHED_SHARE,
    "version_bytes": MAP_ENTRY_BYTES["versions"],
    "bucket_entries": BUCKET_ENTRIES,
    "staging_seconds": STAGING_SECONDS,
}
_SCRIPT = "local settings = {{{}}}\n{}".format(
    ", ".join(f"{name} = {value}" for name, value in _SETTINGS.items()),
    Path(__file__).with_name("base.lua").read_text(encoding="utf-8"),
)
_SCRIPT_HASH = hashlib.sha1(_SCRIPT.encode(), usedforsecurity=False).hexdigest()

packed = msgspec.msgpack.encode  # one argument in place of thousands; Lua's MessagePack knows strings but not bytes


def new_epoch() -> str:
    return secrets.token_hex(8)


class Keyspace:
    """The base itself, or with a `suffix` a draft of one."""

    def __init__(self, connection: RedisConnection, suffix: str = "") -> None:
        self.connection = connection
        self.keys = {name: PREFIX + name + suffix for name in TYPES}
        self.epoch = b""  # as of the last call. It is empty while there is no base, and each new base has its own.
        self._key_names = [key.encode() for key in self.keys.values()]

    def run(self, operation: str, *arguments: bytes | str | float, more_keys: Sequence[str] = ()) -> Any:
        """Calls one of base.lua's operations."""
        rest = len(self.keys) + len(more_keys), *self._key_names, *more_keys, operation, *arguments
        with self.connection.client():
            try:
                found, self.epoch, answer = self.connection.call("EVALSHA", _SCRIPT_HASH, *rest)
            except NoScriptError:
                found, self.epoch, answer = self.connection.call("EVAL", _SCRIPT, *rest)
        if found != b"%d" % FORMAT:
            raise FormatError(
                f"the concept base in {self.connection.name} has format {found.decode(errors='replace')[:20]!r}, "
                f"and this kugiri reads up to {FORMAT}: upgrade kugiri"
            )
        return answer

    def check_types(self) -> None:
        """A key of the wrong type would stop the script between two of its writes."""
        with self.connection.client() as client:
            for name, key in self.keys.items():
                if client.type(key).decode() not in (TYPES[name], "none"):
                    what = f"the concept base in {self.connection.name}"
                    raise FormatError(f"{what} is damaged: {key} is not a {TYPES[name]}")

    def map_entries(self, name: str) -> Iterator[bytes]:
        """A few thousand at a time, joined. An entry may come twice."""
        cursor = None
        while cursor != 0:
            with self.connection.client() as client:
                cursor, buckets = client.hscan(self.keys[name], cursor or 0, count=100)
            if buckets:
                yield b"".join(buckets.values())

    def memory_usage(self) -> int:
        """0 where the command is disabled, as it is on some managed services."""
        with self.connection.client() as client, suppress(ResponseError):
            return sum(client.memory_usage(key, samples=100) or 0 for key in self.keys.values())
        return 0

    def delete(self) -> None:
        with self.connection.client() as client:
            client.unlink(*self.keys.values())
