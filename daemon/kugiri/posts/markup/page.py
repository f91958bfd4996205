"""The elements and lines of a page, and how much prose each holds."""

import functools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from kugiri.posts.markup.layout import BLOCKS, BREAKING, CELLS, HEADINGS, PREFORMATTED
from kugiri.posts.markup.tags import CONTROLS, EndTag, Start, Token

PUNCTUATION = re.compile(r"[。、！？．，]|[.!?](?:\s|$)")
SENTENCE_END = re.compile(r"[。．｡]|[ぁ-ん][！？!?♪…]|[a-z]{2}[.!?](?:\s|$)")
WORD_BREAK = re.compile(r"[-_]+|(?<=[a-z])(?=[A-Z])")
NOT_OWN_NAMES = ("tag-", "category-", "has-", "with-", "no-", "is-")  # the post's subjects, or what is beside it
TO_THE_TOP = ("#top", "#pagetop", "#page-top", "#page_top")
LONGEST_NAMES = 1000
LINE_ENDS = BREAKING | CELLS


@dataclass(slots=True, eq=False)
class Element:
    """The tokens from `start` up to `stop`. Sizes are in characters, white space aside."""

    tag: str
    names: str  # its id, class, itemprop and role, as lower-case words
    start: int
    parent: "Element | None"
    stop: int = 0
    size: int = 0
    links: int = 0
    sentences: int = 0  # the size of its lines that hold a whole sentence
    text: float = 0  # the size outside links, weighed by how much it looks like prose
    lines: int = 0
    controls: int = 0  # how many buttons and form fields it has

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


@dataclass(slots=True)
class PageLine:
    """The text between two breaks."""

    places: list[int] = field(default_factory=list)  # of its tokens
    text: str = ""
    unlinked: str = ""  # the part of it that is in no link
    is_heading: bool = False
    is_code: bool = False
    is_caption: bool = False


def lines_of(tokens: Sequence[Token]) -> list[PageLine]:
    lines: list[PageLine] = []
    places: list[int] = []
    whole: list[str] = []
    unlinked: list[str] = []
    in_link, headings, code, captions = False, 0, 0, 0
    for place, token in enumerate([*tokens, EndTag("p")]):
        if isinstance(token, str):
            if token and not token.isspace():
                places.append(place)
                whole.append(token)
                unlinked.append("" if in_link else token)
        elif token.tag == "a":
            in_link = isinstance(token, Start) and "href" in token.attributes
        elif token.tag in LINE_ENDS:
            if places:
                lines.append(
                    PageLine(places, _squeezed(whole), _squeezed(unlinked), headings > 0, code > 0, captions > 0)
                )
                places, whole, unlinked = [], [], []
            if token.tag in HEADINGS:
                headings += 1 if isinstance(token, Start) else -1
            elif token.tag in PREFORMATTED:
                code += 1 if isinstance(token, Start) else -1
            elif token.tag == "figcaption":
                captions += 1 if isinstance(token, Start) else -1
    return lines


def elements_of(tokens: Sequence[Token]) -> list[Element]:
    """In document order."""
    sizes, links, sentences, text, lines = _running_totals(tokens)
    elements: list[Element] = []
    current, controls = None, 0
    for place, token in enumerate(tokens):
        if isinstance(token, Start):
            current = Element(
                token.tag, _names(token.attributes) if token.attributes else "", place, current, controls=-controls
            )
            elements.append(current)
            controls += token.tag in CONTROLS
        elif isinstance(token, EndTag) and current:
            start, current.stop = current.start, place + 1
            current.controls += controls
            if size := sizes[place] - sizes[start]:
                current.size, current.links, current.text = size, links[place] - links[start], text[place] - text[start]
                current.sentences, current.lines = sentences[place] - sentences[start], lines[place] - lines[start]
            current = current.parent
    return elements


@functools.lru_cache(maxsize=16384)
def is_named(pattern: re.Pattern[str], names: str) -> bool:
    return pattern.search(names) is not None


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
            kept += [Start("p", {}), EndTag("p")]
        position = element.stop
    return [*kept, *tokens[position:]]


def without_lines(tokens: Sequence[Token], lines: Iterable[PageLine]) -> list[Token]:
    """A line takes the <br> that ends it along."""
    dropped: set[int] = set()
    for line in lines:
        dropped.update(line.places)
        after = line.places[-1] + 1
        while after < len(tokens) and not (
            isinstance(token := tokens[after], Start | EndTag) and token.tag in LINE_ENDS
        ):
            after += 1
        if after < len(tokens) and isinstance(token, Start) and token.tag == "br":
            dropped.update((after, after + 1))
    return [token for place, token in enumerate(tokens) if place not in dropped]


def _squeezed(parts: list[str]) -> str:
    return " ".join("".join(parts).split())


def _running_totals(tokens: Sequence[Token]) -> tuple[list[int], list[int], list[int], list[float], list[int]]:
    """Up to each token: characters, those in links, those in sentences, weighed text, and lines."""
    sizes, links, sentences, lines = ([0] * len(tokens) for _ in range(4))
    text = [0.0] * len(tokens)
    for line in lines_of(tokens):
        weight = 1 if PUNCTUATION.search(line.unlinked) else 1 / 3  # without it, a line is as often a label
        is_sentence = not line.is_heading and bool(SENTENCE_END.search(line.unlinked))
        linked = 1 - len(line.unlinked) / len(line.text)
        lines[line.places[0]] = 1
        for place in line.places:
            sizes[place] = size = len("".join(str(tokens[place]).split()))
            links[place], text[place] = round(size * linked), size * (1 - linked) * weight
            sentences[place] = size * is_sentence
    return (
        list(accumulate(sizes)),
        list(accumulate(links)),
        list(accumulate(sentences)),
        list(accumulate(text)),
        list(accumulate(lines)),
    )


def _names(attributes: Mapping[str, str]) -> str:
    get = attributes.get
    if get("href", "").lower() in TO_THE_TOP:
        return "page top"
    return _as_words(f"{get('id', '')} {get('class', '')} {get('itemprop', '')} {get('role', '')}"[:LONGEST_NAMES])


@functools.lru_cache(maxsize=8192)  # a site repeats its names within a page, and from page to page
def _as_words(names: str) -> str:
    return WORD_BREAK.sub(" ", " / ".join(name for name in names.split() if not name.startswith(NOT_OWN_NAMES))).lower()
