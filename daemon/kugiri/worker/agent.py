"""The Faust app and its one agent."""

import functools
import logging
from collections.abc import Callable
from typing import Any

import faust
from faust.app import BootStrategy
from faust.tables import TableManager
from faust.types import EventT

from kugiri.kafka.clients import Kafka
from kugiri.worker.commit_points import MAX_MESSAGES
from kugiri.worker.consumer import ConfirmingConsumer
from kugiri.worker.settings import Settings

COMMIT_SECONDS = 1


class _ConsumerOnly(BootStrategy):
    enable_kafka_producer = False  # stream/sending.py waits for confirmation, and compresses what is large
    enable_sensors = False


class _NoTables(TableManager):
    logger = logging.getLogger("faust.tables")

    async def on_start(self) -> None:
        """Faust would first sleep a second, for tables to be declared."""
        await self._update_channels()
        await self.recovery.start()


class App(faust.App):
    logger = logging.getLogger("faust.app")
    BootStrategy = _ConsumerOnly
    consumer: ConfirmingConsumer

    async def on_first_start(self) -> None:
        """Faust would create folders for tables, of which we have none."""


def create_app(kafka: Kafka, settings: Settings, take: Callable[[EventT[Any]], None]) -> App:
    """`take` gets each message in order, and must see that it is acked."""
    app = App(
        "kugiri",
        key_serializer="raw",  # a decoding error inside Faust would restart the agent
        value_serializer="raw",
        TableManager=_NoTables,
        web_enabled=False,
        topic_allow_declare=False,
        topic_disable_leader=True,
        broker_commit_interval=COMMIT_SECONDS,
        stream_recovery_delay=0,
        stream_buffer_maxsize=MAX_MESSAGES * 10,  # never reached: Faust drops messages around a full buffer
    )
    transport: Any = app.transport
    transport.Consumer = functools.partial(ConfirmingConsumer, kafka=kafka, settings=settings)

    @app.agent(app.topic(settings.input_topic, allow_empty=True), name="segment", concurrency=1)
    async def segment(stream: Any) -> None:
        async for event in stream.noack().events():
            take(event)

    return app
