"""The characters of many posts in one array, with the span of each sentence."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kugiri.arrays import Flags, Ints, firsts, ints, rolled
from kugiri.japanese.analysis import Analysis
from kugiri.japanese.cleaning import code_points

Points = NDArray[np.uint16]

SPACE, STOP, QUESTION, CLOSER, HEADING, RULE, BULLET, DIGIT, QUOTE, KANA, LEAD_IN = (1 << bit for bit in range(11))
_CLASSES = {
    SPACE: " \t\n\u3000\xa0",
    STOP: "。｡．.！!？?…",
    QUESTION: "？?",
    CLOSER: "」』）)】”",
    HEADING: "■□◆◇●○◎▼▽★☆【#＃＜〈《①②③④⑤⑥⑦⑧⑨⑩",
    RULE: "-=*_~＊＝－―─━—ー＿◇◆□■☆★〜～・･+＋",
    BULLET: "・･-*※→↑↓>＞(（",
    DIGIT: "0123456789０１２３４５６７８９",
    QUOTE: '「『“"',
    KANA: "".join(map(chr, range(0x3041, 0x3097))),
    LEAD_IN: ":：、，,↓",
}
# Which comma, stop, digit or space a writer uses says nothing of the subject.
_ALIKE = ("、，,", "。｡．.！!", "？?", "（(", "）)", _CLASSES[DIGIT], _CLASSES[SPACE])

_MARGIN = " " * 12  # wider than any look at a sentence's first or last characters
_STEPS = np.arange(len(_MARGIN))[:, None]
_POWERS = np.cumprod(np.full(16, 0x2545F4914F6CDD1D))


@functools.cache
def _tables() -> tuple[NDArray[np.int16], Points]:
    classes, folded = np.zeros(1 << 16, np.int16), np.arange(1 << 16, dtype=np.uint16)
    for bit, members in _CLASSES.items():
        classes[code_points(members)] |= bit
    for members in _ALIKE:
        folded[code_points(members)] = ord(members[0])
    return classes, folded


def points_of(text: str) -> Points:
    """Characters beyond the basic plane, nearly all emoji, count as one and the same."""
    return np.minimum(code_points(text), 0xFFFF).astype(np.uint16)


def classes_of(points: Points) -> NDArray[np.int16]:
    return _tables()[0].take(points)


def folded(points: Points) -> Points:
    return _tables()[1].take(points)


def running_hashes(points: Points) -> Ints:
    """For points of shape length × texts: [n, t] identifies the first n + 1 characters of text t."""
    return np.add.accumulate(folded(points) * _POWERS[: len(points), None])


def _joined(texts: Sequence[str]) -> tuple[Points, Ints]:
    """With a margin around each. Also where each starts, and where another would."""
    bases = accumulate((len(text) + len(_MARGIN) for text in texts), initial=len(_MARGIN))
    return points_of(_MARGIN.join(["", *texts, ""])), ints(list(bases))


@dataclass(frozen=True)
class Characters:
    points: Points
    starts: Ints  # of each sentence, as are the rest
    ends: Ints  # before its trailing white space
    line_breaks: Ints  # just before it
    final: Flags  # it is its post's last

    @classmethod
    def of(cls, analysis: Analysis) -> Self:
        points, bases = _joined(analysis.texts.tolist())
        posts = analysis.post_of_sentence
        bases, final = bases[posts], rolled(firsts(posts), -1)
        return cls(points, analysis.starts + bases, analysis.ends + bases, analysis.line_breaks, final)

    @classmethod
    def of_lines(cls, lines: Sequence[str]) -> Self:
        """Each line, none of which is empty, as a post of one sentence."""
        points, bases = _joined(lines)
        count = len(lines)
        return cls(points, bases[:-1], bases[1:] - len(_MARGIN), np.zeros(count, np.int64), np.ones(count, np.bool_))

    def heads(self, length: int) -> Points:
        """length × sentences: their first characters."""
        return self.points.take(self.starts + _STEPS[:length])

    def tails(self, length: int) -> Points:
        """length × sentences: their last characters, backwards."""
        return self.points.take(self.ends - _STEPS[1 : length + 1])
