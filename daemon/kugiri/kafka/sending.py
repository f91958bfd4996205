"""Sends messages in order, and returns only when the broker has confirmed them.

It makes its own requests, since aiokafka's producer goes on retrying in the background after its caller has given
up, and cannot be told to send less at a time.
"""

import asyncio
import contextlib
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from aiokafka import TopicPartition, errors
from aiokafka.conn import AIOKafkaConnection
from aiokafka.partitioner import DefaultPartitioner
from aiokafka.protocol.produce import ProduceRequest
from aiokafka.record.default_records import DefaultRecordBatch, DefaultRecordBatchBuilder

from kugiri.kafka.clients import CLIENT_ERRORS, REQUEST_SECONDS, BrokerError, Kafka
from kugiri.kafka.messages import Outgoing, post_message, size_of
from kugiri.kafka.metadata import Cluster, read_cluster
from kugiri.posts.post import Post

# Kafka's default limit is 1 MB, after compression, and Event Hubs hangs up on a larger request. A larger message goes
# alone, and gzipped. Smaller ones go as they are, which saves CPU at both ends.
REQUEST_BYTES = 900_000
RECORD_OVERHEAD_BYTES = 30
# A broker that answers other requests, but hangs up on one of this size so many times running, finds it too large.
HANG_UPS, HANG_UP_BYTES = 3, 64_000
METADATA_SECONDS = 60
RETRY_SECONDS = 0.2


class InvalidRecordError(errors.BrokerResponseError):  # type: ignore[misc]
    """aiokafka has no name for it. A compacted topic answers so to a message that has no key."""

    errno = 87


class _Parcel(NamedTuple):
    position: int  # among the caller's messages
    partition: TopicPartition
    message: Outgoing
    size: int


class Sender:
    """Use with `async with`, from one task at a time. It connects when needed, and again after a failure.

    A failure that may pass, such as a change of leader, is retried for `patience` seconds.
    """

    def __init__(self, kafka: Kafka, patience: float = REQUEST_SECONDS) -> None:
        self._kafka, self._patience = kafka, patience
        self._lines: dict[tuple[str, int], AIOKafkaConnection] = {}
        self._cluster, self._cluster_read_at = Cluster({}, -1, {}), 0.0
        self._request_bytes = REQUEST_BYTES
        self.unanswered = 0  # requests that set out and got no answer: any of them may still arrive

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def send_posts(self, topic: str, posts: Sequence[Post]) -> list[Post]:
        """As `send`, but gives the posts that were too large."""
        return [posts[index] for index in await self.send([post_message(topic, post) for post in posts])]

    async def send(self, messages: Sequence[Outgoing]) -> list[int]:
        """Gives the positions of the messages that are too large, or lack a key that the topic needs.

        All others are confirmed. Raises BrokerError otherwise, and then any of them may or may not have arrived.
        """
        topics = {message.topic for message in messages}
        try:
            with self._kafka.explaining(f"cannot write to {' and '.join(sorted(topics))}"):
                if topics - self._cluster.topics.keys() or time.monotonic() - self._cluster_read_at > METADATA_SECONDS:
                    await self._read_cluster(topics)
                return sorted([place for part in self._parts(messages) for place in await self._deliver(part)])
        except BaseException:
            await self.close()
            raise

    async def close(self) -> None:
        for line in self._lines.values():
            line.close()
        self._lines, self._cluster = {}, Cluster({}, -1, {})

    def _parts(self, messages: Sequence[Outgoing]) -> Iterator[list[_Parcel]]:
        """As many as one request holds. A key goes to the partition that Java's clients would choose."""
        numbers = {name: sorted(topic.leaders) for name, topic in self._cluster.topics.items()}
        choose, size = DefaultPartitioner(), 0
        part: list[_Parcel] = []
        for position, message in enumerate(messages):
            partition = TopicPartition(message.topic, choose(message.key, numbers[message.topic], []))
            parcel = _Parcel(position, partition, message, size_of(message) + RECORD_OVERHEAD_BYTES)
            if part and size + parcel.size > self._request_bytes:
                yield part
                part, size = [], 0
            part.append(parcel)
            size += parcel.size
        if part:
            yield part

    async def _deliver(self, parcels: list[_Parcel]) -> list[int]:
        """A partition's messages are taken or refused as a whole, so those that are refused go again in halves."""
        deadline, hang_ups = time.monotonic() + self._patience, 0
        while failures := await self._produce(parcels):
            parcels = [parcel for parcel in parcels if parcel.partition in failures]
            size, failure = sum(parcel.size for parcel in parcels), next(iter(failures.values()))
            hung_up = isinstance(failure, errors.KafkaConnectionError) and size >= HANG_UP_BYTES
            hang_ups = hang_ups + 1 if hung_up else 0
            if hang_ups == HANG_UPS or _is_refusal(failure, parcels):
                if (half := len(parcels) // 2) == 0:
                    return [parcels[0].position]
                if hung_up:
                    self._request_bytes = max(size // 2, HANG_UP_BYTES)
                return await self._deliver(parcels[:half]) + await self._deliver(parcels[half:])
            may_pass = getattr(failure, "retriable", True) and (hung_up or time.monotonic() < deadline)
            if not may_pass:
                raise failure
            await asyncio.sleep(RETRY_SECONDS)
            with contextlib.suppress(BrokerError):
                await self._read_cluster({parcel.partition.topic for parcel in parcels})
        return []

    async def _produce(self, parcels: list[_Parcel]) -> dict[TopicPartition, Exception]:
        by_leader: dict[int, dict[TopicPartition, list[_Parcel]]] = defaultdict(lambda: defaultdict(list))
        for parcel in parcels:
            topic, number = parcel.partition
            by_leader[self._cluster.topics[topic].leaders.get(number, -1)][parcel.partition].append(parcel)
        answers = await asyncio.gather(*(self._ask(leader, batches) for leader, batches in by_leader.items()))
        return {partition: failure for answer in answers for partition, failure in answer.items()}

    async def _ask(self, leader: int, batches: dict[TopicPartition, list[_Parcel]]) -> dict[TopicPartition, Exception]:
        if not (address := self._cluster.brokers.get(leader)):
            return dict.fromkeys(batches, errors.LeaderNotAvailableError())
        topics = defaultdict(list)
        for partition, parcels in batches.items():
            topics[partition.topic].append((partition.partition, _batch(parcels)))
        request = ProduceRequest(None, -1, REQUEST_SECONDS * 900, list(topics.items()))  # -1: every in-sync replica
        try:
            line = await self._line_to(address)
        except BrokerError as failure:
            return dict.fromkeys(batches, failure)
        try:
            answer = await line.send(request)
        except CLIENT_ERRORS as failure:
            self.unanswered += 1
            line.close()
            return dict.fromkeys(batches, failure)
        return {
            TopicPartition(topic, number): _error(code, topic)
            for topic, partitions in answer.topics
            for number, code, *_ in partitions
            if code
        }

    async def _line_to(self, address: tuple[str, int]) -> AIOKafkaConnection:
        if address not in self._lines or not self._lines[address].connected():
            self._lines[address] = await self._kafka.connect(address)
        return self._lines[address]

    async def _read_cluster(self, topics: set[str]) -> None:
        with contextlib.closing(await self._kafka.connect()) as line:
            cluster = await read_cluster(line, topics)
        for name, topic in cluster.topics.items():
            if not topic.leaders:
                raise (topic.error or errors.LeaderNotAvailableError)(name)
        self._cluster = Cluster(cluster.brokers, cluster.controller, {**self._cluster.topics, **cluster.topics})
        self._cluster_read_at = time.monotonic()


def _batch(parcels: list[_Parcel]) -> bytes:
    # gzip is the one codec that every client reads.
    codec = DefaultRecordBatch.CODEC_GZIP if parcels[0].size > REQUEST_BYTES else DefaultRecordBatch.CODEC_NONE
    builder, now = DefaultRecordBatchBuilder(2, codec, False, -1, -1, -1, 1 << 30), int(time.time() * 1000)
    for offset, (_, _, message, _) in enumerate(parcels):
        builder.append(offset, now, message.key, message.value, list(message.headers))
    return bytes(builder.build())


def _error(code: int, topic: str) -> Exception:
    error: Exception = (InvalidRecordError if code == InvalidRecordError.errno else errors.for_code(code))(topic)
    return error


def _is_refusal(failure: Exception, parcels: list[_Parcel]) -> bool:
    if isinstance(failure, InvalidRecordError | errors.CorruptRecordException):  # the latter before Kafka 2.4
        return any(parcel.message.key is None for parcel in parcels)
    return isinstance(failure, errors.MessageSizeTooLargeError | errors.RecordListTooLargeError)
