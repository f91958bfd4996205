"""Versions of what kugiri stores, and the way from each version to the next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from kugiri.errors import FormatError

Stored = TypeVar("Stored")


@dataclass(frozen=True)
class Format(Generic[Stored]):
    """The first upgrade takes version 1 to version 2, and so on. So a version cannot be added without its upgrade."""

    upgrades: Sequence[Callable[[Stored], Stored]] = ()

    @property
    def version(self) -> int:
        return len(self.upgrades) + 1

    def check(self, found: int, what: str) -> None:
        """Refuses a version that this release cannot upgrade. `what` names the data to the user."""
        if found < 1:
            raise FormatError(f"{what} is damaged: there is no format {found}")
        if found > self.version:
            raise FormatError(f"{what} has format {found}, and this kugiri reads up to {self.version}: upgrade kugiri")

    def upgraded(self, stored: Stored, found: int, what: str) -> Stored:
        self.check(found, what)
        for upgrade in self.upgrades[found - 1 :]:
            stored = upgrade(stored)
        return stored
