"""Real `kugiri run` processes on topics of their own, and a client that sends posts and collects what comes out."""

import asyncio
import contextlib
import http.client
import json
import os
import sys
import threading
import time
import uuid
from pathlib import Path

import click
import pytest
from aiokafka import TopicPartition
from prometheus_client.parser import text_string_to_metric_families

from kugiri.cli.connection import kafka_options
from kugiri.concepts.store import open_store
from kugiri.demo.embedded.processes import LOOPBACK, Processes, free_port
from kugiri.kafka.messages import Outgoing
from kugiri.kafka.sending import Sender
from kugiri.kafka.topics import ensure_topics
from kugiri.options import Options
from tests.support.waiting import PATIENCE, wait_until

KUGIRI = (sys.executable, "-m", "kugiri")
FAULTY_KUGIRI = (sys.executable, Path(__file__).with_name("faulty_worker.py"))
NEW_WORD = "モチフワリン"
TEACHING = f"米粉と牛乳でパンを焼いた。{NEW_WORD}の生地はバターを加えてよくこね、オーブンで焼く。"


def make_posts(count, prefix="post"):
    """Small posts, each with a text of its own."""
    text = "{}の{}日目。朝は駅前の店でパンを買い、公園で食べた。夜は友人と野球の試合を見に行った。"
    return [{"id": f"{prefix}-{number}", "text": text.format(prefix, number)} for number in range(count)]


async def _cancel_other_tasks():
    for task in asyncio.all_tasks() - {asyncio.current_task()}:
        task.cancel()
    await asyncio.sleep(0.01)


class Worker:
    def __init__(self, processes: Processes, command, environment):
        self.port = free_port()
        self._log = processes.folder / f"worker-{uuid.uuid4().hex}.log"
        with self._log.open("wb") as log:
            self.process = processes.start(
                [*command, "--web-port", str(self.port)], env=environment, stdout=log, stderr=log
            )

    @property
    def log(self):
        return self._log.read_text()

    def get(self, path):
        """Status and body, or (None, "") while nothing listens, or if the worker restarts as it answers."""
        with contextlib.closing(http.client.HTTPConnection(LOOPBACK, self.port, timeout=10)) as connection:
            try:
                connection.request("GET", path)
                answer = connection.getresponse()
                return answer.status, answer.read().decode()
            except (OSError, http.client.HTTPException):
                return None, ""

    def metric(self, name, **labels):
        """The sum of the samples that have these labels."""
        samples = [s for family in text_string_to_metric_families(self.get("/metrics")[1]) for s in family.samples]
        return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())

    def answers(self):
        return sum(self.metric(f"kugiri_{kind}_total") for kind in ("posts", "tombstones", "repeats"))

    def peak_memory(self):
        """Resident, in bytes. Only Linux tells."""
        status = Path(f"/proc/{self.process.pid}/status")
        if not status.exists():
            pytest.skip("needs /proc")
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) << 10

    def wait_ready(self):
        wait_until(lambda: self.process.poll() is not None or self.get("/readyz")[0] == 200, "/readyz")
        assert self.process.poll() is None, self.log
        return self

    def wait_not_ready(self, cause):
        def says_why():
            status, body = self.get("/readyz")
            return status == 503 and cause in body and cause in self.log

        wait_until(says_why, f"/readyz and the log to say {cause!r}")

    def stop(self):
        """Sends SIGTERM, and gives the exit status, which is promised within 20 s."""
        self.process.terminate()
        return self.process.wait(20)

    def kill(self):
        self.process.kill()
        self.process.wait()


class Rig:
    """Use with `with`. `records` and `dead` fill up in the background from the first `send` or `listen` on."""

    def __init__(self, processes: Processes, broker: str, redis_url: str, *connection: str, partitions: int = 4):
        self._processes, self.redis_url, self._partitions = processes, redis_url, partitions
        self.connection = ["--broker", broker, *connection]
        self.kafka = click.command()(kafka_options(lambda kafka: kafka))(self.connection, standalone_mode=False)
        self.group = name = f"kugiri-test-{uuid.uuid4().hex[:8]}"
        self.topics = self.input, self.output, self.dead_letters = f"{name}.posts", f"{name}.segments", f"{name}.dead"
        self.workers, self.records, self.dead = [], [], []
        self.arrived_at = {}  # by key
        self._loop, self._listening = asyncio.new_event_loop(), None
        self._sender, self._open = Sender(self.kafka), contextlib.AsyncExitStack()

    def __enter__(self):
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.run(self._close())
        self.run(_cancel_other_tasks())
        self._loop.call_soon_threadsafe(self._loop.stop)

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(PATIENCE)

    def start_worker(self, *arguments, fault=None, environment=None):
        """With `fault`, see faulty_worker.py."""
        topics = ["--input-topic", self.input, "--output-topic", self.output, "--dead-letter-topic", self.dead_letters]
        session = "6" if os.environ.get("KUGIRI_TEST_BROKER") else "3"  # Apache Kafka's default least is 6
        quick = ["--max-wait", "0.2", "--session-timeout", session, "--partitions", str(self._partitions)]
        program = (*FAULTY_KUGIRI, fault) if fault else KUGIRI
        command = [*program, "run", *self.connection, *topics, "--group", self.group, *quick, *arguments]
        self.workers.append(
            Worker(self._processes, command, {**os.environ, "KUGIRI_REDIS": self.redis_url, **(environment or {})})
        )
        return self.workers[-1]

    def listen(self, afresh=False):
        if afresh:
            self.run(self._close())
        if afresh or not self._listening:
            self.run(self._start_listening())

    def send(self, posts):
        self.send_raw([(post["id"].encode(), json.dumps(post, ensure_ascii=False).encode()) for post in posts])

    def send_raw(self, messages):
        """Each is (key, value) or (key, value, headers)."""
        self.listen()
        assert self.run(self._sender.send([Outgoing(self.input, *message) for message in messages])) == []

    @property
    def events(self):
        return [json.loads(record.value) for record in self.records if record.value is not None]

    def wait_for_events(self, posts):
        """Gives each post's latest event, having checked that its segments join to the text."""
        keys = {post["id"].encode() for post in posts}
        wait_until(lambda: keys <= {record.key for record in self.records}, f"{len(posts)} posts' events")
        latest = {event["post_id"]: event for event in self.events}
        for post in posts:
            assert "".join(segment["text"] for segment in latest[post["id"]]["segments"]) == post["text"]
        return [latest[post["id"]] for post in posts]

    def wait_for_dead(self, count):
        """Gives the dead letters' headers, with their `key` and `value`."""
        wait_until(lambda: len(self.dead) >= count, f"{count} dead letters")
        return [{"key": record.key, "value": record.value, **dict(record.headers)} for record in self.dead]

    def committed(self):
        """How many messages the group has put behind it."""
        return self.run(self._committed())

    def store_stats(self):
        return open_store(self.redis_url, Options.max_words).stats()

    async def _committed(self):
        async with self.kafka.consumer(group_id=self.group) as consumer:
            return sum([await consumer.committed(TopicPartition(self.input, n)) or 0 for n in range(self._partitions)])

    async def _start_listening(self):
        await ensure_topics(self.kafka, self.topics, self._partitions)
        # Connected before we return, since the test's next step may be to take the broker down.
        consumer = await self._open.enter_async_context(self.kafka.consumer(self.output, self.dead_letters))
        self._listening = asyncio.create_task(self._collect(consumer))

    async def _collect(self, consumer):
        while True:
            for partition, records in (await consumer.getmany(timeout_ms=1000)).items():
                self.arrived_at.update((record.key, time.monotonic()) for record in records)
                (self.records if partition.topic == self.output else self.dead).extend(records)

    async def _close(self):
        await self._sender.close()
        if self._listening:
            self._listening.cancel()
        with contextlib.suppress(asyncio.CancelledError):  # aiokafka's stop() can let one of its own out
            await self._open.aclose()
