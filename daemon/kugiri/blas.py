"""Keeps BLAS to one thread while we compute. Our matrices are small: more threads only spin, and double the cost."""

import functools
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

VARIABLE = "OPENBLAS_NUM_THREADS"

_lock = threading.Lock()
_users = 0
_usual_threads: list[int] = []


@functools.cache
def _libraries() -> list[Any]:
    if os.environ.get(VARIABLE) == "1":
        return []
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so the first thread in sets it and the last one out lifts it."""
    global _users
    with _lock:
        if not _users:
            _usual_threads[:] = [library.get_num_threads() for library in _libraries()]
            for library in _libraries():
                library.set_num_threads(1)
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                for library, threads in zip(_libraries(), _usual_threads, strict=True):
                    library.set_num_threads(threads)
