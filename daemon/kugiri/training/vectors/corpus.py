"""A corpus read once, as a stream, and kept on disk as word numbers."""

import copy
import tempfile
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from typing import Self

import numpy as np

from kugiri.arrays import Flags, Ints, numbered, owners, ranks
from kugiri.japanese.analysis import analyse
from kugiri.posts.groups import grouped, mapped
from kugiri.posts.post import Post


@dataclass(frozen=True)
class Chunk:
    """Some posts in a row."""

    ids: Ints
    word_counts: Ints  # of each sentence
    sentence_counts: Ints  # of each post

    def windows_of_words(self, size: int) -> Ints:
        """Numbers the runs of `size` sentences, none of which crosses from one post to the next."""
        opens = ranks(owners(self.sentence_counts)) % size == 0
        return np.repeat(np.cumsum(opens) - 1, self.word_counts)


def _number_words(posts: list[Post]) -> tuple[list[str], Chunk]:
    analysis = analyse(posts, {})
    words, ids = numbered(analysis.unlisted.tolist())
    return words, Chunk(ids, analysis.word_counts, analysis.sentence_counts)


class Corpus:
    """Memory grows with the vocabulary, not with the text."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._chunks = 0
        self._left_out: Ints = np.zeros(0, np.int64)
        self._private: Flags | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    @property
    def words(self) -> list[str]:
        return list(self._numbers)

    def read(self, posts: Iterable[Post], jobs: int) -> None:
        self._file.seek(0, 2)
        for _, (words, chunk) in mapped(_number_words, grouped(posts), jobs):
            numbers = np.array([self._numbers.setdefault(word, len(self._numbers)) for word in words], np.int32)
            for column in numbers[chunk.ids], chunk.word_counts, chunk.sentence_counts:
                np.save(self._file, column.astype(np.int32))
            self._chunks += 1

    def forget_private_words(self, owners_of_posts: Sequence[int]) -> None:
        """Leaves out each word that one owner alone uses. A post that is anyone's to quote has the owner -1."""
        if max(owners_of_posts, default=-1) < 0:
            return
        lowest, highest = np.full(len(self._numbers), len(owners_of_posts)), np.full(len(self._numbers), -1)
        first = 0
        for chunk in self:
            own = np.array(owners_of_posts[first : first + len(chunk.sentence_counts)], np.int64)
            users = np.repeat(np.repeat(own, chunk.sentence_counts), chunk.word_counts)
            np.minimum.at(lowest, chunk.ids, users)
            np.maximum.at(highest, chunk.ids, users)
            first += len(own)
        self._private = (lowest == highest) & (lowest >= 0)

    def without(self, posts: Set[int]) -> Self:
        """A view in which the posts with these numbers have no words."""
        view = copy.copy(self)
        view._left_out = np.array(sorted(posts), np.int64)
        return view

    def __iter__(self) -> Iterator[Chunk]:
        self._file.seek(0)
        first = 0
        for _ in range(self._chunks):
            ids, word_counts, sentence_counts = (np.load(self._file).astype(np.int64) for _ in range(3))
            kept = np.repeat(~np.isin(first + np.arange(len(sentence_counts)), self._left_out), sentence_counts)
            first += len(sentence_counts)
            words = np.repeat(kept, word_counts)
            if self._private is not None:
                words &= ~self._private[ids]
            yield Chunk(ids[words], np.bincount(owners(word_counts)[words], minlength=len(kept)), sentence_counts)
