"""Tells a file's format from its name and from how it starts."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import PurePath
from typing import Literal

from kugiri.errors import InvalidPostError
from kugiri.posts.limits import MAX_MESSAGE_BYTES
from kugiri.posts.post import PostFormat
from kugiri.posts.reading.json_posts import is_blank, load_line
from kugiri.posts.reading.lines import first_lines
from kugiri.posts.reading.tables.delimited import is_table

FileFormat = Literal[
    "text", "markdown", "html", "json", "json_lines", "table", "feed", "wordpress", "blogger", "movable_type", "thread"
]

BY_SUFFIX: dict[str, FileFormat] = {
    **dict.fromkeys((".txt", ".text"), "text"),
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd"), "markdown"),
    **dict.fromkeys((".jsonl", ".ndjson", ".jl"), "json_lines"),
    **dict.fromkeys((".html", ".htm", ".xhtml", ".shtml"), "html"),
    **dict.fromkeys((".xml", ".rss", ".rdf", ".atom", ".wxr"), "feed"),
    **dict.fromkeys((".csv", ".tsv", ".tab", ".xlsx", ".xlsm"), "table"),
    ".json": "json",
    ".dat": "thread",
}
VAGUE_SUFFIX = re.compile(r"|\.(?:log|out|tmp|bak|utf8|sjis|euc|\d.*|.{9,}|.*[^a-z0-9].*)")  # these name no format
FOREIGN_STARTS = {
    b"%PDF-": "a PDF",
    b"{\\rtf": "an RTF document",
    b"\xd0\xcf\x11\xe0": "an older or a password-protected Office file (save it as .xlsx, .csv or .txt)",
}
SEARCHED_CHARS = 16_384

JSON_START = re.compile(r'(?:\[\s*+)*+\{\s*+(?:["}]|$)|\[[\s\[]*+\]?\s*+$')
PROLOG = r"(?:\s++|<\?.*?\?>|<!--.*?-->)*+"
FEED_START = re.compile(PROLOG + r"<(?:!DOCTYPE\s++)?(?:\w++:)?(?:rss|RDF|feed)[\s>\[]", re.DOTALL | re.IGNORECASE)
HTML_START = re.compile(
    PROLOG
    + r"<(?:!doctype\s++html|html|head|body|meta|title|link|style|script|main|article|section|header|div|p|h[1-6]"
    r"|[uod]l|table|blockquote|pre|figure|center|font|span|a|b|i|em|strong|ruby|img|br|hr)[\s/>]",
    re.DOTALL | re.IGNORECASE,
)
FEED_TAG = re.compile(r"<(?:\w++:)?(?:rss|feed|channel)[\s>]")  # PHP may have printed a warning before it
WORDPRESS_MARK = re.compile(
    r"(?:(?!<item[\s>]).)*?<\w++:wxr_version[\s>]|(?=.*?wordpress\.org/export/\d).*?<wp:status>", re.DOTALL
)
BLOGGER_MARK = re.compile(
    r"""\.archive</(?:\w++:)?id>|xmlns:\w++=["'][^"']*/blogger/2018|term=["'][^"']*/kind#(?:template|settings|comment)"""
)
MOVABLE_TYPE_START = re.compile(
    r"(?:-{5,8}\s++)?(?=[A-Z][A-Z _]*+:)(?=(?:.*+\n){0,30}?(?:TITLE|DATE):)(?:.*+\n){1,200}?-----\s++BODY:"
)
THREAD_START = re.compile(r"(?:\d++<>)?(?:(?:(?!<>).)*+<>){2}\s*+\d{2,4}/\d\d/\d\d(?:(?!<>).)*+<>")


def suffix_of(name: str) -> str:
    return PurePath(name.lower().removesuffix(".gz")).suffix


def refuse_foreign(start: bytes) -> None:
    for mark, what in FOREIGN_STARTS.items():
        if start.startswith(mark):
            raise _unknown(what)


def tell_format(name: str, lines: Iterator[str], format: PostFormat) -> tuple[FileFormat, Iterator[str]]:
    """Also gives the lines back. JSON Lines is told from its first line, so a pipe is not kept waiting."""
    head: list[str] = []
    for line in lines:
        head.append(line)
        if not is_blank(line) or len(head) > SEARCHED_CHARS:
            return _by_content(suffix_of(name), head, lines, format), chain(head, lines)
    return BY_SUFFIX.get(suffix_of(name)) or ("text" if head else "json_lines"), iter(head)


def feed_format(start: str) -> FileFormat:
    """An export is also a valid feed, but one that holds drafts and settings."""
    start = start[: 4 * SEARCHED_CHARS]
    return "wordpress" if WORDPRESS_MARK.match(start) else "blogger" if BLOGGER_MARK.search(start) else "feed"


def _by_content(suffix: str, head: list[str], lines: Iterator[str], format: PostFormat) -> FileFormat:
    """Adds the lines that it looks at to `head`."""
    named = BY_SUFFIX.get(suffix)
    if named in ("markdown", "table"):
        return named
    if named != "text" and _is_json_lines(named, head, lines):
        return "json_lines"
    head += first_lines(lines, SEARCHED_CHARS)
    start = "".join(head).lstrip()[: 4 * SEARCHED_CHARS]
    if named in ("json", "json_lines") or (named != "text" and JSON_START.match(start)):
        return "json"
    if FEED_START.match(start) or FEED_TAG.search(start):
        kind = feed_format(start)
        if kind != "feed" or named == "feed" or (named != "text" and FEED_START.match(start)):
            return kind
    if MOVABLE_TYPE_START.match(start):
        return "movable_type"
    if THREAD_START.match(start) or (named == "thread" and start.partition("\n")[0].count("<>") >= 3):
        return "thread"
    if named == "html" or (named != "text" and HTML_START.match(start)):
        return "html"
    if named == "feed" or (named != "text" and start.startswith("<?xml")):
        raise _unknown("XML that is neither a feed nor a blog's export")
    if is_table(start, format):
        return "table"
    if named != "text" and not VAGUE_SUFFIX.fullmatch(suffix):
        raise _unknown(
            f"this kind of {suffix} file" if named else f"a {suffix} file", " (--plain-text takes it as text)"
        )
    return "text"


def _is_json_lines(named: FileFormat | None, head: list[str], lines: Iterator[str]) -> bool:
    """Its first line may be a bad one, so a few more are tried."""
    first = head[-1].strip()
    if named == "json_lines" and first not in ("{", "[") and not first.startswith("[{"):
        return True
    if len(first) > MAX_MESSAGE_BYTES or _is_object(first):
        return len(first) <= MAX_MESSAGE_BYTES  # an API's answer may be one line of any length
    if first.startswith(("[", "<")) or first == "{":
        return False
    for _ in range(9 if first.startswith('{"') else 2):
        head.append(line := next(lines, ""))
        if _is_object(line):
            return True
    return False


def _is_object(line: str) -> bool:
    if not line.startswith("{"):
        return False
    try:
        load_line(line)
    except InvalidPostError as error:
        return error.reason in ("too_large", "too_deep")
    return True


def _unknown(what: str, advice: str = "") -> InvalidPostError:
    return InvalidPostError(f"kugiri does not read {what}{advice}", "unknown_format")
