"""The accuracy sets, and their figures as Markdown."""

import functools
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from kugiri.evaluation.scores import Tally
from kugiri.posts.reading import Problem, Record, read_posts

SETS = (
    "blogs",
    "diary",
    "diary-single",
    "casual",
    "casual-single",
    "news100",
    "news",
    "news-single",
    "blog",
    "blog-single",
    "magazine",
    "headings",
)


@functools.cache
def read_file(path: Path) -> list[Record]:
    records = []
    for item in read_posts([path]):
        if isinstance(item, Problem):
            sys.exit(str(item))
        records.append(item)
    return records


def read_set(folder: Path, name: str) -> list[Record]:
    return read_file(folder / f"{name}.jsonl")


def headline(name: str, tally: Tally) -> float | None:
    """F at ±0 sentences; for a set of one-topic posts, the share left whole."""
    return tally.figures()["left_whole" if name.endswith("-single") else "f"]


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Each row as soon as it is measured."""
    print(f"### {title}\n\n| {' | '.join(header)} |\n|---|{'---:|' * (len(header) - 1)}")
    for row in rows:
        cells = ("" if cell is None else f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
    print()
