"""`kugiri dashboard`"""

import asyncio

import click

from kugiri.cli.connection import (
    dead_letter_topic_option,
    kafka_options,
    log_options,
    output_topic_option,
    web_host_option,
    web_port_option,
)
from kugiri.cli.options import LOCAL_REDIS, secret_option, segmenting_options
from kugiri.dashboard.server import serve
from kugiri.errors import OptionError
from kugiri.kafka.clients import Kafka
from kugiri.options import Options


@click.command()
@kafka_options
@output_topic_option
@dead_letter_topic_option
@web_host_option
@web_port_option(6067)
@secret_option("--token", help="What a caller must give to see posts or segment a text. Needed beyond loopback.")
@segmenting_options(redis=LOCAL_REDIS)
@log_options
def dashboard(
    kafka: Kafka,
    output_topic: str,
    dead_letter_topic: str,
    web_host: str,
    web_port: int,
    token: str | None,
    options: Options,
) -> None:
    """Serve a live page on the events, and POST /segment.

    The segmenting options are the defaults of POST /segment. Give the workers' --model and --redis.
    """
    if output_topic == dead_letter_topic:
        raise OptionError("--output-topic and --dead-letter-topic must differ")
    asyncio.run(
        serve(
            kafka=kafka,
            output_topic=output_topic,
            dead_letter_topic=dead_letter_topic,
            options=options,
            host=web_host,
            port=web_port,
            token=token,
        )
    )
