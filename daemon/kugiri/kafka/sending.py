"""Sends messages in order, and returns only when the broker has confirmed them."""

import asyncio
import contextlib
import itertools
from collections.abc import Sequence
from typing import Self

from aiokafka import AIOKafkaProducer
from aiokafka.errors import MessageSizeTooLargeError, ProducerClosed, RecordListTooLargeError

from kugiri.kafka.clients import REQUEST_SECONDS, Kafka
from kugiri.kafka.messages import Outgoing, post_message, size_of
from kugiri.posts.post import Post

BATCH_BYTES = 512 << 10
# Kafka's default limit is 1 MB, after compression. Smaller messages go as they are, which saves CPU at both ends.
COMPRESS_FROM_BYTES = 900_000
CONFIRM_SECONDS = REQUEST_SECONDS + 10
TOO_LARGE = (MessageSizeTooLargeError, RecordListTooLargeError)


class Sender:
    """Use with `async with`, from one task at a time. It connects when needed, and again after a failure."""

    def __init__(self, kafka: Kafka) -> None:
        self._kafka = kafka
        self._producers: dict[str | None, AIOKafkaProducer] = {}
        self._open = contextlib.AsyncExitStack()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def send_posts(self, topic: str, posts: Sequence[Post]) -> list[Post]:
        """As `send`, but gives the posts that were too large. Hand over a few megabytes a call at most."""
        return [posts[index] for index in await self.send([post_message(topic, post) for post in posts])]

    async def send(self, messages: Sequence[Outgoing]) -> list[int]:
        """Gives the positions of the messages that the broker finds too large. All others are confirmed.

        Raises BrokerError otherwise, and then any of them may or may not have arrived.
        """
        topics = " and ".join(sorted({message.topic for message in messages}))
        try:
            with self._kafka.explaining(f"cannot write to {topics}"):
                if await self._fits(messages):
                    return []
                # A batch is refused as a whole. Sending all again, one by one, finds the cause and keeps the order.
                return [index for index, message in enumerate(messages) if not await self._fits([message])]
        except BaseException:
            await self.close()  # or its queue could arrive after the caller's next attempt
            raise

    async def close(self) -> None:
        """Drops whatever is unconfirmed."""
        producers, self._producers = self._producers.values(), {}
        for producer in producers:
            producer._message_accumulator.fail_all(ProducerClosed())  # stop() alone would wait for a dead broker
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._open.aclose(), 2)
        for producer in producers:
            await producer.client.close()

    async def _fits(self, messages: Sequence[Outgoing]) -> bool:
        for compression, run in itertools.groupby(messages, _compression):
            async with asyncio.timeout(CONFIRM_SECONDS):
                producer = await self._producer(compression)
                receipts = [await producer.send(m.topic, m.value, m.key, headers=list(m.headers)) for m in run]
                outcomes = await asyncio.gather(*receipts, return_exceptions=True)
            for outcome in outcomes:
                if isinstance(outcome, TOO_LARGE):
                    return False
                if isinstance(outcome, BaseException):
                    raise outcome
        return True

    async def _producer(self, compression: str | None) -> AIOKafkaProducer:
        if compression not in self._producers:
            # The broker knows each topic's limit, so the client's own is put out of the way.
            opening = self._kafka.producer(
                compression_type=compression, max_batch_size=BATCH_BYTES, max_request_size=1 << 30
            )
            self._producers[compression] = await self._open.enter_async_context(opening)
        return self._producers[compression]


def _compression(message: Outgoing) -> str | None:
    return "gzip" if size_of(message) >= COMPRESS_FROM_BYTES else None  # the one codec that every client reads
