"""Sudachi's analysis of a text, put together from its analyses of the phrases, each of which it makes only once."""

import functools
import secrets
import threading
from bisect import bisect_right
from dataclasses import dataclass
from itertools import count, pairwise, takewhile

import numpy as np
from numpy.typing import NDArray
from sudachipy import Morpheme

from kugiri.arrays import Flags, Ints, edges, ints, renumbered, spread
from kugiri.japanese.cleaning import code_points
from kugiri.japanese.phrases import NameGuard, Points, phrase_starts
from kugiri.japanese.sentences import LONGEST_SENTENCE
from kugiri.japanese.sudachi import open_dictionary
from kugiri.japanese.words import Kind, is_function_word, is_word, kind_of

SLOTS = 1 << 20
MOST_MORPHEMES, MOST_FORMS = 1_000_000, 150_000  # remembered; past either, all is forgotten

_MORPHEME = np.dtype(
    [("begin", np.int16), ("end", np.int16), ("form", np.int32), ("kind", np.int8), ("noise", bool)], align=True
)
_PHRASE = np.dtype([("key", np.int64), ("first", np.int32), ("count", np.int32)])
# Drawn afresh in each process, so that no text can be written to share another's key.
_MULTIPLIERS = np.frombuffer(secrets.token_bytes(8 * LONGEST_SENTENCE), np.int64) | 1


@dataclass(frozen=True)
class Morphemes:
    """Content words, affixes and numerals."""

    begins: Ints
    ends: Ints
    kinds: NDArray[np.int8]
    noise: Flags  # Sudachi calls it a word, but no reader would
    entries: Ints  # which of the forms is each one's
    forms: list[str]  # normalised, each once


class _Reader(threading.local):
    """A thread's own tokenizer, and the phrases that it has read. What it remembers changes no result."""

    def __init__(self, names: frozenset[str]) -> None:
        dictionary = open_dictionary(names)
        self._tokenize = dictionary.tokenizer(fields={"pos", "normalized_form"}).tokenize
        self._wanted = dictionary.pos_matcher(lambda part_of_speech: kind_of(part_of_speech) != Kind.NONE)
        parts = takewhile(bool, map(dictionary.pos_of, count()))
        self._kinds = np.array(list(map(kind_of, parts)), np.int8)
        self._guard = NameGuard(names) if names else None
        self._names = names
        self._forget()

    def _forget(self) -> None:
        self._phrases = np.zeros(SLOTS, _PHRASE)  # by the top bits of the key; a newer phrase may take a slot
        self._morphemes, self._size = np.empty(1 << 16, _MORPHEME), 0
        self._numbers: dict[str, int] = {}
        self._forms: list[str] = []
        self._noise = bytearray()

    def read(self, text: str, points: Points, breaks: Ints) -> Morphemes:
        opens = phrase_starts(points)
        if self._guard:
            opens &= ~self._guard.within_names(points)
        opens[breaks] = True
        starts = np.flatnonzero(opens)
        sizes = np.diff(starts, append=len(points))
        places = np.arange(len(points)) - np.repeat(starts, sizes)
        keys = np.add.reduceat(_MULTIPLIERS.take(places, mode="wrap") * (points + 1), starts)
        slots = (keys >> 32) & (SLOTS - 1)
        phrases = self._phrases.take(slots)
        if len(missed := np.flatnonzero(phrases["key"] != keys)):
            new_keys, first, which = np.unique(keys[missed], return_index=True, return_inverse=True)
            new = self._analyse(text, starts[missed[first]], sizes[missed[first]], new_keys)
            self._phrases[slots[missed[first]]], phrases[missed] = new, new[which]

        worded = np.flatnonzero(phrases["count"])
        counts = phrases["count"][worded]
        found, shifts = (
            self._morphemes.take(spread(phrases["first"][worded], counts)),
            np.repeat(starts[worded], counts),
        )
        used, entries = renumbered(found["form"], len(self._forms))
        forms = list(map(self._forms.__getitem__, used.tolist()))
        if self._size > MOST_MORPHEMES or len(self._forms) > MOST_FORMS:
            self._forget()
        return Morphemes(
            found["begin"] + shifts, found["end"] + shifts, found["kind"].copy(), found["noise"].copy(), entries, forms
        )

    def _analyse(self, text: str, starts: Ints, sizes: Ints, keys: Ints) -> NDArray[np.void]:
        """Sudachi is given the phrases one to a line. Nothing crosses a line break, so none sways another."""
        lines = [
            text[start : start + size].rstrip()
            for start, size in zip(starts.tolist(), np.minimum(sizes, LONGEST_SENTENCE).tolist(), strict=True)
        ]
        line_starts = edges(ints(list(map(len, lines))) + 1) + 1
        listed = "\n".join(["", *lines, ""])
        begins, ends, parts, forms = self._tokenized(listed, line_starts)

        kinds, numbers = self._kinds[parts], self._numbered(forms)
        # English function words are told by their spelling, since Sudachi turns `of` into オブ.
        dropped = (code_points(listed)[ends - 1] - ord("a") < 26) & (ends - begins <= 5)
        dropped[dropped] = [
            is_function_word(listed[a:b]) for a, b in zip(begins[dropped].tolist(), ends[dropped].tolist(), strict=True)
        ]
        owners = np.searchsorted(line_starts, begins, side="right") - 1
        found = np.empty(len(begins), _MORPHEME)
        found["begin"], found["end"] = begins - line_starts[owners], ends - line_starts[owners]
        found["form"], found["kind"] = numbers, kinds
        found["noise"] = np.frombuffer(self._noise, np.bool_)[numbers] & (kinds >= Kind.NOUN)

        phrases = np.empty(len(keys), _PHRASE)
        phrases["key"], phrases["count"] = keys, np.bincount(owners[~dropped], minlength=len(keys))
        phrases["first"] = self._size + edges(phrases["count"])[:-1]
        self._keep(found[~dropped])
        return phrases

    def _tokenized(self, listed: str, line_starts: Ints) -> tuple[Ints, Ints, Ints, list[str]]:
        """The wanted morphemes' begins, ends, parts of speech and forms."""
        begins: list[int] = []
        ends: list[int] = []
        parts: list[int] = []
        forms: list[str] = []
        calls, counts = _call_edges(line_starts), []
        for start, stop in pairwise(calls):
            found = list(filter(self._wanted, self._tokenize(listed[start : stop + 1])))
            begins += map(Morpheme.begin, found)
            ends += map(Morpheme.end, found)
            parts += map(Morpheme.part_of_speech_id, found)
            forms += map(Morpheme.normalized_form, found)
            counts.append(len(found))
        shifts = np.repeat(calls[:-1], counts)
        return ints(begins) + shifts, ints(ends) + shifts, ints(parts), forms

    def _numbered(self, forms: list[str]) -> Ints:
        new = [form for form in dict.fromkeys(forms) if form not in self._numbers]
        self._numbers.update(zip(new, range(len(self._forms), len(self._forms) + len(new)), strict=True))
        self._forms += new
        self._noise += bytes(not is_word(form) and form not in self._names for form in new)
        return ints(list(map(self._numbers.__getitem__, forms)))

    def _keep(self, found: NDArray[np.void]) -> None:
        if (size := self._size + len(found)) > len(self._morphemes):
            self._morphemes = np.concatenate([self._morphemes[: self._size], np.empty(size, _MORPHEME)])
        self._morphemes[self._size : size], self._size = found, size


def _call_edges(line_starts: Ints) -> list[int]:
    """Line breaks that part the lines into runs which Sudachi can take in one call."""
    breaks = (line_starts - 1).tolist()
    calls: list[int] = breaks[:1]
    while calls[-1] < breaks[-1]:
        calls.append(breaks[bisect_right(breaks, calls[-1] + LONGEST_SENTENCE + 1) - 1])
    return calls


_reader = functools.lru_cache(maxsize=4)(_Reader)
forget_phrases = _reader.cache_clear  # for timing a cold start


def morphemes(text: str, points: Points, breaks: Ints, names: frozenset[str]) -> Morphemes:
    """`points` are the text's. No word crosses any of the `breaks`, which are at most LONGEST_SENTENCE apart.

    The text starts and ends with phrases.MARGIN, which also parts texts that must not sway each other.
    """
    return _reader(names).read(text, points, breaks)
