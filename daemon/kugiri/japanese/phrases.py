"""Splits text into short phrases that Sudachi reads the same way alone as in their sentence.

Most phrases come again and again, so each need be analysed only once. Whether a phrase ends at a gap is a weighted sum
over the runs of one to three characters around it. training/phrases.py fits the weights to Sudachi's own analyses.
"""

import functools
from collections.abc import Collection
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kugiri.arrays import Flags, among
from kugiri.japanese.cleaning import Points, code_points
from kugiri.japanese.sudachi import folded

WEIGHTS_FILE = Path(__file__).with_name("phrase_ends.npy")
SLOT_BITS = 19
REACH = 3  # a gap is judged by this many characters on either side
MARGIN = "\n" * REACH
LARGEST_WEIGHT = 31  # so that the four at one place add up within a byte

_SCRIPTS = (
    ("0", "9", 1), ("０", "９", 1), ("A", "Z", 2), ("Ａ", "Ｚ", 2), ("a", "z", 3), ("ａ", "ｚ", 3), ("À", "ӿ", 3),
    ("ぁ", "ゞ", 4), ("ァ", "ヺ", 5), ("ー", "ヾ", 5), ("ｦ", "ﾟ", 5), ("々", "〇", 6), ("㐀", "鿿", 6), ("豈", "﫿", 6),
    (" ", " ", 7), ("\n", "\n", 8), ("\u0300", "\u036f", 9), ("\u3099", "\u309a", 9), ("가", "힣", 3),
)  # fmt: skip
_GAPS_AT_ONCE = 30_000  # whose arrays stay in the processor's cache
_MIXER = np.uint32(0x9E3779B1)


@functools.cache
def _script_table() -> Points:
    table = np.zeros(1 << 16, np.uint32)
    for first, last, script in _SCRIPTS:
        table[ord(first) : ord(last) + 1] = script
    return table


@functools.cache
def _weights() -> NDArray[np.int8]:
    weights: NDArray[np.int8] = np.load(WEIGHTS_FILE)
    return weights


def slots(points: Points) -> list[Points]:
    """The weights' rows for the one, two and three characters, and the three scripts, that start at each place.

    Column k of a row is its vote on the gap k characters after that place. The last two places have no rows.
    """
    scripts = _script_table().take(points, mode="clip")
    one = points[:-2] * _MIXER
    two = (one ^ points[1:-1]) * _MIXER
    three = (two ^ points[2:]) * _MIXER
    pattern = ((scripts[:-2] << 8 | scripts[1:-1] << 4 | scripts[2:]) ^ np.uint32(1 << 24)) * _MIXER
    return [hashes >> np.uint32(32 - SLOT_BITS) for hashes in (one, two, three, pattern)]


def phrase_starts(points: Points) -> Flags:
    """True at the first character of each phrase. The text starts and ends with MARGIN."""
    starts: Flags = points == ord("\n")
    starts[1:] |= starts[:-1]
    gaps = starts[REACH:-2]
    for at in range(0, len(gaps), _GAPS_AT_ONCE):
        gaps[at : at + _GAPS_AT_ONCE] |= _votes(points[at : at + _GAPS_AT_ONCE + REACH + 2]) > 0
    return starts


def _votes(points: Points) -> NDArray[np.int16]:
    """For the gap before each character but the first REACH and the last two."""
    first, *others = (_weights().take(rows, axis=0) for rows in slots(points))
    for votes in others:
        first += votes
    total: NDArray[np.int16] = first[REACH:, 0].astype(np.int16)
    for column in range(1, REACH + 1):
        total += first[REACH - column : -column, column]
    return total


class NameGuard:
    """Keeps the user's names in one phrase, so that Sudachi sees them whole."""

    def __init__(self, names: Collection[str]) -> None:
        pairs = [self._pairs(code_points(spelling)) for name in names for spelling in (name, folded(name))]
        self._inner_pairs = np.unique(np.concatenate(pairs))

    @staticmethod
    def _pairs(points: Points) -> NDArray[np.int64]:
        """Each character with the next, whatever their case and width."""
        plain = np.where(points - 0xFF01 < 0x5E, points - 0xFEE0, points).astype(np.int64)
        plain = np.where((plain >= ord("A")) & (plain <= ord("Z")), plain | 0x20, plain)
        return plain[:-1] << 21 | plain[1:]

    def within_names(self, points: Points) -> Flags:
        """True where a character and the one before it stand together in some name."""
        return np.append(False, among(self._pairs(points), self._inner_pairs))
