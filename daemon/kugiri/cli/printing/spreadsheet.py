"""Events as CSV that Excel opens as it is: a row for each segment."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

import click
import msgspec

from kugiri.events import Event
from kugiri.terminal import one_line, printable

POST_COLUMNS = ("post_id", "title", "url", "source", "published_at")
COLUMNS = (*POST_COLUMNS, "segment", "start", "end", "confidence", "keywords", "text", "meta")
FORMULA_START = re.compile(r"\t|[\s\ufeff\u200b]*+[-=+@－＝＋＠]")  # Japanese Excel takes the full-width signs too
CELL_UNITS = 32_767  # of UTF-16. Excel spills the rest of a longer cell into new rows, where it could be a formula.


def csv_rows(events: Iterable[Event]) -> Iterator[bytes]:
    """The header, and then the rows of one event at a time."""
    yield codecs.BOM_UTF8 + _encoded([COLUMNS])  # without the mark, Excel reads Shift_JIS
    for event in events:
        about = [_cell(getattr(event, column), event) for column in POST_COLUMNS]
        meta = _cell(None if event.meta is None else msgspec.json.encode(event.meta).decode(), event)
        confidences = [None, *(boundary.confidence for boundary in event.boundaries)]
        yield _encoded(
            [
                *about,
                number,
                part.start,
                part.end,
                confidence,
                _cell("、".join(part.keywords), event),
                _cell(part.text or None, event),
                meta,
            ]
            for number, (part, confidence) in enumerate(zip(event.segments, confidences, strict=False), 1)
        )


def _cell(value: str | None, event: Event) -> str:
    text = printable((value or "").replace("\r\n", "\n").replace("\r", "\n"))
    text = f"'{text}" if FORMULA_START.match(text) else text
    if len(units := text.encode("utf-16-le")) <= 2 * CELL_UNITS:
        return text
    click.echo(
        f"{one_line(event.post_id)}: a cell was cut to Excel's {CELL_UNITS:,} characters; see --max-chars", err=True
    )
    return units[: 2 * CELL_UNITS - 2].decode("utf-16-le", "ignore") + "…"


def _encoded(rows: Iterable[Sequence[object]]) -> bytes:
    written = io.StringIO()
    csv.writer(written).writerows(rows)
    return written.getvalue().encode()
