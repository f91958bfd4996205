"""Where a consumer stands, by its own account and by the broker's."""

import asyncio
import contextlib
from collections.abc import Mapping
from dataclasses import dataclass

from aiokafka import AIOKafkaConsumer, TopicPartition

from kugiri.kafka.clients import CLIENT_ERRORS

ASK_SECONDS = 2

Offsets = Mapping[TopicPartition, int]


@dataclass
class Progress:
    partitions: int
    answered_at: int | None  # the oldest of the partitions' latest fetch answers, empty ones included
    lag: int | None = None  # None if the broker does not say
    forgotten: bool = False  # the broker has less than we committed, so our offsets may mean other messages now


async def read_progress(client: AIOKafkaConsumer, delivered: Offsets, committed: Offsets) -> Progress:
    """Raises what the group's coordinator has refused: aiokafka stands still until someone has read that."""
    client._coordinator.check_errors()
    partitions = client.assignment()
    progress = Progress(len(partitions), min((client.last_poll_timestamp(p) or 0 for p in partitions), default=None))
    with contextlib.suppress(*CLIENT_ERRORS, AssertionError):  # the assertion: a partition has just been revoked
        async with asyncio.timeout(ASK_SECONDS):
            kept = await client._coordinator.fetch_committed_offsets(list(committed))
            progress.forgotten = any((kept[p].offset if p in kept else 0) < offset for p, offset in committed.items())
            # highwater() is stale while we fetch nothing, and some brokers give too low an end_offsets().
            ends = await client.end_offsets(partitions) if partitions else {}
            starts = [delivered[p] if p in delivered else await client.position(p) for p in ends]
            progress.lag = max(0, sum(max(end, client.highwater(p) or 0) for p, end in ends.items()) - sum(starts))
    return progress
