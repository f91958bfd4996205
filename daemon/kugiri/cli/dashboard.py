"""`kugiri dashboard`"""

import asyncio

import click

from kugiri.cli.connection import (
    dead_letter_topic_option,
    input_topic_option,
    kafka_options,
    log_options,
    output_topic_option,
    web_host_option,
    web_port_option,
)
from kugiri.cli.options import LOCAL_REDIS, bundle, option, secret_option, segmenting_options
from kugiri.dashboard.server import DashboardSettings, serve
from kugiri.history.history import DEFAULT_DAYS
from kugiri.kafka.clients import Kafka
from kugiri.options import Options
from kugiri.worker.memory import share_one_heap
from kugiri.worker.settings import Settings

settings_options = bundle(
    "settings",
    DashboardSettings,
    input_topic_option,
    output_topic_option,
    dead_letter_topic_option,
    option("--group", default=Settings.group, help="The workers' consumer group, to see how many posts are waiting."),
    option("--history", metavar="FILE", help="Keep the events in this file, rather than the latest in memory."),
    option(
        "--history-days",
        type=float,
        metavar="DAYS",
        show_default=f"what the file was last given, or {DEFAULT_DAYS:g}",
        help="How long a post is kept after its latest event, or `inf`.",
    ),
    web_host_option,
    web_port_option(6067),
    secret_option("--token", help="What a caller must give to see posts or segment a text. Needed beyond loopback."),
)


@click.command(short_help="Serve a page of the events, and POST /segment.")
@kafka_options
@settings_options
@segmenting_options(redis=LOCAL_REDIS)
@log_options
def dashboard(kafka: Kafka, settings: DashboardSettings, options: Options) -> None:
    """Serve a page to search the events and follow their subjects, and POST /segment.

    The segmenting options are the defaults of POST /segment. Give the workers' --model and --redis.
    """
    share_one_heap()
    asyncio.run(serve(kafka, settings, options))
