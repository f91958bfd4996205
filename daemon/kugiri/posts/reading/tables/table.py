"""The rows of any table, as posts."""

import dataclasses
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import chain, islice

import msgspec

from kugiri.errors import InvalidPostError
from kugiri.posts.decoding import intact
from kugiri.posts.post import PostFormat, digest_of
from kugiri.posts.reading.records import Item, LeftOut, Problem, Record
from kugiri.posts.reading.rows import choices, record_of, why_unpublished
from kugiri.posts.reading.tables.header import ROWS_SEARCHED, column_names, find_header
from kugiri.posts.usual_names import plain_name, usual_fields

Row = tuple[int, list[str]]  # its line or row number, and its cells

OWN_ID_NAMES = ("postid", "articleid", "entryid")  # in JSON these as often point to another post
ROUNDED_NUMBER = re.compile(r"\d(\.\d+)?E\+\d+")  # what Excel leaves of a long id
DAY_NUMBER = re.compile(r"[2-6]\d{4}(\.\d+)?")  # a date in a cell that has lost its format, from 1954 to 2091
EXCEL_EPOCH = datetime(1899, 12, 30)


def read_table(rows: Iterable[Row | Problem], name: str, format: PostFormat, *, is_grid: bool) -> Iterator[Item]:
    """Raises InvalidPostError, with the reason `missing_text`, if no column holds the text.

    Unless the table `is_grid`, as a sheet is, a row that is wider than the header has been split in the wrong place.
    """
    filled = (row for row in rows if isinstance(row, Problem) or trimmed(row[1]))
    top = list(islice(filled, ROWS_SEARCHED))
    if not top:
        return
    names, place = _columns([[] if isinstance(row, Problem) else trimmed(row[1]) for row in top], format)
    header = top[place]
    table = _Table(name, names, format, None if is_grid or isinstance(header, Problem) else len(header[1]))
    for row in chain(top[place + 1 :], filled):
        if isinstance(row, Problem):
            yield row
        elif not table.is_header(row[1]):  # it comes again where two files were joined
            try:
                yield table.read(row[1])
            except InvalidPostError as error:
                yield Problem(name, row[0], str(error))


class _Table:
    """What the header says of the rows below it."""

    def __init__(self, file: str, names: list[str], format: PostFormat, width: int | None) -> None:
        usual = usual_fields(names)
        if not format.id_field and "id" not in usual:
            own_id = next((name for name in names if plain_name(name) in OWN_ID_NAMES), None)
            format = dataclasses.replace(format, id_field=own_id)
        self._file, self._names, self._format, self._width = file, names, format, width
        self._ids, self._dates = ({*format.paths_of(field), *usual.get(field, ())} for field in ("id", "published_at"))
        # A blank body is not made up for by a column of remarks.
        self._bodies = {path for path, _ in format.body_places()}
        if self._bodies.isdisjoint(names):
            self._bodies = {*usual.get("html", ()), *usual.get("text", ())[:1]}
        self._texts_seen = Counter[str]()

    def is_header(self, cells: list[str]) -> bool:
        return self._names[-1] in map(str.strip, cells) and column_names(trimmed(cells)) == self._names

    def read(self, cells: list[str]) -> Record | LeftOut:
        intact("".join(cells))
        if self._width and len(trimmed(cells)) > self._width:
            raise InvalidPostError(f"{len(cells)} cells under {self._width} columns: put a text with commas in quotes")
        fields = _as_typed(_fields(self._names, cells), self._ids, self._dates)
        if why := why_unpublished(fields) or (self._bodies.isdisjoint(fields) and "without text"):
            return LeftOut(why)
        record = record_of(fields, self._format, self._file)
        if (id := record.post.id) == digest_of(record.post.text):  # two people may give one answer, and both count
            self._texts_seen[id] += 1
            if (count := self._texts_seen[id]) > 1:
                return dataclasses.replace(record, post=msgspec.structs.replace(record.post, id=f"{id}#{count}"))
        return record


def trimmed(cells: list[str]) -> list[str]:
    """Without the blank cells at its end."""
    stop = len(cells)
    while stop and not cells[stop - 1].strip().strip("\x1a"):
        stop -= 1
    return cells[:stop]


def _columns(top: list[list[str]], format: PostFormat) -> tuple[list[str], int]:
    """Their names, and the place of the header among the rows."""
    header = find_header(top, format)
    names = header.names if header else column_names(max(top, key=len))
    intact("".join(names))
    for field, column in dataclasses.asdict(format).items():
        if field not in ("posts_field", "plain_text") and column != getattr(PostFormat, field) and column not in names:
            flag = "--" + field.replace("_", "-")
            raise InvalidPostError(f"{flag} names `{column}`, but the columns are {choices(names)}", "missing_text")
    if not header:
        cause = f"no column has a usual name for the text: give --text-field one of {choices(names)}"
        raise InvalidPostError(cause, "missing_text")
    return names, header.place


def _fields(names: list[str], cells: list[str]) -> dict[str, str]:
    """The filled cells. A value keeps no white space around it, but for a paragraph's full-width indent."""
    names = names + [f"column {number + 1}" for number in range(len(names), len(cells))]
    return {name: cell.strip(" \t\n\xa0") for name, cell in zip(names, cells, strict=False) if cell.strip()}


def _as_typed(fields: dict[str, str], ids: set[str], dates: set[str]) -> dict[str, str]:
    """Undoes what a spreadsheet does to the columns of ids and of dates."""
    for name in ids & fields.keys():
        if ROUNDED_NUMBER.fullmatch(fields[name]):
            del fields[name]  # many rows would share it
        elif fields[name].removesuffix(".0").isdecimal():
            fields[name] = fields[name].removesuffix(".0")
    for name in dates & fields.keys():
        if day := DAY_NUMBER.fullmatch(fields[name]):
            moment = EXCEL_EPOCH + timedelta(seconds=round(float(day[0]) * 86_400))
            fields[name] = (moment if day[1] else moment.date()).isoformat()
    return fields
