"""Posts in groups large enough to be worth array operations, and work on those groups on every core."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TypeVar

from kugiri.parallel import workers
from kugiri.posts.post import Post

GROUP_CHARS = 600_000
GROUP_POSTS = 1_000
PATIENCE_SECONDS = 0.2
GROUPS_ALONE = 10  # a few seconds' work, in which most phrases are met. Forked processes then need not read them anew.

Result = TypeVar("Result")


@dataclass
class Group:
    posts: list[Post]
    chars: int = 0
    last: bool = False  # no more input is ready, so nothing should be held back

    def add(self, post: Post) -> None:
        self.posts.append(post)
        self.chars += len(post.text)

    @property
    def full(self) -> bool:
        return self.chars >= GROUP_CHARS or len(self.posts) >= GROUP_POSTS


def grouped(posts: Iterable[Post]) -> Iterator[Group]:
    group = Group([])
    try:
        for post in posts:
            group.add(post)
            if group.full:
                yield group
                group = Group([])
    except Exception:
        yield Group(group.posts, last=True)  # a bad post costs none of those before it
        raise
    yield Group(group.posts, last=True)


def grouped_live(posts: Iterable[Post]) -> Iterator[Group]:
    """For input that may pause, such as a pipe: no post waits longer than PATIENCE_SECONDS for others."""
    arrivals: queue.Queue[Post | BaseException] = queue.Queue(64)

    def read() -> None:
        try:
            for post in posts:
                arrivals.put(post)
            arrivals.put(StopIteration())
        except BaseException as error:
            arrivals.put(error)

    threading.Thread(target=read, daemon=True).start()
    group, deadline = Group([]), None
    while True:
        try:
            arrival = arrivals.get(timeout=None if deadline is None else max(deadline - time.monotonic(), 0))
        except queue.Empty:
            yield Group(group.posts, last=True)
            group, deadline = Group([]), None
            continue
        if isinstance(arrival, BaseException):
            yield Group(group.posts, last=True)
            if isinstance(arrival, StopIteration):
                return
            raise arrival
        deadline = deadline or time.monotonic() + PATIENCE_SECONDS
        group.add(arrival)
        if group.full:
            yield group
            group, deadline = Group([]), time.monotonic() + PATIENCE_SECONDS


def mapped(work: Callable[[list[Post]], Result], groups: Iterable[Group], jobs: int) -> Iterator[tuple[Group, Result]]:
    """Each group with its result, in order. Other processes are started only on a large input."""
    running: deque[tuple[Group, Future[Result]]] = deque()
    with ExitStack() as stack:
        start = None
        for number, group in enumerate(groups):
            if jobs == 1 or number < GROUPS_ALONE or (group.last and not running):
                yield group, work(group.posts)
                continue
            start = start or stack.enter_context(workers(work, jobs))
            running.append((group, start(group.posts)))
            while running and (group.last or len(running) > jobs + 1):
                done, result = running.popleft()
                yield done, result.result()
