"""What lies between sentences, scored against the post's own habit: many writers break every line."""

from dataclasses import dataclass

import numpy as np

from kugiri.arrays import Doubles, Flags, Floats, Ints, rolled
from kugiri.japanese.analysis import Analysis
from kugiri.methods.auto.features import characters as classes
from kugiri.methods.auto.features.characters import Characters, classes_of

# A break's strength is 0 for none, 1 for a line break, 2 for a blank line, 3 for more, and this for a title.
_TITLED = 4
_STRENGTHS = np.arange(_TITLED + 2)[:, None]  # and one more, for the start of a post
_AT_LEAST = np.tri(len(_STRENGTHS))

_FIRST, _SECOND, _THIRD, _LAST = range(4)  # characters of a sentence
_SIGNS = {
    "rule 1": (_FIRST, classes.RULE | classes.SPACE),
    "rule 2": (_SECOND, classes.RULE | classes.SPACE),
    "rule 3": (_THIRD, classes.RULE | classes.SPACE),
    "heading": (_FIRST, classes.HEADING),
    "digit 1": (_FIRST, classes.DIGIT),
    "stop 2": (_SECOND, classes.STOP | classes.CLOSER),
    "digit 3": (_THIRD, classes.DIGIT),
    "bullet": (_FIRST, classes.BULLET),
    "quote": (_FIRST, classes.QUOTE),
    "kana": (_FIRST, classes.KANA),
    "stopped": (_LAST, classes.STOP | classes.CLOSER),
    "question": (_LAST, classes.QUESTION),
    "lead-in": (_LAST, classes.LEAD_IN),
    "closer": (_LAST, classes.CLOSER),
}
_SIGN_PLACES, _SIGN_CLASSES = np.array(list(_SIGNS.values()), np.int16).T
_LONGEST = 200
_LOG_LENGTHS = np.log(np.arange(_LONGEST + 1).clip(4) / 30)
_LOG_RUNS = np.log(np.arange(13).clip(1))


@dataclass(frozen=True)
class Layout:
    features: Floats  # features × sentences
    above: Ints  # sentences since the last break as strong as this sentence's
    below: Ints  # sentences until the next
    as_strong: Floats  # the share of its post's breaks that are at least as strong as this sentence's
    variety: Floats  # of its post's breaks: from 0, where all are alike and tell nothing, to 1


def layout(analysis: Analysis, characters: Characters) -> Layout:
    found = classes_of(np.concatenate((characters.heads(3), characters.tails(1))))
    has = dict(zip(_SIGNS, (found.take(_SIGN_PLACES, axis=0) & _SIGN_CLASSES[:, None]).astype(np.bool_), strict=True))
    lengths, new_line = characters.ends - characters.starts, characters.line_breaks > 0

    ruled = analysis.headings | (new_line & has["rule 1"] & has["rule 2"] & has["rule 3"])
    marked = new_line & has["heading"]
    numbered = new_line & has["digit 1"] & has["stop 2"] & ~has["digit 3"]
    title_like = new_line & rolled(new_line, -1) & (lengths < 40) & ~(characters.final | has["stopped"])
    titled = ruled | marked | (numbered & title_like)
    indented = new_line & (characters.points[characters.starts - 1] == ord("\u3000"))
    own = ruled, marked, numbered, title_like, has["bullet"], has["quote"], has["kana"], has["question"], indented
    previous = np.array((title_like, titled, has["bullet"], has["question"], has["lead-in"], has["closer"]))
    log_lengths = _LOG_LENGTHS.take(lengths, mode="clip")

    breaks, opening = np.minimum(characters.line_breaks, 3), analysis.place_of_sentence == 0
    breaks[titled] = _TITLED
    above, below = _paragraphs(breaks, opening)
    habit, as_strong, variety = _habit(analysis, breaks, opening)
    runs = _LOG_RUNS.take(above, mode="clip"), _LOG_RUNS.take(below, mode="clip")
    rows = own, rolled(previous, 1), (log_lengths, rolled(log_lengths, 1)), habit, runs
    return Layout(np.concatenate(rows, dtype=np.float32), above, below, as_strong, variety)


def _paragraphs(breaks: Ints, opening: Flags) -> tuple[Ints, Ints]:
    """How many sentences lie above and below each break, up to one as strong. It is 1 at the start of a post."""
    stops = (breaks >= _STRENGTHS) | opening  # each row ends where the next one starts, with a post
    (cells,) = stops.ravel().nonzero()
    own = breaks * ~opening * len(breaks) + np.arange(len(breaks))
    places = cells.searchsorted(own)
    return np.maximum(own - cells[places - 1], 1), cells[places + 1] - own


def _habit(analysis: Analysis, breaks: Ints, opening: Flags) -> tuple[Doubles, Doubles, Floats]:
    """Each break against the others of its post: the features, and then `as_strong` and `variety`."""
    posts, kinds = analysis.post_of_sentence, len(_STRENGTHS)
    cells = posts * kinds + breaks
    counts = np.bincount(cells, ~opening, len(analysis) * kinds).reshape(-1, kinds)
    totals = np.maximum(analysis.sentence_counts - 1, 1)
    shares = counts.dot(_AT_LEAST) / totals[:, None]  # posts × strengths: of the breaks at least that strong
    as_strong, stronger, own = shares.take(cells), shares.take(cells + 1), shares.take(posts, axis=0).T
    rows = (
        *(breaks >= 1, breaks >= 2, breaks == 3, as_strong < 1, stronger > 0, stronger > own[_TITLED]),
        *(np.log(np.maximum(as_strong, 0.02)), stronger, own[1], own[2]),
    )
    unusual = shares[:, 0] - np.maximum.reduce(counts, axis=1) / totals
    variety = np.interp(unusual, (0.05, 0.175), (0, 1))
    return np.array(rows), as_strong, variety.astype(np.float32)[posts]
