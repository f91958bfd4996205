"""`kugiri search`"""

import click

from kugiri.cli.inputs import post_format_options
from kugiri.cli.options import POSITIVE, jobs_option, option, segmenting_options
from kugiri.cli.printing.passages import describe_passage, print_json_lines
from kugiri.cli.questions import history_option, opened_history, scope_options, utf_8
from kugiri.history.history import Hit
from kugiri.history.scope import Scope
from kugiri.history.search.searcher import checked_query
from kugiri.options import Options
from kugiri.posts.post import PostFormat


@click.command(short_help="Find the passages that are about a query.")
@click.argument("query", type=utf_8)
@click.argument("files", nargs=-1, metavar="[FILE]...")
@history_option
@click.option("--limit", type=POSITIVE, default=10, show_default=True, help="The most passages to print.")
@scope_options
@option("--json", "as_json", is_flag=True, help="Print one passage a line.")
@segmenting_options()
@post_format_options
@jobs_option
def search(
    query: str,
    files: tuple[str, ...],
    history: str | None,
    limit: int,
    sources: tuple[str, ...],
    since: str | None,
    until: str | None,
    as_json: bool,
    options: Options,
    post_format: PostFormat,
    jobs: int | None,
) -> None:
    """Find the passages that are about QUERY, by words and by meaning.

    It looks in files of posts or of events, in - (standard input), or in --history.
    """
    query, scope = checked_query(query), Scope.of(sources, since, until)  # before the files take their time
    with opened_history(files, history, options, post_format, jobs) as posts:
        hits = posts.search(query, limit=limit, source=scope.sources, since=scope.since, until=scope.until)
        if as_json:
            print_json_lines(hits)
        else:
            _show(hits)


def _show(hits: list[Hit]) -> None:
    for hit in hits:
        click.echo(describe_passage(hit, f"{hit.score:.2f} {'match' if hit.match else 'loosely related'}"))
    if not any(hit.match for hit in hits):
        click.echo("No passage is clearly about that.", err=True)
