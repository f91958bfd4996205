"""The compound noun or name that each word is a part of."""

import functools
import string

import numpy as np
from numpy.typing import NDArray

from kugiri.arrays import Flags, Ints, run_numbers
from kugiri.japanese.cleaning import Points, code_points
from kugiri.japanese.words import Kind

# What a morpheme starts or ends with.
_OTHER, _LATIN, _KATAKANA, _HONORIFIC, _PLURAL = _LETTERS = range(5)
# What lies between two morphemes.
_APART, _TOUCHING, _HYPHEN, _SPACE, _DOT = _GAPS = range(5)

_ALPHANUMERIC = string.ascii_letters + string.digits


def _in_both_widths(characters: str) -> str:
    return characters + "".join(chr(ord(each) + 0xFEE0) for each in characters)


def _span(first: str, last: str) -> str:
    return "".join(map(chr, range(ord(first), ord(last) + 1)))


def _table(members: dict[int, str]) -> NDArray[np.int8]:
    """By code point, to be read with `mode="clip"`. Any other character has 0."""
    table = np.zeros(1 << 16, np.int8)
    for value, characters in members.items():
        table[code_points(characters)] = value
    return table


def _members(characters: str) -> Flags:
    return _table({1: characters}).view(np.bool_)


_LETTER_OF = _table(
    {
        _LATIN: _in_both_widths(_ALPHANUMERIC),
        _KATAKANA: _span("ァ", "\u3100"),
        _HONORIFIC: "さ氏くち君様",
        _PLURAL: "たら達等",
    }
)
_GAP_OF = _table({_HYPHEN: _in_both_widths("-.&"), _SPACE: " ", _DOT: "・"})
_IS_INITIAL = _members(_in_both_widths(_ALPHANUMERIC.replace("w", "")))  # W杯, but not 猫w
_IS_HIRAGANA = _members(_span("ぁ", "ゖ"))
_CONJUGATES, _DOES_NOT_CONJUGATE = _members("しすさせな"), _members("んどらか")


@functools.cache
def _joins() -> Flags:
    """Whether neighbours are one compound: by the left one's kind and last letter, the gap, and the right one's."""
    kinds = range(Kind.ADJECTIVE + 1)
    left, tail, gap, right, head = np.ix_(kinds, _LETTERS, _GAPS, kinds, _LETTERS)
    spaced = ((gap == _HYPHEN) | ((gap == _SPACE) & (left != Kind.NUMERAL))) & (tail == _LATIN) & (head == _LATIN)
    named = (left == Kind.NAME) | (right == Kind.NAME)
    dotted = (gap == _DOT) & named & (tail == _KATAKANA) & (head == _KATAKANA)  # マリリン・モンロー
    joins: Flags = ((gap == _TOUCHING) | spaced | dotted) & (right != Kind.PREFIX)
    for kind in left, right:
        joins &= (kind < Kind.VERB) & (kind != Kind.ADVERBIAL_NOUN)
    joins &= (right != Kind.NUMERAL) | ((tail == _LATIN) & (left != Kind.COUNTER))  # AKB48, but not 参加者30
    joins &= (right != Kind.SUFFIX) | ~(((left == Kind.NAME) & (head == _HONORIFIC)) | (head == _PLURAL))
    return joins


def compound_spans(
    points: Points, begins: Ints, ends: Ints, kinds: NDArray[np.int8], noise: Flags
) -> tuple[Ints, Ints]:
    """For each morpheme, the span in `points` of the run of nouns and affixes around it."""
    if not len(begins):
        return begins, ends
    heads, tails, lengths, distances = points[begins], points[ends - 1], ends - begins, begins[1:] - ends[:-1]
    gaps = _GAP_OF.take(points[ends[:-1]], mode="clip") * (distances == 1)
    gaps[distances == 0] = _TOUCHING
    left, tail = kinds[:-1], _LETTER_OF.take(tails[:-1], mode="clip")
    joined = _joins()[left, tail, gaps, kinds[1:], _LETTER_OF.take(heads[1:], mode="clip")]

    fits = ~noise | (_IS_INITIAL.take(heads, mode="clip") & (lengths <= 3) & (heads == tails))
    joined &= fits[:-1] & fits[1:]
    joined[1:] &= (left[:-1] != Kind.NUMERAL) | (left[1:] != Kind.COUNTER) | (tail[1:] == _LATIN)  # 3月|発売
    may_go_on = left != Kind.SUFFIX  # 田中|さん|死去
    may_go_on[1:] |= joined[:-1]
    scrap = _IS_HIRAGANA.take(heads, mode="clip") & (lengths <= 2) & (kinds >= Kind.NOUN)  # of a word in hiragana

    breaks = np.concatenate(([True], ~(joined & may_go_on) | scrap[:-1], [True]))
    run = run_numbers(breaks[:-1])
    return begins[breaks[:-1]][run], ends[breaks[1:]][run]


def predicate_uses(points: Points, ends: Ints) -> Flags:
    """Whether what ends at each place goes on as a verb or an adjective: 発売する, 発売できる, 元気な."""
    first, second = points[ends], points[ends + 1]
    conjugated = _CONJUGATES.take(first, mode="clip") & ~_DOES_NOT_CONJUGATE.take(second, mode="clip")
    found: Flags = conjugated | ((first == ord("で")) & (second == ord("き")))
    return found
