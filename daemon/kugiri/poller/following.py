"""Follows one feed: fetch it, send what is new, wait."""

import asyncio
import contextlib
import dataclasses
import logging
import time
from collections import Counter
from dataclasses import dataclass
from http import HTTPStatus

import msgspec
from yarl import URL

from kugiri.errors import InvalidPostError, KugiriError
from kugiri.poller.addresses import AddressGuard, IsPublic, is_public
from kugiri.poller.changes import EntryChange, changes_in, key_of, settle
from kugiri.poller.fetching import FetchError
from kugiri.poller.locating import locate
from kugiri.poller.monitoring import PollerMetrics
from kugiri.poller.pages import PageFetcher
from kugiri.poller.sending import PostSender
from kugiri.poller.settings import PollSettings
from kugiri.poller.state import FeedRow, State
from kugiri.poller.subscriptions import Feed, web_url
from kugiri.posts.reading import Problem
from kugiri.posts.reading.feeds.entries import Entry

log = logging.getLogger(__name__)

POSTS_A_SEND = 50
GONE_SECONDS = 7 * 24 * 3600  # a server may answer 410 by mistake, so it is asked again after this long
PAGE_RETRY_SECONDS = 24 * 3600
PAGE_GAIN = 1.1  # a page with no more than this times the entry's text adds nothing but its furniture


@dataclass(frozen=True)
class Shared:
    """What all feeds have in common."""

    settings: PollSettings
    state: State
    sender: PostSender
    pages: PageFetcher
    metrics: PollerMetrics
    is_public: IsPublic = is_public


class FeedPoller:
    """Its `number` tells the feed apart in the log and the metrics, which leave a URL's query out."""

    def __init__(self, feed: Feed, number: int, shared: Shared) -> None:
        self._feed, self._number, self._shared = feed, number, shared
        self._row = shared.state.feed(feed)
        self._failures = 0
        labels, metrics = (feed.name, str(number)), shared.metrics
        self._sent = metrics.sent.labels(*labels)
        metrics.failing.labels(*labels).set_function(
            lambda: time.time() - since if (since := self._row.failing_since) else 0
        )
        metrics.gone.labels(*labels).set_function(lambda: self._row.gone_at is not None)

    async def follow(self) -> bool:
        """Returns only with `once`, and then tells whether all went well."""
        while True:
            went_well, pause = await self.poll()
            if self._shared.settings.once:
                return went_well
            await asyncio.sleep(pause)

    async def poll(self) -> tuple[bool, float]:
        """Whether all went well, and the seconds to wait."""
        settings = self._shared.settings
        if self._row.gone_at and (left := self._row.gone_at + GONE_SECONDS - time.time()) > 0:
            self._log(logging.WARNING, "the feed is gone (HTTP status 410)", retry_in_seconds=round(left))
            return False, left
        try:
            located = await locate(self._feed, self._row, settings.timeout, self._shared.is_public)
        except (FetchError, InvalidPostError) as error:
            return False, self._failed(error)
        self._failures = 0
        self._shared.metrics.polls.labels("not_modified" if located.items is None else "read").inc()
        if located.row.location and located.row.location != self._row.location:
            self._log(logging.INFO, "following the feed at another address", to=Feed(URL(located.row.location)).name)
        if located.items is None:
            self._log(logging.DEBUG, "not modified")
            self._save(located.row)
            return True, settings.pause(0)
        problems = [item for item in located.items if isinstance(item, Problem)]
        for problem in problems:
            self._log(logging.WARNING, "part of the feed is unreadable", cause=problem.cause)
        oldest_first = {item.post.id: item for item in reversed(located.items) if isinstance(item, Entry)}
        counts = await self._send_changes(list(oldest_first.values()), located.guard)
        is_whole = not problems and not counts["refused"]
        # With validators kept, the server would not offer the unfinished entries again.
        self._save(
            located.row if is_whole and not counts["pages due"] else located.row._replace(etag=None, last_modified=None)
        )
        self._log(
            logging.INFO if counts["sent"] else logging.DEBUG, "polled", entries=len(oldest_first), sent=counts["sent"]
        )
        return is_whole, settings.pause(0)

    def _failed(self, error: KugiriError) -> float:
        status, retry_after = (error.status, error.retry_after) if isinstance(error, FetchError) else (0, 0)
        gone_at = time.time() if status == HTTPStatus.GONE else None
        self._failures += 1
        self._shared.metrics.polls.labels("failed").inc()
        self._save(self._row._replace(failing_since=self._row.failing_since or time.time(), gone_at=gone_at))
        pause = GONE_SECONDS if gone_at else self._shared.settings.pause(self._failures, retry_after)
        retry = {} if self._shared.settings.once else {"retry_in_seconds": round(pause)}
        self._log(logging.WARNING, "cannot read the feed", cause=str(error), **retry)
        return pause

    async def _send_changes(self, entries: list[Entry], guard: AddressGuard) -> Counter[str]:
        changes = changes_in(entries, self._shared.state.entries(self._feed))
        # A page that several entries link to, such as a month of a diary, is not the text of any one of them.
        links = Counter(web_url(entry.post.url or "") for entry in entries)
        counts, step = Counter[str](), 1 if self._shared.settings.full_text else POSTS_A_SEND
        for start in range(0, len(changes), step):
            batch = changes[start : start + step]
            url = web_url(batch[0].post.url or "")
            if self._shared.settings.full_text and batch[0].wants_page and url and links[url] == 1:
                batch = [await self._with_page(batch[0], url, guard)]
                counts["pages due"] += batch[0].page_due_until is not None
            # A stop waits for what is on its way, which would otherwise arrive unmarked and be sent again.
            counts += await _finishing(asyncio.create_task(self._send(batch)))
        self._shared.state.note_present(self._feed, map(key_of, entries))
        return counts

    async def _with_page(self, change: EntryChange, url: URL, guard: AddressGuard) -> EntryChange:
        try:
            article = await self._shared.pages.article(url, guard)
        except FetchError as error:
            self._shared.metrics.pages.labels("failed_for_now" if error.may_pass else "failed").inc()
            self._log(logging.WARNING, "cannot read an entry's page", page=Feed(url).name, cause=str(error))
            until = (
                change.earlier.page_due_until
                if change.earlier and not change.is_news
                else time.time() + PAGE_RETRY_SECONDS
            )
            return dataclasses.replace(change, lacks_page=True, page_due_until=until if error.may_pass else None)
        if len(article.text) <= PAGE_GAIN * len(change.post.text):
            self._shared.metrics.pages.labels("no_longer_than_entry").inc()
            return change
        self._shared.metrics.pages.labels("used").inc()
        post = msgspec.structs.replace(change.post, text=article.text, heading_offsets=article.heading_offsets)
        return dataclasses.replace(change, post=post, has_page=True)

    async def _send(self, changes: list[EntryChange]) -> Counter[str]:
        state, sender = self._shared.state, self._shared.sender
        async with sender.turn:
            settled = [(change, *settle(change, lambda post: state.holders(post, self._feed))) for change in changes]
            posts = [post for _, post, _ in settled if post]
            too_large = await sender.send(posts) if posts else []
            done = [(change, row) for change, post, row in settled if post not in too_large]
            state.save_entries(
                self._feed, [row for _, row in done], [change.earlier for change, _ in done if change.earlier]
            )
        for post in too_large:
            self._log(logging.WARNING, "an entry is over the topic's max.message.bytes", post_id=post.id)
        self._sent.inc(len(posts) - len(too_large))
        return Counter(sent=len(posts) - len(too_large), refused=len(too_large))

    def _save(self, row: FeedRow) -> None:
        if row != self._row:
            self._shared.state.save_feed(self._feed, row)
            self._row = row

    def _log(self, level: int, message: str, **fields: object) -> None:
        log.log(level, message, extra={"feed": self._feed.name, "number": self._number, **fields})


async def _finishing(task: asyncio.Task[Counter[str]], grace_seconds: float = 3) -> Counter[str]:
    """Awaits the task. When cancelled, it still gives the task a moment to end."""
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        with contextlib.suppress(TimeoutError, KugiriError):
            await asyncio.wait_for(task, grace_seconds)
        raise
