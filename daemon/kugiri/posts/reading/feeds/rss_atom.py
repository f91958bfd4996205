"""RSS and Atom."""

import io
import re
from collections.abc import Iterator, Mapping
from typing import Any

import feedparser

from kugiri.errors import InvalidPostError
from kugiri.posts.dates import iso_date
from kugiri.posts.markup.html import read_fragment
from kugiri.posts.markup.layout import Document
from kugiri.posts.reading.feeds.entries import Entry, Listing, absolute, one_line, read_entries, string_in
from kugiri.posts.reading.feeds.source import feed_source
from kugiri.posts.reading.records import LeftOut, Problem

CLOSING_TAG = re.compile(r"</(?:\w++:)?(?:rss|RDF|feed)\s*+>", re.IGNORECASE)


def read_rss_or_atom(text: str, name: str) -> Iterator[Entry | Problem | LeftOut]:
    """`name` is the file or URL. Raises InvalidPostError if the whole of it is unreadable."""
    source = feed_source(text)
    try:
        parsed = feedparser.parse(
            io.BytesIO(source.encode()),  # it would take a string for a path or a URL
            response_headers={"content-type": "application/xml; charset=utf-8"},
            sanitize_html=False,  # the sanitiser would leave ruby readings in the text
            resolve_relative_uris=False,
        )
    except Exception as error:  # its lenient parser fails in many ways on broken markup
        raise InvalidPostError(f"the feed's XML is too damaged to read ({type(error).__name__})") from None
    if not parsed.get("version") and not parsed.entries:
        raise InvalidPostError("not an RSS, Atom or JSON feed", "not_a_feed")
    is_cut = parsed.bozo and not CLOSING_TAG.search(source)
    site = absolute(string_in(parsed.feed, "link"), name) or name
    feed_title = _title(parsed.feed) or site
    whole = parsed.entries[: source.count("</item>") + source.count("</entry>") if is_cut else None]
    yield from read_entries(whole, lambda entry: _listing(entry, site, feed_title), name)
    if is_cut:
        yield Problem(name, None, "the feed is cut short")


def _listing(entry: Mapping[str, Any], site: str, feed_title: str) -> Listing | LeftOut:
    if entry.get("app_draft") == "yes":  # a blog's editing API lists drafts in Atom too
        return LeftOut("draft")
    body = max(map(_document, entry.get("content", ())), key=lambda body: len(body.text), default=Document(""))
    if not body.text:
        body = _document(entry.get("summary_detail") or {"value": entry.get("summary", "")})
    if not body.text:  # a video's entry has only this
        body = _document({"value": entry.get("caption", "")})
    dates = (iso_date(entry[field]) for field in ("published", "created", "updated") if field in entry)
    guid, link = string_in(entry, "id"), string_in(entry, "link")
    is_link = "://" in link or link != guid  # a missing link is filled in from the id, whatever that is
    return Listing(
        guid=guid,
        link=link if is_link else "",
        title=_title(entry),
        body=body,
        published_at=next(filter(None, dates), None),
        site=site,
        source=feed_title,
    )


def _document(content: object) -> Document:
    kind, value = string_in(content, "type") or "html", string_in(content, "value")
    if "html" in kind:
        return read_fragment(value)
    return Document(value.strip() if kind.startswith("text") else "")


def _title(element: Mapping[str, Any]) -> str:
    return one_line(_document(element.get("title_detail")).text)
