"""The Faust app and its one agent.

The agent's stream is of assignments, not of single messages: Faust's own path for a message costs more than
segmenting a short post, and drops or reorders messages around a rebalance.
"""

import functools
import logging
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

import faust
from faust.app import BootStrategy
from mode import ServiceT

from kugiri.kafka.clients import Kafka
from kugiri.worker.assignment import Assignment
from kugiri.worker.consumer import AssigningConsumer
from kugiri.worker.settings import Settings


class _ConsumerAndAgent(BootStrategy):
    def server(self) -> Iterable[ServiceT]:
        return [self.app.consumer, *self.agents()]


class App(faust.App):
    logger = logging.getLogger("faust.app")
    BootStrategy = _ConsumerAndAgent
    consumer: AssigningConsumer

    async def on_first_start(self) -> None:
        """Faust would create folders for tables, of which we have none."""

    async def on_started(self) -> None:
        self.flow_control.resume()
        await self.consumer.subscribe([self.consumer.settings.input_topic])

    async def on_stop(self) -> None:
        await self.consumer.finish()


def create_app(kafka: Kafka, settings: Settings, topic_id: str, work: Callable[[Assignment], Awaitable[None]]) -> App:
    """`work` gets each assignment in turn, and must return soon after it has begun to end."""
    app = App("kugiri", web_enabled=False)
    assignments: Any = app.channel()
    transport: Any = app.transport
    transport.Consumer = functools.partial(
        AssigningConsumer, kafka=kafka, settings=settings, topic_id=topic_id, on_assigned=assignments.put
    )

    @app.agent(assignments, name="segment", concurrency=1)
    async def segment(stream: Any) -> None:
        async for assignment in stream:
            await work(assignment)
            assignment.done.set()

    return app
