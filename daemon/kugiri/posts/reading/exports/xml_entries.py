"""The entries of a large XML file, one at a time."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from lxml import etree

from kugiri.errors import InvalidPostError
from kugiri.posts.decoding import mended
from kugiri.posts.limits import MAX_TAG_DEPTH, too_deep

ROOT_TAG = re.compile(r"<(?:\w++:)?(?:rss|feed)[\s>]")
# By a part of the namespace's URI. A script that edits an export may rename the prefixes.
PREFIXES = {"/excerpt/": "excerpt:", "wordpress.org/export/": "wp:", "/modules/content/": "content:"}
PREFIXES |= {"/blogger/2018": "blogger:", "/2005/Atom": ""}
PIECE_CHARS = 1 << 16
CONTROLS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufdd0\ufffe\uffff]")  # pasted into posts, and illegal in XML
# Any other ampersand is hidden from the parser, which so expands no entity and trips on no &nbsp; or bare &.
STRAY_AMPERSAND = re.compile(
    r"&(?!(?:amp|lt|gt|quot|apos|#0*+(?:1[03]|3[2-9]|[4-9]\d)|#x0*+(?:[aAdD]|[2-7][0-9a-fA-F]));)"
)
HIDDEN_AMPERSAND = "\ufdd0"


@dataclass
class Child:
    attributes: Mapping[str, str]
    parts: list[str] = field(default_factory=list)  # its text, and that of the elements in it

    @property
    def text(self) -> str:
        return "".join(self.parts).replace(HIDDEN_AMPERSAND, "&").strip()


class Children(defaultdict[str, list[Child]]):
    """An element's children, by their usual names, such as `wp:status`."""

    def __init__(self) -> None:
        super().__init__(list)

    def text(self, name: str) -> str:
        return self[name][0].text if self[name] else ""


def xml_entries(lines: Iterable[str], entry_tag: str) -> Iterator[tuple[Children, Children]]:
    """Each entry, with what stands beside the entries. It stops at ill-formed XML: a guess could expose a draft."""
    collector = _EntryCollector(entry_tag)
    parser = etree.XMLParser(target=collector, resolve_entities=False, huge_tree=True, encoding="utf-8")
    try:
        for piece in _pieces(lines):
            piece = STRAY_AMPERSAND.sub(HIDDEN_AMPERSAND, CONTROLS.sub("", mended(piece)))
            parser.feed(piece.encode())
            yield from collector.take()
        parser.close()
    except etree.XMLSyntaxError as error:
        yield from collector.take()
        raise InvalidPostError(
            f"the XML is damaged or cut short at line {error.lineno}; nothing after it was read"
        ) from None
    yield from collector.take()


def _pieces(lines: Iterable[str]) -> Iterator[str]:
    """Whole lines, from the root element on. A blank line or a PHP warning often comes first, which XML forbids."""
    piece: list[str] = []
    length, has_begun = 0, False
    for line in lines:
        if not has_begun:
            has_begun = bool(root := ROOT_TAG.search(line))
            line = line[root.start() :] if root else "\n"
        piece.append(line)
        if (length := length + len(line)) > PIECE_CHARS:
            yield "".join(piece)
            piece, length = [], 0
    yield "".join(piece)


class _EntryCollector:
    """A parser target, so that no tree of the whole file is built."""

    def __init__(self, entry_tag: str) -> None:
        self._entry_tag = entry_tag
        self._prefixes: dict[str, str] = {}
        self._blog, self._entry = Children(), Children()
        self._finished: list[Children] = []
        self._depth = 0
        self._parent_depth = 2 if entry_tag == "item" else 1  # of <channel> or <feed>
        self._child: Child | None = None
        self._is_in_entry = False

    def take(self) -> list[tuple[Children, Children]]:
        finished, self._finished = self._finished, []
        return [(entry, self._blog) for entry in finished]

    def start_ns(self, prefix: str | None, uri: str) -> None:
        usual = next((usual for part, usual in PREFIXES.items() if part in uri), f"{prefix}:" if prefix else "")
        self._prefixes.setdefault(uri, usual)

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._depth += 1
        if self._depth > MAX_TAG_DEPTH:
            raise too_deep("the XML", MAX_TAG_DEPTH)
        uri, _, local = tag.rpartition("}")
        name = self._prefixes.get(uri[1:], "") + local
        if self._depth == self._parent_depth + 1 and name == self._entry_tag:
            self._entry, self._is_in_entry = Children(), True
        elif self._depth == self._parent_depth + 1 + self._is_in_entry:
            self._child = Child(attributes)
            (self._entry if self._is_in_entry else self._blog)[name].append(self._child)

    def data(self, text: str) -> None:
        if self._child:
            self._child.parts.append(text)

    def end(self, _tag: str) -> None:
        if self._depth == self._parent_depth + 1 + self._is_in_entry:
            self._child = None
        elif self._depth == self._parent_depth + 1:
            self._finished.append(self._entry)
            self._is_in_entry = False
        self._depth -= 1

    def close(self) -> None:
        """lxml requires it."""
