"""`kugiri evaluate`."""

from collections import Counter
from collections.abc import Iterator

import click
import msgspec

from kugiri.cli.inputs import Inputs, post_format_options
from kugiri.cli.options import option, segmenting_options
from kugiri.cli.printing.scores import show_outcome, show_scores
from kugiri.evaluation.outcomes import SetScores, outcomes, score
from kugiri.evaluation.scores import calibration
from kugiri.options import Options
from kugiri.posts.post import PostFormat
from kugiri.posts.reading import Problem, Record
from kugiri.terminal import one_line


@click.command(short_help="Score a method on posts whose boundaries are known.")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@option("--json", "as_json", is_flag=True, help="Print one object a file. Its figures are in percent.")
@option("--count-given", is_flag=True, help="Tell the method each post's true number of segments.")
@option("--show", metavar="ID", help="Print this post's sentences, with probabilities and true boundaries.")
@segmenting_options()
@post_format_options
def evaluate(
    files: tuple[str, ...],
    as_json: bool,
    count_given: bool,
    show: str | None,
    options: Options,
    post_format: PostFormat,
) -> None:
    """Score a method on posts that carry `boundaries`: the offsets at which new topics start.

    Each file starts from an empty store. A Redis is read, and learns nothing.
    """
    if count_given and options.segments:
        raise click.UsageError("--count-given and --segments both set the number of segments: give one")
    if show is not None and as_json:
        raise click.UsageError("--show has no JSON form")
    sets = [_Labelled(file, post_format) for file in files]
    runs = [(each.file, outcomes(each, options, count_given=count_given)) for each in sets]
    if show is not None:
        # The posts before it are run too, so that it is cut as it was when scored.
        if not (wanted := next((each for _, run in runs for each in run if each.event.post_id == show), None)):
            raise click.ClickException(f"no post with `boundaries` has the id {one_line(show)}")
        show_outcome(wanted)
    else:
        scored = [(file, scores) for file, run in runs if (scores := score(run)).tally.posts]
        if as_json:
            for file, scores in scored:
                click.echo(_as_json(file, options, scores))
        elif scored:
            show_scores(scored)
    for each in sets:
        each.exit_if_failed()


class _Labelled(Inputs):
    """The posts of a file that can be scored. The others are reported."""

    def __init__(self, file: str, post_format: PostFormat) -> None:
        super().__init__([file], post_format)
        self.file = file

    def __iter__(self) -> Iterator[Record]:
        posts, firsts, counts = 0, dict[str, str](), Counter[str]()
        for record in super().__iter__():
            posts += 1
            if fault := _fault(record):
                firsts.setdefault(fault, record.post.id)
                counts[fault] += 1
            else:
                yield record
        for fault, count in counts.items():
            self._report(f"{count} of {posts} posts were not scored, first {firsts[fault]}: {fault}")
        if not posts and not self._failed:
            self._report("it holds no posts")

    def _report(self, cause: str) -> None:
        self.report(Problem(self.file, None, cause))


def _fault(record: Record) -> str | None:
    if record.boundaries is None:
        return "`boundaries` must list the offsets at which new topics start, or be [] for one topic"
    return record.offset_fault()


def _as_json(file: str, options: Options, scores: SetScores) -> bytes:
    tally = scores.tally
    return msgspec.json.encode(
        {
            "file": click.format_filename(file),
            "method": options.method,
            "posts": tally.posts,
            "one_topic_posts": tally.one_topic_posts,
            "posts_with_warnings": scores.warned,
            "true_boundaries": tally.true,
            "found_boundaries": tally.found,
            **tally.figures(),
            "calibration": calibration(scores.verdicts),
        }
    )
