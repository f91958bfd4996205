"""A running `kugiri dashboard`, and made-up events for it to show."""

import asyncio
import contextlib
import json
import time
import urllib.error
import urllib.request
import uuid
from concurrent.futures import ThreadPoolExecutor

from aiokafka.admin import AIOKafkaAdminClient

from kugiri.demo.embedded.processes import LOOPBACK, free_port, is_listening
from kugiri.events import Boundary, Event, Segment
from kugiri.kafka.clients import BrokerError, Kafka
from kugiri.kafka.messages import ERROR, ORIGIN_OFFSET, ORIGIN_PARTITION, ORIGIN_TOPIC, POSTED_AT, REASON, Outgoing
from kugiri.kafka.metadata import read_cluster
from kugiri.kafka.sending import Sender
from kugiri.kafka.topics import ensure_topics
from tests.support.rig import KUGIRI, wait_until

DINNER = ("肉じゃがを鍋で煮た。", ["肉じゃが", "鍋"])
BASEBALL = ("投手が好投した。", ["投手", "好投"])


def make_event(post_id, *parts, **fields):
    """Each part is a segment's text and keywords. The id depends on the arguments, as a real one does."""
    segments, end = [], 0
    for text, keywords in parts or (DINNER, BASEBALL):
        segments.append(Segment(end, end + len(text), keywords, text))
        end += len(text)
    defaults = {
        "schema": 1,
        "id": uuid.uuid5(uuid.NAMESPACE_OID, repr((post_id, parts, fields))).hex,
        "title": post_id,
        **dict.fromkeys(["url", "source", "published_at", "meta"]),
        "processed_at": "2027-01-02T00:00:00Z",
        "model": "test",
        "method": "auto",
        "sentences": len(segments),
        "boundaries": [Boundary(segment.start, index, 0.87) for index, segment in enumerate(segments) if index],
        "segments": segments,
        "new_words": [],
    }
    return Event(post_id=post_id, **(defaults | fields))


def dead_letter_headers(reason, offset, error="the message is not JSON"):
    notes = {REASON: reason, ERROR: error, ORIGIN_TOPIC: "posts", ORIGIN_PARTITION: "0", ORIGIN_OFFSET: str(offset)}
    return [(name, value.encode()) for name, value in notes.items()]


def run_beside(coroutine):
    """In another thread, since Playwright keeps an event loop running in this one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()


class Topics:
    """An output and a dead-letter topic. Unless `topics` are given, they do not exist until `create_topics`."""

    def __init__(self, broker, topics=None):
        self.kafka = Kafka(broker=broker)
        self.topic, self.dead_topic = topics or (uuid.uuid4().hex, uuid.uuid4().hex)

    def create_topics(self):
        run_beside(ensure_topics(self.kafka, [self.topic, self.dead_topic], 3))
        return self

    def remake_topic(self):
        async def delete():
            async with self.kafka.started(AIOKafkaAdminClient) as admin:
                await admin.delete_topics([self.topic])

        async def is_gone():
            with contextlib.closing(await self.kafka.connect()) as line:
                return not (await read_cluster(line, [self.topic])).topics[self.topic].leaders

        def create():
            with contextlib.suppress(BrokerError):  # it may still be on its way out
                return self.create_topics()

        run_beside(delete())
        wait_until(lambda: run_beside(is_gone()), "the topic to go")
        return wait_until(create, "the new topic")

    def send(self, *messages):
        async def send():
            async with Sender(self.kafka) as sender:
                assert not await sender.send(messages)

        run_beside(send())

    def publish(self, *events, delay=2.0):
        headers = [(POSTED_AT, b"%d" % ((time.time() - delay) * 1000))]
        self.send(*(Outgoing(self.topic, event.post_id.encode(), event.to_json(), headers) for event in events))

    def delete(self, post_id):
        self.send(Outgoing(self.topic, post_id.encode(), None))


class Dashboard(Topics):
    def __init__(self, processes, broker, redis_url, *arguments, topics=None):
        super().__init__(broker, topics)
        self._processes, self.port = processes, free_port()
        self.url = f"http://{LOOPBACK}:{self.port}"
        self.log = processes.folder / f"{self.topic}.log"
        self.command = [*KUGIRI, "dashboard", "--broker", broker, "--redis", redis_url]
        self.command += ["--output-topic", self.topic, "--dead-letter-topic", self.dead_topic]
        self.command += ["--input-topic", f"{self.topic}.posts", "--web-port", str(self.port), *arguments]

    def stop(self):
        self.process.terminate()
        assert self.process.wait(30) == 0

    def start(self):
        with self.log.open("ab") as log:
            self.process = self._processes.start(self.command, stderr=log)
        wait_until(lambda: self.process.poll() is not None or is_listening(self.port), "the dashboard")
        assert self.process.poll() is None, self.log.read_text()
        return self

    def request(self, path, body=None, **headers):
        """The status, the body (decoded if it is JSON) and the headers."""
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            response = opener.open(urllib.request.Request(self.url + path, data, headers), timeout=120)
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            is_json = response.headers.get_content_type() == "application/json"
            return response.status, json.load(response) if is_json else response.read(), response.headers

    def answer_when(self, path, condition):
        """The answer of `/api/PATH`, once it meets the condition."""
        return wait_until(lambda: condition(answer := self.request(f"/api/{path}")[1]) and answer, f"/api/{path}")

    def wait_for_titles(self, *titles):
        return self.answer_when("posts", lambda answer: {post["title"] for post in answer["posts"]} == {*titles})
