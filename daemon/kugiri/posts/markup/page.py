"""The elements of a page, and how much prose each holds."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from kugiri.posts.markup.layout import BLOCKS, BREAKING, CELLS
from kugiri.posts.markup.tags import End, Start, Token

SENTENCE_MARK = re.compile(r"[。、！？．，]|[.!?](?:\s|$)")
WORD_BREAK = re.compile(r"[-_]+|(?<=[a-z])(?=[A-Z])")
NOT_OWN_NAMES = ("tag-", "category-", "has-", "with-", "no-", "is-")  # the post's subjects, or what is beside it


@dataclass(slots=True, eq=False)
class Element:
    """The tokens from `start` up to `stop`."""

    tag: str
    names: str  # its id, class, itemprop and role, as lower-case words
    start: int
    stop: int = 0
    text: float = 0  # characters outside links, weighed by how much they look like prose
    links: int = 0

    @property
    def score(self) -> float:
        """Links count against it, but never so much that one of its paragraphs would win alone."""
        return self.text - min(self.links / 2, 0.4 * self.text)

    def is_in(self, other: "Element") -> bool:
        return other.start <= self.start < other.stop


def elements_of(tokens: Sequence[Token]) -> list[Element]:
    """In document order."""
    text, links = _running_totals(tokens)
    elements: list[Element] = []
    still_open: list[Element] = []
    for index, token in enumerate(tokens):
        if isinstance(token, Start):
            elements.append(Element(token.tag, _names(token), index))
            still_open.append(elements[-1])
        elif isinstance(token, End):
            element = still_open.pop()
            element.stop = index + 1
            element.text, element.links = text[index] - text[element.start], links[index] - links[element.start]
    return elements


def outermost(elements: Iterable[Element]) -> list[Element]:
    found: list[Element] = []
    for element in elements:
        if not found or not element.is_in(found[-1]):
            found.append(element)
    return found


def without(tokens: Sequence[Token], elements: Iterable[Element]) -> list[Token]:
    kept: list[Token] = []
    position = 0
    for element in outermost(elements):
        kept += tokens[position : element.start]
        if element.tag in BLOCKS:  # its neighbours stay apart
            kept += [Start("p", {}), End("p")]
        position = element.stop
    return [*kept, *tokens[position:]]


def _running_totals(tokens: Sequence[Token]) -> tuple[list[float], list[int]]:
    text, links = [0.0] * len(tokens), [0] * len(tokens)
    line: list[int] = []
    in_link = is_prose = False
    for index, token in enumerate([*tokens, End("p")]):
        if isinstance(token, str):
            length = 0 if token.isspace() else len(token) - sum(map(token.count, " \t\n"))
            if in_link:
                links[index] = length
            else:
                text[index] = length
                line.append(index)
                is_prose = is_prose or bool(SENTENCE_MARK.search(token))
        elif token.tag == "a":
            in_link = isinstance(token, Start) and "href" in token.attributes
        elif token.tag in BREAKING or token.tag in CELLS:
            for place in [] if is_prose else line:
                text[place] /= 3  # a line without punctuation is as often a label as a sentence
            line, is_prose = [], False
    return list(accumulate(text)), list(accumulate(links))


def _names(start: Start) -> str:
    if not start.attributes:
        return ""
    if start.attributes.get("href", "").lower() in ("#top", "#pagetop", "#page-top", "#page_top"):
        return "page top"
    names = " ".join(start.attributes.get(name, "") for name in ("id", "class", "itemprop", "role")).split()
    return WORD_BREAK.sub(" ", " / ".join(name for name in names if not name.startswith(NOT_OWN_NAMES))).lower()
