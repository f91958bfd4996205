"""Declares an option once, as both a flag and a KUGIRI_* variable."""

import dataclasses
import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from kugiri.options import CHOICES, Options

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

POSITIVE = click.IntRange(min=1)


def variable_of(flag: str) -> str:
    return "KUGIRI_" + flag.split("/")[0].removeprefix("--").replace("-", "_").upper()


def option(flag: str, *names: str, **settings: Any) -> Decorator:
    return click.option(flag, *names, envvar=variable_of(flag), show_envvar=True, **{"show_default": True, **settings})


def secret_option(flag: str, *names: str, default: str | None = None, **settings: Any) -> Decorator:
    """An option that can also be read from the file that KUGIRI_*_FILE names."""
    file_variable = variable_of(flag) + "_FILE"

    def from_file() -> str | None:
        if not (path := os.environ.get(file_variable)):
            return default
        try:
            return Path(path).read_text(encoding="utf-8-sig").strip()
        except (OSError, UnicodeError) as error:
            cause = error.strerror if isinstance(error, OSError) else "not UTF-8 text"
            raise click.UsageError(f"{file_variable}: cannot read {path}: {cause}") from None

    settings["help"] += f" Or name a file that holds it in {file_variable}."
    return option(flag, *names, default=from_file, show_default=default or False, **settings)


def bundle(name: str, kind: type[Any], *declarations: Decorator) -> Decorator:
    """Adds the options to a command, which receives them as one dataclass in the parameter `name`."""
    fields = [field.name for field in dataclasses.fields(kind)]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def call(**values: Any) -> Any:
            given = {field: values.pop(field) for field in fields if field in values}
            return command(**values, **{name: kind(**given)})

        declared: Command = call
        for declare in reversed(declarations):
            declared = declare(declared)
        return declared

    return decorate


def choice(name: str, help: str) -> Decorator:
    return option(f"--{name}", type=click.Choice(CHOICES[name]), default=getattr(Options, name), help=help)


LOCAL_REDIS = "redis://127.0.0.1:6379/0"

model_option = option("--model", metavar="DIR", help="A folder made by `kugiri train`, in place of the shipped model.")
jobs_option = option("--jobs", type=POSITIVE, show_default="every core", help="Processes to use on a large input.")
max_words_option = option(
    "--max-words",
    type=POSITIVE,
    default=Options.max_words,
    help="The most learned words to keep; the rare and stale go first.",
)


def redis_option(default: str | None) -> Decorator:
    return secret_option("--redis", default=default, metavar="URL", help="The Redis that holds the learned words.")


def segmenting_options(*, redis: str | None = None) -> Decorator:
    """Every field of `Options`, received as the parameter `options`. `redis` is the default URL."""
    return bundle(
        "options",
        Options,
        model_option,
        choice("method", "How boundaries are found."),
        choice("estimate", "How unknown words get their vectors."),
        choice("granularity", "Cut where the subject changes, or also into the sections of one subject."),
        option("--segments", type=POSITIVE, help="The number of segments, if it is known."),
        option("--min-sentences", type=POSITIVE, default=Options.min_sentences, help="The shortest segment."),
        option("--max-chars", type=POSITIVE, help="The longest segment. A sentence is never cut."),
        secret_option(
            "--related",
            default=Options.related,
            metavar="SOURCE",
            help="Related words for `threshold` and `noun-search`: `concepts`, a file made by `kugiri index`, "
            "or your SearXNG's URL, which is then sent the posts' words.",
        ),
        option("--names", metavar="FILE", help="Your own names and terms, one a line. Each is read as one word."),
        option("--stop-words", metavar="FILE", help="Words that are never keywords, one a line."),
        option("--segment-text/--no-segment-text", default=Options.segment_text, help="Give each segment's text."),
        option("--segment-vectors", is_flag=True, help="Give each segment's concept vector."),
        option(
            "--batch-words",
            type=POSITIVE,
            default=Options.batch_words,
            help="A batch closes at this many distinct unknown words.",
        ),
        redis_option(redis),
        max_words_option,
    )
