"""`kugiri run`"""

import asyncio
import logging
import os
import signal

import click

from kugiri.cli.connection import (
    dead_letter_topic_option,
    input_topic_option,
    kafka_options,
    log_options,
    max_wait_option,
    output_topic_option,
    seconds_option,
    web_host_option,
    web_port_option,
)
from kugiri.cli.inputs import post_format_options
from kugiri.cli.options import LOCAL_REDIS, POSITIVE, bundle, option, segmenting_options
from kugiri.kafka.clients import Kafka
from kugiri.options import Options
from kugiri.posts.post import PostFormat
from kugiri.worker.settings import Settings

log = logging.getLogger(__name__)


worker_options = bundle(
    "settings",
    Settings,
    input_topic_option,
    output_topic_option,
    dead_letter_topic_option,
    option("--partitions", type=POSITIVE, default=Settings.partitions, help="For each topic that has to be created."),
    option("--group", default=Settings.group, help="Workers of one consumer group share the posts."),
    max_wait_option(Settings.max_wait),
    seconds_option(
        "--session-timeout", Settings.session_timeout, "How soon the group replaces a worker that has died."
    ),
    seconds_option(
        "--stall-timeout",
        Settings.stall_timeout,
        "/healthz fails when one step takes longer, and the worker then restarts.",
    ),
    option(
        "--max-event-bytes",
        type=POSITIVE,
        default=Settings.max_event_bytes,
        help="A post with a larger event is dead-lettered.",
    ),
    option(
        "--max-failures",
        type=POSITIVE,
        default=Settings.max_failures,
        help="Stop when kugiri fails on this many different posts in a row.",
    ),
    web_host_option,
    web_port_option(Settings.web_port),
)


@click.command()
@kafka_options
@worker_options
@segmenting_options(redis=LOCAL_REDIS)
@post_format_options
@log_options
def run(kafka: Kafka, settings: Settings, options: Options, post_format: PostFormat) -> None:
    """Run a worker: posts in from Kafka, new words into Redis, events out.

    It serves /healthz, /readyz and /metrics. On SIGTERM it delivers what it holds and exits 0.
    """
    from kugiri.worker.health import Health
    from kugiri.worker.memory import share_one_heap
    from kugiri.worker.probes import serve_probes

    # The probes and the signals are answered before the slow imports. There is nothing to flush yet.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: os._exit(0))
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])  # a worker that restarts itself holds them back
    share_one_heap()
    health = Health(settings.stall_timeout)
    port = serve_probes(health, settings.web_host, settings.web_port)
    log.info("starting", extra={"broker": kafka.broker, "group": settings.group, "web_port": port})

    from kugiri.worker.lifecycle import Worker

    asyncio.run(Worker(kafka, options, post_format, settings, health).run())
