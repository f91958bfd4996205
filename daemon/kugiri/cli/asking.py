"""What `search`, `subjects` and `watch` share: where the posts come from, and how a passage is shown."""

import contextlib
import io
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import msgspec

from kugiri.cli.inputs import Inputs
from kugiri.cli.options import option
from kugiri.cli.view import one_line
from kugiri.events import Event
from kugiri.history.event_files import holds_events, read_events
from kugiri.history.history import History
from kugiri.history.scope import day_of
from kugiri.history.store.reading import Excerpt
from kugiri.options import Options
from kugiri.parallel import cores
from kugiri.posts.post import Post, PostFormat
from kugiri.posts.reading import Problem

SHOWN_CHARS = 160


def text(argument: str) -> str:
    """A parameter's type. In an ASCII locale, as under cron, Python hands over Japanese as escaped bytes."""
    return argument.encode(errors="surrogateescape").decode(errors="replace")


history_option = option(
    "--history", metavar="FILE", help="Read the file that `kugiri dashboard --history` keeps, unless files are named."
)
source_option = click.option(
    "--source", "sources", type=text, multiple=True, metavar="NAME", help="Only posts of this source. May be repeated."
)
since_option = click.option("--since", metavar="DATE", help="Only posts published on this day or later.")
until_option = click.option("--until", metavar="DATE", help="Only posts published on this day or earlier.")


@contextlib.contextmanager
def opened_history(
    files: Sequence[str], path: str | None, options: Options, post_format: PostFormat, jobs: int | None
) -> Iterator[History]:
    """The history's file, or one in memory of the files. At its end, a file that could not be read sets the status."""
    is_flag = click.get_current_context().get_parameter_source("history") is click.core.ParameterSource.COMMANDLINE
    if (files and is_flag) or not (files or path):
        raise click.UsageError("give either files of posts or events, or --history FILE")
    with History(None if files else path, create=bool(files), **vars(options)) as history:
        failures: list[Inputs] = []
        if files:
            history.add(_read(files, post_format, failures), jobs=jobs or cores())
        yield history
    sys.stdout.flush()
    for inputs in failures:
        inputs.exit_if_failed()


def _read(files: Sequence[str], post_format: PostFormat, failures: list[Inputs]) -> Iterator[Event | Post]:
    for file in files:
        with _rereadable(file) as (path, name):
            inputs = Inputs([name], post_format)
            failures.append(inputs)
            if post_format.plain_text or not holds_events(path):
                yield from inputs.posts()
                continue
            for item in read_events(path, file):
                if isinstance(item, Problem):
                    inputs.report(item)
                else:
                    yield item


@contextlib.contextmanager
def _rereadable(file: str) -> Iterator[tuple[Path, str]]:
    """A path to look into, and the name to read posts by. A pipe is saved, and given back as standard input."""
    if file != "-" and not Path(file).is_fifo():
        yield Path(file), file
        return
    with TemporaryDirectory() as folder, Path(folder, "input").open("w+b") as saved:
        with contextlib.nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as pipe:
            shutil.copyfileobj(pipe, saved)
        saved.seek(0)
        original, sys.stdin = sys.stdin, io.TextIOWrapper(saved)
        try:
            yield Path(saved.name), "-"
        finally:
            sys.stdin = original


def print_json_lines(items: Iterable[object]) -> None:
    sys.stdout.buffer.writelines(msgspec.json.encode(item) + b"\n" for item in items)
    sys.stdout.buffer.flush()


def describe(excerpt: Excerpt, note: str = "") -> str:
    """For a person: the post, and the start of the passage."""
    facts = "  ".join(str(fact) for fact in (note, excerpt.source, day_of(excerpt.published_at), excerpt.url) if fact)
    quote = one_line(excerpt.text or "、".join(excerpt.keywords))
    title = click.style(one_line(excerpt.title or excerpt.post_id), bold=True)
    quote = quote[:SHOWN_CHARS] + "…" * (len(quote) > SHOWN_CHARS)
    return f"{title}\n{click.style(one_line(facts), dim=True)}\n{quote}\n"
