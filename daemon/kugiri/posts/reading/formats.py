"""Tells a file's format: by its name where that settles it, else by how it starts."""

import io
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import PurePath
from typing import Literal

from kugiri.errors import InvalidPostError
from kugiri.posts.limits import MAX_MESSAGE_BYTES
from kugiri.posts.reading.json_posts import is_blank, load_line

Format = Literal["text", "markdown", "json", "json_lines", "html", "feed"]

BY_SUFFIX: dict[str, Format] = {
    **dict.fromkeys((".txt", ".text"), "text"),
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd"), "markdown"),
    **dict.fromkeys((".jsonl", ".ndjson", ".jl"), "json_lines"),
    **dict.fromkeys((".html", ".htm", ".xhtml", ".shtml"), "html"),
    **dict.fromkeys((".xml", ".rss", ".rdf", ".atom"), "feed"),
    ".json": "json",
}
JSON_START = re.compile(r'(?:\[\s*+)*+\{\s*+(?:["}]|$)|\[[\s\[]*+\]?\s*+$')
PROLOG = r"(?:\s++|<\?.*?\?>|<!--.*?-->)*+"
FEED_START = re.compile(PROLOG + r"<(?:!DOCTYPE\s++)?(?:\w++:)?(?:rss|RDF|feed)[\s>\[]", re.DOTALL | re.IGNORECASE)
HTML_START = re.compile(
    PROLOG
    + r"<(?:!doctype\s++html|html|head|body|meta|title|link|style|script|main|article|section|header|div|p|h[1-6]"
    r"|[uod]l|table|blockquote|pre|figure|center|font|span|a|b|i|em|strong|ruby|img|br|hr)[\s/>]",
    re.DOTALL | re.IGNORECASE,
)


def suffix_of(name: str) -> str:
    return PurePath(name.lower().removesuffix(".gz")).suffix


def tell_format(name: str, lines: Iterator[str]) -> tuple[Format, Iterator[str]]:
    """Also gives the lines back. JSON Lines is told from its first line, so a pipe is not kept waiting."""
    named = BY_SUFFIX.get(suffix_of(name))
    if named in ("text", "markdown"):
        return named, lines
    blank = io.StringIO()
    for line in lines:
        if not is_blank(line) or blank.tell() > MAX_MESSAGE_BYTES:
            head = [line]
            format = _by_content(named, head, lines)
            break
        blank.write(line)
    else:
        head, format = [], named or ("text" if blank.tell() else "json_lines")
    blank.seek(0)
    return format, chain(blank, head, lines)


def _by_content(named: Format | None, head: list[str], lines: Iterator[str]) -> Format:
    """Adds the lines that it looks at to `head`."""
    first = head[0].strip()
    if named == "json_lines" and first not in ("{", "[") and not first.startswith("[{"):
        return named
    if _is_object(first):
        return "json_lines"
    size = len(first)
    while size < 16_384 and (line := next(lines, None)) is not None:
        head.append(line)
        size += len(line)
        is_early = len(head) <= (10 if first.startswith('{"') else 3)
        if is_early and not first.startswith(("[", "<")) and first != "{" and _is_object(line):
            return "json_lines"  # that starts with a bad line
    start = "".join([first, "\n", *head[1:]])
    if named in ("json", "json_lines") or JSON_START.match(start):
        return "json"
    if FEED_START.match(start):
        return "feed"
    if HTML_START.match(start):
        return "html"
    return named or ("feed" if first.startswith("<?xml") else "text")


def _is_object(line: str) -> bool:
    if not line.startswith("{"):
        return False
    try:
        load_line(line)
    except InvalidPostError as error:
        return error.reason in ("too_large", "too_deep")
    return True
