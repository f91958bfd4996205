"""Posts from JSON Lines, which is streamed, and from JSON, which is read whole."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from kugiri.errors import InvalidPostError
from kugiri.posts.decoding import intact
from kugiri.posts.json_values import check_value_count, json_errors, load_json
from kugiri.posts.limits import MAX_JSON_FILE_BYTES, MAX_JSON_FILE_ERRORS, MAX_MESSAGE_BYTES, too_large
from kugiri.posts.post import PostFormat, as_object
from kugiri.posts.reading.feeds.entries import Entry
from kugiri.posts.reading.lines import join_lines
from kugiri.posts.reading.records import Item, LeftOut, Problem
from kugiri.posts.reading.rows import record_of, why_unpublished
from kugiri.posts.reading.wrappers import wrapped_rows

SPACE = re.compile(r"[\s,]*+")


def read_json_lines(lines: Iterable[str], name: str, format: PostFormat) -> Iterator[Item | Entry]:
    for number, line in enumerate(lines, 1):
        if is_blank(line):
            continue
        try:
            fields = load_line(line)
        except InvalidPostError as error:
            yield Problem(name, number, str(error))
        else:
            yield from _items(fields, name, number, format)


def read_json(lines: Iterable[str], name: str, format: PostFormat) -> Iterator[Item | Entry]:
    """A post, an array of posts, or several of either in a row, as jq prints them."""
    source = intact(join_lines(lines, "the JSON file", MAX_JSON_FILE_BYTES))
    check_value_count(source)
    decoder = json.JSONDecoder(strict=False)
    position = counted = errors = 0
    number, in_array = 1, False
    while (position := _after_space(source, position)) < len(source):
        number, counted = number + source.count("\n", counted, position), position
        if source[position] == ("]" if in_array else "["):
            position, in_array = position + 1, not in_array
            continue
        try:
            with json_errors():
                fields, position = decoder.raw_decode(source, position)
        except InvalidPostError as error:
            errors += 1
            resumed = _next_post(source, position) if errors < MAX_JSON_FILE_ERRORS else None
            yield Problem(name, number, str(error) + ("" if resumed else "; nothing after it was read"))
            if not resumed:
                return
            position = resumed
        else:
            yield from _items(fields, name, number, format, is_listed=in_array)
    if in_array:
        yield Problem(name, source.count("\n") + 1, "not valid JSON: the file ends inside an array")


def load_line(line: str) -> Any:
    if len(line) > MAX_MESSAGE_BYTES:
        raise too_large("the line", MAX_MESSAGE_BYTES, "bytes")
    return load_json(intact(line).removesuffix("\n"))


def is_blank(line: str) -> bool:
    return not line.strip(" \t\n\x1a\ufeff")  # DOS tools end a file with ^Z


def _next_post(source: str, position: int) -> int | None:
    """After a broken object, the next one at its indentation; after anything else, the next line."""
    line = source[source.rfind("\n", 0, position) + 1 : position]
    indent = line[: len(line) - len(line.lstrip())]
    return source.find(f"\n{indent}{{" if source[position] == "{" else "\n", position) + 1 or None


def _after_space(source: str, position: int) -> int:
    space = SPACE.match(source, position)
    return space.end() if space else position


def _unless_unpublished(row: Any, name: str, format: PostFormat) -> Item:
    return LeftOut(why) if (why := why_unpublished(as_object(row))) else record_of(row, format, name)


def _items(value: Any, name: str, line: int, format: PostFormat, *, is_listed: bool = False) -> Iterator[Item | Entry]:
    """One JSON value may be a post, a JSON Feed, or an object that keeps posts in an array.

    A post that `is_listed` stands in an array, which may be a whole blog with its drafts.
    """
    try:
        if isinstance(value, dict) and "jsonfeed.org" in str(value.get("version", "")):
            from kugiri.posts.reading.feeds.json_feed import read_json_feed

            yield from read_json_feed(value, name)
        elif (rows := wrapped_rows(value, format)) is None:
            yield _unless_unpublished(value, name, format) if is_listed else record_of(value, format, name)
        else:
            for number, row in enumerate(rows, 1):
                try:
                    yield _unless_unpublished(row, name, format)
                except InvalidPostError as error:
                    yield Problem(name, line, f"post {number}: {error}")
    except InvalidPostError as error:
        yield Problem(name, line, str(error))
