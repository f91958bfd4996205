"""HTML as a flat list of what a reader would see, so that no later step recurses."""

import functools
import re
from collections.abc import Mapping
from typing import NamedTuple

from lxml import etree

from kugiri.posts.limits import MAX_MESSAGE_BYTES, MAX_TAG_DEPTH, MAX_TAGS, too_deep, too_large

RUBY_READINGS = frozenset({"rt", "rp", "rtc"})
UNSEEN = RUBY_READINGS | {"script", "style", "title", "template", "noembed", "noframes", "iframe"}
CONTROLS = frozenset({"button", "input", "select", "textarea"})  # their tags are kept, but not their words
UNSEEN |= CONTROLS | {"canvas", "audio", "video", "object", "annotation", "datalist"}
UNSEEN |= {"text", "desc", "metadata"}  # the words of an <svg>, which would hide all that follows if left open
HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
ICON_FONT = re.compile(r"\b(?:material|google)-(?:icons|symbols)|\bmat-icon\b")  # draws a picture from an English word
EMOJI = re.compile(
    "(?:[#*0-9]\ufe0f?\u20e3|[\xa9\xae\u200d\u203c-\u2bff\u3030\u303d\u3297\u3299\ufe0f\U0001f000-\U0001faff\U000e0020-\U000e007f]){1,12}"
)
PICTOGRAM_HINT = re.compile(r"emoji|emoticon|smiley|smilies|/char\d?/|/images_e/|fc2\.com/image/[eiv]/", re.IGNORECASE)
PICTOGRAM = "pictogram"  # the tag that we give to a small picture that stands for an emoji and names none
NEEDS_PARSING = re.compile("[<&\r\0\ufeff]")
REPAIRS = (
    (re.compile(r"<(?=[A-Za-z][A-Za-z0-9]{0,20}+[^\0-\x7f\s])"), "&lt;"),  # <DVD版> is text
    (re.compile(r"<(?:wbr|embed|source|track)(?:[\s/][^<>]*+)?>", re.I), ""),  # libxml2 awaits their end tags
    (re.compile(r"</br>", re.I), "<br>"),
)
# An emoji as JavaScript and Java escape it: &#55357;&#56832; or &#xD83D;&#xDE00;
SURROGATE_REFERENCE = re.compile(r"&#(?:5[5-7]\d{3}|[xX][dD][89a-fA-F][0-9a-fA-F]{2});", re.ASCII)
SURROGATE_REFERENCES = re.compile(f"(?:{SURROGATE_REFERENCE.pattern})+", re.ASCII)  # far slower to search for


class Start(NamedTuple):
    tag: str
    attributes: Mapping[str, str]


class EndTag(NamedTuple):
    tag: str


Token = Start | EndTag | str


def parse_tags(html: str, *, with_noscript: bool = False) -> tuple[list[Token], str]:
    """The visible tokens, in which every Start has its EndTag, and the text of <title>."""
    if len(html.encode()) > MAX_MESSAGE_BYTES:
        raise too_large("the markup", MAX_MESSAGE_BYTES, "bytes")
    if html.count("<") > MAX_TAGS:
        raise too_large("the markup", MAX_TAGS, "tags")
    if not NEEDS_PARSING.search(html):  # as most titles, for which starting a parser would be most of the cost
        return [html], ""
    for pattern, replacement in REPAIRS:
        html = pattern.sub(replacement, html)
    source = join_surrogate_references(html).replace("\0", "").encode()
    collector = _Collector(UNSEEN if with_noscript else UNSEEN | {"noscript"})
    # No tree is built: libxml2 takes quadratic time to give one element many attributes.
    etree.fromstring(source or b" ", etree.HTMLParser(target=collector, encoding="utf-8", huge_tree=True))
    return collector.tokens, "".join(collector.title)


def join_surrogate_references(markup: str) -> str:
    def characters(run: re.Match[str]) -> str:
        numbers = re.findall(r"#([xX]?)(\w+)", run[0])
        units = "".join(chr(int(digits, 16 if is_hex else 10)) for is_hex, digits in numbers)
        return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    return SURROGATE_REFERENCES.sub(characters, markup) if SURROGATE_REFERENCE.search(markup) else markup


class _Collector:
    """A parser target. lxml calls it for each tag and each run of text, so it makes few calls of its own."""

    def __init__(self, unseen: frozenset[str]) -> None:
        self._unseen = unseen
        self.tokens: list[Token] = []
        self.title: list[str] = []
        self._open: list[tuple[str, bool]] = [("", True)]  # each tag, and whether its content is seen
        self._text: list[str] = []
        self._is_ruby_seen = True

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) > MAX_TAG_DEPTH + 2:  # the parser adds <html> and <body>
            raise too_deep("the markup", MAX_TAG_DEPTH)
        parent, seen = self._open[-1]
        if parent in RUBY_READINGS:
            if tag in ("rb", "p", "div"):  # </rt> is optional, which libxml2 does not know
                seen = self._is_ruby_seen
        elif tag in RUBY_READINGS:
            self._is_ruby_seen = seen
        if not seen or (attributes and _is_hidden(attributes) and tag not in ("html", "body")):
            seen = False
        elif tag == "img":
            self._add_image(attributes)
        elif tag in self._unseen:
            if tag in CONTROLS and attributes.get("type") != "hidden":
                self._add_empty(tag)
            seen = False
        self._open.append((tag, seen))
        if seen:
            if self._text:
                self._end_text()
            self.tokens.append(Start(tag, attributes) if attributes else _shared(tag)[0])

    def end(self, _tag: str) -> None:
        if len(self._open) > 1:
            tag, seen = self._open.pop()
            if seen:
                if self._text:
                    self._end_text()
                self.tokens.append(_shared(tag)[1])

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

    def _add_image(self, attributes: Mapping[str, str]) -> None:
        if EMOJI.fullmatch(alt := attributes.get("alt", "").strip()):
            self._text.append(alt)
        elif PICTOGRAM_HINT.search(f"{attributes.get('class', '')} {attributes.get('src', '')[:200]}"):
            self._add_empty(PICTOGRAM)

    def _add_empty(self, tag: str) -> None:
        self._end_text()
        self.tokens += _shared(tag)

    def _end_text(self) -> None:
        if self._text:
            self.tokens.append("".join(self._text))
            self._text.clear()


@functools.lru_cache(maxsize=256)
def _shared(tag: str) -> tuple[Start, EndTag]:
    return Start(tag, {}), EndTag(tag)


def _is_hidden(attributes: Mapping[str, str]) -> bool:
    names = attributes.get("class", "")
    if ("icon" in names or "symbols" in names) and (
        ICON_FONT.search(names) or ("icon" in names and attributes.get("aria-hidden") == "true")
    ):
        return True
    return "hidden" in attributes or ("style" in attributes and bool(HIDING_STYLE.search(attributes["style"])))
