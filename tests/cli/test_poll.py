"""The real command, between feeds on loopback and a real broker."""

import asyncio
import re
import subprocess
import sys
import uuid
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from aiokafka import TopicPartition

from kugiri.demo.embedded.processes import free_port
from kugiri.kafka.clients import Kafka
from kugiri.posts.post import parse_post
from tests.support.feeds import FeedServer, drip, item, rss
from tests.support.waiting import wait_until

ROOT = Path(__file__).parents[2]
MANUAL, ALERTS = "docs/polling.md", "deploy/prometheus/poller-alerts.yml"


class Poll:
    def __init__(self, processes, broker, folder):
        self._processes, self._broker, self._folder = processes, broker, folder
        self._topic = f"posts-{uuid.uuid4().hex}"

    def start(self, *arguments):
        settings = ["--broker", self._broker, "--input-topic", self._topic, "--state", self._folder / "state"]
        with (self._folder / "log").open("wb") as log:
            command = [sys.executable, "-m", "kugiri", "poll", *settings, *arguments]
            return self._processes.start(command, stdout=log, stderr=subprocess.STDOUT)

    def once(self, *arguments):
        return self.start("--once", *arguments).wait(60)

    @property
    def log(self):
        return (self._folder / "log").read_text()

    def sent(self):
        """The key and text of everything on the topic."""

        async def read():
            async with Kafka(broker=self._broker).consumer(self._topic) as consumer:
                partitions = [TopicPartition(self._topic, n) for n in consumer.partitions_for_topic(self._topic)]
                messages = []
                while any(
                    [
                        consumer.highwater(p) is None or await consumer.position(p) < consumer.highwater(p)
                        for p in partitions
                    ]
                ):
                    for batch in (await consumer.getmany(timeout_ms=100)).values():
                        messages += batch
                return sorted((message.key.decode(), parse_post(message.value).text) for message in messages)

        return asyncio.run(read())


@pytest.fixture
def server():
    with FeedServer() as server:
        server.pages["/feed"] = rss(item(2, "雪"), item(1, "雨"))
        yield server


FIRST = [("urn:entry:1", "雨"), ("urn:entry:2", "雪")]


def test_each_new_or_edited_entry_is_sent_once_across_restarts(processes, broker, server, tmp_path):
    poll = Poll(processes, broker, tmp_path)
    assert poll.once(server.url("/feed")) == poll.once(server.url("/feed")) == 0
    assert [request.status for request in server.requests] == [200, 304]
    assert poll.sent() == FIRST

    server.pages["/feed"] = rss(item(3, "霰"), item(2, "雪のち晴れ"), item(1, "雨"))
    assert poll.once(server.url("/feed")) == 0
    assert poll.sent() == [*FIRST, ("urn:entry:2", "雪のち晴れ"), ("urn:entry:3", "霰")]


def test_once_reports_a_bad_feed_and_sends_the_others(processes, broker, server, tmp_path):
    urls = [server.url("/gone?token=secret"), server.url("/feed")]
    (opml := tmp_path / "feeds.opml").write_text("".join(f'<outline xmlUrl="{url}"/>' for url in urls))
    poll = Poll(processes, broker, tmp_path)
    assert poll.once(opml) == 1
    assert poll.sent() == FIRST
    assert "HTTP status 404" in poll.log
    assert "secret" not in poll.log


def test_slow_dead_and_busy_feeds_delay_no_other(processes, broker, server, tmp_path):
    server.pages |= {f"/slow/{number}": drip for number in range(20)}
    server.pages["/busy"] = lambda request: request.answer(429, {"Retry-After": "3600"})
    bad = [f"http://127.0.0.1:{free_port()}/", *(server.url(path) for path in server.pages if path != "/feed")]
    poll = Poll(processes, broker, tmp_path)
    process = poll.start("--interval", "0.05", "--timeout", "600", *bad, server.url("/feed"))
    wait_until(lambda: len(server.requests_for("/feed")) > 5)
    process.terminate()
    assert process.wait(20) == 0
    assert poll.sent() == FIRST
    assert len(server.requests_for("/busy")) == 1


def test_an_entry_is_marked_only_after_kafka_confirms(processes, broker_server, server, tmp_path):
    poll = Poll(processes, broker_server.address, tmp_path)

    def as_the_broker_goes_down(request):
        broker_server.proxy.down()
        request.answer(200, {"ETag": '"1"'}, rss(item(2, "雪"), item(1, "雨")).encode())

    feed, server.pages["/feed"] = server.pages["/feed"], as_the_broker_goes_down
    process = poll.start(server.url("/feed"))
    wait_until(lambda: "waiting for Kafka" in poll.log)
    process.kill()
    process.wait()
    server.pages["/feed"] = feed
    assert poll.once(server.url("/feed")) == 1
    assert "cannot connect" in poll.log

    poll.start(server.url("/feed"))
    wait_until(lambda: "waiting for Kafka" in poll.log)
    broker_server.proxy.up()
    wait_until(lambda: "polled" in poll.log)
    assert poll.sent() == FIRST
    assert "If-None-Match" not in server.requests[-1].headers


def test_a_sites_page_gives_the_full_text_of_its_entries(processes, broker, server, tmp_path):
    server.pages["/"] = '<!DOCTYPE html><link rel="alternate" type="application/rss+xml" href="/news">'
    server.pages["/news"] = rss(item(1, "", f"<title>雨</title><link>{server.url('/1')}</link>"))
    server.pages["/1"] = "<html><nav>目次</nav><article>朝から雨が降っていた。</article>"
    poll = Poll(processes, broker, tmp_path)
    assert poll.once("--full-text", "--host-pause", "0.01", server.url("/")) == 0
    assert poll.sent() == [("urn:entry:1", "朝から雨が降っていた。")]


def test_probes_and_metrics_show_a_dead_feed_and_a_lost_broker(processes, broker_server, server, tmp_path):
    port = free_port()

    def get(path):
        try:
            with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}{path}", timeout=30) as answer:
                return answer.read().decode()
        except HTTPError as refusal:
            return str(refusal.code)
        except OSError:
            return ""

    server.pages["/gone?token=secret"] = lambda request: request.answer(410)
    broker_server.proxy.down()
    poll = Poll(processes, broker_server.address, tmp_path)
    process = poll.start("--web-port", str(port), server.url("/feed"), server.url("/gone?token=secret"))
    wait_until(lambda: get("/healthz") == "ok\n")
    assert get("/readyz") == "503"
    broker_server.proxy.up()
    sent = f'kugiri_poller_entries_sent_total{{feed="{server.url("/feed")}",number="1"}} 2.0'
    gone = f'kugiri_poller_feed_gone{{feed="{server.url("/gone")}",number="2"}} 1.0'
    wait_until(lambda: {sent, gone} <= {*get("/metrics").splitlines()})
    assert get("/readyz") == "ok\n"
    served = set(re.findall(r"^kugiri_\w+(?<!_created)\b", get("/metrics"), re.MULTILINE))
    named = [set(re.findall(r"kugiri_poller_\w+", (ROOT / file).read_text())) for file in (MANUAL, ALERTS)]
    assert named[0] == served > named[1]
    process.terminate()
    assert process.wait(20) == 0
