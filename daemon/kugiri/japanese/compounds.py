"""The compound noun or name that each word is a part of."""

import functools

import numpy as np
from numpy.typing import NDArray

from kugiri.arrays import Flags, Ints
from kugiri.japanese.words import Kind

Points = NDArray[np.uint32]


def _narrow(points: Points) -> Points:
    return np.where(points > 0xFF00, points - 0xFEE0, points)


def _is_latin(points: Points) -> Flags:
    lower = _narrow(points) | 0x20
    return ((lower >= ord("a")) & (lower <= ord("z"))) | ((lower >= ord("0")) & (lower <= ord("9")))


@functools.cache
def _members(characters: str) -> Flags:
    table = np.zeros(ord(max(characters)) + 2, np.bool_)
    table[list(map(ord, characters))] = True
    return table


def _is_any(points: Points, characters: str) -> Flags:
    return _members(characters).take(points, mode="clip")


def compound_spans(
    points: Points, begins: Ints, ends: Ints, kinds: NDArray[np.int8], noise: Flags
) -> tuple[Ints, Ints]:
    """For each morpheme, the span in `points` of the run of nouns and affixes around it."""
    if not len(begins):
        return begins, ends
    heads, tails = points[begins], points[ends - 1]
    initial = (
        _is_latin(heads) & (_narrow(heads) != ord("w")) & (ends - begins <= 3) & (heads == tails)
    )  # W杯, but not 猫w
    fits = (kinds != Kind.NONE) & (kinds < Kind.VERB) & (kinds != Kind.ADVERBIAL_NOUN) & (~noise | initial)
    left, right, gap, between = kinds[:-1], kinds[1:], begins[1:] - ends[:-1], _narrow(points[ends[:-1]])
    latin_left, latin_right = _is_latin(tails[:-1]), _is_latin(heads[1:])

    spaced = (_is_any(between, "-.&") | ((between == ord(" ")) & (left != Kind.NUMERAL))) & latin_left & latin_right
    dotted = (between == ord("・")) & ((left == Kind.NAME) | (right == Kind.NAME))
    dotted &= (tails[:-1] - 0x30A1 < 0x60) & (heads[1:] - 0x30A1 < 0x60)  # katakana: マリリン・モンロー
    joined = fits[:-1] & fits[1:] & ((gap == 0) | ((gap == 1) & (spaced | dotted))) & (right != Kind.PREFIX)
    joined &= (right != Kind.NUMERAL) | (latin_left & (left != Kind.COUNTER))  # AKB48, but not 参加者30
    joined &= (left != Kind.COUNTER) | latin_left | (np.append(Kind.NONE, left[:-1]) != Kind.NUMERAL)  # 3月|発売
    honorific = (left == Kind.NAME) & _is_any(heads[1:], "さ氏くち君様")
    joined &= (right != Kind.SUFFIX) | ~(honorific | _is_any(heads[1:], "たら達等"))

    joined &= (left != Kind.SUFFIX) | np.append(False, joined[:-1])  # 田中|さん|死去
    scrap = (heads - 0x3041 < 0x56) & (ends - begins <= 2) & (kinds >= Kind.NOUN)  # of a word in hiragana
    joined &= ~scrap[:-1]

    opens = np.append(True, ~joined)
    run = np.cumsum(opens) - 1
    return begins[opens][run], ends[np.append(~joined, True)][run]


def predicate_uses(points: Points, ends: Ints) -> Flags:
    """Whether what ends at each place goes on as a verb or an adjective: 発売する, 発売できる, 元気な."""
    first, second = points[ends], points[ends + 1]
    conjugated = _is_any(first, "しすさせな") & ~_is_any(second, "んどらか")
    return conjugated | _is_any(first, "で") & _is_any(second, "き")
