"""The vectors of learned words, for as long as their store answers."""

import logging
import time
from collections.abc import Callable, Sequence

import numpy as np

from kugiri.arrays import Floats
from kugiri.errors import StoreUnavailableError

log = logging.getLogger(__name__)

_PAUSE_SECONDS = 30


class LearnedVectorSource:
    """Gives zeros while Redis is down: those words are then found by their spelling and their neighbours alone."""

    def __init__(self, look_up: Callable[[Sequence[str]], Floats], dimensions: int) -> None:
        self._look_up, self._dimensions = look_up, dimensions
        self._unavailable_until = 0.0

    def of(self, words: Sequence[str]) -> Floats:
        if time.monotonic() >= self._unavailable_until:
            try:
                return self._look_up(words)
            except StoreUnavailableError as error:
                log.warning("searching without the learned words' vectors: %s", error)
                self._unavailable_until = time.monotonic() + _PAUSE_SECONDS
        return np.zeros((len(words), self._dimensions), np.float32)
