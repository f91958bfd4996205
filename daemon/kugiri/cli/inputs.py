"""The files that a command reads."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import click

from kugiri.cli.options import bundle, option
from kugiri.posts.post import DEFAULT_FORMAT, Post, PostFormat
from kugiri.posts.reading import PostReader, Problem, Record
from kugiri.terminal import printable

Item = TypeVar("Item")

post_format_options = bundle(
    "post_format",
    PostFormat,
    option(
        "--text-field",
        default=PostFormat.text_field,
        metavar="FIELD",
        help="The JSON field or the column that holds the text. Dots reach into objects: entry.body.",
    ),
    option("--html-field", default=PostFormat.html_field, metavar="FIELD", help="The one that holds HTML."),
    option("--id-field", metavar="FIELD", help="The one that holds the post's id."),
    option("--title-field", metavar="FIELD", help="The one that holds its title."),
    option("--url-field", metavar="FIELD", help="The one that holds its URL."),
    option("--source-field", metavar="FIELD", help="The one that holds its source."),
    option("--date-field", metavar="FIELD", help="The one that holds its date of publication."),
    option("--posts-field", metavar="FIELD", help="The array of posts in a JSON file, where it has several."),
    option("--plain-text", is_flag=True, help="Take each message or file as plain text, whatever it looks like."),
)


class Inputs:
    """Gives what can be read, and reports the rest on standard error as it goes."""

    def __init__(self, paths: Sequence[str | Path], post_format: PostFormat = DEFAULT_FORMAT) -> None:
        self._paths, self.format = paths, post_format
        self.reader = PostReader(post_format, _say)
        self._failed = False

    def __iter__(self) -> Iterator[Record]:
        for path in self._paths:
            yield from self.sound(self.reader.read(path))

    def sound(self, items: Iterable[Item | Problem]) -> Iterator[Item]:
        """Reports the problems among the items, and gives the rest."""
        for item in items:
            if isinstance(item, Problem):
                self.report(item)
            else:
                yield item

    def report(self, problem: Problem) -> None:
        self._failed = True
        _say(str(problem))

    def posts(self) -> Iterator[Post]:
        return (record.post for record in self)

    def exit_if_failed(self) -> None:
        if self._failed:
            raise click.exceptions.Exit(1)


def _say(line: str) -> None:
    click.echo(printable(line), err=True)
