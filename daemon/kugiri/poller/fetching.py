"""One conditional request for a feed, bounded in size and time."""

import asyncio
import os
from dataclasses import dataclass
from http import HTTPStatus
from importlib.metadata import version

import aiohttp
from yarl import URL

from kugiri.errors import InvalidPostError, KugiriError
from kugiri.poller.addresses import IsPublic, RedirectGuard, is_public
from kugiri.poller.subscriptions import web_url
from kugiri.posts.limits import MAX_FEED_BYTES, too_large
from kugiri.responses import capped_body, retry_after

USER_AGENT = f"kugiri/{version('kugiri')} (feed poller)"
ACCEPT = "application/atom+xml, application/rss+xml, application/rdf+xml, application/xml;q=0.9, */*;q=0.5"
MAX_REDIRECTS = 5
REDIRECTS = (301, 302, 303, 307, 308)


class FetchError(KugiriError):
    """Never quotes the URL or the server. `retry_after` is the wait that the server asked for, in seconds."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


@dataclass(frozen=True)
class Validators:
    """What the server called the version that we have."""

    etag: str | None = None
    last_modified: str | None = None


@dataclass(frozen=True)
class Fetched:
    body: bytes
    content_type: str | None
    validators: Validators


async def fetch(url: URL, known: Validators, seconds: float, is_public: IsPublic = is_public) -> Fetched | None:
    """None if the feed has not changed. `seconds` covers every redirect and the whole body."""
    conditions = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified}
    headers = {"User-Agent": USER_AGENT, "Accept": ACCEPT} | {name: tag for name, tag in conditions.items() if tag}
    guard = RedirectGuard(is_public)
    # Nothing is shared between feeds, and no connection is reused: each one has to pass the guard.
    connector = aiohttp.TCPConnector(socket_factory=guard.open_socket, force_close=True)
    session = aiohttp.ClientSession(connector=connector, headers=headers, timeout=aiohttp.ClientTimeout(total=None))
    try:
        async with session, asyncio.timeout(seconds):
            for _ in range(MAX_REDIRECTS + 1):
                async with session.get(url, allow_redirects=False) as response:
                    if response.status not in REDIRECTS or "Location" not in response.headers:
                        return await _read(response)
                if not (target := web_url(response.headers["Location"], url)):
                    raise FetchError("refused a redirect to a URL that is not HTTP or HTTPS")
                url, guard.redirected = target, True
    except InvalidPostError as error:
        raise FetchError(str(error)) from None
    except TimeoutError:
        raise FetchError(f"no complete answer in {seconds:g} seconds") from None
    except (aiohttp.ClientError, OSError, ValueError) as error:
        raise FetchError("refused a redirect to a private address" if guard.refused else _cause(error)) from None
    raise FetchError(f"more than {MAX_REDIRECTS} redirects")


async def _read(response: aiohttp.ClientResponse) -> Fetched | None:
    if response.status == HTTPStatus.NOT_MODIFIED:
        return None
    if response.status not in (HTTPStatus.OK, HTTPStatus.NON_AUTHORITATIVE_INFORMATION):
        raise FetchError(f"HTTP status {response.status}", retry_after(response) or 0)
    if (body := await capped_body(response, MAX_FEED_BYTES)) is None:
        raise too_large("the feed", MAX_FEED_BYTES, "bytes")
    etag, modified = (response.headers.get(name, "") for name in ("ETag", "Last-Modified"))
    validators = Validators(*(tag if tag and tag.isprintable() else None for tag in (etag, modified)))
    return Fetched(body, response.headers.get("Content-Type"), validators)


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
