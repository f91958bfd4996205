"""Reads the dead-letter topic, and sends its messages again."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Collection, Sequence
from datetime import UTC, datetime
from typing import Any, Self

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import UnknownTopicOrPartitionError

from kugiri.kafka import messages
from kugiri.kafka.clients import REQUEST_SECONDS, Kafka
from kugiri.kafka.messages import Outgoing, own_headers
from kugiri.kafka.metadata import read_cluster
from kugiri.kafka.sending import Sender
from kugiri.kafka.topics import MissingTopicError
from kugiri.kafka.versions import Version


class DeadLetter:
    def __init__(self, record: ConsumerRecord) -> None:
        self.record = record
        self.partition = TopicPartition(record.topic, record.partition)
        self._notes = {name: (value or b"").decode(errors="replace") for name, value in record.headers}
        self.reason = self._notes.get(messages.REASON, "unknown")
        self.origin_topic = self._notes.get(messages.ORIGIN_TOPIC)
        self.omitted = messages.OMITTED in self._notes
        self.key = None if messages.KEYLESS in self._notes else record.key
        self.resent = False

    def as_first_sent(self, topic: str) -> Outgoing:
        headers = list(own_headers(self.record))
        if messages.VERSION not in self._notes:  # a letter that does not say when its message came: no later than it
            headers.append((messages.VERSION, Version(self.record.timestamp or 0, 0, 0, 0, False).to_header()))
        return Outgoing(topic, self.key, self.record.value, headers)

    def fields(self) -> dict[str, Any]:
        """Everything but the message's value."""
        partition, offset = (self._notes.get(name, "") for name in (messages.ORIGIN_PARTITION, messages.ORIGIN_OFFSET))
        return {
            "time": datetime.fromtimestamp((self.record.timestamp or 0) / 1000, UTC).isoformat(timespec="seconds"),
            "reason": self.reason,
            "error": self._notes.get(messages.ERROR, ""),
            "topic": self.origin_topic,
            "partition": int(partition) if partition.isdecimal() else None,
            "offset": int(offset) if offset.isdecimal() else None,
            "key": None if self.key is None else self.key.decode(errors="backslashreplace"),
            "bytes": len(self.record.value or b""),
            "omitted": self.omitted,
            "resent": self.resent,
        }


class DeadLetters:
    """Use with `async with`. What has been resent is kept as the offsets of one consumer group for each reason."""

    def __init__(self, kafka: Kafka, topic: str) -> None:
        self._kafka, self._topic = kafka, topic
        self._open = contextlib.AsyncExitStack()
        self._groups: dict[str, AIOKafkaConsumer] = {}
        self._resent_below: dict[tuple[str, TopicPartition], int] = {}

    async def __aenter__(self) -> Self:
        self._open.enter_context(self._kafka.explaining(f"cannot read {self._topic}"))
        self._sender = await self._open.enter_async_context(Sender(self._kafka))
        return self

    async def __aexit__(self, *failure: Any) -> None:
        await self._open.__aexit__(*failure)

    async def read(self, reasons: Collection[str]) -> AsyncIterator[list[DeadLetter]]:
        """Those that are there now, a few at a time, with one of the `reasons` if any is given."""
        async for records in self._records():
            letters = [letter for letter in map(DeadLetter, records) if not reasons or letter.reason in reasons]
            for letter in letters:
                place = letter.reason, letter.partition
                if place not in self._resent_below:
                    group = await self._group(letter.reason)
                    self._resent_below[place] = await _in_time(group.committed(letter.partition)) or 0
                letter.resent = letter.record.offset < self._resent_below[place]
            yield letters

    async def resend(self, letters: Sequence[DeadLetter], topic: str | None) -> list[DeadLetter]:
        """Sends each as it first came, to `topic` or its origin. Gives those that cannot be sent."""
        whole = [letter for letter in letters if not letter.omitted and (topic or letter.origin_topic)]
        refused = await self._sender.send([letter.as_first_sent(topic or str(letter.origin_topic)) for letter in whole])
        for reason in {letter.reason for letter in letters}:
            points = {x.partition: x.record.offset + 1 for x in letters if x.reason == reason and not x.resent}
            if points:
                await _in_time((await self._group(reason)).commit(points))
        return [*(letter for letter in letters if letter not in whole), *(whole[index] for index in refused)]

    async def _group(self, reason: str) -> AIOKafkaConsumer:
        if reason not in self._groups:
            opening = self._kafka.consumer(group_id=f"{self._topic}.resent.{reason}")
            group = self._groups[reason] = await self._open.enter_async_context(opening)
            group.assign(self._partitions)  # which it needs in order to commit
            group.pause(*self._partitions)
        return self._groups[reason]

    async def _records(self) -> AsyncIterator[list[ConsumerRecord]]:
        with contextlib.closing(await self._kafka.connect()) as line:
            topic = (await read_cluster(line, [self._topic])).topics[self._topic]
        if topic.error is UnknownTopicOrPartitionError:
            raise MissingTopicError(f"Kafka at {self._kafka.broker} has no topic {self._topic}")
        if topic.error:
            raise topic.error(self._topic)
        self._partitions = [TopicPartition(self._topic, number) for number in topic.leaders]
        consumer = await self._open.enter_async_context(self._kafka.consumer())
        consumer.assign(self._partitions)
        # The ends are fixed before anything is resent, or we would chase the letters that come back.
        ends = await _in_time(self._ends(consumer))
        while records := await _in_time(self._next_records(consumer, ends)):
            yield records

    async def _next_records(self, consumer: AIOKafkaConsumer, ends: dict[TopicPartition, int]) -> list[ConsumerRecord]:
        """Empty at the ends. The last offsets before those may hold no record, on a compacted topic."""
        while unread := [partition for partition, end in ends.items() if await consumer.position(partition) < end]:
            batches = await consumer.getmany(*unread, timeout_ms=100, max_records=50)
            if records := [record for p, batch in batches.items() for record in batch if record.offset < ends[p]]:
                return records
        return []

    async def _ends(self, consumer: AIOKafkaConsumer) -> dict[TopicPartition, int]:
        """From the first fetch's answers, since some brokers answer end_offsets() wrongly."""
        while any(consumer.highwater(partition) is None for partition in self._partitions):
            await asyncio.sleep(0.02)
        return {partition: consumer.highwater(partition) for partition in self._partitions}


async def _in_time(call: Any) -> Any:
    """aiokafka would retry for ever."""
    return await asyncio.wait_for(call, REQUEST_SECONDS)
