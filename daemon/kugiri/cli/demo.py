"""`kugiri demo`"""

import asyncio
import math
import shlex
import shutil
import signal
import sys
from pathlib import Path

import click
import msgspec
from aiokafka import ConsumerRecord
from click.core import ParameterSource

from kugiri.cli.connection import max_wait_option
from kugiri.cli.inputs import Inputs, post_format_options
from kugiri.cli.options import option, segmenting_options, variable_of
from kugiri.cli.printing.events import show_event
from kugiri.demo import samples
from kugiri.demo.embedded.processes import free_port
from kugiri.demo.playing import Player
from kugiri.demo.stack import Stack
from kugiri.errors import KugiriError
from kugiri.events import Event
from kugiri.kafka.dead_letters import DeadLetter
from kugiri.kafka.topics import ensure_topics
from kugiri.logs import configure_logging
from kugiri.options import Options
from kugiri.posts.post import PostFormat
from kugiri.terminal import one_line
from kugiri.worker.settings import Settings

DASHBOARD_PORT = 6067


@click.command(short_help="Run the whole system on sample posts.")
@click.argument("sources", nargs=-1, metavar="[FILE_OR_FEED_URL]...")
@option("--once", is_flag=True, help="Exit when every post has its event.")
@option("--json", "as_json", is_flag=True, help="Print one event a line, and the rest on standard error.")
@option(
    "--web-port",
    type=click.IntRange(0, 65535),
    show_default=f"{DASHBOARD_PORT}, or any free one",
    help="The dashboard's port, on loopback.",
)
@max_wait_option(1)
@segmenting_options()
@post_format_options
def demo(
    sources: tuple[str, ...],
    once: bool,
    as_json: bool,
    web_port: int | None,
    max_wait: float,
    options: Options,
    post_format: PostFormat,
) -> None:
    """Run a broker, Redis, a worker and the dashboard, and play sample posts, files or feeds through them.

    Nothing is kept afterwards, unless the --redis flag names a Redis of your own.
    """
    if not 0 <= max_wait < math.inf:
        raise click.UsageError(
            "the demo needs a --max-wait of 0 or more seconds, or its last posts would wait for ever"
        )
    port = free_port(DASHBOARD_PORT if web_port is None else web_port)
    if web_port and port != web_port:
        raise click.UsageError(f"--web-port {web_port} is in use")
    feeds = [s for s in sources if s.lower().startswith(("http://", "https://")) or s.lower().endswith(".opml")]
    inputs = Inputs([s for s in sources if s not in feeds], post_format) if sources else Inputs([samples.SAMPLES])
    configure_logging("warning", "console")
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell starts a background job with it ignored
    events = 0

    def say(line: str) -> None:
        click.echo(line, err=as_json)

    def show(record: ConsumerRecord) -> None:
        nonlocal events
        if record.topic == Settings.dead_letter_topic:
            say(one_line("dead letter {key}: {error}".format(**DeadLetter(record).fields())))
        elif record.value is not None:
            events += 1
            click.echo(record.value) if as_json else show_event(msgspec.json.decode(record.value, type=Event))

    def finish(posts: int) -> bool:
        say(f"{events:,} of {posts:,} posts have their event." + ("" if once else f" See {dashboard}; Ctrl-C stops."))
        if once and events < posts:
            raise KugiriError(f"{posts - events:,} posts got no event")
        return once

    try:
        with Stack(_variables(options, max_wait)) as stack:
            asyncio.run(ensure_topics(stack.kafka, Settings().topics))
            worker, dashboard = stack.start_worker(), stack.start_dashboard(port)
            say(f"Dashboard  {dashboard}\nMetrics    {worker}/metrics\n{_things_to_try(stack)}")
            poller = stack.start_poller(feeds, once) if feeds else None
            if not (sources or once or as_json):
                stack.start_watch(samples.QUERY)
            posts = inputs.posts() if sources else samples.dated(inputs.posts())
            pace = 0 if sources or once else samples.PACE_SECONDS
            asyncio.run(Player(stack, posts, poller, pace).play(show, finish))
    except KeyboardInterrupt:
        if once:
            raise
        return
    inputs.exit_if_failed()
    if poller and poller.returncode:
        raise click.exceptions.Exit(1)


def _things_to_try(stack: Stack) -> str:
    program = Path(sys.argv[0])
    if program.name != "kugiri":
        kugiri = f"{shlex.quote(sys.executable)} -m kugiri"
    else:  # after `make demo` it is not on PATH
        kugiri = "kugiri" if shutil.which("kugiri") == str(program) else shlex.quote(str(program))
    broker, history = stack.kafka.broker, shlex.quote(str(stack.history))
    return (
        f"Add posts  {kugiri} send --broker {broker} FILE\n"
        f"Search     {kugiri} search --history {history} QUERY\n"
        f"Subjects   {kugiri} subjects --history {history}\n"
        f"Watch      {kugiri} watch --broker {broker} --lookback inf QUERY\n"
        f"See words  {kugiri} base stats --redis {stack.own_redis or 'URL'}\n"
    )


def _variables(options: Options, max_wait: float) -> dict[str, str]:
    values = {**vars(options), "max_wait": max_wait}
    if click.get_current_context().get_parameter_source("redis") is not ParameterSource.COMMANDLINE:
        del values["redis"]  # a KUGIRI_REDIS left in the shell must not be taught the samples
    return {variable_of(name): str(value) for name, value in values.items() if value is not None}
