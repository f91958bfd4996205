"""The `kugiri` command."""

import gc
import importlib
import io
import os
import sys
from types import ModuleType

import click

from kugiri import blas
from kugiri.cli.output import guarded_output
from kugiri.errors import KugiriError

COMMANDS = (
    "segment",
    "search",
    "subjects",
    "watch",
    "run",
    "demo",
    "send",
    "poll",
    "dashboard",
    "dead-letters",
    "base",
    "train",
    "index",
    "evaluate",
    "schema",
)


def _imported(module: str) -> ModuleType:
    """What imports make lasts as long as the process, so the garbage collector need never look through it."""
    gc.disable()
    try:
        return importlib.import_module(module)
    finally:
        gc.freeze()
        gc.enable()


class LazyCommands(click.Group):
    """Imports only the command that is called, so `segment` never waits for Faust."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        name = cmd_name.replace("-", "_")
        command: click.Command = getattr(_imported(f"kugiri.cli.{name}"), name)
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KugiriError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=LazyCommands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="kugiri")
def kugiri() -> None:
    """Find where the topic changes in Japanese posts."""


def main() -> None:
    os.environ.setdefault(blas.VARIABLE, "1")  # read when numpy loads, so no thread is ever started
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal's encoding may lack a post's emoji
    with guarded_output():
        kugiri()
