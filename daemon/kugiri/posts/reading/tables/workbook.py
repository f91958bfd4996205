"""An Excel workbook (.xlsx): the tables on its visible sheets."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any, BinaryIO

import openpyxl
from openpyxl.utils.escape import unescape

from kugiri.errors import InvalidPostError
from kugiri.posts.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, too_large
from kugiri.posts.post import PostFormat
from kugiri.posts.reading.records import Item, LeftOut
from kugiri.posts.reading.tables.table import Row, read_table

LAST_ROW = 1_048_576  # of any sheet in Excel


def read_workbook(stream: BinaryIO, name: str, format: PostFormat) -> Iterator[Item]:
    """A sheet of notes beside the posts is left out. It is an error only if no sheet holds posts."""
    refusals, has_posts = [], False
    for sheet in _open(stream).worksheets:
        if sheet.sheet_state != "visible":
            yield LeftOut("hidden sheet")
            continue
        try:
            for item in read_table(_rows(sheet), f"{name}[{sheet.title}]", format, is_grid=True):
                has_posts = True
                yield item
        except InvalidPostError as error:
            if error.reason != "missing_text":
                raise
            refusals.append(error)
    if refusals and not has_posts:
        raise refusals[0]
    yield from [LeftOut("sheet without a column of text")] * len(refusals)


def _open(stream: BinaryIO) -> Any:
    data = io.BytesIO(stream.read(MAX_WORKBOOK_BYTES + 1))
    try:
        parts = zipfile.ZipFile(data).infolist() if len(data.getbuffer()) <= MAX_WORKBOOK_BYTES else None
        if parts is None or sum(part.file_size for part in parts) > MAX_WORKBOOK_BYTES:
            raise too_large("the workbook", MAX_WORKBOOK_BYTES, "bytes")
        if not any(part.filename.startswith("xl/") for part in parts):
            cause = "a ZIP archive or an office document other than an Excel workbook: unpack it, or save it as text"
            raise InvalidPostError(cause, "unknown_format")
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it does not know
            return openpyxl.load_workbook(data, read_only=True, data_only=True, keep_links=False)
    except InvalidPostError:
        raise
    except Exception as error:
        raise _damaged(error) from None


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # the size that a sheet declares is often wrong
    rows, cells = sheet.iter_rows(values_only=True), 0
    for number in range(1, LAST_ROW + 1):
        try:
            with warnings.catch_warnings(action="ignore"):
                row = next(rows)
        except StopIteration:
            return
        except Exception as error:
            raise _damaged(error) from None
        if (cells := cells + len(row)) > MAX_SHEET_CELLS:
            raise too_large("the sheet", MAX_SHEET_CELLS, "cells")
        yield number, ["" if value is None else _as_text(value) for value in row]


def _as_text(value: Any) -> str:
    """As the cell would stand in a CSV file."""
    if isinstance(value, datetime.datetime):
        return (value if value.time() != datetime.time() else value.date()).isoformat()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(unescape(str(value))).replace("\r\n", "\n").replace("\r", "\n")


def _damaged(error: Exception) -> InvalidPostError:
    """openpyxl passes on whatever the ZIP and XML libraries raise."""
    return InvalidPostError(f"the workbook is damaged ({type(error).__name__})")
