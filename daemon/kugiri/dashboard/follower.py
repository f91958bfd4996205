"""Reads topics from their recent history on, and comes back by itself after any failure of the broker."""

import asyncio
import contextlib
import logging
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Literal

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.conn import AIOKafkaConnection
from aiokafka.errors import NoError, for_code
from aiokafka.protocol.metadata import MetadataRequest
from msgspec import Struct

from kugiri.kafka.clients import REQUEST_SECONDS, BrokerError, Kafka

log = logging.getLogger(__name__)

HISTORY_MESSAGES = 3000  # a topic, shared among its partitions
MESSAGES_A_TURN = 200  # then the event loop serves pages again
CHECK_SECONDS = 1


class BrokerState(Struct, frozen=True):
    state: Literal["connecting", "waiting", "live", "disconnected"]
    problem: str | None = None
    missing_topics: tuple[str, ...] = ()


class Follower:
    """In no consumer group, so any number of dashboards each see everything. It creates no topic and commits nothing.

    `handlers` maps each topic to what takes its messages. The first topic is the one that the dashboard waits for.
    """

    def __init__(self, kafka: Kafka, handlers: Mapping[str, Callable[[ConsumerRecord], None]]) -> None:
        self._kafka = kafka
        self._handlers = handlers
        self._next_offsets: dict[TopicPartition, int] = {}
        self.connection = BrokerState("connecting")

    async def run(self) -> None:
        while True:
            try:
                with self._kafka.explaining("lost the connection"):
                    await self._follow()
            except BrokerError as error:
                self._report(BrokerState("disconnected", f"{error}. Trying again…"))
                await asyncio.sleep(CHECK_SECONDS)

    async def _follow(self) -> None:
        """Returns when the partitions change. A consumer is silent about a dead broker, so a second line asks."""
        with contextlib.closing(await self._kafka.connect()) as line:
            layout = partitions, connection = await self._look(line)
            async with self._consumer() as consumer:
                await asyncio.wait_for(self._assign(consumer, partitions), REQUEST_SECONDS)
                self._report(connection)
                while await self._look(line) == layout:
                    await (self._read(consumer) if partitions else asyncio.sleep(CHECK_SECONDS))

    @contextlib.asynccontextmanager
    async def _consumer(self) -> AsyncIterator[AIOKafkaConsumer]:
        """aiokafka's stop() can raise the CancelledError of a fetch that was retrying, and leave its client running."""
        opened = contextlib.AsyncExitStack()
        consumer = await opened.enter_async_context(self._kafka.consumer())
        try:
            yield consumer
        finally:
            with contextlib.suppress(asyncio.CancelledError):
                await opened.aclose()
            await consumer._client.close()

    async def _look(self, line: AIOKafkaConnection) -> tuple[set[TopicPartition], BrokerState]:
        answer = await line.send(MetadataRequest(list(self._handlers), allow_auto_topic_creation=False))
        partitions = {
            TopicPartition(topic, number) for _, topic, *_, listed in answer.topics for _, number, *_ in listed
        }
        errors = {topic: for_code(code).__name__ for code, topic, *_ in answer.topics if code != NoError.errno}
        main, *_ = self._handlers
        missing = tuple(topic for topic in self._handlers if all(each.topic != topic for each in partitions))
        if main in missing:
            problem = f"Waiting for the topic “{main}”, which a worker creates ({errors.get(main, 'no partitions')})."
            return partitions, BrokerState("waiting", problem)
        return partitions, BrokerState("live", missing_topics=missing)

    async def _assign(self, consumer: AIOKafkaConsumer, partitions: set[TopicPartition]) -> None:
        if not partitions:
            return
        consumer.assign(partitions)
        first, end = await consumer.beginning_offsets(partitions), await consumer.end_offsets(partitions)
        sharing = Counter(partition.topic for partition in partitions)
        for partition in partitions:
            offset = self._next_offsets.get(partition)
            if offset is None or offset > end[partition]:  # or the topic has been made anew
                offset = end[partition] - HISTORY_MESSAGES // sharing[partition.topic] - 1
            consumer.seek(partition, max(offset, first[partition]))

    async def _read(self, consumer: AIOKafkaConsumer) -> None:
        until = time.monotonic() + CHECK_SECONDS
        while time.monotonic() < until:
            fetched = await consumer.getmany(timeout_ms=CHECK_SECONDS * 1000, max_records=MESSAGES_A_TURN)
            for partition, messages in fetched.items():
                for message in messages:
                    self._hand_over(message)
                    self._next_offsets[partition] = message.offset + 1
            await asyncio.sleep(0)

    def _hand_over(self, message: ConsumerRecord) -> None:
        try:
            self._handlers[message.topic](message)
        except Exception:  # it would be in the history of every restart too
            log.exception("skipped a message of %s", message.topic, extra={"offset": message.offset})

    def _report(self, connection: BrokerState) -> None:
        if connection != self.connection:
            level = logging.WARNING if connection.problem else logging.INFO
            log.log(level, "%s", connection.problem or f"reading {' and '.join(self._handlers)}")
        self.connection = connection
