"""Which posts a question is about: by source, and by day of publication."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from typing import Self

from kugiri.errors import OptionError
from kugiri.posts.dates import iso_date

JAPAN = timezone(timedelta(hours=9))


def day_of(moment: str | None) -> date | None:
    """The day in Japan of an ISO 8601 time. One without a zone is taken as it is."""
    try:
        parsed = datetime.fromisoformat(moment or "")
        return (parsed.astimezone(JAPAN) if parsed.tzinfo else parsed).date()
    except (ValueError, OverflowError):
        return None


@dataclass(frozen=True)
class Scope:
    """Both days are included. With either, a post that has no date is left out."""

    sources: tuple[str, ...] = ()
    since: date | None = None
    until: date | None = None

    @classmethod
    def of(
        cls, source: str | Iterable[str] = (), since: date | str | None = None, until: date | str | None = None
    ) -> Self:
        """From what a user gives: one source or several, and dates in any usual spelling."""
        sources = [source] if isinstance(source, str) else source or ()
        scope = cls(tuple(filter(None, sources)), _day("since", since), _day("until", until))
        if scope.days[0] > scope.days[1]:
            raise OptionError(f"since ({scope.since}) is after until ({scope.until})")
        return scope

    @property
    def is_dated(self) -> bool:
        return bool(self.since or self.until)

    @property
    def days(self) -> tuple[int, int]:
        """The first and the last, as ordinals."""
        return (self.since or date.min).toordinal(), (self.until or date.max).toordinal()


def _day(name: str, given: date | str | None) -> date | None:
    if given and not (day := day_of(iso_date(given))):
        raise OptionError(f"{name} must be a date such as 2027-01-31, not {given!r}")
    return day if given else None


EVERYTHING = Scope()
