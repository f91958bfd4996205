"""`kugiri watch`"""

import asyncio
import contextlib
import hashlib
import signal
from collections.abc import Sequence

import click

from kugiri.cli.connection import kafka_options, log_options, output_topic_option
from kugiri.cli.options import model_option, option, redis_option, secret_option
from kugiri.cli.printing.passages import describe_passage, print_json_lines
from kugiri.cli.questions import source_option, utf_8
from kugiri.kafka.clients import Kafka
from kugiri.watch.consumer import WatchConsumer
from kugiri.watch.destinations import Deliver, MatchTopic, Webhook
from kugiri.watch.watcher import Match, Watcher


@click.command(short_help="Report each new passage that is about a query.")
@click.argument("queries", type=utf_8, nargs=-1, required=True, metavar="QUERY...")
@secret_option("--webhook", metavar="URL", help="POST each match here. A Slack webhook works as it is.")
@option("--match-topic", metavar="TOPIC", help="Write each match to this topic.")
@option("--json", "as_json", is_flag=True, help="Print one match a line, even with a webhook or a topic.")
@source_option
@click.option(
    "--group",
    envvar="KUGIRI_WATCH_GROUP",  # KUGIRI_GROUP is the workers'
    show_envvar=True,
    show_default="one for these queries and destinations",
    help="The consumer group, which remembers how far the watch has read.",
)
@option("--lookback", type=float, default=1, metavar="HOURS", help="How long ago a new group starts, or `inf`.")
@click.option("--once", is_flag=True, help="Exit after the events that are there now.")
@kafka_options
@output_topic_option
@model_option
@redis_option(None)
@log_options
def watch(
    queries: tuple[str, ...],
    webhook: str | None,
    match_topic: str | None,
    as_json: bool,
    sources: tuple[str, ...],
    group: str | None,
    lookback: float,
    once: bool,
    kafka: Kafka,
    output_topic: str,
    model: str | None,
    redis: str | None,
) -> None:
    """Follow the events, and report each passage that is about one of the queries.

    Matches go to standard output, unless --webhook or --match-topic is given. Each is delivered at least once.
    """
    if not lookback >= 0:
        raise click.UsageError("--lookback must be 0 or more hours, or inf")
    if match_topic == output_topic:
        raise click.UsageError("--match-topic and --output-topic must differ")

    async def print_matches(matches: Sequence[Match]) -> None:
        try:
            if as_json:
                return print_json_lines(matches)
            click.echo("\n".join(describe_passage(match, f"matches “{match.query}”") for match in matches))
        except OSError as error:  # which the consumer would take for the broker's
            raise click.ClickException(f"cannot write: {error.strerror}") from None

    destinations: list[Deliver] = [print_matches] if as_json or not (webhook or match_topic) else []
    destinations += [MatchTopic(kafka, match_topic).deliver] if match_topic else []
    destinations += [Webhook(webhook).deliver] if webhook else []
    watcher = Watcher(*queries, source=sources, model=model, redis=redis)
    # Members of one group share the events out, so two watches that differ must not be in the same one.
    identity = repr((output_topic, sorted(watcher.queries), sorted(sources), webhook, match_topic))
    group = group or f"kugiri-watch-{hashlib.sha256(identity.encode()).hexdigest()[:12]}"
    asyncio.run(_until_stopped(WatchConsumer(kafka, output_topic, group, lookback * 3600, watcher, destinations), once))


async def _until_stopped(consumer: WatchConsumer, once: bool) -> None:
    running = asyncio.create_task(consumer.run(once=once))
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, running.cancel)
    with contextlib.suppress(asyncio.CancelledError):
        await running
