"""A panel whose value comes from another server."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from kugiri.errors import KugiriError
from kugiri.kafka.insides import is_stray_cancellation

Value = TypeVar("Value")

WANTED_SECONDS = 15
_PAUSE_FOR_WORK, _LONGEST_PAUSE = 5, 30  # a slow look-up is made less often


class Polled(Generic[Value]):
    """Looks the value up in the background, so that no page waits for it, and only while some page is open."""

    def __init__(self, look_up: Callable[[], Awaitable[Value]], seconds: float) -> None:
        self._look_up, self._seconds = look_up, seconds
        self._value: Value | None = None
        self._problem: str | None = None
        self._wanted_at = -float("inf")

    def latest(self) -> dict[str, Value | str | None]:
        """Both are None until the first look-up has ended."""
        self._wanted_at = time.monotonic()
        return {"value": self._value, "problem": self._problem}

    async def keep_current(self) -> None:
        while True:
            started = time.monotonic()
            if started - self._wanted_at > WANTED_SECONDS:
                self._value = self._problem = None
                await asyncio.sleep(0.2)
                continue
            try:
                self._value, self._problem = await self._look_up(), None
            except KugiriError as error:
                self._value, self._problem = None, str(error)
            except asyncio.CancelledError:
                if not is_stray_cancellation():
                    raise
            worked = 0 if self._problem else time.monotonic() - started
            await asyncio.sleep(max(self._seconds, min(_PAUSE_FOR_WORK * worked, _LONGEST_PAUSE)))
