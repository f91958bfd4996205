"""Some partitions of the input topic, for as long as the group leaves them with this worker."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from dataclasses import dataclass
from typing import Any

from aiokafka import ConsumerRecord, OffsetAndMetadata, TopicPartition
from aiokafka.errors import OffsetOutOfRangeError

from kugiri.kafka.clients import CLIENT_ERRORS
from kugiri.kafka.messages import size_of
from kugiri.worker import metrics

log = logging.getLogger(__name__)

# One fetch ends at either. The pipeline is far cheaper a post on many posts at once.
FETCH_BYTES = 1500 << 10
FETCH_MESSAGES = 1000
RECORDS_AT_ONCE = 8  # taken from the client, since a small compressed batch can hold many huge posts
TRICKLE_SECONDS = 0.03
CALL_SECONDS = 5

Offsets = dict[TopicPartition, int]


class ConsumerFaultError(Exception):
    """The consumer has failed or is stuck, and a new one should work."""


@dataclass(frozen=True)
class Progress:
    answered_at: int | None  # the oldest of the partitions' latest fetch answers, empty ones included
    unfetched: int | None  # messages; None if the broker does not say


class Assignment:
    """`client` is the consumer's, and `in_thread` runs a coroutine in the thread where that lives.

    Each commit notes the topic's id, so that an offset is never taken for one of a later topic with the same name.
    """

    def __init__(
        self,
        client: Any,
        in_thread: Callable[[Coroutine[Any, Any, Any]], Awaitable[Any]],
        partitions: list[TopicPartition],
        topic_id: str,
    ) -> None:
        self.partitions = partitions
        self.ending, self.done = asyncio.Event(), asyncio.Event()
        self.is_fetching = False
        self.short_fetches = 0  # which took all that had arrived, so the client has asked every partition for more
        self._client, self._in_thread, self._topic_id = client, in_thread, topic_id
        self._is_open = False
        self._unread: set[TopicPartition] = set()  # by this group: whatever has expired there was not ours to read
        self._positions: Offsets = {}  # as of the last fetch that was handed over
        self._committed: Offsets = {}

    async def end(self) -> None:
        self.ending.set()
        await self.done.wait()

    async def fetch(self, seconds: float) -> list[ConsumerRecord]:
        """What arrives in that time, or sooner as much as one step should take. Nothing once it is ending."""
        if self.ending.is_set():
            return []
        fetching, self.is_fetching = asyncio.ensure_future(self._in_thread(self._gather(seconds))), True
        ending = asyncio.create_task(self.ending.wait())
        try:
            await asyncio.wait([fetching, ending], return_when=asyncio.FIRST_COMPLETED)
            if self.ending.is_set():
                return []
            records, self._positions = fetching.result()
            return list(records)
        finally:
            self.is_fetching = False
            fetching.cancel()
            ending.cancel()

    async def commit(self, held: Iterable[tuple[int, int]]) -> None:
        """Commits all that has been fetched, up to the first of the `held` offsets in each partition."""
        first: dict[int, int] = {}
        for partition, offset in held:
            first[partition] = min(offset, first.get(partition, offset))
        points = {partition: first.get(partition.partition, end) for partition, end in self._positions.items()}
        if points.items() <= self._committed.items():
            return
        try:
            await asyncio.wait_for(self._in_thread(self._commit(points)), CALL_SECONDS)
        except CLIENT_ERRORS as error:  # the next commit covers it, or the posts are delivered again
            log.warning("could not commit offsets: %s", type(error).__name__)
            return
        self._committed = points
        metrics.note_commit()

    async def progress(self) -> Progress:
        progress: Progress = await self._in_thread(self._progress())
        return progress

    # The rest runs in the client's thread.

    async def _open(self) -> None:
        commits = await self._client.commits(self.partitions)
        for partition in self.partitions:
            commit = commits.get(partition)
            if commit and commit.metadata in ("", None, self._topic_id):
                self._client.seek(partition, commit.offset)
                self._committed[partition] = commit.offset
            else:
                self._client.seek(partition, 0)
                self._unread.add(partition)
        self._is_open = True

    async def _gather(self, seconds: float) -> tuple[list[ConsumerRecord], Offsets]:
        if not self._is_open:
            await self._open()
        deadline, size = time.monotonic() + seconds, 0
        records: list[ConsumerRecord] = []
        while size < FETCH_BYTES and len(records) < FETCH_MESSAGES:
            if more := await self._take(0) or await self._wait_for_more(deadline, pause=bool(records)):
                records += more
                size += sum(map(size_of, more))
            elif time.monotonic() >= deadline:
                self.short_fetches += 1
                break
        self._unread = {partition for partition in self._unread if self._client.highwater(partition) is None}
        # A position is past any transaction markers and aborted messages, which the last record's offset is not.
        return records, {p: await self._client.position(p) for p in self.partitions if p not in self._unread}

    async def _wait_for_more(self, deadline: float, *, pause: bool) -> list[ConsumerRecord]:
        if pause:  # or each message of a steady flow would be fetched alone
            await asyncio.sleep(min(TRICKLE_SECONDS, deadline - time.monotonic()))
        return await self._take(left) if (left := deadline - time.monotonic()) > 0 else []

    async def _take(self, seconds: float) -> list[ConsumerRecord]:
        try:
            batches = await self._client.getmany(timeout_ms=seconds * 1000, max_records=RECORDS_AT_ONCE)
        except OffsetOutOfRangeError as error:
            for partition, offset in error.args[0].items():
                await self._go_to_oldest(partition, offset)
            return []
        return [record for batch in batches.values() for record in batch]

    async def _go_to_oldest(self, partition: TopicPartition, offset: int) -> None:
        oldest = (await self._client.beginning_offsets([partition]))[partition]
        place = {"topic": partition.topic, "partition": partition.partition, "offset": offset}
        if offset > oldest:
            log.warning("the partition ends before our offset, so it is read again from its start", extra=place)
        elif partition not in self._unread:
            metrics.EXPIRED.inc(oldest - offset)
            log.error("Kafka removed messages before they were read", extra={**place, "messages": oldest - offset})
        self._client.seek(partition, oldest)

    async def _commit(self, points: Offsets) -> None:
        if not self._topic_id:  # such a broker shows that the topic is a new one only by forgetting our offsets
            kept = await self._client.commits(self._committed)
            if any(offset > (kept[p].offset if p in kept else 0) for p, offset in self._committed.items()):
                raise ConsumerFaultError("the broker has lost offsets that we committed, so the topic may be a new one")
        await self._client.commit({p: OffsetAndMetadata(offset, self._topic_id) for p, offset in points.items()})

    async def _progress(self) -> Progress:
        client, answered_at, unfetched = self._client, None, None
        with contextlib.suppress(*CLIENT_ERRORS, AssertionError):  # the assertion: a partition has just been revoked
            answered_at = min((client.last_poll_timestamp(p) or 0 for p in self.partitions), default=None)
            async with asyncio.timeout(2):
                # The last answer's end is stale while we fetch nothing, and some brokers' end_offsets() is too low.
                ends = await client.end_offsets(self.partitions) if self.partitions else {}
                ends = {p: max(end, client.last_stable_offset(p) or 0) for p, end in ends.items()}
                starts = self._positions or {p: c.offset for p, c in (await client.commits(self.partitions)).items()}
                unfetched = sum(max(0, end - starts.get(p, 0)) for p, end in ends.items())
        return Progress(answered_at, unfetched)
