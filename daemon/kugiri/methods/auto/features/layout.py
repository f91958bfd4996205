"""What lies between sentences, scored against the post's own habit: many writers break every line."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kugiri.arrays import Flags, Floats, Ints
from kugiri.japanese.analysis import Analysis
from kugiri.methods.auto.features import characters as classes
from kugiri.methods.auto.features.characters import Characters, classes_of

_TITLED = 4  # after 0 for no break, 1 for a line break, 2 for a blank line and 3 for more


@dataclass(frozen=True)
class Layout:
    features: Floats  # features × sentences
    above: Ints  # sentences since the last break as strong as this sentence's
    below: Ints  # sentences until the next
    as_strong: Floats  # the share of its post's breaks that are at least as strong as this sentence's
    variety: Floats  # of its post's breaks: from 0, where all are alike and tell nothing, to 1


def layout(analysis: Analysis, characters: Characters) -> Layout:
    head, ending = classes_of(characters.heads(3)), classes_of(characters.tails(1)[0])
    lengths = characters.ends - characters.starts
    new_line = characters.line_breaks > 0

    def has(found: NDArray[np.int16], kinds: int) -> Flags:
        return found & kinds > 0

    ruled = analysis.headings | (new_line & has(head, classes.RULE | classes.SPACE).all(axis=0))
    marked = new_line & has(head[0], classes.HEADING)
    numbered = (
        new_line
        & has(head[0], classes.DIGIT)
        & has(head[1], classes.STOP | classes.CLOSER)
        & ~has(head[2], classes.DIGIT)
    )
    alone = new_line & ~characters.final & np.roll(new_line, -1)
    title_like = alone & (lengths < 40) & ~has(ending, classes.STOP | classes.CLOSER)
    titled = ruled | marked | (numbered & title_like)
    bullet = has(head[0], classes.BULLET)
    log_lengths = np.log(np.clip(lengths, 4, 200) / 30)
    own = [ruled, marked, numbered, title_like, bullet, has(head[0], classes.QUOTE), has(head[0], classes.KANA)]
    own += [has(ending, classes.QUESTION), new_line & (characters.points[characters.starts - 1] == ord("\u3000"))]
    previous = [
        title_like,
        titled,
        bullet,
        *(has(ending, kind) for kind in (classes.QUESTION, classes.LEAD_IN, classes.CLOSER)),
    ]
    habit, above, below, as_strong, variety = _habit(
        analysis, np.where(titled, _TITLED, np.minimum(characters.line_breaks, 3))
    )
    rows: list[ArrayLike] = [own, np.roll(previous, 1, axis=1), [log_lengths, np.roll(log_lengths, 1)], habit]
    return Layout(np.concatenate(rows, dtype=np.float32), above, below, as_strong, variety)


def _habit(analysis: Analysis, breaks: Ints) -> tuple[Floats, Ints, Ints, Floats, Floats]:
    posts, opening = analysis.post_of_sentence, analysis.place_of_sentence == 0
    kinds = _TITLED + 2
    counts = np.bincount((posts * kinds + breaks)[~opening], minlength=len(analysis) * kinds).reshape(-1, kinds)
    shares = np.cumsum(counts[:, ::-1], axis=1)[:, ::-1] / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    as_strong, stronger = shares[posts, breaks], shares[posts, breaks + 1]
    above, below = np.ones((2, len(breaks)), np.int64)
    for strength in range(1, _TITLED + 1):
        stops = np.flatnonzero((breaks >= strength) | opening)
        sizes = np.diff(stops, append=len(breaks))
        own = np.flatnonzero((breaks[stops] == strength) & ~opening[stops])
        above[stops[own]], below[stops[own]] = sizes[own - 1], sizes[own]
    rows = [
        *(breaks >= 1, breaks >= 2, breaks == 3, as_strong < 1, stronger > 0, stronger > shares[posts, _TITLED]),
        *(np.log(np.maximum(as_strong, 0.02)), stronger, shares[posts, 1], shares[posts, 2]),
        *(np.log(np.minimum(above, 12)), np.log(np.minimum(below, 12))),
    ]
    unusual = 1 - counts.max(axis=1) / np.maximum(counts.sum(axis=1), 1)
    variety = np.clip(8 * (unusual - 0.05), 0, 1) * counts.any(axis=1)
    return np.array(rows, np.float32), above, below, as_strong, variety.astype(np.float32)[posts]
