"""The one way from all the feeds to the input topic."""

import asyncio
import logging
from collections.abc import Sequence

from kugiri.kafka.clients import BrokerError, Kafka
from kugiri.kafka.sending import Sender
from kugiri.kafka.topics import ensure_topics
from kugiri.posts.post import Post

log = logging.getLogger(__name__)

LONGEST_PAUSE_SECONDS = 15


class PostSender:
    """If `patient`, it waits for a broker that is down; if not, it raises BrokerError."""

    def __init__(self, kafka: Kafka, topic: str, *, patient: bool) -> None:
        self._kafka, self._topic, self._patient = kafka, topic, patient
        self._sender = Sender(kafka)
        self.turn = asyncio.Lock()  # held from deciding what to send until that is recorded
        self.is_connected = False

    async def close(self) -> None:
        await self._sender.close()

    async def send(self, posts: Sequence[Post]) -> list[Post]:
        """Returns when Kafka has confirmed them all, except those that it finds too large, which are given back."""
        pause = 0.5
        while True:
            try:
                if not self.is_connected:
                    await ensure_topics(self._kafka, [self._topic])
                too_large = await self._sender.send_posts(self._topic, posts)
                self.is_connected = True
                return too_large
            except BrokerError as error:
                self.is_connected = False
                if not self._patient:
                    raise
                log.warning("waiting for Kafka", extra={"cause": str(error)})
            await asyncio.sleep(pause)
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
