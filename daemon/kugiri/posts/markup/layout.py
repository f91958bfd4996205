"""Tags to text: a line break for <br>, list items and rows, and a blank line between other blocks."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from kugiri.posts.limits import MAX_POST_CHARS, too_large
from kugiri.posts.markup.tags import PICTOGRAM, EndTag, Start, Token

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
PREFORMATTED = frozenset({"pre", "listing", "xmp", "plaintext"})
LINES = frozenset({"li", "dt", "dd", "tr"})
CELLS = frozenset({"td", "th"})
LISTS = frozenset({"ul", "ol", "dl", "menu"})
BLOCKS = HEADINGS | PREFORMATTED | LISTS | {"p", "div", "hr", "blockquote", "table", "caption", "center", "address"}
BLOCKS |= {"article", "section", "main", "header", "footer", "aside", "nav", "hgroup", "figure", "figcaption"}
BLOCKS |= {"details", "summary", "dialog", "form", "fieldset", "legend"}
BREAKING = BLOCKS | LINES | {"br"}

WORDS = re.compile(r"([ \t\n\r\f]*+)([^ \t\n\r\f]*+)")
NO_SENTENCE_START = "。、！？!?…」』）)をが"
LINE, PARAGRAPH = 1, 2  # line breaks


class Document(NamedTuple):
    text: str
    heading_offsets: tuple[int, ...] = ()
    title: str | None = None


def lay_out(tokens: Sequence[Token], *, keeps_lines: bool = False) -> Document:
    """With `keeps_lines`, a line end in the source is a line break."""
    # Markup with no block and no <br>, as many feeds and blog databases hold, relies on its line ends.
    keeps_lines = keeps_lines or not any(isinstance(token, Start) and token.tag in BREAKING for token in tokens)
    writer = _Writer()
    preformatted = items = 0
    for token in tokens:
        if isinstance(token, str):
            if preformatted:
                writer.write_verbatim(token)
            else:
                writer.write(token.replace("\xa0", " "), keeps_lines)
            continue
        tag, step = token.tag, -1 if isinstance(token, EndTag) else 1
        if tag == "br":
            writer.breaks += step > 0
        elif tag == PICTOGRAM:
            writer.after_pictogram = True
        elif tag in CELLS:
            writer.gap = " "
        elif tag in LINES or (tag in LISTS and items):
            writer.breaks = max(writer.breaks, LINE)
        elif tag in BLOCKS:
            writer.breaks = max(writer.breaks, PARAGRAPH)
        items += step * (tag == "li")
        preformatted += step * (tag in PREFORMATTED)
        if tag == "hr":
            writer.after_rule = True
        elif tag in HEADINGS:
            writer.in_heading = step > 0
    return Document("".join(writer.parts), tuple(writer.heading_offsets))


class _Writer:
    """Holds white space back until text follows it, so none is left at the end of a line or of the post."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.heading_offsets: list[int] = []
        self.breaks = 0
        self.gap = ""  # a space, or a line end in the source
        self.in_heading = self.after_rule = self.after_pictogram = False
        self._length = 0

    def write(self, text: str, keeps_lines: bool) -> None:
        for space, word in map(re.Match.groups, WORDS.finditer(text)):
            if keeps_lines and "\n" in space:
                self.breaks = max(self.breaks, space.count("\n"))
            elif space:
                self.gap = "\n" if "\n" in space else self.gap or " "
            if word and not (word.isspace() and (self.breaks or not self.parts)):  # a spacer line of U+3000
                self._put(word)

    def write_verbatim(self, text: str) -> None:
        for number, line in enumerate(text.replace("\r", "").split("\n")):
            self.breaks += bool(number) and self.breaks < PARAGRAPH
            if line and not (line.isspace() and not self.parts):
                self._put(line)

    def _put(self, word: str) -> None:
        if self.parts and (separator := self._separator(word)):
            self.parts.append(separator)
            self._length += len(separator)
        if (self.in_heading or self.after_rule) and not word.isspace():
            self.heading_offsets.append(self._length)
            self.in_heading = self.after_rule = False
        self.parts.append(word)
        self._length += len(word)
        self.breaks, self.gap, self.after_pictogram = 0, "", False
        if self._length > MAX_POST_CHARS:
            raise too_large("the text", MAX_POST_CHARS, "characters")

    def _separator(self, word: str) -> str:
        if self.breaks:
            return "\n" * self.breaks
        if self.after_pictogram and word[0] not in NO_SENTENCE_START:
            return "\n"  # bloggers end a sentence with one, in place of a full stop
        if self.gap == "\n" and _is_wide(self.parts[-1][-1]) and _is_wide(word[0]):
            return ""  # source wrapped inside Japanese text: a space would split a word
        return " " if self.gap else ""


def _is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in ("W", "F", "H")
