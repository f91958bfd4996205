"""All that uses a private name of aiokafka, or patches it. pyproject.toml pins its version."""

import asyncio
import functools
from collections.abc import Collection

import aiokafka.client
import aiokafka.consumer.fetcher
from aiokafka import AIOKafkaConsumer, OffsetAndMetadata, TopicPartition
from aiokafka.protocol.metadata import MetadataRequest


def is_stray_cancellation() -> bool:
    """For a handler of CancelledError: nobody has cancelled this task, so the error is another task's."""
    task = asyncio.current_task()
    return task is not None and not task.cancelling()


class Consumer(AIOKafkaConsumer):  # type: ignore[misc]
    async def stop(self) -> None:
        """aiokafka's own raises the CancelledError of a fetch that was retrying, and leaves its client running."""
        try:
            await super().stop()
        except asyncio.CancelledError:
            if not is_stray_cancellation():
                raise
            await self._client.close()

    async def commits(self, partitions: Collection[TopicPartition]) -> dict[TopicPartition, OffsetAndMetadata]:
        """`committed` leaves out the note that goes with an offset."""
        return dict(await self._coordinator.fetch_committed_offsets(list(partitions)))

    async def raise_refusal(self) -> None:
        """Raises what the group's coordinator has refused: aiokafka stands still until someone has read that."""
        if self._coordinator:
            self._coordinator.check_errors()


def read_batches_with(reader: type) -> None:
    """For every consumer of this process, in place of aiokafka's MemoryRecords."""
    aiokafka.consumer.fetcher.MemoryRecords = reader


def never_create_topics() -> None:
    """Or a client of this process would at once create a deleted topic again, before its owner could."""
    aiokafka.client.MetadataRequest = functools.partial(MetadataRequest, allow_auto_topic_creation=False)
