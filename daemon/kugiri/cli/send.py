"""`kugiri send`"""

import asyncio

import click

from kugiri.cli.connection import input_topic_option, kafka_options
from kugiri.cli.inputs import Inputs, post_format_options
from kugiri.kafka.clients import BrokerError, Kafka
from kugiri.kafka.messages import tombstone
from kugiri.kafka.sending import Sender
from kugiri.kafka.topics import ensure_topics
from kugiri.logs import configure_logging
from kugiri.posts.groups import grouped_live
from kugiri.posts.post import PostFormat, post_from_fields
from kugiri.terminal import printable


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--delete", is_flag=True, help="Take the arguments as posts' ids, and delete those posts.")
@kafka_options
@input_topic_option
@post_format_options
def send(files: tuple[str, ...], delete: bool, kafka: Kafka, input_topic: str, post_format: PostFormat) -> None:
    """Put the posts in files, folders or - (standard input) on the input topic.

    It exits 0 only if every post was read, and confirmed by the broker.
    `kugiri send --delete ID...` sends a tombstone for each id.
    """
    configure_logging("warning")
    if delete:
        asyncio.run(_delete(kafka, input_topic, files))
        click.echo(f"Sent {len(files):,} tombstone{'s' * (len(files) != 1)} to {input_topic}.")
        return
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


async def _delete(kafka: Kafka, topic: str, ids: tuple[str, ...]) -> None:
    if not all(name.strip() for name in ids):
        raise click.UsageError("an id cannot be blank")
    await ensure_topics(kafka, [topic])
    async with Sender(kafka) as sender:
        if await sender.send([tombstone(topic, post_from_fields({"id": name, "text": ""}).id) for name in ids]):
            raise BrokerError(f"an id is too large for {topic}")
