"""`kugiri poll`: follows feeds."""

import asyncio
import logging
import math
from pathlib import Path

import click

from kugiri.cli.connection import input_topic_option, kafka_options, log_options, web_host_option
from kugiri.cli.options import Decorator, bundle, option
from kugiri.kafka.clients import Kafka
from kugiri.poller.poller import poll_feeds
from kugiri.poller.settings import PollSettings
from kugiri.poller.state import default_path
from kugiri.poller.subscriptions import read_subscriptions

log = logging.getLogger(__name__)


def _seconds_option(flag: str, default: float, help: str) -> Decorator:
    def check(_context: click.Context, _parameter: click.Parameter, seconds: float) -> float:
        if not 0 < seconds < math.inf:
            raise click.BadParameter("it must be a number of seconds above 0")
        return seconds

    return option(flag, type=float, default=default, metavar="SECONDS", callback=check, help=help)


@click.command(short_help="Follow feeds, and put their entries on the input topic.")
@click.argument("sources", metavar="URL_OR_OPML...", nargs=-1, required=True, envvar="KUGIRI_FEEDS")
@bundle(
    "settings",
    PollSettings,
    _seconds_option("--interval", PollSettings.interval, "The wait between two requests for a feed."),
    _seconds_option("--timeout", PollSettings.timeout, "The longest that one request may take."),
    option("--once", is_flag=True, help="Ask each feed once and exit, with status 1 if any could not be read."),
    option("--full-text", is_flag=True, help="Fetch the page of each new entry, and send its article."),
    _seconds_option("--host-pause", PollSettings.host_pause, "The wait between two pages of one host."),
    web_host_option,
    option("--web-port", type=click.IntRange(0, 65535), help="Serve /healthz, /readyz and /metrics on this port."),
)
@option(
    "--state",
    type=click.Path(dir_okay=False, path_type=Path),
    show_default="~/.local/state/kugiri/poll.sqlite3",
    help="The file that remembers what was sent.",
)
@kafka_options
@input_topic_option
@log_options
def poll(sources: tuple[str, ...], settings: PollSettings, state: Path | None, kafka: Kafka, input_topic: str) -> None:
    """Follow feeds, and put their new and edited entries on the input topic.

    Name feeds, sites' pages that advertise one, or OPML files, here or in KUGIRI_FEEDS with spaces between.
    """
    feeds, problems = read_subscriptions(sources)
    for problem in problems:
        log.warning("skipped a subscription", extra={"cause": str(problem)})
    went_well = asyncio.run(poll_feeds(feeds, kafka, input_topic, state or default_path(), settings))
    if not went_well or (settings.once and problems):
        raise click.exceptions.Exit(1)
