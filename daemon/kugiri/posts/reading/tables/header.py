"""Finds a table's header, which a title or notes may precede."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from kugiri.posts.post import PostFormat
from kugiri.posts.usual_names import usual_fields

ROWS_SEARCHED = 30


class TableHeader(NamedTuple):
    known: int  # how many of a post's fields it names
    names: list[str]
    place: int


def find_header(rows: Sequence[Sequence[str]], format: PostFormat) -> TableHeader | None:
    """The row that names a column of text, and the most other fields. Rows end at their last filled cell."""
    named = {path for path, _ in format.body_places()}
    best, widest_above = None, 0
    for place, row in enumerate(rows):
        names = column_names(row)
        usual = usual_fields(names)
        known = len(usual.keys() - {"text", "html"}) + 1
        has_text = not named.isdisjoint(names) or "text" in usual or "html" in usual
        # One usual word alone may as well be a value in a later row, or a title above the table.
        is_title = len(row) == 1 and any(len(below) > 1 for below in rows[place + 1 : place + 2])
        is_likely = known > 1 or not named.isdisjoint(names) or (len(row) > widest_above and not is_title)
        if has_text and is_likely and (not best or known > best.known):
            best = TableHeader(known, names, place)
        widest_above = max(widest_above, len(row))
    return best


def column_names(row: Sequence[str]) -> list[str]:
    """Distinct, so that no column is lost."""
    seen, names = Counter[str](), []
    for number, cell in enumerate(row, 1):
        name = " ".join(cell.split()) or f"column {number}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} {seen[name]}")
    return names
