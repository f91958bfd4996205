"""Requests to a SearXNG instance, bounded in rate, time and size."""

import asyncio
import contextlib
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import parse_qsl

import aiohttp
import msgspec
from yarl import URL

from kugiri.errors import OptionError
from kugiri.methods.related.contract import RESULTS
from kugiri.responses import capped_body, retry_after

DEFAULTS = {"rate": 10.0, "wait": 5.0}  # searches a second; seconds for all the searches of one call
AT_ONCE = 16
REQUEST_SECONDS = 10
MAX_ANSWER_BYTES = 1024 * 1024
MAX_RESULT_CHARS = 500
FAILURES_IN_A_ROW = 3
REST_SECONDS, LONGEST_REST_SECONDS = 30, 3600

_OUT_OF_TIME = "the web search ran out of time"
_SILENT = "the search server did not answer in time"
_MALFORMED = "the search server's answer is not SearXNG's JSON"


@dataclass(frozen=True)
class Failure:
    cause: str  # quotes neither the URL nor the server
    rest: float = 0  # seconds for which the server asks to be left alone


class _Result(msgspec.Struct):
    title: str | None = None
    content: str | None = None


class _Answer(msgspec.Struct):
    results: list[_Result]
    unresponsive_engines: list[msgspec.Raw] = []


class SearXNG:
    """A server that refuses or keeps failing is left to rest: until then every search fails at once."""

    def __init__(self, url: str) -> None:
        self._url, settings = _parse(url)
        self._interval, self._wait = 1 / settings["rate"], settings["wait"]
        self._turn = threading.Lock()
        self._next_start = self._rests_until = 0.0
        self._failures, self._last_failure = 0, Failure(_OUT_OF_TIME)

    def search(self, queries: Sequence[str]) -> dict[str, list[str] | Failure]:
        """The texts of each query's results, earlier queries first. Returns within the wait, whatever happens."""
        answers: dict[str, list[str] | Failure] = {}
        if queries and not self._resting:
            # A thread of its own: the caller's may be running an event loop, and a name look-up cannot be cancelled.
            thread = threading.Thread(target=lambda: asyncio.run(self._ask_all(queries, answers)), daemon=True)
            thread.start()
            thread.join(self._wait + 0.5)
        unanswered = self._last_failure if self._resting else Failure(_OUT_OF_TIME)
        return {query: answers.get(query, unanswered) for query in queries}

    @property
    def _resting(self) -> bool:
        return time.monotonic() < self._rests_until

    async def _ask_all(self, queries: Sequence[str], answers: dict[str, list[str] | Failure]) -> None:
        waiting, timeout = iter(queries), aiohttp.ClientTimeout(total=REQUEST_SECONDS)
        next_start = self._next_start
        with contextlib.suppress(TimeoutError):
            async with aiohttp.ClientSession(timeout=timeout) as session, asyncio.timeout(self._wait):
                await asyncio.gather(*(self._ask_in_turn(session, waiting, answers) for _ in range(AT_ONCE)))
        if not answers and self._next_start != next_start:  # it was asked, and not just spared by the rate
            self._note(Failure(_SILENT, REST_SECONDS))

    async def _ask_in_turn(
        self, session: aiohttp.ClientSession, waiting: Iterator[str], answers: dict[str, list[str] | Failure]
    ) -> None:
        for query in waiting:
            while (delay := self._claim_turn()) and not self._resting:
                await asyncio.sleep(min(delay, 1))
            if self._resting:
                return
            answers[query] = await self._ask(session, query)
            self._note(answers[query])

    def _claim_turn(self) -> float:
        """0 if a request may start now, else the seconds until one may."""
        with self._turn:
            now = time.monotonic()
            if now < self._next_start:
                return self._next_start - now
            self._next_start = now + self._interval
            return 0

    def _note(self, answer: list[str] | Failure) -> None:
        self._failures = self._failures + 1 if isinstance(answer, Failure) else 0
        if isinstance(answer, Failure) and (answer.rest or self._failures >= FAILURES_IN_A_ROW):
            self._rests_until = max(self._rests_until, time.monotonic() + (answer.rest or REST_SECONDS))
            self._last_failure = answer

    async def _ask(self, session: aiohttp.ClientSession, query: str) -> list[str] | Failure:
        url = self._url.update_query(q=query, format="json", language="ja")
        try:
            # A redirect would take the post's words to a host that the user did not name.
            async with session.get(url, allow_redirects=False) as response:
                return await _read(response) if response.status == HTTPStatus.OK else _refusal(response)
        except TimeoutError:
            return Failure(_SILENT)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            return Failure(f"the connection to the search server failed ({type(error).__name__})")


def _parse(text: str) -> tuple[URL, dict[str, float]]:
    try:
        url = URL(text)
        usable = url.scheme in ("http", "https") and bool(url.host)
    except ValueError:
        usable = False
    if not usable:
        raise OptionError("related is not a valid http:// or https:// URL")
    try:
        settings = DEFAULTS | {name: float(value) for name, value in parse_qsl(url.fragment, strict_parsing=True)}
    except ValueError:
        settings = {}
    if settings.keys() != DEFAULTS.keys() or not all(0 < value < 1e6 for value in settings.values()):
        raise OptionError("after #, the URL in related takes only rate=N&wait=SECONDS, each above 0")
    return url.with_path(url.path.rstrip("/").removesuffix("/search") + "/search", keep_query=True), settings


async def _read(response: aiohttp.ClientResponse) -> list[str] | Failure:
    if (body := await capped_body(response, MAX_ANSWER_BYTES)) is None:
        return Failure(f"the search server's answer is larger than {MAX_ANSWER_BYTES:,} bytes")
    try:
        answer = msgspec.json.decode(body, type=_Answer)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return Failure(_MALFORMED)
    if answer.unresponsive_engines and not answer.results:
        return Failure("the search server's engines did not answer it")
    return [f"{each.title or ''}\n{each.content or ''}"[:MAX_RESULT_CHARS] for each in answer.results[:RESULTS]]


def _refusal(response: aiohttp.ClientResponse) -> Failure:
    cause = f"the search server answered with HTTP status {response.status}"
    if response.status == HTTPStatus.FORBIDDEN:
        return Failure(f"{cause}: is json among search.formats in its settings.yml?")
    if response.status != HTTPStatus.TOO_MANY_REQUESTS:
        return Failure(cause)
    asked = retry_after(response)
    return Failure(cause, REST_SECONDS if asked is None else min(max(asked, 1), LONGEST_REST_SECONDS))
