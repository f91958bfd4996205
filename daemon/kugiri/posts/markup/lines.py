"""A page's text, line by line, with how much of each line is links."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kugiri.posts.markup.layout import BREAKING, CELLS, HEADINGS, PREFORMATTED
from kugiri.posts.markup.tags import EndTag, Start, Token

LINE_ENDS = BREAKING | CELLS
_KIND_OF_TAG = dict.fromkeys(HEADINGS, "heading") | dict.fromkeys(PREFORMATTED, "code") | {"figcaption": "caption"}


@dataclass(slots=True)
class PageLine:
    """The text between two breaks."""

    places: list[int]  # of its tokens
    text: str
    unlinked: str  # the part of it that is in no link
    is_heading: bool
    is_code: bool
    is_caption: bool


def lines_of(tokens: Sequence[Token]) -> list[PageLine]:
    lines: list[PageLine] = []
    places: list[int] = []
    whole: list[str] = []
    unlinked: list[str] = []
    in_link, depths = False, dict.fromkeys(_KIND_OF_TAG.values(), 0)
    for place, token in enumerate([*tokens, EndTag("p")]):
        if isinstance(token, str):
            if token and not token.isspace():
                places.append(place)
                whole.append(token)
                if not in_link:
                    unlinked.append(token)
        elif (tag := token.tag) in LINE_ENDS:
            if places:
                text = _squeezed(whole)
                outside = text if len(unlinked) == len(whole) else _squeezed(unlinked) if unlinked else ""
                lines.append(
                    PageLine(places, text, outside, depths["heading"] > 0, depths["code"] > 0, depths["caption"] > 0)
                )
                places, whole, unlinked = [], [], []
            if tag in _KIND_OF_TAG:
                depths[_KIND_OF_TAG[tag]] += 1 if isinstance(token, Start) else -1
        elif tag == "a":
            in_link = isinstance(token, Start) and "href" in token.attributes
    return lines


def without_lines(tokens: Sequence[Token], lines: Iterable[PageLine]) -> list[Token]:
    """A line takes the <br> that ends it along."""
    dropped: set[int] = set()
    for line in lines:
        dropped.update(line.places)
        for place in range(line.places[-1] + 1, len(tokens)):
            if not isinstance(token := tokens[place], str) and token.tag in LINE_ENDS:
                if isinstance(token, Start) and token.tag == "br":
                    dropped.update((place, place + 1))
                break
    return [token for place, token in enumerate(tokens) if place not in dropped]


def _squeezed(parts: list[str]) -> str:
    return " ".join("".join(parts).split())
