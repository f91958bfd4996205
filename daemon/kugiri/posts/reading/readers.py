"""Hands a file to the reader of its format. A reader is imported when it is needed, since some load slowly."""

import io
from collections.abc import Iterator
from typing import Any

from kugiri.posts.decoding import intact, mended
from kugiri.posts.json_values import load_json
from kugiri.posts.limits import MAX_FEED_BYTES, MAX_MESSAGE_BYTES
from kugiri.posts.post import DEFAULT_FORMAT, PostFormat, post_from_fields
from kugiri.posts.reading.detection import FileFormat, feed_format, refuse_foreign, suffix_of, tell_format
from kugiri.posts.reading.feeds.entries import Entry
from kugiri.posts.reading.json_posts import read_json, read_json_lines
from kugiri.posts.reading.lines import join_lines, read_lines
from kugiri.posts.reading.records import Item, LeftOut, Record
from kugiri.posts.reading.tables.delimited import read_delimited

STANDARD_INPUT = "<stdin>"
ZIP_MAGIC = b"PK\x03\x04"
THREAD_TYPE = "text/plain; charset=Shift_JIS"  # as boards serve them, often with a broken character or two
DRAFT_FLAGS = {("draft", "true"), ("private", "true"), ("published", "false")}  # in front matter


def read_stream(
    stream: "io.BufferedReader[Any]", name: str, format: PostFormat, *, is_named: bool
) -> Iterator[Item | Entry]:
    """Raises InvalidPostError where the rest cannot be read. A Markdown draft is read only if the user named it."""
    if stream.peek(8).startswith(ZIP_MAGIC):
        from kugiri.posts.reading.tables.workbook import read_workbook

        return read_workbook(stream, name, format)
    refuse_foreign(stream.peek(8))
    lines = read_lines(stream, THREAD_TYPE if suffix_of(name) == ".dat" else None)
    kind: FileFormat = "text"
    if not format.plain_text:
        kind, lines = tell_format(name, lines, format)
    if kind not in ("text", "markdown", "html", "thread"):
        return _read_many(kind, lines, name, format)
    fields = _fields(kind, join_lines(lines, "the file", MAX_MESSAGE_BYTES))
    if fields.get("is_draft") and not is_named:
        return iter([LeftOut("draft")])
    return iter([Record(post_from_fields(fields, None if name == STANDARD_INPUT else name))])


def read_feed(text: str, name: str) -> Iterator[Item | Entry]:
    """What a server gave as a feed. It may be an export, and then its drafts stay out here too."""
    if text.lstrip().startswith("{"):
        from kugiri.posts.reading.feeds.json_feed import read_json_feed

        return read_json_feed(load_json(mended(text)), name)
    return _read_many(feed_format(text), io.StringIO(text), name, DEFAULT_FORMAT)


def _read_many(kind: FileFormat, lines: Iterator[str], name: str, format: PostFormat) -> Iterator[Item | Entry]:
    match kind:
        case "json_lines":
            return read_json_lines(lines, name, format)
        case "json":
            return read_json(lines, name, format)
        case "table":
            return read_delimited(lines, name, format)
        case "wordpress":
            from kugiri.posts.reading.exports.wordpress import read_wordpress

            return read_wordpress(lines, name)
        case "blogger":
            from kugiri.posts.reading.exports.blogger import read_blogger

            return read_blogger(lines, name)
        case "movable_type":
            from kugiri.posts.reading.exports.movable_type import read_movable_type

            return read_movable_type(lines, name)
        case _:
            from kugiri.posts.reading.feeds.rss_atom import read_rss_or_atom

            return read_rss_or_atom(join_lines(lines, "the feed", MAX_FEED_BYTES), name)


def _fields(kind: str, source: str) -> dict[str, Any]:
    """Of a file that is one post."""
    if kind == "markdown":
        from kugiri.posts.markup.markdown import read_markdown, split_front_matter

        document, (settings, _) = read_markdown(intact(source)), split_front_matter(source)
        flags = {(name, value.partition("#")[0].strip().lower()) for name, value in settings.items()}
        kept = {name: settings.get(name) for name in ("published_at", "date", "category")}
        return {**kept, **document._asdict(), "is_draft": not flags.isdisjoint(DRAFT_FLAGS)}
    if kind == "thread":
        from kugiri.posts.reading.threads import thread_fields

        return thread_fields(mended(source))
    return {"html": mended(source)} if kind == "html" else {"text": intact(source)}
