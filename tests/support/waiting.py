"""Tests wait for conditions, never for fixed times."""

import time

PATIENCE = 90  # seconds; only a failing test waits this long


def wait_until(condition, what="the condition", seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {seconds} s for {what}")
        time.sleep(0.05)
    return result
