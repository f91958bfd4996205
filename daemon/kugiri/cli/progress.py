"""Progress on standard error, for the commands that read a whole corpus."""

from collections.abc import Iterable, Iterator
from typing import Self, TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

Item = TypeVar("Item")


class ProgressBars:
    """One bar for the posts read, and one for any steps of work that follow."""

    def __init__(self, work: str = "", steps: int = 0) -> None:
        columns = TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn()
        # Refreshed by hand: with a thread running, the workers could not be forked.
        self._bars = Progress(*columns, console=Console(stderr=True), auto_refresh=False)
        self._reading = self._bars.add_task("Reading", total=None)
        self._work = self._bars.add_task(work, total=steps, visible=steps > 0)
        self._posts, self._steps = 0, steps

    def __enter__(self) -> Self:
        self._bars.start()
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if not failure:
            self._bars.update(self._reading, total=1, completed=1)
            self._bars.update(self._work, completed=self._steps)
        self._bars.stop()

    def counted(self, posts: Iterable[Item]) -> Iterator[Item]:
        for post in posts:
            self._posts += 1
            self._bars.update(self._reading, description=f"Read {self._posts:,} posts", refresh=self._posts % 200 == 0)
            yield post

    def step_done(self) -> None:
        self._bars.update(self._reading, total=1, completed=1)
        self._bars.update(self._work, advance=1, refresh=True)
