"""A user's list of names or of stop words."""

import csv
import unicodedata
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from kugiri.errors import InvalidPostError, OptionError
from kugiri.posts.decoding import decode_text, intact
from kugiri.posts.limits import MIB

MAX_LIST_BYTES = 16 * MIB
MAX_ENTRY_CHARS = 60
TABLE_DELIMITERS = {".csv": ",", ".tsv": "\t"}


def read_word_list(given: str | PathLike[str] | Iterable[str] | None, option: str) -> frozenset[str]:
    """The words themselves, or a file with one on each line. There, a line that starts with # is a comment."""
    if isinstance(given, str | PathLike):
        given = _lines(Path(given).expanduser(), option) if given else ()
    if given is None:
        return frozenset()
    given = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(word, str) for word in given):
        raise OptionError(f"{option} must be a file's path or a list of strings")
    words = frozenset(" ".join(_visible(word).split()) for word in given) - {""}
    for word in words:
        if len(word) > MAX_ENTRY_CHARS or not word.isprintable():
            raise OptionError(
                f"{option}: {word[:20]!r} is not a word of at most {MAX_ENTRY_CHARS} printable characters"
            )
    return words


def _lines(path: Path, option: str) -> list[str]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_LIST_BYTES + 1)
        if len(data) > MAX_LIST_BYTES:
            raise OptionError(f"{option}: {path} is too large: the limit is {MAX_LIST_BYTES // MIB} MiB")
        lines = map(_visible, intact(decode_text(data)).splitlines())
        entries = [line for line in lines if line.strip() and not line.lstrip().startswith("#")]
        delimiter = TABLE_DELIMITERS.get(path.suffix.lower())
        return _first_column(entries, delimiter) if delimiter else list(map(_typed_entry, entries))
    except (OSError, InvalidPostError, csv.Error) as error:
        raise OptionError(f"{option}: cannot read {path}: {getattr(error, 'strerror', error)}") from None


def _visible(word: str) -> str:
    """Less a BOM where two files were joined, or a zero-width space from a web page."""
    return word if word.isprintable() else "".join(each for each in word if unicodedata.category(each) != "Cf")


def _first_column(lines: list[str], usual: str) -> list[str]:
    """Other columns hold readings or notes. A spreadsheet puts its delimiter on every line."""
    delimiter = next((mark for mark in (usual, "\t", ";") if all(mark in line for line in lines)), usual)
    firsts = [_first_cell(line, delimiter) for line in lines]
    leftmost = min((column for column, cell in firsts if cell), default=0)
    return [cell for column, cell in firsts if column == leftmost]


def _typed_entry(line: str) -> str:
    """A name may have a comma inside it, but one at its end only leads to the next."""
    return _first_cell(line, "\t")[1].rstrip(",，、 \u3000")


def _first_cell(line: str, delimiter: str) -> tuple[int, str]:
    """The first that is not blank, and its column. Each line is read alone, so that a stray quote swallows no other."""
    cells = next(csv.reader([line], delimiter=delimiter))
    return next(((column, cell) for column, cell in enumerate(cells) if cell.strip()), (0, ""))
