"""Sudachi's analysis of a text, put together from its analyses of the phrases, each of which it makes only once."""

import functools
import os
import threading
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count, pairwise, takewhile

import numpy as np
from numpy.typing import NDArray
from sudachipy import Morpheme

from kugiri.arrays import Flags, Ints, appended, edges, firsts, ints, run_numbers, run_sizes, spread
from kugiri.japanese.cleaning import Points, code_points
from kugiri.japanese.forms import Forms
from kugiri.japanese.phrases import NameGuard, phrase_starts
from kugiri.japanese.sentences import LONGEST_SENTENCE
from kugiri.japanese.sudachi import open_dictionary
from kugiri.japanese.words import Kind, is_function_word, kind_of

SLOTS = 1 << 20
MOST_MORPHEMES, MOST_FORMS = 1_000_000, 150_000  # remembered; past either, all is forgotten

_CHARS_A_CALL = 500  # with more, Sudachi's lattice outgrows the processor's cache
_COUNT_BITS = 24  # where a phrase's morphemes are kept is one number: the first one's place, and then how many
# Drawn afresh in each process, so that no text can be written to share another's key.
_MULTIPLIERS = np.frombuffer(os.urandom(8 * LONGEST_SENTENCE), np.int64) | 1


@dataclass(frozen=True)
class Morphemes:
    """Content words, affixes and numerals."""

    begins: Ints
    ends: Ints
    kinds: NDArray[np.int8]
    noise: Flags  # Sudachi calls it a word, but no reader would
    rows: Ints  # in the vocabulary, or UNLISTED
    numbers: Ints  # which of the forms is each one's
    forms: NDArray[np.object_]  # normalised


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
        # A key, and where its morphemes are kept. Some of the key's bits give the slot, which a newer phrase may take.
        self._phrases = np.zeros((SLOTS, 2), np.int64)
        self._morphemes, self._size = np.empty((1 << 16, 5), np.int32), 0  # begin, end, form's number, kind, noise
        self._forms = Forms(self._names)

    def read(self, text: str, points: Points, breaks: Ints, vocabulary: Mapping[str, int]) -> Morphemes:
        opens = phrase_starts(points)
        if self._guard:
            opens &= ~self._guard.within_names(points)
        opens[breaks] = True
        (starts,) = opens.nonzero()
        try:
            kept_at = self._look_up(text, points, starts)
        except BaseException:  # such as Ctrl-C in a notebook, which may leave a form half entered
            self._forget()
            raise

        counts = kept_at & (1 << _COUNT_BITS) - 1
        columns, shifts = self._morphemes.take(spread(kept_at >> _COUNT_BITS, counts), axis=0).T, starts.repeat(counts)
        numbers = columns[2].astype(np.int64)
        found = Morphemes(
            begins=columns[0] + shifts,
            ends=columns[1] + shifts,
            kinds=columns[3].astype(np.int8),
            noise=columns[4].astype(np.bool_),
            rows=self._forms.rows(numbers, vocabulary),
            numbers=numbers,
            forms=self._forms.spellings,
        )
        if self._size > MOST_MORPHEMES or len(self._forms) > MOST_FORMS:
            self._forget()
        return found

    def _look_up(self, text: str, points: Points, starts: Ints) -> Ints:
        """Where each phrase's morphemes are kept. Phrases that are not remembered are analysed first."""
        sizes = run_sizes(starts, len(points))
        places = np.arange(len(points)) - starts.repeat(sizes)
        keys = np.add.reduceat(_MULTIPLIERS.take(places, mode="wrap") * (points + 1), starts)
        slots = (keys >> 32) & (SLOTS - 1)
        held = self._phrases.take(slots, axis=0)
        kept_at: Ints = held[:, 1]
        (missed,) = (held[:, 0] != keys).nonzero()
        if len(missed):
            missed = missed[_reading_order(points, starts[missed], sizes[missed], keys[missed])]
            opens = firsts(keys[missed])
            new = missed[opens]
            new_at = self._analyse(text, starts[new], sizes[new])
            self._phrases[slots[new]] = np.array((keys[new], new_at)).T
            kept_at[missed] = new_at[run_numbers(opens)]
        return kept_at

    def _analyse(self, text: str, starts: Ints, sizes: Ints) -> Ints:
        """Sudachi is given the phrases one to a line. Nothing crosses a line break, so none sways another."""
        stops = starts + np.minimum(sizes, LONGEST_SENTENCE)
        lines = [text[start:stop].rstrip() for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)]
        line_starts = edges(ints(list(map(len, lines))) + 1) + 1
        listed = "\n".join(["", *lines, ""])
        begins, ends, parts, forms = self._tokenized(listed, line_starts)

        kinds, numbers = self._kinds[parts], self._forms.numbers(forms)
        noise = self._forms.is_noise[numbers] & (kinds >= Kind.NOUN)
        owners = line_starts.searchsorted(begins, side="right") - 1
        shifts, wanted = line_starts[owners], ~_function_words(listed, begins, ends)
        found = np.array((begins - shifts, ends - shifts, numbers, kinds, noise), np.int32).T.compress(wanted, axis=0)

        counts = np.bincount(owners[wanted], minlength=len(lines))
        kept_at = (self._size + edges(counts)[:-1]) << _COUNT_BITS | counts
        self._morphemes, self._size = appended(self._morphemes, self._size, found), self._size + len(found)
        return kept_at

    def _tokenized(self, listed: str, line_starts: Ints) -> tuple[Ints, Ints, Ints, list[str]]:
        """The wanted morphemes' begins, ends, parts of speech and forms."""
        begins: list[int] = []
        ends: list[int] = []
        parts: list[int] = []
        shifts: list[int] = []
        forms: list[str] = []
        for start, stop in pairwise(_call_edges(line_starts)):
            found = list(filter(self._wanted, self._tokenize(listed[start : stop + 1])))
            begins += map(Morpheme.begin, found)
            ends += map(Morpheme.end, found)
            parts += map(Morpheme.part_of_speech_id, found)
            forms += map(Morpheme.normalized_form, found)
            shifts += [start] * len(found)
        offsets = ints(shifts)
        return ints(begins) + offsets, ints(ends) + offsets, ints(parts), forms


def _reading_order(points: Points, starts: Ints, sizes: Ints, keys: Ints) -> Ints:
    """Brings equal phrases together, and those that start alike, for which Sudachi reads one part of its dictionary."""
    first, second = points[starts].astype(np.int64), points[starts + (sizes > 1)]
    return ((first << 21 | second) << 21 | keys >> 43 & (1 << 21) - 1).argsort()


def _function_words(text: str, begins: Ints, ends: Ints) -> Flags:
    """Of English. They are told by their spelling, since Sudachi turns `of` into オブ."""
    found: Flags = code_points(text)[ends - 1] - ord("a") < 26
    spans = zip(begins[found].tolist(), ends[found].tolist(), strict=True)
    found[found] = [is_function_word(text[begin:end]) for begin, end in spans]
    return found


def _call_edges(line_starts: Ints) -> list[int]:
    """Line breaks that part the lines into runs for one call of Sudachi each."""
    breaks = (line_starts - 1).tolist()
    places = [0]
    while (last := places[-1]) < len(breaks) - 1:
        places.append(max(bisect_right(breaks, breaks[last] + _CHARS_A_CALL) - 1, last + 1))
    return [breaks[place] for place in places]


_reader = functools.lru_cache(maxsize=4)(_Reader)
forget_phrases = _reader.cache_clear  # for timing a cold start


def morphemes(
    text: str, points: Points, breaks: Ints, vocabulary: Mapping[str, int], names: frozenset[str]
) -> Morphemes:
    """`points` are the text's. No word crosses any of the `breaks`, which are at most LONGEST_SENTENCE apart.

    The text starts and ends with phrases.MARGIN, which also parts texts that must not sway each other.
    A vocabulary must not change between calls.
    """
    return _reader(names).read(text, points, breaks, vocabulary)
