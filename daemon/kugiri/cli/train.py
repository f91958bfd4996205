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
@post_format_options
@jobs_option
def train(
    files: tuple[str, ...],
    out: Path,
    preset: str,
    background: tuple[str, ...],
    post_format: PostFormat,
    jobs: int | None,
) -> None:
    """Build a model from a corpus. Each post should have one subject, or carry its `boundaries`."""
    prepare_folder(out)
    inputs, other_inputs = Inputs(files, post_format), Inputs(background, post_format)
    with ProgressBars("Training", training.STEPS) as progress:
        records, other_records = (progress.counted(_sound(each)) for each in (inputs, other_inputs))
        model = training.train(records, other_records, preset=preset, jobs=jobs or cores(), done=progress.step_done)
    model = save_model(model, out)
    click.echo(f"Wrote {model.name} to {out}: {model.known:,} words in {model.dimensions} dimensions.")
    inputs.exit_if_failed()
    other_inputs.exit_if_failed()


def _sound(records: Inputs) -> Iterator[Record]:
    for record in records:
        if fault := record.offset_fault():
            records.report(Problem(record.file, None, f"post {record.post.id} was left out: {fault}"))
        else:
            yield record
