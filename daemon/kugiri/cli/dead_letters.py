"""`kugiri dead-letters`"""

import asyncio
import json

import click

from kugiri.cli.connection import dead_letter_topic_option, kafka_options
from kugiri.cli.options import option
from kugiri.kafka.clients import Kafka
from kugiri.kafka.dead_letters import DeadLetter, DeadLetters
from kugiri.kafka.topics import ensure_topics
from kugiri.logs import configure_logging
from kugiri.terminal import one_line


@click.command()
@click.argument("action", type=click.Choice(["list", "resend"]), default="list")
@click.option("--to", metavar="TOPIC", help="Resend to this topic, in place of each one's origin.")
@click.option("--reason", "reasons", multiple=True, help="Only those with this reason. May be repeated.")
@click.option("--all", "include_resent", is_flag=True, help="Also those that have been resent before.")
@option("--json", "as_json", is_flag=True, help="Print one JSON object a line, with the message as `value`.")
@kafka_options
@dead_letter_topic_option
def dead_letters(
    action: str,
    to: str | None,
    reasons: tuple[str, ...],
    include_resent: bool,
    as_json: bool,
    kafka: Kafka,
    dead_letter_topic: str,
) -> None:
    """List the messages that got no event, or send them again.

    One that fails again comes back as a new dead letter.
    """
    resend = action == "resend"
    if to and not resend:
        raise click.UsageError("--to goes with `resend`")
    configure_logging("warning")

    async def go() -> bool:
        count = failed = 0
        if to:
            await ensure_topics(kafka, [to])
        async with DeadLetters(kafka, dead_letter_topic) as topic:
            async for found in topic.read(reasons):
                letters = [letter for letter in found if include_resent or not letter.resent]
                for letter in letters:
                    click.echo(_as_json(letter) if as_json else _as_line(letter))
                count += len(letters)
                for letter in await topic.resend(letters, to) if resend else []:
                    failed += 1
                    click.echo(f"not resent, being too large or of unknown origin: {_as_line(letter)}", err=True)
        click.echo(f"Resent {count - failed:,}." if resend else f"{count:,} dead letter{'s' * (count != 1)}.", err=True)
        return not failed

    if not asyncio.run(go()):
        raise click.exceptions.Exit(1)


def _as_line(letter: DeadLetter) -> str:
    fields = letter.fields()
    key = "" if fields["key"] is None else f" key={fields['key'][:80]}"
    line = "{time} {reason} {topic}/{partition}/{offset}".format(**fields)
    return one_line(f"{line}{key}{' (resent)' * letter.resent}: {fields['error']}")


def _as_json(letter: DeadLetter) -> str:
    value = letter.record.value
    return json.dumps({**letter.fields(), "value": None if value is None else value.decode(errors="backslashreplace")})
