"""How feeds are followed."""

import random
from dataclasses import dataclass

LONGEST_BACK_OFF_SECONDS = 6 * 3600


@dataclass(frozen=True, kw_only=True)
class PollSettings:
    interval: float = 900
    timeout: float = 30
    once: bool = False
    full_text: bool = False
    host_pause: float = 1
    web_host: str = "127.0.0.1"
    web_port: int | None = None

    def pause(self, failures: int, retry_after: float = 0) -> float:
        """Doubles with each failure in a row. Up to a tenth is added, so that feeds drift apart."""
        back_off = min(self.interval * 2.0 ** min(failures, 30), LONGEST_BACK_OFF_SECONDS)
        return max(self.interval, back_off, retry_after) * random.uniform(1, 1.1)
