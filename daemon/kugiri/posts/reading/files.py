"""Opens each input and hands it to the reader of its format."""

import contextlib
import io
import os
import sys
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from kugiri.errors import InvalidPostError
from kugiri.posts.decoding import intact
from kugiri.posts.limits import MAX_BAD_POSTS_IN_A_ROW, MAX_FEED_BYTES, MAX_MESSAGE_BYTES
from kugiri.posts.post import DEFAULT_FORMAT, PostFormat, post_from_fields
from kugiri.posts.reading.formats import BY_SUFFIX, suffix_of, tell_format
from kugiri.posts.reading.json_posts import read_json, read_json_lines
from kugiri.posts.reading.lines import join_lines, read_lines, unpacked
from kugiri.posts.reading.records import Problem, Record

STANDARD_INPUT = "<stdin>"


def read_posts(paths: Sequence[str | Path], format: PostFormat = DEFAULT_FORMAT) -> Iterator[Record | Problem]:
    """Reads files, folders and `-` lazily. What cannot be read is a Problem, and the rest follows it."""
    for path in paths:
        if path == "-":
            yield from _read_file(None, format)
        elif os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises for a name that is too long
            yield from _read_folder(Path(path), format)
        else:
            yield from _read_file(Path(path), format)


def _read_folder(folder: Path, format: PostFormat) -> Iterator[Record | Problem]:
    errors: list[OSError] = []
    found = False
    for parent, folders, files in os.walk(folder, onerror=errors.append):
        # A browser saves a page's frames and scripts beside it, in NAME_files.
        saved_pages = {f"{Path(file).stem}_files" for file in files if BY_SUFFIX.get(suffix_of(file)) == "html"}
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in saved_pages)
        for file in sorted(files):
            path = Path(parent, file)
            if not file.startswith(".") and suffix_of(file) in (*BY_SUFFIX, "") and os.path.isfile(path):  # noqa: PTH113
                found = True
                yield from _read_file(path, format)
    yield from (Problem(error.filename, None, str(error.strerror)) for error in errors)
    if not found and not errors:
        yield Problem(str(folder), None, "the folder holds no text, Markdown, JSON, HTML or feed file")


def _standard_input() -> contextlib.AbstractContextManager[BinaryIO]:
    """Through a buffer of its own: Python aborts at exit if a reading thread holds the lock of sys.stdin's."""
    if isinstance(sys.stdin.buffer, io.BufferedReader):
        return open(sys.stdin.fileno(), "rb", closefd=False)
    return contextlib.nullcontext(sys.stdin.buffer)


def _read_file(path: Path | None, format: PostFormat) -> Iterator[Record | Problem]:
    name = os.fsencode(path).decode(errors="backslashreplace") if path else STANDARD_INPUT
    try:
        with path.open("rb") if path else _standard_input() as stream:
            lines = read_lines(unpacked(stream))
            bad_in_a_row = 0
            for item in _read(lines, name, format):
                yield item
                bad_in_a_row = bad_in_a_row + 1 if isinstance(item, Problem) else 0
                if bad_in_a_row > MAX_BAD_POSTS_IN_A_ROW:
                    raise InvalidPostError(f"over {MAX_BAD_POSTS_IN_A_ROW:,} bad posts in a row; the rest was not read")
    except InvalidPostError as error:
        yield Problem(name, None, str(error))
    except (OSError, EOFError, zlib.error) as error:
        yield Problem(name, None, getattr(error, "strerror", None) or f"the gzip data is damaged: {error}")


def _read(lines: Iterator[str], name: str, format: PostFormat) -> Iterator[Record | Problem]:
    kind, lines = ("text", lines) if format.plain_text else tell_format(name, lines)
    if kind == "json_lines":
        yield from read_json_lines(lines, name, format)
    elif kind == "json":
        yield from read_json(lines, name, format)
    elif kind == "feed":
        from kugiri.posts.reading.feeds import read_feed

        yield from read_feed(join_lines(lines, "the feed", MAX_FEED_BYTES), name)
    else:
        fields = _fields(kind, intact(join_lines(lines, "the file", MAX_MESSAGE_BYTES)))
        yield Record(post_from_fields(fields, None if name == STANDARD_INPUT else name))


def _fields(kind: str, source: str) -> dict[str, object]:
    if kind == "markdown":
        from kugiri.posts.markup.markdown import read_markdown

        return read_markdown(source)._asdict()
    return {kind: source}
