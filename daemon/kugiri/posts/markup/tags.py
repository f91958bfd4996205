"""HTML as a flat list of what a reader would see, so that no later step recurses."""

import functools
import re
from collections.abc import Mapping
from typing import NamedTuple

from lxml import etree

from kugiri.posts.limits import MAX_MESSAGE_BYTES, MAX_TAG_DEPTH, MAX_TAGS, too_deep, too_large

RUBY_READINGS = frozenset({"rt", "rp", "rtc"})
UNSEEN = RUBY_READINGS | {"script", "style", "title", "template", "noscript", "noembed", "noframes", "iframe"}
UNSEEN |= {"canvas", "audio", "video", "object", "annotation", "select", "datalist", "textarea", "button"}
UNSEEN |= {"text", "desc", "metadata"}  # the words of an <svg>, which would hide all that follows if left open
HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
REPAIRS = (
    (re.compile(r"<(?=[A-Za-z][A-Za-z0-9]{0,20}+[^\0-\x7f\s])"), "&lt;"),  # <DVD版> is text
    (re.compile(r"<(?:wbr|embed|source|track)(?:[\s/][^<>]*+)?>", re.I), ""),  # libxml2 awaits their end tags
    (re.compile(r"</br>", re.I), "<br>"),
)
# An emoji as JavaScript and Java escape it: &#55357;&#56832; or &#xD83D;&#xDE00;
SURROGATE_REFERENCES = re.compile(r"(?:&#(?:5[5-7]\d{3}|[xX][dD][89a-fA-F][0-9a-fA-F]{2});)+", re.ASCII)


class Start(NamedTuple):
    tag: str
    attributes: Mapping[str, str]


class End(NamedTuple):
    tag: str


Token = Start | End | str


def parse_tags(html: str) -> tuple[list[Token], str]:
    """The visible tokens, in which every Start has its End, and the text of <title>."""
    if len(html.encode()) > MAX_MESSAGE_BYTES:
        raise too_large("the markup", MAX_MESSAGE_BYTES, "bytes")
    if html.count("<") > MAX_TAGS:
        raise too_large("the markup", MAX_TAGS, "tags")
    for pattern, replacement in REPAIRS:
        html = pattern.sub(replacement, html)
    source = join_surrogate_references(html).replace("\0", "").encode()
    collector = _Collector()
    # No tree is built: libxml2 takes quadratic time to give one element many attributes.
    etree.fromstring(source or b" ", etree.HTMLParser(target=collector, encoding="utf-8", huge_tree=True))
    return collector.tokens, "".join(collector.title)


def join_surrogate_references(markup: str) -> str:
    def characters(run: re.Match[str]) -> str:
        numbers = re.findall(r"#([xX]?)(\w+)", run[0])
        units = "".join(chr(int(digits, 16 if is_hex else 10)) for is_hex, digits in numbers)
        return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    return SURROGATE_REFERENCES.sub(characters, markup)


class _Collector:
    """A parser target: lxml calls it for each tag and each run of text."""

    def __init__(self) -> None:
        self.tokens: list[Token] = []
        self.title: list[str] = []
        self._open: list[tuple[str, bool]] = [("", True)]  # each tag, and whether its content is seen
        self._text: list[str] = []
        self._is_ruby_seen = True

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) > MAX_TAG_DEPTH + 2:  # the parser adds <html> and <body>
            raise too_deep("the markup", MAX_TAG_DEPTH)
        parent, seen = self._open[-1]
        if tag in ("rb", "p", "div") and parent in RUBY_READINGS:  # </rt> is optional, which libxml2 does not know
            seen = self._is_ruby_seen
        elif tag in RUBY_READINGS and parent not in RUBY_READINGS:
            self._is_ruby_seen = seen
        if tag in UNSEEN or (attributes and tag not in ("html", "body") and _is_hidden(attributes)):
            seen = False
        self._open.append((tag, seen))
        if seen:
            self._add(Start(tag, attributes) if attributes else _shared(tag)[0])

    def end(self, _tag: str) -> None:
        if len(self._open) > 1:
            tag, seen = self._open.pop()
            if seen:
                self._add(_shared(tag)[1])

    def data(self, text: str) -> None:
        tag, seen = self._open[-1]
        if seen:
            self._text.append(text)
        elif tag == "title" and self._open[-2][0] == "head":
            self.title.append(text)

    def close(self) -> None:
        while len(self._open) > 1:
            self.end("")
        self._end_text()

    def _add(self, token: Token) -> None:
        self._end_text()
        self.tokens.append(token)

    def _end_text(self) -> None:
        if self._text:
            self.tokens.append("".join(self._text))
            self._text.clear()


@functools.lru_cache(maxsize=256)
def _shared(tag: str) -> tuple[Start, End]:
    return Start(tag, {}), End(tag)


def _is_hidden(attributes: Mapping[str, str]) -> bool:
    return "hidden" in attributes or ("style" in attributes and bool(HIDING_STYLE.search(attributes["style"])))
