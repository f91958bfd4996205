"""Serving HTTP from an event loop, as the dashboard and the poller do."""

import contextlib
from collections.abc import AsyncIterator
from typing import Any

from aiohttp import web

from kugiri.errors import OptionError


@contextlib.asynccontextmanager
async def listening(app: web.Application, host: str, port: int, **settings: Any) -> AsyncIterator[int]:
    """Gives the port, which the system picks if `port` is 0. The `settings` are those of aiohttp's AppRunner."""
    runner = web.AppRunner(app, access_log=None, **settings)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            cause = f"cannot listen on {host}:{port}: {error.strerror}; see --web-host and --web-port"
            raise OptionError(cause) from None
        yield runner.addresses[0][1]
    finally:
        await runner.cleanup()
