"""The poller's metrics and probes. docs/polling.md explains each."""

import contextlib
import logging
from collections.abc import AsyncIterator, Callable

from aiohttp import web
from prometheus_client import (
    CONTENT_TYPE_PLAIN_0_0_4,
    CollectorRegistry,
    Counter,
    Gauge,
    ProcessCollector,
    generate_latest,
)

from kugiri.listening import listening

log = logging.getLogger(__name__)

POLL_OUTCOMES = ("read", "not_modified", "failed")
PAGE_OUTCOMES = ("used", "no_longer_than_entry", "failed_for_now", "failed")


class PollerMetrics:
    def __init__(self, is_ready: Callable[[], bool]) -> None:
        self.is_ready = is_ready
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        feed = ("feed", "number")
        Gauge("kugiri_poller_ready", "1 unless it waits for Kafka.", registry=registry).set_function(is_ready)
        self.polls = Counter("kugiri_poller_polls", "Requests for feeds.", ["outcome"], registry=registry)
        self.pages = Counter("kugiri_poller_pages", "Entries whose page was wanted.", ["outcome"], registry=registry)
        self.sent = Counter("kugiri_poller_entries_sent", "Entries that Kafka confirmed.", feed, registry=registry)
        self.failing = Gauge(
            "kugiri_poller_feed_failing_seconds", "For how long a feed has failed.", feed, registry=registry
        )
        self.gone = Gauge("kugiri_poller_feed_gone", "1 if its server answered 410.", feed, registry=registry)
        for counter, outcomes in ((self.polls, POLL_OUTCOMES), (self.pages, PAGE_OUTCOMES)):
            for outcome in outcomes:
                counter.labels(outcome)


@contextlib.asynccontextmanager
async def serving(metrics: PollerMetrics, host: str, port: int) -> AsyncIterator[None]:
    """It answers from the loop that follows the feeds, so /healthz falls silent if that loop hangs."""

    async def healthz(_: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def readyz(_: web.Request) -> web.Response:
        return web.Response(text="ok\n") if metrics.is_ready() else web.Response(status=503, text="waiting for Kafka\n")

    async def scrape(_: web.Request) -> web.Response:
        return web.Response(body=generate_latest(metrics.registry), headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})

    app = web.Application()
    app.add_routes([web.get("/healthz", healthz), web.get("/readyz", readyz), web.get("/metrics", scrape)])
    async with listening(app, host, port, shutdown_timeout=1) as port:
        log.info("serving probes and metrics", extra={"host": host, "port": port})
        yield
