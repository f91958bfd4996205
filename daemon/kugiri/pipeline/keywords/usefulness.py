"""The odds that a reader finds a keyword useful: a logistic regression, which training/keywords fits."""

import functools
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from kugiri.arrays import Doubles
from kugiri.pipeline.keywords.candidates import Candidates

WEIGHTS_FILE = Path(__file__).with_name("usefulness.json")

Clues = tuple[str, str, str, str, str, str, str, str]


class Usefulness(msgspec.Struct, frozen=True):
    usual: float
    signs: dict[str, float]
    clues: list[dict[str, float]]  # a table for each place in Clues

    def log_odds(self, found: Candidates, texts: Sequence[str]) -> Doubles:
        """`texts` has the text of each candidate's post."""
        odds: Doubles = self.usual + np.dot(list(self.signs.values()), np.array([found.signs[n] for n in self.signs]))
        unknown = [0.0] * len(self.clues)
        spelled = map(clues, texts, found.starts.tolist(), found.ends.tolist())
        odds += [sum(map(dict.get, self.clues, each, unknown)) for each in spelled]
        return odds


@functools.cache
def shipped_usefulness() -> Usefulness:
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=Usefulness)


def clues(text: str, start: int, end: int) -> Clues:
    """A compound's spelling tells whether it is generic, and the characters beside it whether it is a fragment."""
    word, before, after = text[start:end], text[start - 1 : start] or "\n", text[end : end + 1] or "\n"
    first, last = word[0], word[-1]
    return word, first, last, word[-2:], before, after, _script(before) + _script(first), _script(last) + _script(after)


@functools.lru_cache(8192)
def _script(character: str) -> str:
    """One character stands for all kanji, and so on. Hiragana and punctuation stand for themselves."""
    if "一" <= character <= "鿿":
        return "字"
    if "ァ" <= character <= "ー":
        return "ア"
    if character.isdigit():
        return "0"
    return "A" if character.isalpha() and not "ぁ" <= character <= "ゖ" else character
