"""The usual spellings of a date, as ISO 8601."""

import re
import unicodedata
from datetime import UTC, date, datetime
from typing import Any

LONGEST_DATE = 80
RFC_3339 = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)?)?", re.ASCII)
NEARLY_RFC_3339 = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?([+-]\d{4}|Z)?", re.ASCII)
RFC_5322 = re.compile(r"\w{3}, \d\d? \w{3} [12]\d{3} \d\d:\d\d:\d\d (?:GMT|\+\d{4}|-(?!0000)\d{4})", re.ASCII)
YEAR_FIRST = re.compile(r"([12]\d{3})[/-](\d\d?)[/-](\d\d?)(?: (\d\d?):(\d\d)(?::(\d\d))?)?", re.ASCII)
EPOCH = re.compile(r"(\d{9,10}|\d{13}|\d{16}|\d{19})(\.\d+)?", re.ASCII)
DAY_OR_MONTH_FIRST = re.compile(r"(?<![\d./:-])(\d\d?)[./-](\d\d?)[./-](\d{4}|\d\d)(?!\d)")
ERA_STARTS = {"令和": 2019, "平成": 1989, "昭和": 1926}
ZONE_HOURS = {"UT": 0, "UTC": 0, "GMT": 0, "Z": 0, "JST": 9, "KST": 9, "CET": 1, "CEST": 2}
ZONE_HOURS |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
RESPELLINGS = (
    (r"\(.*?\)|\[.*?\]|.曜日?", " "),  # (土), (日本標準時), [Asia/Tokyo]
    (r"(\d+) *年 *(\d+) *月 *(\d+) *日", r"\1-\2-\3 "),
    (r"(\d+)時(\d+)分(\d+)秒", r"\1:\2:\3"),
    (r"(\d+)時(\d+)分?", r"\1:\2"),
    (r"(\d+)時", r"\1:00"),
    (r"午前 *([\d:]+)", r"\1 AM"),
    (r"午後 *([\d:]+)", r"\1 PM"),
    (r"(?:GMT|UTC)(?=[+-])", ""),  # JavaScript's GMT+0900, which dateutil would read as POSIX does: westward
)


def iso_date(value: Any) -> str | None:
    """None if it is unreadable or ambiguous. A time or zone that was not given is not made up."""
    if isinstance(value, date):
        return value.isoformat()
    if not isinstance(value, str | int | float) or len(spelling := str(value).strip()) > LONGEST_DATE:
        return None
    try:
        if RFC_3339.fullmatch(spelling):
            datetime.fromisoformat(spelling)
            return spelling
        if epoch := EPOCH.fullmatch(spelling):
            return datetime.fromtimestamp(float(spelling) / 10 ** max(len(epoch[1]) - 10, 0), UTC).isoformat()
        return _parse(spelling)
    except (ValueError, ArithmeticError):
        return None


def _parse(spelling: str) -> str | None:
    if NEARLY_RFC_3339.fullmatch(spelling):
        return datetime.fromisoformat(spelling).isoformat()

    if RFC_5322.fullmatch(spelling):  # as in RSS, and much quicker than dateutil
        from email.utils import parsedate_to_datetime

        return parsedate_to_datetime(spelling).isoformat()
    if plain := YEAR_FIRST.fullmatch(spelling):  # as Excel writes it
        year, month, day, hour, minute, second = map(int, plain.groups("0"))
        return (datetime(year, month, day, hour, minute, second) if plain[4] else date(year, month, day)).isoformat()

    from dateutil.parser import parse

    spelling = unicodedata.normalize("NFKC", spelling)
    spelling = re.sub(f"({'|'.join(ERA_STARTS)})(\\d+|元)", _western_year, spelling)
    for pattern, replacement in RESPELLINGS:
        spelling = re.sub(pattern, replacement, spelling)
    if order := DAY_OR_MONTH_FIRST.search(spelling):
        first, second = int(order[1]), int(order[2])
        if len(order[3]) == 2 or (first != second and max(first, second) <= 12):
            return None
    # What the spelling leaves out is filled from the default, so it differs between the two.
    one, other = (parse(spelling, default=datetime(2000 + n, n, n, n), tzinfos=_zone) for n in (1, 3))
    if one.date() != other.date():
        return None
    return one.isoformat() if one == other else one.date().isoformat()


def _western_year(match: re.Match[str]) -> str:
    return str(ERA_STARTS[match[1]] + (0 if match[2] == "元" else int(match[2]) - 1))


def _zone(name: str | None, offset: int | None) -> int | None:
    return ZONE_HOURS[name] * 3600 if offset is None and name in ZONE_HOURS else offset
