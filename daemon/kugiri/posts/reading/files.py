"""Opens each input, and accounts for all that gives no post."""

import contextlib
import io
import os
import sys
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from kugiri.errors import InvalidPostError
from kugiri.posts.limits import MAX_BAD_POSTS_IN_A_ROW
from kugiri.posts.post import DEFAULT_FORMAT, PostFormat
from kugiri.posts.reading.feeds.entries import Entry
from kugiri.posts.reading.folders import walk
from kugiri.posts.reading.lines import unpacked
from kugiri.posts.reading.readers import STANDARD_INPUT, read_stream
from kugiri.posts.reading.records import LeftOut, Problem, Record

NAMES_SHOWN = 10


def read_posts(
    paths: Sequence[str | Path], format: PostFormat = DEFAULT_FORMAT, notify: Callable[[str], object] = lambda _: None
) -> Iterator[Record | Problem]:
    """Reads files, folders and `-` lazily, as a PostReader does."""
    reader = PostReader(format, notify)
    for path in paths:
        yield from reader.read(path)


class PostReader:
    """Reads the inputs of one command. What cannot be read is a Problem, and the rest follows it.

    `notify` is told in a line what a file or a folder held that was left out on purpose.
    """

    def __init__(self, format: PostFormat, notify: Callable[[str], object]) -> None:
        self._format, self._notify = format, notify
        self._ids_with_a_body: set[str] = set()  # of feeds' entries

    def read(self, path: str | Path, opened: BinaryIO | None = None) -> Iterator[Record | Problem]:
        """A file, a folder or `-`. `opened` is its content, if the caller has opened it."""
        if path != "-" and os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises for a name that is too long
            return self._read_folder(Path(path))
        return self._read_file(None if path == "-" else Path(path), opened=opened)

    def _read_folder(self, folder: Path) -> Iterator[Record | Problem]:
        skipped: list[Path] = []
        found = 0
        for path in walk(folder, skipped):
            before = len(skipped)
            yield from [path] if isinstance(path, Problem) else self._read_file(path, skipped)
            found += len(skipped) == before
        if skipped:
            names = ", ".join(_name_of(path.relative_to(folder)) for path in skipped[:NAMES_SHOWN])
            more = f" and {len(skipped) - NAMES_SHOWN:,} more" * (len(skipped) > NAMES_SHOWN)
            self._notify(
                f"{_name_of(folder)}: skipped {len(skipped):,} (hidden, or in no format of ours): {names}{more}"
            )
        if not found:
            yield Problem(_name_of(folder), None, "the folder holds no file in a format that kugiri reads")

    def _read_file(
        self, path: Path | None, skipped: list[Path] | None = None, opened: BinaryIO | None = None
    ) -> Iterator[Record | Problem]:
        """`skipped` is given for a file that was found in a folder, and not named by the user."""
        name = _name_of(path) if path else STANDARD_INPUT
        left_out, bad_in_a_row, found = Counter[str](), 0, None
        try:
            with opened or (path.open("rb") if path else _standard_input()) as stream:
                for found in read_stream(unpacked(stream), name, self._format, is_named=skipped is None):
                    item = self._record(found, name) if isinstance(found, Entry) else found
                    if isinstance(item, LeftOut):
                        left_out[item.why[:40]] += 1
                        continue
                    yield item
                    bad_in_a_row = bad_in_a_row + 1 if isinstance(item, Problem) else 0
                    if bad_in_a_row > MAX_BAD_POSTS_IN_A_ROW:
                        cause = f"over {MAX_BAD_POSTS_IN_A_ROW:,} bad posts in a row; the rest was not read"
                        raise InvalidPostError(cause)
            if found is None:
                self._notify(f"{name}: it holds no posts")
        except InvalidPostError as error:
            if path and skipped is not None and error.reason == "unknown_format":
                skipped.append(path)
            else:
                yield Problem(name, None, str(error))
        except (OSError, EOFError, zlib.error) as error:
            yield Problem(name, None, getattr(error, "strerror", None) or f"the gzip data is damaged: {error}")
        if left_out:
            reasons = ", ".join(f"{why}: {count:,}" for why, count in left_out.most_common(2 * NAMES_SHOWN))
            self._notify(f"{name}: left out {left_out.total():,} ({reasons})")

    def _record(self, entry: Entry, file: str) -> Record | LeftOut:
        """A site's feed of headlines must not replace the articles that its full feed gave under the same ids."""
        if not entry.is_headline:
            self._ids_with_a_body.add(entry.post.id)
        elif entry.post.id in self._ids_with_a_body:
            return LeftOut("headline of an article already read")
        return Record(entry.post, file=file)


def _name_of(path: Path) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def _standard_input() -> contextlib.AbstractContextManager[BinaryIO]:
    """Through a buffer of its own: Python aborts at exit if a reading thread holds the lock of sys.stdin's."""
    if sys.stdin is None:
        raise InvalidPostError("standard input is closed")
    if isinstance(sys.stdin.buffer, io.BufferedReader):
        return open(sys.stdin.fileno(), "rb", closefd=False)
    return contextlib.nullcontext(sys.stdin.buffer)
