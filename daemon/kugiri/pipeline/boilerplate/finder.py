"""Decides which sentences are furniture, from each line's wording, its place in the post and its source's habits."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, compress, count, islice, zip_longest
from urllib.parse import urlsplit

import numpy as np

from kugiri.arrays import Flags
from kugiri.japanese.analysis import Analysis
from kugiri.pipeline.boilerplate.repeats import RepeatedLines
from kugiri.pipeline.boilerplate.wording import Look, is_biography, is_fact, is_sentence, look_of
from kugiri.posts.post import Post

_TELLING_CHARS = 30  # a shorter run of repeated lines may be a heading or a greeting, unless it ends the post
_UNLINKED_LINES = 12  # the most plain lines that are taken for part of a list or a footer
_BODY_CHARS = 80  # with less above it, a heading that names a subject is the post's own
_TITLE_CHARS = 50  # of a link
_PROFILE_CHARS = 600  # of prose that may follow a sign-off
_PROFILE_LINES, _NAME_CHARS = 4, 40
_SECTION_MARKS = tuple("■□◆◇●▼【#")


class BoilerplateFinder:
    def __init__(self, *, remember: bool = True) -> None:
        self._repeated, self._remember = RepeatedLines(), remember

    def find(self, posts: Sequence[Post], analysis: Analysis) -> Flags:
        """For each sentence. A post that would be nothing but furniture has none."""
        found = np.zeros(len(analysis.starts), np.bool_)
        post_edges, middles = analysis.post_edges.tolist(), ((analysis.starts + analysis.ends) // 2).tolist()
        for post, text, first, stop in zip(posts, analysis.texts.tolist(), post_edges, post_edges[1:], strict=False):
            spans = self._spans(post, text)
            runs = [[bisect_left(middles, offset, first, stop) for offset in span] for span in spans]
            if sum(end - start for start, end in runs) < stop - first:
                for start, end in runs:
                    found[start:end] = True
        return found

    def _spans(self, post: Post, text: str) -> Iterator[tuple[int, int]]:
        """Of each run of lines that are furniture."""
        written = text.split("\n")
        stripped = list(map(str.strip, written))
        if len(lines := list(filter(None, stripped))) < 2:
            return
        source = _source_of(post)
        repeated = self._repeated.among(lines, source, post.id, remember=self._remember) if source else []
        if any(marked := furniture_lines(lines, repeated)):
            numbers, chars_before = list(compress(count(), stripped)), list(accumulate(map(len, written), initial=0))
            for run in _runs(list(compress(count(), marked))):
                first, stop = numbers[run.start], numbers[run.stop - 1] + 1
                yield chars_before[first] + first, chars_before[stop] + stop


def _runs(places: Sequence[int]) -> Iterator[slice]:
    """Of places that follow one another."""
    first = 0
    for number, place in enumerate(places, 1):
        if number == len(places) or places[number] != place + 1:
            yield slice(places[first], place + 1)
            first = number


def _source_of(post: Post) -> str | None:
    try:
        return post.source or urlsplit(post.url or "").hostname
    except ValueError:
        return None


def furniture_lines(lines: Sequence[str], repeated: Sequence[int]) -> list[bool]:
    """`lines` are those of a post that are not blank, and `repeated` the places of those that its source repeats."""
    looks = list(map(look_of, lines))
    if Look.SUBJECT_HEADING in looks:
        _settle_subject_headings(lines, looks)
    if Look.LIST_HEADING in looks:
        _settle_final_titles(lines, looks)
    for place in _names_over_biographies(lines, looks):
        looks[place] = Look.SIGN_OFF
    marked = [look == Look.FURNITURE for look in looks]
    if Look.LIST_HEADING in looks:
        for start, stop in _lists(lines, looks):
            marked[start:stop] = [True] * (stop - start)
    if Look.SIGN_OFF in looks:
        _mark_to_the_end(marked, lines, looks, _final_sign_off(lines, looks))
    start = _start_of_footer(lines, looks, marked, set(repeated))
    if 0 < start < len(lines) and lines[start - 1].startswith(_SECTION_MARKS) and not _is_body(lines, looks, start - 1):
        start -= 1  # a heading with nothing under it but the footer
    _mark_to_the_end(marked, lines, looks, start)
    # Last, since a repeated line says nothing of those after it: a table repeats its labels and not its values.
    for run in _runs(repeated):
        if sum(map(len, lines[run])) >= _TELLING_CHARS:
            marked[run] = [True] * (run.stop - run.start)
    return marked


def _settle_subject_headings(lines: Sequence[str], looks: list[int]) -> None:
    for place, chars_before in enumerate(accumulate(map(len, lines[:-1]), initial=0)):
        if looks[place] == Look.SUBJECT_HEADING:
            looks[place] = Look.LIST_HEADING if chars_before >= _BODY_CHARS else Look.PLAIN


def _settle_final_titles(lines: Sequence[str], looks: list[int]) -> None:
    """In a list with no bullets that ends the post, a few of the links' titles may have a full stop."""
    rest = range(len(looks) - looks[::-1].index(Look.LIST_HEADING), len(looks))
    stopped = [place for place in rest if looks[place] == Look.PROSE]
    is_short = len(rest) <= _UNLINKED_LINES and all(len(lines[place]) <= _TITLE_CHARS for place in stopped)
    if is_short and 2 * len(stopped) < len(rest) and looks[rest[0]] in (Look.PLAIN, Look.PROSE):
        for place in stopped:
            looks[place] = Look.PLAIN


def _is_body(lines: Sequence[str], looks: Sequence[int], place: int) -> bool:
    return looks[place] == Look.PROSE or (looks[place] in (Look.PLAIN, Look.ITEM) and is_sentence(lines[place]))


def _mark_to_the_end(marked: list[bool], lines: Sequence[str], looks: Sequence[int], start: int) -> None:
    """But for facts such as a price or a date, which sites often put below the byline."""
    for place in range(start, len(lines)):
        marked[place] = marked[place] or not (looks[place] == Look.PLAIN and is_fact(lines[place]))


def _names_over_biographies(lines: Sequence[str], looks: Sequence[int]) -> Iterator[int]:
    """Where a profile starts that has no heading: near the end, a name on a line of its own or as a line's label."""
    prose = (place for place in reversed(range(1, len(lines))) if looks[place] == Look.PROSE or "。" in lines[place])
    for place in islice(prose, _PROFILE_LINES):
        if lines[place].startswith(_SECTION_MARKS):
            if is_biography(lines[place]):
                yield place
        elif looks[place - 1] != Look.PROSE and len(lines[place - 1]) <= _NAME_CHARS and is_biography(lines[place]):
            yield place - 1


def _final_sign_off(lines: Sequence[str], looks: Sequence[int]) -> int:
    """The first sign-off that has little prose after it, or else the post's end."""
    chars_before, prose_after = 0, sum(len(line) for line in lines if "。" in line)
    for place, line in enumerate(lines):
        prose_after -= len(line) * ("。" in line)
        if looks[place] == Look.SIGN_OFF and prose_after <= min(_PROFILE_CHARS, chars_before // 2):
            return place
        chars_before += len(line)
    return len(lines)


def _lists(lines: Sequence[str], looks: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Each heading with its list, less what an earlier list has covered."""
    first = looks.index(Look.LIST_HEADING)
    onward = list(enumerate(zip_longest(looks[first:], looks[first + 1 :]), first))
    halts = [place for place, (look, after) in onward if look in (Look.PROSE, Look.PLAIN) or after == Look.PROSE]
    covered = 0
    for place, (look, _) in onward:
        if look == Look.LIST_HEADING and (stop := _end_of_list(lines, looks, place, halts)) > max(place + 1, covered):
            yield max(place, covered), stop
            covered = stop


def _end_of_list(lines: Sequence[str], looks: Sequence[int], heading: int, halts: Sequence[int]) -> int:
    """A list is the items under its heading, or where they have no bullets, the plain lines. It ends only at a halt."""
    bulleted = heading + 1 < len(lines) and looks[heading + 1] in (Look.ITEM, Look.LINK)
    for number in range(bisect_right(halts, heading), len(halts)):
        stop = halts[number]
        is_plain, opens_prose = looks[stop] == Look.PLAIN, Look.PROSE in looks[stop + 1 : stop + 2]
        if looks[stop] == Look.PROSE or (is_plain and (bulleted or stop - heading > _UNLINKED_LINES)):
            return stop
        if opens_prose and (lines[stop].startswith(_SECTION_MARKS) or (is_plain and stop > heading + 1)):
            return stop
    return len(lines)


def _start_of_footer(lines: Sequence[str], looks: Sequence[int], marked: Sequence[bool], repeated: set[int]) -> int:
    """After the last prose, all is footer from the first line that is surely furniture, and the links above it."""
    body_end = len(looks)
    while body_end and (marked[body_end - 1] or body_end - 1 in repeated or not _is_body(lines, looks, body_end - 1)):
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
