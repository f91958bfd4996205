"""A Blogger export: the older backup file, and the feed.atom of Google Takeout."""

from collections.abc import Iterable, Iterator

from kugiri.posts.dates import iso_date
from kugiri.posts.markup.html import read_fragment
from kugiri.posts.reading.exports.xml_entries import Children, xml_entries
from kugiri.posts.reading.feeds.entries import Entry, Listing, one_line, read_entries
from kugiri.posts.reading.records import Item, LeftOut

KIND = "http://schemas.google.com/g/2005#kind"
STATUS_NAMES = {"soft_trashed": "trashed"}


def read_blogger(lines: Iterable[str], name: str) -> Iterator[Item | Entry]:
    return read_entries(xml_entries(lines, "entry"), lambda found: _read(*found, name), name)


def _read(entry: Children, blog: Children, file: str) -> Listing | LeftOut:
    terms = [(each.attributes.get("scheme"), each.attributes.get("term", "")) for each in entry["category"]]
    kinds = [term.rpartition("#")[2] for scheme, term in terms if scheme == KIND]
    if (kind := entry.text("blogger:type").lower() or next(iter(kinds), "of no kind")) not in ("post", "page"):
        return LeftOut(kind)
    if any(name.endswith("control") and "yes" in entry.text(name) for name in list(entry)):  # <app:draft> is in it
        return LeftOut("draft")
    if (status := entry.text("blogger:status").lower()) not in ("live", ""):
        return LeftOut(STATUS_NAMES.get(status, status))
    return Listing(
        guid=entry.text("id"),
        link=_link(entry),
        title=one_line(entry.text("title")),
        body=read_fragment(entry.text("content")),
        published_at=iso_date(entry.text("published")),
        site=_link(blog) or file,
        source=one_line(blog.text("title")),
        categories=[term for scheme, term in terms if scheme != KIND],
    )


def _link(element: Children) -> str:
    links = (link.attributes for link in element["link"])
    return next((link.get("href", "") for link in links if link.get("rel", "alternate") == "alternate"), "")
