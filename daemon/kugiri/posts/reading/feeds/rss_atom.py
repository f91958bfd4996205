"""RSS and Atom: one post an entry."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urljoin

import feedparser

from kugiri.errors import InvalidPostError
from kugiri.posts.dates import iso_date
from kugiri.posts.markup.html import read_fragment
from kugiri.posts.markup.layout import Document
from kugiri.posts.post import Post, digest_of, post_from_fields
from kugiri.posts.reading.feed_source import feed_source
from kugiri.posts.reading.records import Problem, Record

CLOSING_TAG = re.compile(r"</(?:\w++:)?(?:rss|RDF|feed)\s*+>", re.IGNORECASE)
Entry = Mapping[str, Any]


def read_feed(text: str, name: str) -> Iterator[Record | Problem]:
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
        raise InvalidPostError("not an RSS or Atom feed", "not_a_feed")
    is_cut = parsed.bozo and not CLOSING_TAG.search(source)
    entries = parsed.entries
    if is_cut:
        entries = entries[: source.count("</item>") + source.count("</entry>")]
    site = _absolute(_string(parsed.feed, "link"), name) or name
    ids = Counter(map(_own_id, entries))
    for number, entry in enumerate(entries, 1):
        try:
            yield Record(_post(entry, parsed.feed, site, is_id_shared=ids[_own_id(entry)] > 1))
        except InvalidPostError as error:
            yield Problem(name, None, f"entry {number}: {error}")
    if is_cut:
        yield Problem(name, None, "the feed is cut short")


def _post(entry: Entry, feed: Entry, site: str, is_id_shared: bool) -> Post:
    title = _one_line(entry.get("title_detail"))
    bodies = map(_document, entry.get("content", ()))
    body = max(bodies, key=lambda body: len(body.text), default=Document(""))
    if not body.text:
        body = _document(entry.get("summary_detail") or {"value": entry.get("summary", "")})
    text = body.text or title  # many news feeds give the headline alone
    dates = (iso_date(entry[field]) for field in ("published", "created", "updated") if field in entry)
    published_at = next(filter(None, dates), None)
    name = _own_id(entry)
    if not name or is_id_shared:
        name = f"{name}#{digest_of(f'{title} {published_at}' if title else text)}".lstrip("#")
    link = _string(entry, "link")
    is_link = "://" in link or link != entry.get("id")  # a missing link is filled in from the id, whatever that is
    fields = {
        "id": name if ":" in name else f"{site}#{name}",  # a bare number is unique only within its site
        "text": text,
        "heading_offsets": body.heading_offsets,
        "title": title or None,
        "url": _absolute(link, site) if is_link else None,
        "source": _one_line(feed.get("title_detail")) or site,
        "published_at": published_at,
    }
    return post_from_fields(fields)


def _absolute(link: str, base: str) -> str | None:
    try:
        return urljoin(base, link) if link else None
    except ValueError:
        return None


def _own_id(entry: Entry) -> str:
    return _string(entry, "id") or _string(entry, "link")


def _document(content: object) -> Document:
    kind, value = _string(content, "type") or "html", _string(content, "value")
    if "html" in kind:
        return read_fragment(value)
    return Document(value.strip() if kind.startswith("text") else "")


def _one_line(content: object) -> str:
    return re.sub(r"[ \t\r\n]+", " ", _document(content).text)


def _string(fields: object, name: str) -> str:
    """In a damaged feed, feedparser may give any type for any field."""
    value = fields.get(name) if isinstance(fields, dict) else None
    return value if isinstance(value, str) else ""
