"""Runs the dashboard's parts until it is told to stop."""

import asyncio
import contextlib
import logging
import signal

from aiohttp import web

from kugiri.dashboard.access import check_exposure
from kugiri.dashboard.app import make_app
from kugiri.dashboard.board.board import Board
from kugiri.dashboard.follower import Follower
from kugiri.dashboard.learned import LearnedWords
from kugiri.dashboard.segmenting import Segmenting
from kugiri.errors import KugiriError
from kugiri.kafka.clients import Kafka
from kugiri.options import Options

log = logging.getLogger(__name__)

STOP_SECONDS = 3


async def serve(
    *,
    kafka: Kafka,
    output_topic: str,
    dead_letter_topic: str,
    options: Options,
    host: str,
    port: int,
    token: str | None,
) -> None:
    check_exposure(host, token)
    board = Board()
    follower = Follower(kafka, {output_topic: board.add_event, dead_letter_topic: board.add_dead_letter})
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)

    async with contextlib.AsyncExitStack() as stack:
        segmenting = stack.enter_context(contextlib.closing(Segmenting(options)))
        await segmenting.start()
        learned = LearnedWords(board.posts, segmenting)
        app = make_app(board, follower, learned, segmenting, token)
        runner = web.AppRunner(app, access_log=None, auto_decompress=False, shutdown_timeout=STOP_SECONDS)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        await _listen(runner, host, port)
        # A fault of our own in either task ends the process, rather than leave a frozen page that says "Live".
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(follower.run()), group.create_task(learned.keep_current())]
            await stop.wait()
            while not all(task.done() for task in tasks):  # a consumer that is closing swallows a cancellation
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks, timeout=1)


async def _listen(runner: web.AppRunner, host: str, port: int) -> None:
    try:
        await web.TCPSite(runner, host, port).start()
    except OSError as error:
        raise KugiriError(f"cannot listen on {host} port {port} (see --web-port): {error.strerror}") from None
    log.info("the dashboard is at http://%s:%d/", f"[{host}]" if ":" in host else host, runner.addresses[0][1])
