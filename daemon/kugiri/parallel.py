"""One function, run on many items by a process on each core."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_work: Callable[[Any], Any]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def workers(work: Callable[[Item], Result], jobs: int) -> Iterator[Callable[[Item], Future[Result]]]:
    """Gives a function that starts the work on an item. `work` goes to each process once, however large it is."""
    import multiprocessing  # slow to import, and a short input needs none
    from concurrent.futures import ProcessPoolExecutor

    # A fork shares what is loaded and starts at once, but is safe only on Linux and with no other thread.
    method = "fork" if sys.platform == "linux" and threading.active_count() == 1 else "spawn"
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context(method), _start, (work,))
    try:
        yield lambda item: pool.submit(_run, item)
    finally:
        # A second Ctrl-C in the middle of this would leave the processes waiting for good.
        with _on_interrupt(signal.SIG_IGN):
            pool.shutdown(cancel_futures=True)


def results(work: Callable[[Item], Result], items: list[Item], jobs: int) -> Iterator[Result]:
    """In the items' order."""
    if jobs == 1:
        yield from map(work, items)
        return
    with workers(work, min(jobs, len(items))) as start:
        yield from (future.result() for future in list(map(start, items)))


@contextmanager
def _on_interrupt(handler: Any) -> Iterator[None]:
    usual = signal.signal(signal.SIGINT, handler) if threading.current_thread() is threading.main_thread() else None
    try:
        yield
    finally:
        if usual is not None:
            signal.signal(signal.SIGINT, usual)


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run(item: Any) -> Any:
    with _on_interrupt(signal.default_int_handler):
        return _work(item)
