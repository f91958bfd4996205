"""What every kind of feed and export has in common: an entry, and the id that it gets."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urljoin

from kugiri.errors import InvalidPostError
from kugiri.posts.post import Post, digest_of, post_from_fields
from kugiri.posts.reading.records import LeftOut, Problem

if TYPE_CHECKING:  # or plain text would wait for the HTML parser to load
    from kugiri.posts.markup.layout import Document

Stored = TypeVar("Stored")

# A URL, a scheme that is global by definition, or a name that holds a domain or a long random part. Not `post:1`.
WORLDWIDE = re.compile(
    r"://(?!localhost\b|127\.)|^(?:tag|urn|uuid|doi|info|oai|mid|yt):|[a-z0-9]\.[a-z]{2}|[0-9a-f-]{24}", re.IGNORECASE
)


@dataclass(frozen=True, kw_only=True)
class Listing:
    """An entry as its feed gives it. A field that it lacks is empty."""

    guid: str
    link: str
    title: str
    body: "Document"
    published_at: str | None
    site: str  # its address, or else the feed's
    source: str
    categories: Sequence[str] = ()

    @property
    def own_id(self) -> str:
        return self.guid or self.link


@dataclass(frozen=True)
class Entry:
    """Its post's id is `name`, which the feed gave it, and then `suffix`, which tells it from others of that name."""

    post: Post
    name: str
    suffix: str
    is_worldwide: bool  # no other site can have given this name
    is_headline: bool  # it has no body, as in many news feeds, so its text is its title


def read_entries(
    stored: Iterable[Stored], read: Callable[[Stored], Listing | LeftOut], file: str
) -> Iterator[Entry | Problem | LeftOut]:
    """Those of a feed or an export. One that cannot be read costs only itself."""
    listings: dict[int, Listing] = {}
    try:
        for number, each in enumerate(stored, 1):
            try:
                found = read(each)
            except InvalidPostError as error:
                yield Problem(file, None, f"entry {number}: {error}")
                continue
            if isinstance(found, LeftOut):
                yield found
            else:
                listings[number] = found
    except InvalidPostError as error:  # the file breaks off
        yield Problem(file, None, str(error))
    yield from _with_ids(listings, file)


def _with_ids(listings: dict[int, Listing], file: str) -> Iterator[Entry | Problem]:
    ids = Counter(listing.own_id for listing in listings.values())
    headings = Counter((listing.own_id, _heading(listing)) for listing in listings.values())
    for number, listing in listings.items():
        if listing.own_id and ids[listing.own_id] == 1:
            suffix = ""
        elif not listing.title or headings[listing.own_id, _heading(listing)] == 1:
            suffix = f"#{digest_of(_heading(listing))}"
        else:
            suffix = f"#{digest_of(f'{_heading(listing)} {listing.body.text}')}"
        try:
            yield _entry(listing, suffix)
        except InvalidPostError as error:
            yield Problem(file, None, f"entry {number}: {error}")


def _entry(listing: Listing, suffix: str) -> Entry:
    is_worldwide = ":" in listing.own_id and bool(WORLDWIDE.search(listing.own_id))
    name = listing.own_id if is_worldwide else f"{listing.site}#{listing.own_id}".removesuffix("#")
    fields = {
        "id": name + suffix,
        "text": listing.body.text or listing.title,
        "heading_offsets": listing.body.heading_offsets,
        "title": listing.title or None,
        "url": absolute(listing.link, listing.site),
        "source": listing.source or None,
        "published_at": listing.published_at,
        "category": list(listing.categories) or None,
    }
    is_headline = listing.body.text in ("", listing.title)
    return Entry(post_from_fields(fields), name, suffix, is_worldwide, is_headline)


def absolute(link: str, base: str) -> str | None:
    try:
        return urljoin(base, link) if link else None
    except ValueError:
        return None


def one_line(text: str) -> str:
    return re.sub(r"[ \t\r\n]+", " ", text)


def string_in(fields: object, name: str) -> str:
    """In a damaged feed, any field may have any type."""
    value = fields.get(name) if isinstance(fields, dict) else None
    return value if isinstance(value, str) else ""


def _heading(listing: Listing) -> str:
    """What an edit of the text leaves as it is."""
    return f"{listing.title} {listing.published_at}" if listing.title else listing.body.text
