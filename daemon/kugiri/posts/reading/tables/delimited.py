"""CSV and TSV."""

import csv
import io
from collections.abc import Iterator
from itertools import chain, islice

from kugiri.posts.limits import MAX_COLUMNS, MAX_MESSAGE_BYTES, too_large
from kugiri.posts.post import PostFormat
from kugiri.posts.reading.lines import first_lines
from kugiri.posts.reading.records import Item, Problem
from kugiri.posts.reading.tables.header import ROWS_SEARCHED, find_header
from kugiri.posts.reading.tables.table import Row, read_table, trimmed

DELIMITERS = ",\t;|"
SEARCHED_CHARS = 16_384


def read_delimited(lines: Iterator[str], name: str, format: PostFormat) -> Iterator[Item]:
    head = first_lines(lines, SEARCHED_CHARS)
    start = "".join(head)

    def fit(delimiter: str) -> tuple[int, int]:
        rows = _first_rows(start, delimiter)
        header = find_header(rows, format)
        return (header.known, len(header.names)) if header else (0, min(map(len, rows[-2:]), default=0))

    delimiter = max(
        sorted(DELIMITERS, key=lambda mark: mark != "\t") if ".tsv" in name.lower() else DELIMITERS, key=fit
    )
    return read_table(_rows(chain(head, lines), delimiter, name), name, format, is_grid=False)


def is_table(start: str, format: PostFormat) -> bool:
    """For a file whose name does not say so: a header of several columns, and then a row as wide."""
    top = start.split("\n", 10)[:10]
    for delimiter in DELIMITERS[:3]:
        if sum(delimiter in line for line in top) < 2:
            continue
        rows = _first_rows(start, delimiter)
        if (header := find_header(rows, format)) and len(header.names) > 1:
            below = [len(row) for row in rows[header.place + 1 :]]
            if header.place <= 3 and 2 * below.count(len(header.names)) >= len(below) > 0:
                return True
    return False


def _first_rows(start: str, delimiter: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(start[: 2 * SEARCHED_CHARS]), delimiter=delimiter, skipinitialspace=True)
    return list(islice(filter(None, map(trimmed, reader)), ROWS_SEARCHED))


def _rows(lines: Iterator[str], delimiter: str, name: str) -> Iterator[Row | Problem]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_MESSAGE_BYTES))
    last_line = ""

    def watched() -> Iterator[str]:
        nonlocal last_line
        for line in lines:
            yield (last_line := line)

    reader = csv.reader(watched(), delimiter=delimiter, skipinitialspace=True, strict=True)
    widths: set[int] = set()
    while True:
        number = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            # A program that quotes nothing writes a text that starts with a quotation mark as it is.
            cells = last_line.removesuffix("\n").split(delimiter)
            if reader.line_num > number or len(cells) not in widths or cells[-1].count('"') % 2:
                yield Problem(
                    name, number, f"a quotation mark is out of place, so nothing was read up to line {reader.line_num}"
                )
                continue
        if len(cells) > MAX_COLUMNS:
            raise too_large(f"line {number}", MAX_COLUMNS, "columns")
        yield number, cells
        widths.add(len(cells))
