"""What the probes answer. Ready: posts can flow now. Healthy: the worker is not stuck, though it may idle or wait."""

import contextlib
import faulthandler
import logging
import time
from collections.abc import Iterator
from typing import Literal, get_args

from kugiri.worker import metrics

log = logging.getLogger(__name__)

Cause = Literal["broker", "delivery", "group", "redis"]
REMIND_SECONDS = 60
BEAT_SECONDS = 0.5
# A step that outlasts --stall-timeout fails /healthz. At these multiples of it the worker restarts itself, or failing
# that, as when the step holds Python's lock, it exits.
HUNG, DEAD = 1.5, 3


class Health:
    """Written by the event loop and read by the web server's threads."""

    def __init__(self, stall_timeout: float) -> None:
        self._stall_timeout = stall_timeout
        self._waits: dict[Cause, str] = {"group": "starting"}
        self._logged_at: dict[Cause, float] = {}
        self._beat_at = time.monotonic()
        self._working_since: float | None = None
        self._beats_at_work = 0
        self.consumer_fault: str | None = None
        self.stopping = False
        metrics.READY.set_function(lambda: not self.why_not_ready())
        metrics.HEALTHY.set_function(lambda: not self.why_stuck())
        for cause in get_args(Cause):
            metrics.WAITING.labels(cause).set(cause in self._waits)

    def why_not_ready(self) -> list[str]:
        return [*self._waits.copy().values(), *self.why_stuck(), *(["stopping"] if self.stopping else [])]

    def why_stuck(self) -> list[str]:
        now, reasons = time.monotonic(), [self.consumer_fault]
        if (silence := now - self._beat_at) > self._stall_timeout:
            reasons.append(f"the event loop has not run for {silence:.0f} s")
        if (work := now - (self._working_since or now)) > self._stall_timeout:
            reasons.append(f"one step of the pipeline has taken {work:.0f} s")
        return [reason for reason in reasons if reason]

    def is_hung(self) -> bool:
        return self._working_since is not None and self._beats_at_work * BEAT_SECONDS > self._stall_timeout * HUNG

    def is_waiting(self, *causes: Cause) -> bool:
        return any(cause in self._waits for cause in causes)

    def waiting(self, cause: Cause, why: str, *, quietly: bool = False) -> None:
        self._waits[cause] = why
        metrics.WAITING.labels(cause).set(1)
        if not quietly and time.monotonic() - self._logged_at.get(cause, -REMIND_SECONDS) >= REMIND_SECONDS:
            self._logged_at[cause] = time.monotonic()
            log.warning("waiting: %s", why, extra={"cause": cause})

    def resumed(self, cause: Cause) -> None:
        if self._waits.pop(cause, None) is not None:
            metrics.WAITING.labels(cause).set(0)
        if self._logged_at.pop(cause, None) is not None:
            log.info("resumed", extra={"cause": cause})

    def beat(self) -> None:
        """Call every BEAT_SECONDS. A step's length is counted in beats, so that a frozen process has not hung."""
        self._beat_at = time.monotonic()
        self._beats_at_work += 1

    @contextlib.contextmanager
    def working(self) -> Iterator[None]:
        self._working_since, self._beats_at_work = time.monotonic(), 0
        faulthandler.dump_traceback_later(min(self._stall_timeout * DEAD + 10, 1e6), exit=True, file=2)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()
            self._working_since = None
