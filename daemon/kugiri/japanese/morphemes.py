"""Sudachi, asked for as little as will do."""

import functools
import threading
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path

import numpy as np
import sudachidict_core
from numpy.typing import NDArray
from sudachipy import Config, Dictionary, Morpheme, Tokenizer

from kugiri.arrays import Ints, ints, renumbered
from kugiri.japanese.sentences import LONGEST_SENTENCE
from kugiri.japanese.words import Kind, kind_of

_REMEMBERED_ENTRIES = 80_000
_FIRST_SHARED_ID = 0x0FFFFFFF  # Sudachi's ids from here up stand for any word that its dictionary lacks


@dataclass(frozen=True)
class Morphemes:
    """Content words, affixes and numerals."""

    begins: Ints
    ends: Ints
    entries: Ints  # which of the forms and kinds is each one's
    forms: list[str]  # normalised
    kinds: NDArray[np.int8]


class _Sudachi:
    def __init__(self) -> None:
        # The plugins left out join numerals, skip readings in brackets and fold long vowels, for a fifth of the time.
        plugins = "com.worksap.nlp.sudachi."
        noun = ["名詞", "普通名詞", "一般", "*", "*", "*"]
        self._dictionary = Dictionary(
            config=Config(
                inputTextPlugin=[{"class": plugins + "DefaultInputTextPlugin"}],
                pathRewritePlugin=[{"class": plugins + "JoinKatakanaOovPlugin", "oovPOS": noun, "minLength": 3}],
            )
        )
        self.wanted = self._dictionary.pos_matcher(lambda part_of_speech: kind_of(part_of_speech) != Kind.NONE)
        kinds: list[Kind] = []
        while part_of_speech := self._dictionary.pos_of(len(kinds)):
            kinds.append(kind_of(part_of_speech))
        self.kinds = np.array(kinds, np.int8)

    def tokenizer(self) -> Tokenizer:
        return self._dictionary.tokenizer(fields={"pos", "normalized_form"})


class _Reader(threading.local):
    """A thread's own tokenizer, and the dictionary entries that it has met: their forms are slow to fetch."""

    def __init__(self, sudachi: _Sudachi) -> None:
        self._sudachi, self._tokenize = sudachi, sudachi.tokenizer().tokenize
        self._forget()

    def _forget(self) -> None:
        self._numbers: dict[int, int] = {}
        self._forms: list[str] = []
        self._parts_of_speech: list[int] = []

    def read(self, text: str, spans: Iterable[tuple[int, int]]) -> Morphemes:
        if len(self._forms) > _REMEMBERED_ENTRIES:
            self._forget()
        begins: list[int] = []
        ends: list[int] = []
        numbers: list[int] = []
        shifts, sizes = [], []
        for begin, end in spans:
            found = list(filter(self._sudachi.wanted, self._tokenize(text[begin:end])))
            begins += map(Morpheme.begin, found)
            ends += map(Morpheme.end, found)
            numbers += self._numbered(found)
            shifts.append(begin)
            sizes.append(len(found))
        used, entries = renumbered(ints(numbers), len(self._forms))
        forms = list(map(self._forms.__getitem__, used.tolist()))
        parts = list(map(self._parts_of_speech.__getitem__, used.tolist()))
        shift = np.repeat(ints(shifts), ints(sizes))
        return Morphemes(ints(begins) + shift, ints(ends) + shift, entries, forms, self._sudachi.kinds[ints(parts)])

    def _numbered(self, found: list[Morpheme]) -> list[int]:
        numbers, at = list(map(self._numbers.get, map(Morpheme.word_id, found), repeat(-1))), -1
        for _ in range(numbers.count(-1)):
            morpheme = found[at := numbers.index(-1, at + 1)]
            numbers[at] = len(self._forms)
            self._forms.append(morpheme.normalized_form())
            self._parts_of_speech.append(morpheme.part_of_speech_id())
            if (word_id := morpheme.word_id()) < _FIRST_SHARED_ID:
                self._numbers[word_id] = numbers[at]
        return numbers


@functools.cache
def _reader() -> _Reader:
    return _Reader(_Sudachi())


def morphemes(text: str, spans: Iterable[tuple[int, int]]) -> Morphemes:
    """Those within the spans, none of which is longer than LONGEST_SENTENCE."""
    return _reader().read(text, spans)


def pieces(starts: list[int], end: int) -> Iterator[tuple[int, int]]:
    """Runs of a post's whole sentences that Sudachi can take in one call. Only white space falls between them."""
    first = 0
    while first < len(starts):
        limit = starts[first] + LONGEST_SENTENCE
        following = len(starts) if end <= limit else max(bisect_right(starts, limit) - 1, first + 1)
        yield starts[first], min(limit, starts[following] if following < len(starts) else end)
        first = following


def dictionary_version() -> str:
    """From the name of its install folder: importing importlib.metadata would slow every start."""
    installs = Path(sudachidict_core.__file__).parent.parent.glob("[sS]udachi[dD]ict_core-*.dist-info")
    return next((install.stem.rpartition("-")[2] for install in installs), "unknown")
