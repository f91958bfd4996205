"""Fetches the pages that entries link to, as a well-mannered robot does."""

import asyncio
import contextlib
import logging
import time
from collections import OrderedDict
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from protego import Protego
from yarl import URL

from kugiri.errors import InvalidPostError
from kugiri.poller.addresses import AddressGuard
from kugiri.poller.fetching import Fetched, FetchError, Redirect, Validators, Visit, fetch, time_limit
from kugiri.posts.decoding import decode_text, mended
from kugiri.posts.limits import MAX_MESSAGE_BYTES, MIB
from kugiri.posts.markup.html import read_page
from kugiri.posts.markup.layout import Document

log = logging.getLogger(__name__)

ROBOT_NAME = "kugiri"
ROBOTS_BYTES = MIB
ROBOTS_SECONDS = 24 * 3600  # for which a robots.txt is kept
LONGEST_CRAWL_DELAY_SECONDS = 120
HOSTS_KEPT = 500


@dataclass
class _Host:
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    asked_at: float = float("-inf")  # this and the other times are monotonic
    resting_until: float = float("-inf")
    robots: dict[URL, tuple[float, Protego]] = field(default_factory=dict)  # by origin, with when it was read


class PageFetcher:
    """All feeds share one, so a host gets one request at a time however many feeds link to it."""

    def __init__(self, *, pause: float, timeout: float, rest: float) -> None:
        """A host that does not answer is left alone for `rest` seconds, so that it holds its feed up only once."""
        self._pause, self._timeout, self._rest = pause, timeout, rest
        self._hosts: OrderedDict[str | None, _Host] = OrderedDict()

    async def article(self, url: URL, feeds_guard: AddressGuard) -> Document:
        """Raises FetchError. robots.txt is asked about the link, and about each place that it redirects to."""
        try:
            return await self._article(url, feeds_guard)
        except InvalidPostError as error:
            raise FetchError(str(error)) from None
        except FetchError:
            raise
        except Exception as error:  # a fault of ours that one page finds must not stop the feeds
            log.exception("failed on a page")
            raise FetchError(f"internal error ({type(error).__name__})") from None

    async def _article(self, url: URL, feeds_guard: AddressGuard) -> Document:
        guard, answer = feeds_guard.for_a_link(), Redirect(url.with_user(None), False)
        async with Visit(guard, {"Accept": "text/html, application/xhtml+xml"}) as visit:
            while isinstance(fetched := await self._get(visit, answer.target, guard), Redirect):
                answer = fetched
        if fetched.url.path_qs == "/":
            raise FetchError("it leads to the site's front page")
        if "html" not in (fetched.content_type or "html").lower():
            raise FetchError("it is not an HTML page")
        return await asyncio.to_thread(
            lambda: read_page(mended(decode_text(fetched.body or b"", fetched.content_type)))
        )

    async def _get(self, visit: Visit, url: URL, guard: AddressGuard) -> Fetched | Redirect:
        host = self._host(url.host)
        async with host.turn:
            if time.monotonic() < host.resting_until:
                raise FetchError("its host is down or has asked us to wait", may_pass=True)
            robots = await self._robots(host, url.origin(), guard)
            if not robots.can_fetch(str(url), ROBOT_NAME):
                raise FetchError("robots.txt forbids it")
            delay = robots.crawl_delay(ROBOT_NAME) or 0
            async with (
                self._paced(host, min(delay, LONGEST_CRAWL_DELAY_SECONDS) if delay > 0 else 0),
                time_limit(self._timeout),
            ):
                return await visit.get(url, MAX_MESSAGE_BYTES)

    async def _robots(self, host: _Host, origin: URL, guard: AddressGuard) -> Protego:
        """As RFC 9309 has it, a missing file allows everything and a failing server nothing."""
        read_at, robots = host.robots.get(origin, (0, None))
        if robots and time.monotonic() < read_at + ROBOTS_SECONDS:
            return robots
        try:
            async with self._paced(host, 0):
                fetched, _ = await fetch(
                    origin / "robots.txt", Validators(), self._timeout, guard.for_a_link(), ROBOTS_BYTES
                )
            rules = (fetched.body or b"").decode("utf-8-sig", "replace")  # the RFC fixes the encoding
        except FetchError as error:
            if error.may_pass:
                host.resting_until = max(host.resting_until, time.monotonic() + self._rest)
            if error.may_pass or not error.status:
                raise FetchError(f"cannot read robots.txt: {error}", may_pass=error.may_pass) from None
            rules = ""
        robots = await asyncio.to_thread(Protego.parse, rules)
        host.robots[origin] = time.monotonic(), robots
        return robots

    @contextlib.asynccontextmanager
    async def _paced(self, host: _Host, delay: float) -> AsyncIterator[None]:
        await asyncio.sleep(max(host.asked_at + max(self._pause, delay) - time.monotonic(), 0))
        try:
            yield
        except FetchError as error:
            if error.may_pass and (error.retry_after or error.status in (0, 429)):
                host.resting_until = time.monotonic() + (error.retry_after or self._rest)
            raise
        finally:
            host.asked_at = time.monotonic()

    def _host(self, name: str | None) -> _Host:
        self._hosts.setdefault(name, _Host())
        self._hosts.move_to_end(name)
        if len(self._hosts) > HOSTS_KEPT and not next(iter(self._hosts.values())).turn.locked():
            self._hosts.popitem(last=False)
        return self._hosts[name]
