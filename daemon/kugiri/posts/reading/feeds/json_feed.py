"""JSON Feed, versions 1 and 1.1."""

from collections.abc import Iterator
from typing import Any

from kugiri.errors import InvalidPostError
from kugiri.posts.dates import iso_date
from kugiri.posts.json_values import well_formed
from kugiri.posts.markup.html import read_fragment
from kugiri.posts.markup.layout import Document
from kugiri.posts.post import as_id, as_object
from kugiri.posts.reading.feeds.entries import Entry, Listing, absolute, one_line, read_entries, string_in
from kugiri.posts.reading.records import Item


def read_json_feed(feed: dict[str, Any], name: str) -> Iterator[Item | Entry]:
    if not isinstance(feed.get("items"), list):
        raise InvalidPostError("the JSON has no `items`, so it is not a JSON Feed", "not_a_feed")
    site = absolute(_string(feed, "home_page_url") or _string(feed, "feed_url"), name) or name
    feed_title = one_line(_string(feed, "title")) or site
    return read_entries(feed["items"], lambda item: _listing(item, site, feed_title), name)


def _listing(item: Any, site: str, feed_title: str) -> Listing:
    body = read_fragment(_string(as_object(item), "content_html"))
    return Listing(
        guid=as_id(item.get("id")) or "",
        link=_string(item, "url"),
        title=one_line(_string(item, "title")),
        body=body if body.text else Document(_string(item, "content_text") or _string(item, "summary")),
        published_at=iso_date(item.get("date_published")) or iso_date(item.get("date_modified")),
        site=site,
        source=feed_title,
    )


def _string(fields: object, name: str) -> str:
    return well_formed(string_in(fields, name)).strip()
