"""HTTP requests that are bounded in size and time, and kept out of private networks."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from importlib.metadata import version

import aiohttp
from yarl import URL

from kugiri.errors import KugiriError
from kugiri.poller.addresses import AddressGuard
from kugiri.poller.subscriptions import web_url
from kugiri.posts.limits import MAX_FEED_BYTES, too_large
from kugiri.responses import capped_body, retry_after

USER_AGENT = f"kugiri/{version('kugiri')} (feed poller)"
FEED_TYPES = ("application/atom+xml", "application/rss+xml", "application/rdf+xml", "application/feed+json")
ACCEPT = ", ".join([*FEED_TYPES, "application/xml;q=0.9", "*/*;q=0.5"])
MAX_REDIRECTS = 5
PERMANENT_REDIRECTS = (301, 308)
REDIRECTS = (*PERMANENT_REDIRECTS, 302, 303, 307)
LONGEST_RETRY_AFTER_SECONDS = 24 * 3600


class FetchError(KugiriError):
    """Never quotes the URL or the server. `retry_after` is the wait that the server asked for, in seconds."""

    def __init__(self, message: str, *, may_pass: bool = False, status: int = 0, retry_after: float = 0) -> None:
        super().__init__(message)
        self.may_pass = may_pass  # the server is down or busy, so the same request may succeed later
        self.status = status
        self.retry_after = min(retry_after, LONGEST_RETRY_AFTER_SECONDS)


@dataclass(frozen=True)
class Validators:
    """What the server called the version that we have."""

    etag: str | None = None
    last_modified: str | None = None


@dataclass(frozen=True)
class Fetched:
    url: URL
    body: bytes | None  # None if it has not changed
    content_type: str | None
    validators: Validators


@dataclass(frozen=True)
class Redirect:
    target: URL
    is_permanent: bool


class Visit:
    """A request and its redirects. Use it with `async with`."""

    def __init__(self, guard: AddressGuard, headers: Mapping[str, str]) -> None:
        self._guard = guard
        self._redirects = 0
        # Nothing is shared between visits, and no connection is reused: each one has to pass the guard.
        connector = aiohttp.TCPConnector(socket_factory=guard.open_socket, force_close=True)
        self._session = aiohttp.ClientSession(
            connector=connector,
            headers={"User-Agent": USER_AGENT, **headers},
            timeout=aiohttp.ClientTimeout(total=None),
        )

    async def __aenter__(self) -> "Visit":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def get(self, url: URL, limit: int) -> Fetched | Redirect:
        """One request, for at most `limit` bytes."""
        try:
            async with self._session.get(url, allow_redirects=False) as response:
                if response.status not in REDIRECTS or "Location" not in response.headers:
                    return await _read(response, url, limit)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            if self._guard.refused:
                raise FetchError("refused a redirect or a link to a private address") from None
            raise FetchError(_cause(error), may_pass=True) from None
        if not (target := web_url(response.headers["Location"], url)):
            raise FetchError("refused a redirect to a URL that is not HTTP or HTTPS")
        self._redirects, self._guard.is_users_choice = self._redirects + 1, False
        if self._redirects > MAX_REDIRECTS:
            raise FetchError(f"more than {MAX_REDIRECTS} redirects")
        return Redirect(target, response.status in PERMANENT_REDIRECTS)


@contextlib.asynccontextmanager
async def time_limit(seconds: float) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise FetchError(f"no complete answer in {seconds:g} seconds", may_pass=True) from None


async def fetch(
    url: URL, known: Validators, seconds: float, guard: AddressGuard, limit: int = MAX_FEED_BYTES
) -> tuple[Fetched, URL]:
    """Also gives the URL to ask next time, which only permanent redirects change. `seconds` covers it all."""
    conditions = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified}
    headers = {"Accept": ACCEPT} | {name: tag for name, tag in conditions.items() if tag}
    lasting, is_permanent = url, True
    async with Visit(guard, headers) as visit, time_limit(seconds):
        while isinstance(answer := await visit.get(url, limit), Redirect):
            url, is_permanent = answer.target, is_permanent and answer.is_permanent
            lasting = url if is_permanent else lasting
    return answer, lasting


async def _read(response: aiohttp.ClientResponse, url: URL, limit: int) -> Fetched:
    status = response.status
    if status == HTTPStatus.NOT_MODIFIED:
        return Fetched(url, None, None, Validators())
    if status not in (HTTPStatus.OK, HTTPStatus.NON_AUTHORITATIVE_INFORMATION):
        may_pass = status >= 500 or status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
        raise FetchError(
            f"HTTP status {status}", may_pass=may_pass, status=status, retry_after=retry_after(response) or 0
        )
    if (body := await capped_body(response, limit)) is None:
        raise FetchError(str(too_large("the answer", limit, "bytes")))
    etag, modified = (response.headers.get(name, "") for name in ("ETag", "Last-Modified"))
    validators = Validators(*(tag if tag and tag.isprintable() else None for tag in (etag, modified)))
    return Fetched(url, body, response.headers.get("Content-Type"), validators)


def _cause(error: Exception) -> str:
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return f"its certificate is not trusted: {getattr(error.certificate_error, 'verify_message', 'invalid')}"
    if isinstance(error, aiohttp.ClientSSLError):
        return "the TLS handshake failed"
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return "its host name was not found"
    if isinstance(error, OSError) and error.errno:
        return f"the connection failed: {os.strerror(error.errno)}"
    return f"the exchange broke off ({type(error).__name__})"
