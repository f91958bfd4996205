"""`kugiri segment`."""

import sys
from pathlib import Path

import click

from kugiri.cli.inputs import Inputs, post_format_options
from kugiri.cli.options import jobs_option, option, segmenting_options
from kugiri.cli.view import show_event
from kugiri.options import Options
from kugiri.parallel import cores
from kugiri.posts.post import PostFormat
from kugiri.segmenter import Segmenter


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@option("--json", "as_json", is_flag=True, help="Print one event a line, in input order.")
@segmenting_options()
@post_format_options
@jobs_option
def segment(files: tuple[str, ...], as_json: bool, options: Options, post_format: PostFormat, jobs: int | None) -> None:
    """Segment the posts in files, folders or - (standard input)."""
    inputs = Inputs(files, post_format)
    live = any(file == "-" or Path(file).is_fifo() for file in files)
    for event in Segmenter(**vars(options)).segment_many(inputs.posts(), jobs=jobs or cores(), live=live):
        if as_json:
            sys.stdout.buffer.write(event.to_json() + b"\n")
            if live:
                sys.stdout.buffer.flush()
        else:
            show_event(event)
    sys.stdout.flush()
    inputs.exit_if_failed()
