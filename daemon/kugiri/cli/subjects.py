"""`kugiri subjects`"""

import click

from kugiri.cli import asking
from kugiri.cli.inputs import post_format_options
from kugiri.cli.options import POSITIVE, jobs_option, option, segmenting_options
from kugiri.cli.view import one_line
from kugiri.history.scope import Scope
from kugiri.history.subjects.subjects import DEFAULT_PASSAGES, Subject
from kugiri.options import Options
from kugiri.posts.post import PostFormat

SHOWN_POSTS, SHOWN_DAYS = 3, 8


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@asking.history_option
@click.option("--limit", type=POSITIVE, help="The most subjects to print.")
@click.option("--rising", is_flag=True, help="Only the subjects that are rising.")
@asking.source_option
@asking.since_option
@asking.until_option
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
    with asking.opened_history(files, history, options, post_format, jobs) as posts:
        passages = None if files else DEFAULT_PASSAGES
        found = posts.subjects(source=scope.sources, since=scope.since, until=scope.until, passages=passages)
        found = [subject for subject in found if subject.rising or not rising][:limit]
        if as_json:
            asking.print_json_lines(found)
        elif found:
            click.echo("\n".join(map(_describe, found)))
        else:
            click.echo("No subject is rising." if rising else "No two posts share a story.", err=True)


def _describe(subject: Subject) -> str:
    rising = click.style("  rising", fg="yellow") * subject.rising
    lines = [f"{click.style(one_line(subject.name), bold=True)}  {len(subject.post_ids)} posts{rising}"]
    days = [f"{day}: {count}" for day, count in subject.posts_by_day.items()]
    timeline = "… " * (len(days) > SHOWN_DAYS) + ", ".join(days[-SHOWN_DAYS:])
    lines += [click.style(one_line(line), dim=True) for line in ("、".join(subject.keywords), timeline) if line]
    titles = list({excerpt.post_id: excerpt.title or excerpt.post_id for excerpt in subject.passages}.values())
    lines += [f"- {one_line(title)}" for title in titles[:SHOWN_POSTS]]
    if len(titles) > SHOWN_POSTS:
        lines.append(f"  and {len(titles) - SHOWN_POSTS} more")
    return "\n".join(lines) + "\n"
