"""The store that workers share."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from kugiri.concepts.store.connection import RedisConnection
from kugiri.concepts.store.contract import Lesson, StoreStats
from kugiri.concepts.store.copying import claim_format, upgrade_in_place
from kugiri.concepts.store.counts import WordCounts
from kugiri.concepts.store.keyspace import VERSION_BYTES, Keyspace, new_epoch, packed
from kugiri.errors import FormatError
from kugiri.model.model import word_hashes

log = logging.getLogger(__name__)

LOG_BYTES = 4 << 20  # a longer log of count changes is folded into the table
_YES = ord("1")


class OvertakenError(Exception):
    """A lesson was refused, since one of the `required_versions` is no longer the one that is kept."""


class RedisStore:
    def __init__(self, url: str, max_words: int) -> None:
        self.connection = RedisConnection(url)
        self.counts = WordCounts()
        self.required_versions: Mapping[bytes, bytes] = {}  # by tag: what `versions` must give, for `learn` to learn
        self._base, self._max_words = Keyspace(self.connection), max_words
        self._is_open = False
        self._counts_place: tuple[bytes, int] = b"", -1  # the base that `counts` is a copy of, and how far in its log
        self._written_epoch = b""

    def holds(self, words: Sequence[str]) -> list[bool]:
        return [flag == _YES for flag in self._run("holds", packed(words))]

    def records(self, words: Sequence[str]) -> list[bytes]:
        found: list[bytes] = self._run("records", packed(words))
        return found

    def recognises(self, digests: Sequence[bytes]) -> list[bool]:
        flags, news = self._run("recognises", *self._counts_place, b"".join(digests))
        self._update_counts(*news[:3])
        return [flag == _YES for flag in flags]

    def learn(self, lesson: Lesson) -> list[bytes] | None:
        marks = b"".join(post.tag + post.digest + bytes([post.teaches]) for post in lesson.posts)
        lists = packed([lesson.words, list(map(len, lesson.contexts)), lesson.uses])
        required = b"".join(tag + version for tag, version in self.required_versions.items())
        parts = required, marks, lists, b"".join(lesson.contexts), lesson.count_changes
        if not (answer := self._run("learn", *self._counts_place, new_epoch(), self._max_words, *parts)):
            return None
        if answer == b"overtaken":
            raise OvertakenError
        found: list[bytes] = answer[0]
        table, changes, position, log_bytes = answer[1]
        self._update_counts(table, changes, position)
        if log_bytes > LOG_BYTES:
            self._run("fold_counts", *self._counts_place, self.counts.to_bytes())
        if self._written_epoch != self._base.epoch:
            claim_format(self.connection)
            self._written_epoch = self._base.epoch
        return found

    def stats(self) -> StoreStats:
        words, posts, *_ = self._run("summary")
        return StoreStats(words, posts, self._base.memory_usage())

    def forget(self, words: Sequence[str]) -> int:
        """Removes the words, as entries and from all contexts. Gives how many other words had them in a context."""
        hashes, cursor, changed = word_hashes(words).astype("<u4").tobytes(), None, 0
        while cursor != b"0":
            cursor, count = self._run("forget", cursor or 0, packed(words), hashes)
            changed += count
        return changed

    def versions(self, tags: Sequence[bytes]) -> list[bytes]:
        """What `swap_versions` last kept under each tag; empty if nothing."""
        found: list[bytes] = self._run("versions", b"".join(tags))
        return found

    def swap_versions(self, changes: Mapping[bytes, tuple[bytes, bytes]]) -> bool:
        """Takes each tag from its first value to its second. If one has another value, none changes: False."""
        joined = b"".join(tag + (old or bytes(VERSION_BYTES)) + new for tag, (old, new) in changes.items())
        return bool(self._run("swap_versions", new_epoch(), joined))

    def _run(self, operation: str, *arguments: bytes | str | int) -> Any:
        if not self._is_open:
            self._base.check_types()
            upgrade_in_place(self._base)
            self._is_open = True
        epoch = self._base.epoch
        answer = self._base.run(operation, *arguments)
        if epoch and epoch != self._base.epoch:
            log.warning(
                "%s was emptied or replaced, or evicted keys: what it had learned is gone, and learning restarts",
                self.connection.name,
            )
        return answer

    def _update_counts(self, table: bytes | None, changes: bytes, position: int) -> None:
        try:
            if table is not None:
                self.counts = WordCounts(table)
            if changes:
                self.counts.apply(changes)
        except (ValueError, IndexError):
            raise FormatError(f"the concept base in {self.connection.name} is damaged: see its word counts") from None
        self._counts_place = self._base.epoch, position
