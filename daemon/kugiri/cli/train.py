"""`kugiri train`."""

from collections.abc import Iterator
from pathlib import Path

import click

from kugiri.cli.inputs import Inputs, post_format_options
from kugiri.cli.options import jobs_option, option
from kugiri.cli.progress import ProgressBars
from kugiri.model.folder import prepare_folder, save_model
from kugiri.parallel import cores
from kugiri.posts.post import PostFormat
from kugiri.posts.reading import Problem, Record
from kugiri.training import model as training
from kugiri.training.vectors.concept_base import PRESETS


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The model's folder.")
@option("--preset", type=click.Choice(list(PRESETS)), default="default", help="`paper` is Bessho and Oku's base.")
@option(
    "--background",
    multiple=True,
    type=click.Path(),
    metavar="FILE",
    help="More text that is unlike your posts, such as chat or an encyclopaedia. May be repeated.",
)
@option(
    "--anonymous",
    multiple=True,
    type=click.Path(),
    metavar="FILE",
    help="More text for the word vectors alone. A word that only one of its sources uses is left out. May be repeated.",
)
@option(
    "--network-share",
    type=click.FloatRange(0, 1),
    show_default="0.75, or 0 for a tiny corpus",
    help="How much of `auto`'s judgement is the shipped network's. The rest is fitted to your corpus.",
)
@post_format_options
@jobs_option
def train(
    files: tuple[str, ...],
    out: Path,
    preset: str,
    background: tuple[str, ...],
    anonymous: tuple[str, ...],
    network_share: float | None,
    post_format: PostFormat,
    jobs: int | None,
) -> None:
    """Build a model from a corpus. Each post should have one subject, or carry its `boundaries`."""
    prepare_folder(out)
    inputs = [Inputs(each, post_format) for each in (files, background, anonymous)]
    with ProgressBars("Training", training.STEPS) as progress:
        model = training.train(
            *(progress.counted(_sound(each)) for each in inputs),
            preset=preset,
            network_share=network_share,
            jobs=jobs or cores(),
            done=progress.step_done,
        )
    model = save_model(model, out)
    click.echo(f"Wrote {model.name} to {out}: {model.known:,} words in {model.dimensions} dimensions.")
    for each in inputs:
        each.exit_if_failed()


def _sound(records: Inputs) -> Iterator[Record]:
    for record in records:
        if fault := record.offset_fault():
            records.report(Problem(record.file, None, f"post {record.post.id} was left out: {fault}"))
        else:
            yield record
