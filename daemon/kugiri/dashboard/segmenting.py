"""POST /segment, and the thread on which the dashboard does whatever blocks."""

import asyncio
import dataclasses
import functools
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import msgspec
from aiohttp import web

from kugiri.concepts.nearest import Neighbours
from kugiri.errors import OptionError
from kugiri.options import Options
from kugiri.posts.limits import MAX_MESSAGE_BYTES, too_large
from kugiri.posts.post import parse_post
from kugiri.segmenter import Segmenter

# Not model, redis or related: a caller must not choose the files and hosts that the server opens.
REQUEST_OPTIONS = (
    "method",
    "estimate",
    "granularity",
    "segments",
    "min_sentences",
    "max_chars",
    "segment_text",
    "segment_vectors",
)
MAX_WAITING_REQUESTS = 64
MAX_WAITING_BYTES = 4 * MAX_MESSAGE_BYTES
UPLOAD_SECONDS = 30
KEPT_SEGMENTERS = 8

_TYPES = {field.name: field.type for field in dataclasses.fields(Options)}


def options_from_query(defaults: Options, query: Mapping[str, str]) -> Options:
    changes: dict[str, Any] = {}
    for spelling, value in query.items():
        if (name := spelling.replace("-", "_")) not in REQUEST_OPTIONS:
            raise OptionError(f"{spelling!r} is no option of a request; those are {', '.join(REQUEST_OPTIONS)}")
        try:
            changes[name] = msgspec.convert(value, _TYPES[name], strict=False)
        except msgspec.ValidationError:
            if _TYPES[name] is bool:
                raise OptionError(f"{name} must be true or false, not {value!r}") from None
            changes[name] = value  # Options refuses it, and says what it takes
    return dataclasses.replace(defaults, **changes) if changes else defaults


class Segmenting:
    """Reads the shared concept base and never writes to it. One thread does it all: more would only share the GIL."""

    def __init__(self, defaults: Options) -> None:
        self.defaults = defaults
        self._thread = ThreadPoolExecutor(1, "segmenting")
        self._waiting: list[int] = []  # the size of each request that is being read, queued or segmented
        self._segmenter = functools.lru_cache(KEPT_SEGMENTERS)(
            lambda options: Segmenter(**dataclasses.asdict(options), teach=False)
        )

    async def start(self) -> None:
        """Loads the model, so that a bad one stops the command at once."""
        await asyncio.wrap_future(self._thread.submit(self._segmenter, self.defaults))

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    async def near(self, words: Sequence[str], count: int) -> list[Neighbours]:
        return await asyncio.wrap_future(self._thread.submit(lambda: self._segmenter(self.defaults).near(words, count)))

    async def handle(self, request: web.Request) -> web.Response:
        options = options_from_query(self.defaults, request.query)
        size = MAX_MESSAGE_BYTES if request.content_length is None else request.content_length
        if size > MAX_MESSAGE_BYTES:
            raise too_large("the body", MAX_MESSAGE_BYTES, "bytes")
        if len(self._waiting) >= MAX_WAITING_REQUESTS or sum(self._waiting) + size > MAX_WAITING_BYTES:
            raise web.HTTPTooManyRequests(text="too many posts are waiting already", headers={"Retry-After": "1"})
        self._waiting.append(size)
        try:
            body = await _read(request)
            event = await asyncio.wrap_future(self._thread.submit(self._segment, body, options))
        finally:
            self._waiting.remove(size)
        return web.json_response(body=event)

    def _segment(self, body: bytes, options: Options) -> bytes:
        post = parse_post(body)
        return self._segmenter(options).segment(post).to_json()


async def _read(request: web.Request) -> bytes:
    if request.headers.get("Content-Encoding", "identity") != "identity":
        raise web.HTTPUnsupportedMediaType(text="the body must not be compressed")
    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            return await request.read()
    except TimeoutError:
        raise web.HTTPRequestTimeout(text=f"the body did not arrive within {UPLOAD_SECONDS} seconds") from None
    except web.HTTPRequestEntityTooLarge:
        raise too_large("the body", MAX_MESSAGE_BYTES, "bytes") from None
    except ConnectionError:
        raise web.HTTPBadRequest(text="the connection closed before the body ended") from None
