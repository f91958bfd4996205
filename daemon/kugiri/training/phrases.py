"""Fits the weights by which japanese/phrases.py splits text: python -m kugiri.training.phrases FILE...

They depend on Sudachi's dictionary and not on any model, so this is run only when the dictionary changes.
"""

import functools
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import cycle, pairwise

import numpy as np
from numpy.typing import NDArray

from kugiri.arrays import Flags, Floats
from kugiri.japanese import phrases
from kugiri.japanese.cleaning import clean, code_points
from kugiri.japanese.sentences import LONGEST_SENTENCE
from kugiri.japanese.sudachi import open_dictionary
from kugiri.japanese.words import Kind, kind_of
from kugiri.training.records import readable_records

_GAPS_A_STEP = 20_000
_PASSES = 2
_RATE = 0.5
_LOG_ODDS_TO_SPLIT = 1.5  # a split inside a word loses the word, and a missed one only costs time
_STEPS_A_UNIT = 4  # of log odds, in a stored weight
_ENTRY_WEIGHT = 0.5  # of a gap inside a dictionary's word, against one in running text

_SYMBOLS, _NOUNS, _INFLECTED = (
    ("補助記号", "空白"),
    ("名詞", "代名詞", "形状詞", "接尾辞"),
    ("動詞", "形容詞", "助動詞"),
)
Part = tuple[str, ...]
Reading = list[tuple[str, int]]


def _may_split(left: Part, right: Part) -> bool:
    """Not before what leans on the word before it: a suffix, an ending or a helping verb."""
    if left[0] in _SYMBOLS or right[0] in _SYMBOLS:
        return True
    if right[0] == "接尾辞" or left[0] == "接頭辞" or left[1] == "数詞":
        return False
    if right[0] in ("助詞", "助動詞"):
        return left[0] in _NOUNS or right[1] in ("格助詞", "係助詞", "副助詞")
    return not (left[0] in _INFLECTED and right[1] == "非自立可能")


class _Labeller:
    """Finds the gaps of a text at which it can be split with no change to its words."""

    def __init__(self) -> None:
        self.dictionary = open_dictionary()
        self._tokenize = self.dictionary.tokenizer(fields={"pos", "normalized_form"}).tokenize
        self._read_alone: Callable[[str], Reading] = functools.cache(self._read)

    def _read(self, phrase: str) -> Reading:
        found = ((each.normalized_form(), kind_of(each.part_of_speech())) for each in self._tokenize(f"\n{phrase}\n"))
        return [word for word in found if word[1] != Kind.NONE]

    def starts(self, text: str) -> Flags:
        morphemes = list(self._tokenize(text))
        parts = [each.part_of_speech() for each in morphemes]
        words = [(each.normalized_form(), kind_of(part)) for each, part in zip(morphemes, parts, strict=True)]
        begins = [*(each.begin() for each in morphemes), len(text)]

        def holds(first: int, stop: int) -> bool:
            own = [word for word in words[first:stop] if word[1] != Kind.NONE]
            return self._read_alone(text[begins[first] : begins[stop]]) == own

        edges = [0, *(at for at in range(1, len(parts)) if _may_split(parts[at - 1], parts[at])), len(parts)]
        starts = np.zeros(len(text) + 1, np.bool_)
        starts[[begins[edge] for edge in edges]] = True
        for before, first, stop, after in zip([0, *edges], edges, edges[1:], [*edges[2:], edges[-1]], strict=False):
            if not holds(first, stop):  # it needs the phrase after it, or the one before, or both
                needs_after = holds(first, after) or not holds(before, stop)
                starts[begins[stop]] &= not needs_after
                starts[begins[first]] &= needs_after and holds(first, after)
        return starts[:-1]


def _running_text(labeller: _Labeller, texts: Iterable[str]) -> Iterator[tuple[str, Flags, Floats]]:
    for text in texts:
        cleaned = clean(text).text
        for at in range(0, len(cleaned), LONGEST_SENTENCE):
            piece = phrases.MARGIN + cleaned[at : at + LONGEST_SENTENCE]
            yield piece, labeller.starts(piece), np.ones(len(piece), np.float32)


def _dictionary_words(labeller: _Labeller) -> Iterator[tuple[str, Flags, Floats]]:
    """No corpus has all the rare words and names, and none of them may be split."""
    spellings = sorted({entry.raw_surface() for entry in labeller.dictionary.entries()})
    np.random.default_rng(0).shuffle(spellings)
    for at in range(0, len(spellings), 200):
        words = spellings[at : at + 200]
        text = phrases.MARGIN + "".join(word + after for word, after in zip(words, cycle("のをはがと、")))
        inside = np.array([0] * phrases.REACH + [flag for word in words for flag in (0, *[1] * (len(word) - 1), 0)])
        yield text, np.zeros(len(text), np.bool_), inside.astype(np.float32) * _ENTRY_WEIGHT


def fit_phrase_weights(texts: Iterable[str]) -> NDArray[np.int8]:
    """A logistic regression, by AdaGrad."""
    labeller, random = _Labeller(), np.random.default_rng(0)
    pieces, labels, importances = zip(*_running_text(labeller, texts), *_dictionary_words(labeller), strict=True)
    rows = np.stack(phrases.slots(code_points("".join(pieces) + phrases.MARGIN)), axis=1)
    truth, importance = np.concatenate(labels), np.concatenate(importances)
    columns = np.arange(phrases.REACH + 1)
    weights, energy = np.zeros(len(columns) << phrases.SLOT_BITS), np.ones(len(columns) << phrases.SLOT_BITS)
    gaps = np.flatnonzero(importance[phrases.REACH :]) + phrases.REACH
    for _ in range(_PASSES):
        random.shuffle(gaps)
        for first, stop in pairwise(range(0, len(gaps), _GAPS_A_STEP)):
            some = gaps[first:stop]
            cells = (rows[some[:, None] - columns].astype(np.int64) * len(columns) + columns[:, None]).reshape(
                len(some), -1
            )
            errors = (1 / (1 + np.exp(-weights[cells].sum(axis=1))) - truth[some]) * importance[some]
            used, places = np.unique(cells, return_inverse=True)
            slopes = np.bincount(places.ravel(), np.repeat(errors, cells.shape[1]))
            energy[used] += slopes * slopes
            weights[used] -= _RATE * slopes / np.sqrt(energy[used])
    table = weights.reshape(-1, len(columns))
    table[np.unique(rows[:, -1]), 0] -= _LOG_ODDS_TO_SPLIT  # every gap has one vote from its scripts
    return np.rint(table * _STEPS_A_UNIT).clip(-phrases.LARGEST_WEIGHT, phrases.LARGEST_WEIGHT).astype(np.int8)


if __name__ == "__main__":
    records = readable_records(sys.argv[1:])
    np.save(phrases.WEIGHTS_FILE, fit_phrase_weights(record.post.text for record in records))
