import asyncio
import os

import pytest

from kugiri.kafka.clients import BrokerError, Kafka
from kugiri.kafka.messages import Outgoing
from kugiri.kafka.sending import Sender
from kugiri.kafka.topics import ensure_topics
from tests.support.proxy import size_gate


def test_a_broker_that_hangs_up_on_large_requests_gets_smaller_ones_in_order(broker_server):
    broker_server.proxy.gate = size_gate(300_000)
    kafka = Kafka(broker=broker_server.address)
    values = [os.urandom(400_000 if number == 7 else 40_000) for number in range(30)]

    async def send_and_read():
        await ensure_topics(kafka, ["posts"], 1)
        async with Sender(kafka) as sender, kafka.consumer("posts") as consumer:
            refused = await sender.send([Outgoing("posts", b"key", value) for value in values])
            return refused, [(await consumer.getone()).value for _ in range(len(values) - 1)]

    assert asyncio.run(send_and_read()) == ([7], values[:7] + values[8:])

    async def send_during_an_outage():
        async with Sender(kafka, patience=1) as sender:
            await sender.send([Outgoing("posts", b"key", b"small")])
            broker_server.proxy.down()
            await sender.send([Outgoing("posts", b"key", values[7])])

    with pytest.raises(BrokerError, match="cannot connect"):  # which is no refusal of the message
        asyncio.run(send_during_an_outage())
