"""The elements of a page, and how much prose each holds."""

import functools
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

from kugiri.posts.markup.layout import BLOCKS
from kugiri.posts.markup.lines import PageLine, lines_of
from kugiri.posts.markup.tags import CONTROLS, EndTag, Start, Token

PUNCTUATION = re.compile(r"[。、！？．，]|[.!?](?:\s|$)")
SENTENCE_END = re.compile(r"[。．｡]|[ぁ-ん][！？!?♪…]|[a-z]{2}[.!?](?:\s|$)")
WORD_BREAK = re.compile(r"[-_]+|(?<=[a-z])(?=[A-Z])")
NOT_OWN_NAMES = ("tag-", "category-", "has-", "with-", "no-", "is-")  # the post's subjects, or what is beside it
TO_THE_TOP = ("#top", "#pagetop", "#page-top", "#page_top")
LONGEST_NAMES = 1000

Totals = tuple[int, int, int, float, int]  # Element's `size`, `links`, `sentences`, `text` and `lines`


@dataclass(slots=True, eq=False)
class Element:
    """The tokens from `start` up to `stop`. Sizes are in characters, white space aside."""

    tag: str
    names: str  # its id, class, itemprop and role, as lower-case words
    start: int
    parent: "Element | None"
    stop: int
    size: int
    links: int  # the size of its links
    sentences: int  # the size of its lines that hold a whole sentence
    text: float  # the size outside links, weighed by how much it looks like prose
    lines: int
    controls: int  # how many buttons and form fields it has

    @property
    def score(self) -> float:
        """Links count against it, but never so much that one of its paragraphs would win alone."""
        return self.text - min(self.links / 2, 0.4 * self.text)

    def is_in(self, other: "Element") -> bool:
        return other.start <= self.start < other.stop

    def ancestors(self) -> list["Element"]:
        """The nearest first."""
        found, element = [], self.parent
        while element:
            found.append(element)
            element = element.parent
        return found


class Page:
    """Most of a page is menus, so an element is measured only when it is asked for: from totals up to its two ends."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens, self.lines = tokens, lines_of(tokens)
        self._places, self._totals = _running_totals(tokens, self.lines)
        self._starts, self._stops = _starts_and_stops(tokens)
        self._controls = [place for place, token in self._starts if token.tag in CONTROLS]
        self.size, _, self.sentences, self.text, _ = self._totals[-1]

    def elements(self, look_inside: Callable[[Element], object] = attrgetter("size")) -> Iterator[Element]:
        """In document order. Those inside one follow if it passes `look_inside`, which by default asks for text."""
        number, parent = 0, None
        while number < len(self._starts):
            place, token = self._starts[number]
            while parent and parent.stop <= place:
                parent = parent.parent
            yield (element := self._element(place, token, parent))
            if look_inside(element):
                number, parent = number + 1, element
            else:
                number = bisect_left(self._starts, (element.stop,), number)

    def with_tag(self, tag: str) -> list[Element]:
        """These do not know their parents."""
        return [self._element(place, token, None) for place, token in self._starts if token.tag == tag]

    def _element(self, start: int, token: Start, parent: Element | None) -> Element:
        stop = self._stops[start]
        before, after = self._totals[bisect_left(self._places, start)], self._totals[bisect_left(self._places, stop)]
        controls = bisect_left(self._controls, stop) - bisect_left(self._controls, start)
        names = _names(token.attributes) if token.attributes else ""
        size, links, sentences, text, lines = after
        size, links, sentences = size - before[0], links - before[1], sentences - before[2]
        text, lines = text - before[3], lines - before[4]
        return Element(token.tag, names, start, parent, stop, size, links, sentences, text, lines, controls)


@functools.lru_cache(maxsize=16384)
def is_named(pattern: re.Pattern[str], names: str) -> bool:
    return pattern.search(names) is not None


def outermost(elements: Iterable[Element]) -> list[Element]:
    found: list[Element] = []
    for element in elements:
        if not found or not element.is_in(found[-1]):
            found.append(element)
    return found


def without(page: Page, elements: Iterable[Element]) -> Page:
    tokens = page.tokens
    kept: list[Token] = []
    position = 0
    for element in outermost(elements):
        kept += tokens[position : element.start]
        if element.tag in BLOCKS:  # its neighbours stay apart
            kept += [Start("p", {}), EndTag("p")]
        position = element.stop
    return Page([*kept, *tokens[position:]]) if position else page


def _starts_and_stops(tokens: Sequence[Token]) -> tuple[list[tuple[int, Start]], dict[int, int]]:
    """Each start tag with its place, and for that place the one after its end tag."""
    starts, stops, unclosed = [], {}, []
    for place, token in enumerate(tokens):
        if type(token) is Start:
            starts.append((place, token))
            unclosed.append(place)
        elif type(token) is EndTag:
            stops[unclosed.pop()] = place + 1
    return starts, stops


def _running_totals(tokens: Sequence[Token], lines: list[PageLine]) -> tuple[list[int], list[Totals]]:
    """The places of the tokens that hold text, and the totals before each of them and after the last."""
    places: list[int] = []
    totals: list[Totals] = [(0, 0, 0, 0.0, 0)]
    size, links, sentences, text, _ = totals[0]
    for count, line in enumerate(lines, 1):
        prose = line.unlinked
        weight = 1 if prose and PUNCTUATION.search(prose) else 1 / 3  # without it, a line is as often a label
        is_sentence = prose and not line.is_heading and SENTENCE_END.search(prose)
        linked = 1 - len(prose) / len(line.text)
        for place in line.places:
            own = len("".join(str(tokens[place]).split()))
            size += own
            links += round(own * linked)
            sentences += own if is_sentence else 0
            text += own * (1 - linked) * weight
            totals.append((size, links, sentences, text, count))
        places += line.places
    return places, totals


def _names(attributes: Mapping[str, str]) -> str:
    get = attributes.get
    if get("href", "").lower() in TO_THE_TOP:
        return "page top"
    return _as_words(f"{get('id', '')} {get('class', '')} {get('itemprop', '')} {get('role', '')}"[:LONGEST_NAMES])


@functools.lru_cache(maxsize=8192)  # a site repeats its names within a page, and from page to page
def _as_words(names: str) -> str:
    return WORD_BREAK.sub(" ", " / ".join(name for name in names.split() if not name.startswith(NOT_OWN_NAMES))).lower()
