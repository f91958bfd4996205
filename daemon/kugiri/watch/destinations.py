"""Where matches go. `deliver` returns only when the match has arrived, however long that takes."""

import asyncio
import itertools
import logging
from collections.abc import Awaitable, Callable, Sequence

import aiohttp
import msgspec
from msgspec.structs import replace
from yarl import URL

from kugiri.errors import OptionError
from kugiri.kafka.clients import BrokerError, Kafka
from kugiri.kafka.messages import Outgoing
from kugiri.kafka.sending import Sender
from kugiri.kafka.topics import ensure_topics
from kugiri.responses import retry_after
from kugiri.watch.slack import webhook_body
from kugiri.watch.watcher import Match

log = logging.getLogger(__name__)

Deliver = Callable[[Sequence[Match]], Awaitable[None]]

ANSWER_SECONDS = 30
LONGEST_PAUSE, LONGEST_ASKED_PAUSE = 60, 3_600
SENT_CHARS = 20_000  # of a passage: a longer body might be refused for ever, and hold up every later match


class Webhook:
    """Its URL is a secret, so no message shows it."""

    def __init__(self, url: str) -> None:
        try:
            self._url = URL(url.strip())
            if self._url.scheme not in ("http", "https") or not self._url.host:
                raise ValueError
        except ValueError:
            raise OptionError("--webhook must be an http:// or https:// URL") from None

    async def deliver(self, matches: Sequence[Match]) -> None:
        timeout = aiohttp.ClientTimeout(total=ANSWER_SECONDS)
        async with aiohttp.ClientSession(timeout=timeout, trust_env=True) as session:
            for match in matches:
                for failures in itertools.count():
                    if not (refusal := await self._post(session, _shortened(match))):
                        break
                    await _pause(failures, *refusal)

    async def _post(self, session: aiohttp.ClientSession, match: Match) -> tuple[str, float] | None:
        """Why it failed, if it did, and how long the server asks us to wait."""
        headers = {"Content-Type": "application/json", "Idempotency-Key": match.id}
        body = msgspec.json.encode(webhook_body(match))
        try:
            async with session.post(self._url, data=body, headers=headers, allow_redirects=False) as response:
                if 200 <= response.status < 300:
                    return None
                return f"the webhook answered {response.status}", retry_after(response) or 0
        except aiohttp.ClientConnectorError as error:  # it names the host, but not the path
            return f"the webhook cannot be reached: {error}", 0
        except (aiohttp.ClientError, OSError) as error:
            return f"the webhook did not answer ({type(error).__name__})", 0


class MatchTopic:
    """A message's key is the match's id."""

    def __init__(self, kafka: Kafka, topic: str) -> None:
        self._kafka, self._topic = kafka, topic
        self._exists = False

    async def deliver(self, matches: Sequence[Match]) -> None:
        headers = [("content-type", b"application/json")]
        messages = [Outgoing(self._topic, m.id.encode(), msgspec.json.encode(_shortened(m)), headers) for m in matches]
        for failures in itertools.count():
            try:
                if not self._exists:
                    await ensure_topics(self._kafka, [self._topic])
                    self._exists = True
                async with Sender(self._kafka) as sender:
                    if not (refused := await sender.send(messages)):
                        return
                messages = [messages[place] for place in refused]
                await _pause(failures, f"a match is larger than {self._topic} allows")
            except BrokerError as error:
                await _pause(failures, str(error))


def _shortened(match: Match) -> Match:
    return replace(match, text=match.text[:SENT_CHARS], end=min(match.end, match.start + SENT_CHARS))


async def _pause(failures: int, why: str, asked: float = 0) -> None:
    seconds = max(min(2 ** min(failures, 10) / 2, LONGEST_PAUSE), min(asked, LONGEST_ASKED_PAUSE))
    log.warning("%s; trying again in %g s", why, seconds)
    await asyncio.sleep(seconds)
