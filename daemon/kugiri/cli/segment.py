"""`kugiri segment`."""

import sys
from pathlib import Path

import click

from kugiri.cli.inputs import Inputs, post_format_options
from kugiri.cli.options import jobs_option, option, segmenting_options
from kugiri.cli.printing.events import show_event
from kugiri.cli.printing.spreadsheet import csv_rows
from kugiri.options import Options
from kugiri.parallel import cores
from kugiri.posts.post import PostFormat
from kugiri.segmenter import Segmenter


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@option("--json", "as_json", is_flag=True, help="Print one event a line, in input order.")
@option("--csv", "as_csv", is_flag=True, help="Print a table with a row for each segment, which Excel opens.")
@segmenting_options()
@post_format_options
@jobs_option
def segment(
    files: tuple[str, ...], as_json: bool, as_csv: bool, options: Options, post_format: PostFormat, jobs: int | None
) -> None:
    """Segment the posts in files, folders or - (standard input)."""
    if as_json and as_csv:
        raise click.UsageError("choose one of --json and --csv")
    inputs = Inputs(files, post_format)
    live = any(file == "-" or Path(file).is_fifo() for file in files)
    events = Segmenter(**vars(options)).segment_many(inputs.posts(), jobs=jobs or cores(), live=live)
    if as_json or as_csv:
        for data in csv_rows(events) if as_csv else (event.to_json() + b"\n" for event in events):
            sys.stdout.buffer.write(data)
            if live:
                sys.stdout.buffer.flush()
    else:
        for event in events:
            show_event(event)
    inputs.exit_if_failed()
