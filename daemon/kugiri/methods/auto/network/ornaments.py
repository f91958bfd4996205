"""A sentence in three parts: the ornaments that lead it, its words, and the stops, faces and emoji that trail it."""

import functools
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from kugiri.arrays import Flags, Floats
from kugiri.japanese.cleaning import MASK, code_points
from kugiri.methods.auto.features.bags import Bags
from kugiri.methods.auto.features.characters import Characters, running_hashes

# Each script is the ranges between pairs of characters. Script 0 is any other symbol.
_LETTERS = {"kanji": "一鿿々々", "hiragana": "ぁゖ", "katakana": "ァヺ", "latin": "AZazＡＺａｚ", "digits": "09０９"}
_MARKS = {
    "line break": "\n\n",
    "space": "  \u3000\u3000",
    "full stop": "。。．．",
    "question": "??？？",
    "exclamation": "!!！！",
    "emoji": "\u2600\u27bf\uffff\uffff",
    "address": MASK * 2,
}
SCRIPTS = 1 + len(_LETTERS) + len(_MARKS)
_DRAWL = "笑っッぁぃぅぇぉノ"  # letters that trail a sentence as ornaments do
_RUNS = np.array([1, 2, 3, 4, 6])  # of characters, at either end


@functools.cache
def _tables() -> tuple[NDArray[np.uint8], Flags, Flags]:
    """For each character: its script, whether a sentence's words may start with it, and whether they may end so."""
    scripts = np.zeros(1 << 16, np.uint8)
    for script, ranges in enumerate((_LETTERS | _MARKS).values(), 1):
        for first, last in code_points(ranges).reshape(-1, 2).tolist():
            scripts[first : last + 1] = script
    closing = (scripts > 0) & (scripts <= 3)  # faces and laughter are written in Latin letters
    closing[code_points(_DRAWL)] = False
    return scripts, (scripts > 0) & (scripts <= len(_LETTERS)), closing


def without_ornaments(whole: Characters) -> Characters:
    """A sentence with no Japanese keeps its end, and one with no letters is left empty."""
    _, opening, closing = _tables()
    opens, closes = opening.take(whole.points), closing.take(whole.points)
    opens[-1] = closes[0] = True  # in the margins, so that every search finds something
    (openers,), (closers,) = opens.nonzero(), closes.nonzero()
    starts = np.minimum(openers[openers.searchsorted(whole.starts)], whole.ends)
    ends = closers[closers.searchsorted(whole.ends) - 1] + 1
    return replace(whole, starts=starts, ends=np.where(ends > starts, ends, whole.ends))


def script_counts(whole: Characters, bare: Characters) -> Floats:
    """3 · SCRIPTS × sentences: how many characters of each script lie in each of the three parts."""
    borders = np.array((whole.starts, bare.starts, bare.ends, whole.ends)).T.ravel()
    cells = np.arange(0, (len(borders) - 1) * SCRIPTS, SCRIPTS).repeat(borders[1:] - borders[:-1])
    cells += _tables()[0].take(whole.points[borders[0] : borders[-1]])
    counts = np.bincount(cells, minlength=len(borders) * SCRIPTS).reshape(-1, 4 * SCRIPTS)
    return counts[:, : 3 * SCRIPTS].T.astype(np.float32)  # the fourth part is what lies before the next sentence


def end_wording(whole: Characters, bare: Characters) -> Bags:
    """The hashed beginnings and endings of each sentence's words, and the first of each run of ornaments."""
    heads, tails = (running_hashes(each(_RUNS[-1]))[_RUNS - 1] for each in (bare.heads, bare.tails))
    marks = whole.points[whole.starts], whole.points[bare.ends].astype(np.int64) << 16
    # What lies beyond a short sentence is another's wording.
    within = np.concatenate((_RUNS, _RUNS, (0, 0)))[:, None] <= bare.ends - bare.starts
    return Bags.of_keys(np.concatenate((heads + 2, tails + 3, marks)), within)
