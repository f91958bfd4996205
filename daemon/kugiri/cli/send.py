"""`kugiri send`"""

import asyncio

import click

from kugiri.cli.connection import input_topic_option, kafka_options
from kugiri.cli.inputs import Inputs, post_format_options
from kugiri.kafka.clients import BrokerError, Kafka
from kugiri.kafka.sending import Sender
from kugiri.kafka.topics import ensure_topics
from kugiri.logs import configure_logging
from kugiri.posts.groups import grouped_live
from kugiri.posts.post import PostFormat
from kugiri.terminal import printable


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@kafka_options
@input_topic_option
@post_format_options
def send(files: tuple[str, ...], kafka: Kafka, input_topic: str, post_format: PostFormat) -> None:
    """Put the posts in files, folders or - (standard input) on the input topic.

    It exits 0 only if every post was read, and confirmed by the broker.
    """
    configure_logging("warning")
    inputs, sender = Inputs(files, post_format), Sender(kafka)
    sent = refused = 0
    with asyncio.Runner() as loop:  # it runs only while sending, so Ctrl-C interrupts a wait for input
        loop.run(ensure_topics(kafka, [input_topic]))
        try:
            for group in grouped_live(inputs.posts()):
                too_large = loop.run(sender.send_posts(input_topic, group.posts))
                sent, refused = sent + len(group.posts) - len(too_large), refused + len(too_large)
                for post in too_large:
                    click.echo(printable(f"{post.id}: too large for {input_topic} (max.message.bytes)"), err=True)
        except BrokerError as error:
            raise BrokerError(f"{error}. {sent:,} posts were confirmed; sending them again does no harm") from None
        finally:
            loop.run(sender.close())
    click.echo(f"Sent {sent:,} post{'s' * (sent != 1)} to {input_topic}.")
    inputs.exit_if_failed()
    if refused:
        raise click.exceptions.Exit(1)
