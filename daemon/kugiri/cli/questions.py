"""What `search`, `subjects` and `watch` share: which posts they ask about, and where those come from."""

import contextlib
import shutil
import sys
from collections.abc import Iterator, Sequence
from tempfile import TemporaryFile
from typing import BinaryIO, cast

import click
from click.core import ParameterSource

from kugiri.cli.inputs import Inputs
from kugiri.cli.options import Command, option
from kugiri.events import Event
from kugiri.history.event_files import holds_events, read_events
from kugiri.history.history import History
from kugiri.options import Options
from kugiri.parallel import cores
from kugiri.posts.post import Post, PostFormat
from kugiri.posts.reading.readers import STANDARD_INPUT


def utf_8(argument: str) -> str:
    """A parameter's type. In an ASCII locale, as under cron, Python hands over Japanese as escaped bytes."""
    return argument.encode(errors="surrogateescape").decode(errors="replace")


history_option = option(
    "--history", metavar="FILE", help="Read the file that `kugiri dashboard --history` keeps, unless files are named."
)
source_option = click.option(
    "--source", "sources", type=utf_8, multiple=True, metavar="NAME", help="Only posts of this source. May be repeated."
)


def scope_options(command: Command) -> Command:
    """Adds --source, --since and --until."""
    since = click.option("--since", metavar="DATE", help="Only posts published on this day or later.")
    until = click.option("--until", metavar="DATE", help="Only posts published on this day or earlier.")
    return source_option(since(until(command)))


@contextlib.contextmanager
def opened_history(
    files: Sequence[str], path: str | None, options: Options, post_format: PostFormat, jobs: int | None
) -> Iterator[History]:
    """The history's file, or one in memory of the files. At its end, a file that could not be read sets the status."""
    is_flag = click.get_current_context().get_parameter_source("history") is ParameterSource.COMMANDLINE
    if (files and is_flag) or not (files or path):
        raise click.UsageError("give either files of posts or events, or --history FILE")
    inputs = Inputs(files, post_format)
    with History(None if files else path, create=bool(files), **vars(options)) as history:
        if files:
            history.add((item for file in files for item in _read(file, inputs)), jobs=jobs or cores())
        yield history
    sys.stdout.flush()
    inputs.exit_if_failed()


def _read(file: str, inputs: Inputs) -> Iterator[Event | Post]:
    name = STANDARD_INPUT if file == "-" else click.format_filename(file)
    with _rereadable(file) as stream:
        if stream and not inputs.format.plain_text and holds_events(stream):
            yield from inputs.sound(read_events(stream, name))
        else:
            yield from (record.post for record in inputs.sound(inputs.reader.read(file, stream)))


@contextlib.contextmanager
def _rereadable(file: str) -> Iterator[BinaryIO | None]:
    """Its first line tells events from posts, and is then read again. So a pipe is saved first."""
    try:
        stream = cast(BinaryIO, click.open_file(file, "rb"))
    except OSError:  # a folder, or a fault that the readers of posts will name
        yield None
        return
    with stream:
        if file != "-" and stream.seekable():
            yield stream
            return
        with TemporaryFile() as saved:
            shutil.copyfileobj(stream, saved)
            saved.seek(0)
            yield saved
