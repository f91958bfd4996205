"""Reads single messages again, by their places."""

import asyncio
from collections.abc import Collection

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import OffsetOutOfRangeError

from kugiri.kafka.clients import REQUEST_SECONDS, Kafka


async def reread(kafka: Kafka, topic: str, places: Collection[tuple[int, int]]) -> list[ConsumerRecord]:
    """The messages at these partitions and offsets, less those that the topic no longer holds."""
    settings = {"auto_offset_reset": "none", "fetch_max_wait_ms": 5, "max_partition_fetch_bytes": 1}  # one batch
    found = []
    with kafka.explaining(f"cannot read {topic}"):
        async with kafka.consumer(**settings) as consumer:
            for number in {number for number, _ in places}:
                consumer.assign([partition := TopicPartition(topic, number)])
                for offset in sorted(offset for own, offset in places if own == number):
                    found += await asyncio.wait_for(_at(consumer, partition, offset), REQUEST_SECONDS)
    return found


async def _at(consumer: AIOKafkaConsumer, partition: TopicPartition, offset: int) -> list[ConsumerRecord]:
    consumer.seek(partition, offset)
    try:
        while await consumer.position(partition) == offset and consumer.highwater(partition) != offset:
            if records := (await consumer.getmany(timeout_ms=50, max_records=1)).get(partition):
                return [record for record in records if record.offset == offset]
    except OffsetOutOfRangeError:
        pass
    return []
