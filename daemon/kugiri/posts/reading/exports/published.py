"""Turns the entries of any export into posts."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from kugiri.errors import InvalidPostError
from kugiri.posts.reading.feeds.entries import Entry, Listing, entries_of
from kugiri.posts.reading.records import Item, LeftOut, Problem

Stored = TypeVar("Stored")


def published_entries(
    stored: Iterable[Stored], read: Callable[[Stored], Listing | LeftOut], file: str
) -> Iterator[Item | Entry]:
    """They get the ids that the blog's feed gives them. An entry that cannot be read costs only itself."""
    listings: list[Listing] = []
    try:
        for number, entry in enumerate(stored, 1):
            try:
                found = read(entry)
            except InvalidPostError as error:
                yield Problem(file, None, f"entry {number}: {error}")
                continue
            if isinstance(found, LeftOut):
                yield found
            else:
                listings.append(found)
    except InvalidPostError as error:
        yield Problem(file, None, str(error))
    yield from entries_of(listings, file)
