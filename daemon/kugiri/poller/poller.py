"""Runs each feed in a task of its own, until it is told to stop."""

import asyncio
import contextlib
import logging
import signal
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kugiri.errors import KugiriError
from kugiri.kafka.clients import Kafka
from kugiri.poller.following import FeedPoller, Shared
from kugiri.poller.monitoring import PollerMetrics, serving
from kugiri.poller.pages import PageFetcher
from kugiri.poller.sending import PostSender
from kugiri.poller.settings import PollSettings
from kugiri.poller.state import State
from kugiri.poller.subscriptions import Feed

log = logging.getLogger(__name__)

STAGGER_SECONDS = 0.02  # between the first requests, so that a long OPML file is no burst


async def poll_feeds(feeds: Sequence[Feed], kafka: Kafka, topic: str, state_path: Path, settings: PollSettings) -> bool:
    """Runs until SIGINT or SIGTERM. With `once` it makes one round, and tells whether all of it went well."""
    loop = asyncio.get_running_loop()
    # A thread may hang on a feed's DNS, so no feed may have to wait for one. Threads start only when needed.
    loop.set_default_executor(ThreadPoolExecutor(2 * len(feeds) + 4))
    async with contextlib.AsyncExitStack() as opened:
        state = opened.enter_context(contextlib.closing(State(state_path, f"{sorted(kafka.addresses)} {topic}", feeds)))
        sender = PostSender(kafka, topic, patient=not settings.once)
        opened.push_async_callback(sender.close)
        pages = PageFetcher(pause=settings.host_pause, timeout=settings.timeout, rest=settings.interval / 2)
        shared = Shared(settings, state, sender, pages, PollerMetrics(lambda: sender.is_connected))
        pollers = [FeedPoller(feed, number, shared) for number, feed in enumerate(feeds, 1)]
        if settings.web_port is not None and not settings.once:
            await opened.enter_async_context(serving(shared.metrics, settings.web_host, settings.web_port))
        following = asyncio.create_task(_follow_all(pollers, sender))
        for stop in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(stop, following.cancel)
        log.info("following feeds", extra={"feeds": len(feeds), "topic": topic, "state": str(state_path)})
        try:
            return await following
        except asyncio.CancelledError:
            return not settings.once


async def _follow_all(pollers: list[FeedPoller], sender: PostSender) -> bool:
    await sender.send([])  # a wrong broker or topic shows before any feed is asked
    tasks = []
    try:
        async with asyncio.TaskGroup() as group:
            for poller in pollers:
                tasks.append(group.create_task(poller.follow()))
                await asyncio.sleep(STAGGER_SECONDS)
    except* KugiriError as failures:
        raise failures.exceptions[0] from None
    return all(task.result() for task in tasks)
