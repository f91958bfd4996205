"""A long run with faults, on Apache Kafka and Redis: python -m bench.soak CORPUS... [--posts N] [--faults N]

It exits 1 unless each post's last answer is that of its newest message, nothing that a deleted post taught is left in
Redis, every other post is learned exactly once, and the workers' memory is flat.
"""

import argparse
import itertools
import logging
import random
import statistics
import sys
import threading
import time
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import msgspec
import psutil
import redis
from confluent_kafka import OFFSET_BEGINNING, Consumer, Message, Producer, TopicPartition

from bench.daemon_speed import read_texts
from kugiri.concepts.store.keyspace import PREFIX
from kugiri.concepts.store.records import posts_in, tag_of
from kugiri.demo.embedded.processes import Processes
from kugiri.kafka.topics import ensure_topics
from kugiri.logs import configure_logging
from tests.support.apache_kafka import ApacheKafka
from tests.support.rig import Rig, Worker
from tests.support.servers import RedisServer
from tests.support.waiting import wait_until

MEMORY_LIMIT_MB = 1000
MEMORY_GROWTH_LIMIT = 1.1
PARTITIONS = 6
CHUNK = 250
BACKLOG = 12_000
PATIENCE = 600
SHORT_CHARS = 60
WHOLE_EVERY = 100
HUGE_EVERY, HUGE_CHARS = 50_000, 200_000
EDITS_A_CHUNK, DELETIONS_A_CHUNK = 10, 10
DELETED = 1 << 30  # as a revision, it comes after every edit
QUIET = {"logger": logging.getLogger("librdkafka"), "log_level": 0, "reconnect.backoff.max.ms": 500}


def make_text(texts: Sequence[str], number: int, revision: int, chance: random.Random) -> str:
    """Most are short stretches of the corpus. Each is a text of its own, with a word never seen before."""
    text = chance.choice(texts)
    if number % HUGE_EVERY == HUGE_EVERY // 2:
        text = "".join(chance.choices(texts, k=1000))[:HUGE_CHARS]
    elif number % WHOLE_EVERY:
        start = chance.randrange(max(1, len(text) - SHORT_CHARS))
        text = text[start : start + SHORT_CHARS]
    word = "".join(chance.choices("カキクケコサシスセソタチツテトパピプペポラリルレロ", k=7))
    return f"{number}番目の記事の第{revision}版では{word}を紹介する。{text}"


class Feed:
    """New posts go to the partitions that Java's clients choose. Half of the changes go to librdkafka's own."""

    def __init__(self, rig: Rig, texts: Sequence[str], seed: int) -> None:
        self._topic, self._texts, self._chance = rig.input, texts, random.Random(seed)
        # One request at a time keeps the order. An idempotent producer can fail for good among so many faults.
        settings = {**QUIET, "bootstrap.servers": rig.kafka.broker, "max.in.flight": 1, "message.timeout.ms": 0}
        self._producers = [Producer({**settings, "partitioner": "murmur2_random"}), Producer(settings)]
        self.revisions: list[int] = []  # each post's newest
        self.checksums: dict[tuple[int, int], int] = {}  # of the text of each post and revision
        self.messages: Counter[str] = Counter()
        self.ends: dict[int, int] = {}  # of the partitions, which may hold a retried message twice

    def send_chunk(self, count: int) -> None:
        """New posts, and changes to recent ones, which the workers may not have answered yet."""
        recent = range(max(0, len(self.revisions) - self._chance.choice([CHUNK, BACKLOG])), len(self.revisions))
        for place, number in enumerate(
            self._chance.sample(recent, min(len(recent), EDITS_A_CHUNK + DELETIONS_A_CHUNK))
        ):
            if self.revisions[number] != DELETED:
                self.revisions[number] = self.revisions[number] + 1 if place < EDITS_A_CHUNK else DELETED
                self._send(self._chance.choice(self._producers), number)
        for _ in range(count):
            self.revisions.append(0)
            self._send(self._producers[0], len(self.revisions) - 1)
        if any(producer.flush(PATIENCE) for producer in self._producers) or self.messages["failures"]:
            sys.exit("the broker did not take the posts")
        time.sleep(0.002)  # so that a post's next message has a later timestamp

    def _send(self, producer: Producer, number: int) -> None:
        revision, value = self.revisions[number], None
        if revision != DELETED:
            text = make_text(self._texts, number, revision, self._chance)
            self.checksums[number, revision] = zlib.crc32(text.encode())
            value = msgspec.json.encode({"text": text, "meta": revision})
        self.messages["deletions" if value is None else "edits" if revision else "posts"] += 1
        producer.produce(self._topic, value, str(number), on_delivery=self._note)

    def _note(self, error: object, message: Message) -> None:
        if error:
            self.messages["failures"] += 1
        else:
            self.ends[message.partition()] = message.offset() + 1


class Faults:
    """Each method causes one fault and ends it. Those of workers, Redis and the broker overlap, in three threads.

    The first worker is never ended, so that its memory tells a story.
    """

    def __init__(self, rig: Rig, broker: ApacheKafka, store: RedisServer, count: int, seed: int) -> None:
        self._rig, self._broker, self._redis, self._chance = rig, broker, store, random.Random(seed)
        self.survivor, self.other = self._start(), self._start()
        kinds = [name for name in vars(Faults) if name.startswith(("worker_", "redis_", "broker_"))]
        rounds = (self._chance.sample(kinds, len(kinds)) for _ in itertools.count())
        self._plan = list(itertools.islice(itertools.chain.from_iterable(rounds), count))
        self.round_size = len(kinds)  # a round has one of each, and its three threads start together
        self.done: Counter[str] = Counter()

    def cause_all(self, victim: str, progress: Callable[[], float]) -> None:
        for place, kind in enumerate(self._plan):
            if kind.startswith(victim):
                due = (place - place % self.round_size) / len(self._plan)
                wait_until(lambda: progress() > due, "the posts", PATIENCE)  # noqa: B023
                getattr(self, kind)()
                self.done[kind] += 1

    def worker_killed(self) -> None:
        self._working().kill()
        self.other = self._start()

    def worker_killed_while_joining(self) -> None:
        joining = self._start()
        self._pause(1, 5)
        joining.kill()

    def worker_terminated(self) -> None:
        if status := self._working().stop():
            raise RuntimeError(f"SIGTERM gave status {status}:\n{self.other.log}")
        self.other = self._start()

    def worker_frozen_past_its_session(self) -> None:
        process = psutil.Process(self._working().process.pid)
        process.suspend()
        self._pause(4, 6)
        process.resume()
        self._pause(1, 2)

    def redis_killed(self) -> None:
        self._redis.kill()
        self._pause(0, 1)
        self._redis.start()
        wait_until(self._redis_has_loaded, "Redis to load", PATIENCE)

    def redis_full(self) -> None:
        self._redis.client.config_set("maxmemory", 1)
        self._pause(0.5, 2)
        self._redis.client.config_set("maxmemory", 0)

    def redis_frozen(self) -> None:
        self._redis.freeze()
        self._pause(0.5, 3)
        self._redis.thaw()

    def broker_killed(self) -> None:
        self._broker.kill()
        self._broker.start()

    def broker_unreachable(self) -> None:
        self._broker.proxy.down()
        self._pause(0.5, 3)
        self._broker.proxy.up()

    def broker_frozen(self) -> None:
        self._broker.freeze()
        self._pause(0.5, 4)
        self._broker.thaw()

    def _redis_has_loaded(self) -> bool:
        if self._redis.process.poll() is not None:
            self._redis.start()
        with suppress(redis.ConnectionError):
            return not self._redis.client.info("persistence")["loading"]
        return False

    def _working(self) -> Worker:
        self.other.wait_ready()
        self._pause(0, 1)
        return self.other

    def _start(self) -> Worker:
        return self._rig.start_worker("--max-wait", "1")

    def _pause(self, least: float, most: float) -> None:
        time.sleep(self._chance.uniform(least, most))


class Audit:
    """Reads the answers with a client that is not the workers'."""

    def __init__(self, rig: Rig, feed: Feed) -> None:
        self._rig, self._feed = rig, feed
        self._consumer = Consumer({**QUIET, "bootstrap.servers": rig.kafka.broker, "group.id": "audit"})
        topics = rig.output, rig.dead_letters
        self._consumer.assign([TopicPartition(t, n, OFFSET_BEGINNING) for t in topics for n in range(PARTITIONS)])
        self.last: dict[int, int] = {}  # the revision of each post's latest answer
        self._event_ids: dict[tuple[int, int], int] = {}
        self.found: Counter[str] = Counter()
        self.peak_mb = 0.0
        self._survivor_mb: list[tuple[int, float]] = []  # by posts answered

    def update(self, seconds: float = 0.05) -> int:
        """Gives how many messages it read."""
        messages = [message for message in self._consumer.consume(5000, seconds) if not message.error()]
        for message in messages:
            if message.topic() == self._rig.dead_letters:
                self.found["dead letters"] += 1
            else:
                self._note(int(message.key()), message.value() and msgspec.json.decode(message.value()))
        if self._rig.workers[0].process.poll() is not None:
            sys.exit(f"the first worker ended:\n{self._rig.workers[0].log}")
        sizes = [_megabytes(worker) for worker in self._rig.workers if worker.process.returncode is None]
        self.peak_mb = max(self.peak_mb, *sizes)
        self._survivor_mb.append((len(self.last), sizes[0]))
        return len(messages)

    def memory_by_fifth(self, posts: int) -> list[int]:
        fifths = itertools.groupby(self._survivor_mb, lambda sample: min(4, sample[0] * 5 // posts))
        return [round(statistics.median(size for _, size in samples)) for _, samples in fifths]

    def _note(self, number: int, event: dict | None) -> None:
        revision = event["meta"] if event else DELETED
        self.found["older answers after a newer one"] += revision < self.last.get(number, 0)
        self.last[number] = revision
        if event:
            text = "".join(segment["text"] for segment in event["segments"])
            self.found["wrong texts"] += zlib.crc32(text.encode()) != self._feed.checksums[number, revision]
            self.found["duplicates"] += (number, revision) in self._event_ids
            first = self._event_ids.setdefault((number, revision), hash(event["id"]))
            self.found["duplicates with another id"] += first != hash(event["id"])


def _megabytes(worker: Worker) -> float:
    with suppress(psutil.Error):
        return psutil.Process(worker.process.pid).memory_info().rss / 1e6
    return 0


def _contexts_of(posts: Sequence[int], client: redis.Redis) -> int:
    tags = {tag_of(str(number)) for number in posts}
    return sum(
        tag in tags for _, record in client.hscan_iter(PREFIX + "records", count=1000) for tag in posts_in(record)
    )


def _drive(feed: Feed, faults: Faults, audit: Audit, posts: int, fault_count: int) -> None:
    """Posts and faults keep pace with each other, so that every fault meets a busy worker."""
    started, stopped = time.monotonic(), threading.Event()

    def progress() -> float:
        if stopped.is_set():
            raise RuntimeError("the run has stopped")
        return len(audit.last) / posts

    def may_send() -> bool:
        audit.update(0)
        for lane in lanes:
            if lane.done():
                lane.result()
        sent = len(feed.revisions)
        return (
            sent - len(audit.last) < BACKLOG
            and sent / posts * fault_count <= faults.done.total() + 2 * faults.round_size
        )

    with ThreadPoolExecutor() as pool:
        lanes = [pool.submit(faults.cause_all, victim, progress) for victim in ("worker", "redis", "broker")]
        try:
            while len(feed.revisions) < posts:
                wait_until(may_send, "the workers to go on", PATIENCE)
                feed.send_chunk(min(CHUNK, posts - len(feed.revisions)))
                if len(feed.revisions) % 10_000 == 0:
                    state = f"{len(audit.last):9,} answered, {faults.done.total():3} faults, {audit.peak_mb:.0f} MB"
                    print(f"{time.monotonic() - started:5.0f} s {state}", file=sys.stderr)
            while not all(lane.done() for lane in lanes):
                audit.update()
            for lane in lanes:
                lane.result()
        finally:
            stopped.set()


def soak(texts: Sequence[str], posts: int, fault_count: int, seed: int) -> bool:
    started = time.monotonic()
    with Processes() as processes:
        broker = ApacheKafka(processes, {"log.segment.bytes": 32 << 20}, relayed=True, durable=True)
        store = RedisServer(processes, durable=True)
        with Rig(processes, broker.address, store.url, partitions=PARTITIONS) as rig:
            rig.run(ensure_topics(rig.kafka, rig.topics, PARTITIONS))
            feed = Feed(rig, texts, seed)
            faults, audit = Faults(rig, broker, store, fault_count, seed), Audit(rig, feed)
            _drive(feed, faults, audit, posts, fault_count)
            wait_until(lambda: not audit.update(1) and rig.committed() >= sum(feed.ends.values()), "the end", PATIENCE)
            wait_until(lambda: not audit.update(5), "the last answer")
            stats, restarts = rig.store_stats(), [worker.log.count('"restarting') for worker in rig.workers]
            deleted = [number for number, revision in enumerate(feed.revisions) if revision == DELETED]
            left_in_redis = _contexts_of(deleted, store.client)

    wrong = [number for number, revision in enumerate(feed.revisions) if audit.last.get(number) != revision]
    back = sum(feed.revisions[number] == DELETED and number in audit.last for number in wrong)
    failures = {
        "lost, or left at an older edit": len(wrong) - back,
        "back from deletion": back,
        "contexts of deleted posts in Redis": left_in_redis,
        "posts learned, less those that are not deleted": stats.posts - (posts - len(deleted)),
        **{name: audit.found.pop(name, 0) for name in ("dead letters", "wrong texts", "duplicates with another id")},
    }
    memory = audit.memory_by_fifth(posts)
    print(f"{dict(feed.messages)} and {faults.done.total()} faults in {time.monotonic() - started:.0f} s")
    for name, count in {**faults.done, **failures, **audit.found}.items():
        print(f"{name}: {count:,}")
    print(f"self-restarts: {sum(restarts)}, of which the first worker's: {restarts[0]}")
    print(f"the store: {stats.words:,} words in {stats.bytes / 1e6:.0f} MB")
    print(f"resident MB: highest sample {audit.peak_mb:.0f}, first worker's median by fifth of the run {memory}")
    is_flat = audit.peak_mb < MEMORY_LIMIT_MB and memory[-1] <= memory[1] * MEMORY_GROWTH_LIMIT
    return is_flat and not any(failures.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", nargs="+")
    parser.add_argument("--posts", type=int, default=1_000_000)
    parser.add_argument("--faults", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    configure_logging("warning")  # or our own Kafka clients report each retry
    sys.exit(not soak(read_texts(given.corpus), given.posts, given.faults, given.seed))
