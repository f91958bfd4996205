"""Runs the dashboard's parts until it is told to stop."""

import asyncio
import contextlib
import logging
import signal
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from kugiri.dashboard.access import check_exposure
from kugiri.dashboard.app import make_app
from kugiri.dashboard.follower import Follower
from kugiri.dashboard.panels.backlog import BacklogGauge
from kugiri.dashboard.panels.dead_letters import outstanding_letters
from kugiri.dashboard.panels.learned import learned_words
from kugiri.dashboard.panels.polled import Polled
from kugiri.dashboard.recorder import MEMORY_BYTES, MEMORY_POSTS, Recorder
from kugiri.dashboard.segmenting import Segmenting
from kugiri.errors import OptionError
from kugiri.history.history import History
from kugiri.kafka.clients import Kafka
from kugiri.listening import listening
from kugiri.options import Options

log = logging.getLogger(__name__)

STOP_SECONDS = 3
PANEL_SECONDS = 2


@dataclass(frozen=True, kw_only=True)
class DashboardSettings:
    input_topic: str
    output_topic: str
    dead_letter_topic: str
    group: str
    history: str | None
    history_days: float | None
    web_host: str
    web_port: int
    token: str | None = field(repr=False)

    def __post_init__(self) -> None:
        if self.output_topic == self.dead_letter_topic:
            raise OptionError("--output-topic and --dead-letter-topic must differ")
        check_exposure(self.web_host, self.token)


async def serve(kafka: Kafka, settings: DashboardSettings, options: Options) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)

    async with contextlib.AsyncExitStack() as stack:
        segmenting = stack.enter_context(contextlib.closing(Segmenting(options)))
        await segmenting.start()
        path = settings.history or None
        history = stack.enter_context(
            History(path, days=settings.history_days, model=options.model, redis=options.redis)
        )
        if not path:
            history.bound(MEMORY_POSTS, MEMORY_BYTES)
        recorder = Recorder(history, settings.output_topic)
        follower = Follower(kafka, recorder, recent=None if path else MEMORY_POSTS)
        look_ups: dict[str, Callable[[], Awaitable[Any]]] = {
            "backlog": BacklogGauge(kafka, settings.input_topic, settings.group, options.redis).measure,
            "dead_letters": partial(outstanding_letters, kafka, settings.dead_letter_topic),
            "learned": partial(learned_words, history, segmenting),
        }
        panels = {name: Polled(look_up, PANEL_SECONDS) for name, look_up in look_ups.items()}

        app = make_app(recorder, follower, panels, segmenting, settings.token)
        host = settings.web_host
        port = await stack.enter_async_context(
            listening(app, host, settings.web_port, auto_decompress=False, shutdown_timeout=STOP_SECONDS)
        )
        log.info("the dashboard is at http://%s:%d/", f"[{host}]" if ":" in host else host, port)
        await _run_until(stop, [follower.run(), recorder.keep_trimmed(), *(p.keep_current() for p in panels.values())])


async def _run_until(stop: asyncio.Event, jobs: Iterable[Coroutine[Any, Any, None]]) -> None:
    """A fault of our own in any job ends the process, rather than leave a frozen page that says "Live"."""
    async with asyncio.TaskGroup() as group:
        tasks = list(map(group.create_task, jobs))
        await stop.wait()
        while not all(task.done() for task in tasks):  # a consumer that is closing swallows a cancellation
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=1)
