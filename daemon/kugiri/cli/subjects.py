"""`kugiri subjects`"""

import click

from kugiri.cli.inputs import post_format_options
from kugiri.cli.options import POSITIVE, jobs_option, option, segmenting_options
from kugiri.cli.printing.passages import describe_subject, print_json_lines
from kugiri.cli.questions import history_option, opened_history, scope_options
from kugiri.history.scope import Scope
from kugiri.history.subjects.subjects import DEFAULT_PASSAGES
from kugiri.options import Options
from kugiri.posts.post import PostFormat


@click.command(short_help="List the stories that several posts share.")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@history_option
@click.option("--limit", type=POSITIVE, help="The most subjects to print.")
@click.option("--rising", is_flag=True, help="Only the subjects that are rising.")
@scope_options
@option("--json", "as_json", is_flag=True, help="Print one subject a line.")
@segmenting_options()
@post_format_options
@jobs_option
def subjects(
    files: tuple[str, ...],
    history: str | None,
    limit: int | None,
    rising: bool,
    sources: tuple[str, ...],
    since: str | None,
    until: str | None,
    as_json: bool,
    options: Options,
    post_format: PostFormat,
    jobs: int | None,
) -> None:
    """List the stories that several posts share: the rising ones, and then the largest of late.

    It reads files of posts or of events, - (standard input), or the latest 20,000 passages of --history.
    """
    scope = Scope.of(sources, since, until)  # before the files take their time
    with opened_history(files, history, options, post_format, jobs) as posts:
        passages = None if files else DEFAULT_PASSAGES
        found = posts.subjects(source=scope.sources, since=scope.since, until=scope.until, passages=passages)
        found = [subject for subject in found if subject.rising or not rising][:limit]
        if as_json:
            print_json_lines(found)
        elif found:
            click.echo("\n".join(map(describe_subject, found)))
        else:
            click.echo("No subject is rising." if rising else "No two posts share a story.", err=True)
