"""Decides which sentences are furniture, from each line's wording, its place in the post and its source's habits."""

from collections.abc import Sequence
from itertools import accumulate, groupby
from urllib.parse import urlsplit

import numpy as np

from kugiri.arrays import Flags
from kugiri.japanese.analysis import Analysis
from kugiri.pipeline.boilerplate.repeats import RepeatedLines
from kugiri.pipeline.boilerplate.wording import Look, look_of
from kugiri.posts.post import Post

_TELLING_CHARS = 30  # a shorter run of repeated lines may be a heading or a greeting, unless it ends the post
_UNLINKED_LINES = 12  # the most plain lines that are taken for part of a list or a footer
_PROFILE_CHARS = 600  # of prose that may follow a sign-off
_SECTION_MARKS = tuple("■□◆◇●▼【#")


class BoilerplateFinder:
    def __init__(self, *, remember: bool = True) -> None:
        self._repeated, self._remember = RepeatedLines(), remember

    def find(self, posts: Sequence[Post], analysis: Analysis) -> Flags:
        """For each sentence. A post that would be nothing but furniture has none."""
        found = np.zeros(len(analysis.starts), np.bool_)
        post_edges, middles = analysis.post_edges.tolist(), (analysis.starts + analysis.ends) // 2
        for post, text, first, stop in zip(posts, analysis.texts.tolist(), post_edges, post_edges[1:], strict=False):
            written = text.split("\n")
            stripped = list(map(str.strip, written))
            numbers = [number for number, line in enumerate(stripped) if line]
            if len(numbers) < 2:
                continue
            lines = list(filter(None, stripped))
            source = _source_of(post)
            repeated = self._repeated.among(lines, source, post.id, remember=self._remember) if source else []
            if any(marked := furniture_lines(lines, repeated)):
                by_line = np.zeros(len(written), np.bool_)
                by_line[numbers] = marked
                line_ends = list(accumulate(len(line) + 1 for line in written))
                own = by_line[np.searchsorted(line_ends, middles[first:stop], side="right")]
                found[first:stop] = own & (not own.all())
        return found


def _source_of(post: Post) -> str | None:
    try:
        return post.source or urlsplit(post.url or "").hostname
    except ValueError:
        return None


def furniture_lines(lines: Sequence[str], repeated: Sequence[int]) -> list[bool]:
    """`lines` are those of a post that are not blank, and `repeated` the places of those that its source repeats."""
    looks = list(map(look_of, lines))
    marked = [look == Look.FURNITURE for look in looks]
    for place, look in enumerate(looks):
        if look == Look.SIGN_OFF and _is_near_the_end(lines, place):
            marked[place:] = [True] * (len(lines) - place)
            break
    for _, run in groupby(enumerate(repeated), key=lambda pair: pair[1] - pair[0]):
        places = [place for _, place in run]
        if sum(len(lines[place]) for place in places) >= _TELLING_CHARS:
            marked[places[0] : places[-1] + 1] = [True] * len(places)
    for place, look in enumerate(looks):
        if look == Look.LIST_HEADING and (stop := _end_of_list(lines, looks, place)) > place + 1:
            marked[place:stop] = [True] * (stop - place)
    start = _start_of_footer(looks, marked, set(repeated))
    if 0 < start < len(lines) and looks[start - 1] != Look.PROSE and lines[start - 1].startswith(_SECTION_MARKS):
        start -= 1  # a heading with nothing under it but the footer
    marked[start:] = [True] * (len(lines) - start)
    return marked


def _is_near_the_end(lines: Sequence[str], place: int) -> bool:
    prose_after = sum(len(line) for line in lines[place + 1 :] if "。" in line)
    return prose_after <= min(_PROFILE_CHARS, sum(map(len, lines[:place])) // 2)


def _end_of_list(lines: Sequence[str], looks: Sequence[Look], heading: int) -> int:
    """A list is the items under its heading, or where they have no bullets, the plain lines."""
    stop = heading + 1
    bulleted = stop < len(lines) and looks[stop] in (Look.ITEM, Look.LINK)
    while stop < len(lines) and looks[stop] != Look.PROSE:
        opens_prose = stop + 1 < len(lines) and looks[stop + 1] == Look.PROSE
        if opens_prose and (
            lines[stop].startswith(_SECTION_MARKS) or (looks[stop] == Look.PLAIN and stop > heading + 1)
        ):
            break
        if looks[stop] == Look.PLAIN and (bulleted or stop - heading > _UNLINKED_LINES):
            break
        stop += 1
    return stop


def _start_of_footer(looks: Sequence[Look], marked: Sequence[bool], repeated: set[int]) -> int:
    """After the last prose, all is footer from the first line that is surely furniture, and the links above it."""
    body_end = len(looks)
    while body_end and (looks[body_end - 1] != Look.PROSE or marked[body_end - 1] or body_end - 1 in repeated):
        body_end -= 1
    punctuated = looks[:body_end].count(Look.PROSE) * 3 > body_end  # if not, plain lines are this writer's sentences
    start, doubtful = len(looks), 0
    for place in reversed(range(body_end, len(looks))):
        adjoins = start == place + 1
        is_link = looks[place] in (Look.LINK, Look.LIST_HEADING) or (looks[place] == Look.ITEM and start < len(looks))
        if marked[place] or (adjoins and (place in repeated or (punctuated and is_link))):
            start, doubtful = place, 0
        elif (doubtful := doubtful + 1) > (_UNLINKED_LINES if punctuated else 0):
            break
    return start
