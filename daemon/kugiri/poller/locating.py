"""Gets a feed's entries from wherever it is now: it may have moved, or the user may have named the site's page."""

import asyncio
import logging
from collections.abc import Iterator
from dataclasses import dataclass

from yarl import URL

from kugiri.errors import InvalidPostError
from kugiri.poller.addresses import AddressGuard, IsPublic
from kugiri.poller.fetching import FEED_TYPES, Fetched, FetchError, Validators, fetch
from kugiri.poller.state import FeedRow
from kugiri.poller.subscriptions import Feed, web_url
from kugiri.posts.decoding import decode_text, mended
from kugiri.posts.markup.tags import Start, parse_tags
from kugiri.posts.reading.detection import FEED_TAG, HTML_START
from kugiri.posts.reading.feeds.entries import Entry
from kugiri.posts.reading.readers import read_feed
from kugiri.posts.reading.records import Item

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Located:
    items: list[Item | Entry] | None  # None if the feed has not changed
    row: FeedRow  # to be saved once the entries are sent
    guard: AddressGuard  # knows which private server, if any, the feed came from


async def locate(feed: Feed, row: FeedRow, seconds: float, is_public: IsPublic) -> Located:
    """Raises FetchError or InvalidPostError."""
    validators = Validators(row.etag, row.last_modified)
    if not row.location:
        return await _from_subscription(feed, row, validators, seconds, is_public)
    url = URL(row.location, encoded=True)
    if url.origin() == feed.url.origin():
        url = url.with_user(feed.url.user).with_password(feed.url.password) if feed.url.user else url
    guard = AddressGuard(is_public)
    guard.is_users_choice = bool(row.is_location_private)
    try:
        return await _located(feed, row, guard, *await fetch(url, validators, seconds, guard))
    except (FetchError, InvalidPostError) as error:
        if isinstance(error, FetchError) and error.may_pass and error.status:  # the server is there, but busy
            raise
        try:  # the move may have been undone, or the page may advertise another feed by now
            return await _from_subscription(feed, row, Validators(), seconds, is_public)
        except (FetchError, InvalidPostError):
            raise error from None


async def _from_subscription(
    feed: Feed, row: FeedRow, known: Validators, seconds: float, is_public: IsPublic
) -> Located:
    guard = AddressGuard(is_public)
    fetched, lasting = await fetch(feed.url, known, seconds, guard)
    try:
        return await _located(feed, row._replace(is_feed=True), guard, fetched, lasting)
    except InvalidPostError as error:
        # An error page in a feed's place advertises the site's main feed, which is not the one that was asked for.
        if error.reason != "is_a_page" or row.is_feed:
            raise
    if not (advertised := next(iter(await asyncio.to_thread(list, _advertised(fetched))), None)):
        raise InvalidPostError("a web page that advertises no feed", "not_a_feed")
    guard = guard.for_a_link()
    return await _located(feed, row, guard, *await fetch(advertised, Validators(), seconds, guard))


async def _located(feed: Feed, row: FeedRow, guard: AddressGuard, fetched: Fetched, lasting: URL) -> Located:
    row = row._replace(
        location=None if lasting == feed.url else str(lasting.with_user(None)),
        is_location_private=not guard.has_been_public,
        failing_since=None,
        gone_at=None,
    )
    if fetched.body is None:
        return Located(None, row, guard)
    items = await asyncio.to_thread(_read, fetched, feed)
    return Located(items, row._replace(**vars(fetched.validators)), guard)


def _read(fetched: Fetched, feed: Feed) -> list[Item | Entry]:
    try:
        text = decode_text(fetched.body or b"", fetched.content_type)
        if HTML_START.match(text) and not FEED_TAG.search(text):
            raise InvalidPostError("a web page, and no longer a feed", "is_a_page")
        return list(read_feed(text, feed.site))
    except InvalidPostError:
        raise
    except Exception as error:  # a fault of ours that one feed finds must not stop the others
        log.exception("failed on a feed")
        raise InvalidPostError(f"internal error ({type(error).__name__})") from None


def _advertised(page: Fetched) -> Iterator[URL]:
    """The feeds that a page's <link> elements name, but for those of comments."""
    base = page.url
    for token in parse_tags(mended(decode_text(page.body or b"", page.content_type)))[0]:
        if isinstance(token, Start) and (url := web_url(token.attributes.get("href", "").strip(), base)):
            if token.tag == "base":
                base = url
            kind, label = token.attributes.get("type", "").lower().partition(";")[0], token.attributes.get("title", "")
            is_for_comments = "コメント" in label or "comments" in f"{label} {url.path}".lower()
            if token.tag == "link" and kind.strip() in FEED_TYPES and not is_for_comments:
                yield url
