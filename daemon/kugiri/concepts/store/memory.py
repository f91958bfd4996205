"""A store that lasts as long as its process. base.lua does the same in Redis."""

import heapq
import math
from collections import OrderedDict
from collections.abc import Sequence
from itertools import islice, repeat
from typing import TypeVar

from kugiri.concepts.store.contract import BLANK, ESTABLISHED_SHARE, PROBATION, Lesson, PostMark, StoreStats
from kugiri.concepts.store.counts import WordCounts
from kugiri.concepts.store.records import CONTEXT_BYTES, PROVISIONAL, extended, without_post

Value = TypeVar("Value")

MAX_POSTS = 200_000  # that are remembered as learned


class MemoryStore:
    def __init__(self, max_words: int) -> None:
        self.counts = WordCounts()
        self._max_words = max_words
        self._records: dict[str, bytes] = {}
        self._on_probation: OrderedDict[str, float] = OrderedDict()  # worths; the first is the oldest and the least
        self._established: dict[str, float] = {}
        self._clock = 0.0
        self._teachers: dict[bytes, bytes] = {}  # for each learned text's digest, the tag of the post that taught it
        self._posts: dict[bytes, tuple[bytes, str]] = {}  # for each tag, the post's digest and its lesson's words
        self._learned = 0

    def holds(self, words: Sequence[str]) -> list[bool]:
        return list(map(self._records.__contains__, words))

    def records(self, words: Sequence[str]) -> list[bytes]:
        return list(map(self._records.get, words, repeat(b"")))

    def recognises(self, digests: Sequence[bytes]) -> list[bool]:
        return list(map(self._teachers.__contains__, digests))

    def learn(self, lesson: Lesson) -> list[bytes] | None:
        if any(post.teaches and post.digest in self._teachers for post in lesson.posts):
            return None
        words = "\t".join(lesson.words)
        for post in lesson.posts:
            self._mark(post, words)
        self._teachers, self._posts = _newest(self._teachers), _newest(self._posts)
        self._add_words(lesson)
        self.counts.apply(lesson.count_changes)
        return self.records(lesson.words)

    def stats(self) -> StoreStats:
        return StoreStats(len(self._records), self._learned, sum(map(len, self._records.values())))

    def _mark(self, post: PostMark, words: str) -> None:
        if (earlier := self._posts.get(post.tag)) and earlier[0] != post.digest:
            self._withdraw(post.tag, *self._posts.pop(post.tag))
        if post.teaches:
            self._teachers[post.digest] = post.tag
            self._learned += 1
        if post.digest != BLANK and (post.teaches or post.tag not in self._posts):
            self._posts[post.tag] = post.digest, words

    def _withdraw(self, tag: bytes, digest: bytes, words: str) -> None:
        if self._teachers.get(digest) == tag:
            del self._teachers[digest]
            self._learned -= 1
        for word in words.split("\t"):
            if tag in self._records.get(word, b""):
                self._records[word] = without_post(self._records[word], tag)
                if not self._records[word]:
                    self._forget(word)

    def _add_words(self, lesson: Lesson) -> None:
        records, on_probation, established, clock = self._records, self._on_probation, self._established, self._clock
        before = len(records)
        for word, contexts, uses in zip(lesson.words, lesson.contexts, lesson.uses, strict=True):
            if word not in records:
                if contexts:
                    records[word] = contexts if len(contexts) == CONTEXT_BYTES else extended(b"", contexts)
                    if uses > 1:
                        established[word] = clock + math.log(uses)
                    else:
                        on_probation[word] = clock - PROBATION
            elif uses and not contexts.startswith(PROVISIONAL):
                records[word] = extended(records[word], contexts)
                worth = established[word] if word in established else on_probation.pop(word) + PROBATION
                established[word] = clock + math.log(uses + math.exp(worth - clock))
        self._clock += (len(records) - before) / self._max_words
        self._make_room()

    def _make_room(self) -> None:
        if (excess := len(self._established) - math.ceil(self._max_words * ESTABLISHED_SHARE)) > 0:
            # Finding the least worthy takes a pass over them all, so make room for a while.
            for word in heapq.nsmallest(
                excess + self._max_words // 100, self._established, self._established.__getitem__
            ):
                self._forget(word)
        if (excess := len(self._records) - self._max_words) > 0:
            for word in list(islice(self._on_probation, excess)):
                self._forget(word)

    def _forget(self, word: str) -> None:
        del self._records[word]
        self._on_probation.pop(word, None)
        self._established.pop(word, None)


def _newest(entries: dict[bytes, Value]) -> dict[bytes, Value]:
    if len(entries) <= MAX_POSTS * 1.1:
        return entries
    return dict(islice(entries.items(), len(entries) - MAX_POSTS, None))
