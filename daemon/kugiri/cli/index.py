"""`kugiri index`."""

from pathlib import Path

import click

from kugiri.cli.inputs import Inputs, post_format_options
from kugiri.cli.options import jobs_option, option
from kugiri.cli.progress import ProgressBars
from kugiri.methods.related.index_file import write_index
from kugiri.parallel import cores
from kugiri.posts.post import PostFormat


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@option("--out", type=click.Path(dir_okay=False, path_type=Path), required=True, help="The index file to write.")
@post_format_options
@jobs_option
def index(files: tuple[str, ...], out: Path, post_format: PostFormat, jobs: int | None) -> None:
    """Build a search index of your own corpus, for --related."""
    inputs = Inputs(files, post_format)
    with ProgressBars() as progress:
        passages = write_index(progress.counted(inputs.posts()), out, jobs or cores())
    click.echo(f"Indexed {passages:,} passages. Use them with: --method threshold --related {out}")
    inputs.exit_if_failed()
