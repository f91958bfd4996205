"""The options of the commands that talk to Kafka, serve HTTP or keep a log."""

import functools
import re
from typing import Any

import click

from kugiri.cli.options import Command, Decorator, bundle, option, secret_option
from kugiri.kafka.clients import SASL_MECHANISMS, Kafka
from kugiri.logs import FORMATS, LEVELS, configure_logging

kafka_options = bundle(
    "kafka",
    Kafka,
    option("--broker", default=Kafka.broker, metavar="HOST:PORT", help="Kafka. Put commas between several."),
    option("--kafka-tls", "tls", is_flag=True, help="Connect with TLS. Any of the three files implies it."),
    option("--kafka-ca-file", "ca_file", metavar="PEM", help="Trust this authority in place of the system's."),
    option("--kafka-cert-file", "cert_file", metavar="PEM", help="The client's certificate, for mutual TLS."),
    option("--kafka-key-file", "key_file", metavar="PEM", help="Its key, unless the certificate's file holds it."),
    option(
        "--kafka-sasl-mechanism",
        "sasl_mechanism",
        type=click.Choice(SASL_MECHANISMS, case_sensitive=False),
        help="How to sign in. Over TLS the default is PLAIN.",
    ),
    option("--kafka-username", "username", help="The SASL user."),
    secret_option(
        "--kafka-password", "password", help="The SASL password. Use the variable, which `ps` does not show."
    ),
    option(
        "--kafka-token-file", "token_file", metavar="FILE", help="Sign in with the OAuth token that this file holds."
    ),
    option(
        "--kafka-oauth-url",
        "oauth_url",
        metavar="URL",
        help="Get OAuth tokens here, with the user and password as the client's id and secret.",
    ),
    option("--kafka-oauth-scope", "oauth_scope", metavar="SCOPE", help="The scope to ask that endpoint for."),
)


def _topic_option(flag: str, default: str, help: str) -> Decorator:
    def check(_context: click.Context, _parameter: click.Parameter, name: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9._-]{1,249}", name):
            raise click.BadParameter("a topic's name is 1 to 249 letters, digits, dots, hyphens or underscores")
        return name

    return option(flag, default=default, metavar="TOPIC", callback=check, help=help)


input_topic_option = _topic_option("--input-topic", "posts", "The topic of posts.")
output_topic_option = _topic_option("--output-topic", "segments", "The topic of events.")
dead_letter_topic_option = _topic_option("--dead-letter-topic", "posts.dead", "The topic of what got no event.")

web_host_option = option("--web-host", default="127.0.0.1", metavar="ADDRESS", help="The address to listen on.")


def web_port_option(default: int) -> Decorator:
    return option("--web-port", type=click.IntRange(0, 65535), default=default, help="The port to listen on.")


def max_wait_option(default: float) -> Decorator:
    return seconds_option("--max-wait", default, "The longest that a post waits for its batch to close, or `inf`.")


def seconds_option(flag: str, default: float, help: str) -> Decorator:
    return option(flag, type=float, default=default, metavar="SECONDS", help=help)


def log_options(command: Command) -> Command:
    """Adds --log-level and --log-format, and sets up logging before the command runs."""

    @option("--log-level", type=click.Choice(LEVELS, case_sensitive=False), default="info", help="The least to log.")
    @option("--log-format", type=click.Choice(FORMATS), default="auto", help="`auto` is JSON unless on a terminal.")
    @functools.wraps(command)
    def call(log_level: str, log_format: str, **values: Any) -> Any:
        configure_logging(log_level, log_format)
        return command(**values)

    return call
