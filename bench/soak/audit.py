"""What came out of the long run: the answers, what Redis holds, and what the workers said of themselves."""

import itertools
import signal
import statistics
import sys
import time
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

import msgspec
import psutil
import redis
from confluent_kafka import OFFSET_BEGINNING, Consumer, Message, TopicPartition

from bench.soak.feed import DELETED, PARTITIONS, QUIET, Feed, clock, describe
from kugiri.concepts.store.contract import BLANK
from kugiri.concepts.store.keyspace import PREFIX
from kugiri.concepts.store.records import posts_in, tag_of
from kugiri.kafka.messages import REASON
from tests.support.rig import Rig, Worker

SILENT_SECONDS = 60


class Audit:
    """Reads the answers with a client that is not the workers'."""

    def __init__(self, rig: Rig, feed: Feed) -> None:
        self._rig, self._feed = rig, feed
        self._next = dict.fromkeys(
            itertools.product((rig.output, rig.dead_letters), range(PARTITIONS)), OFFSET_BEGINNING
        )
        self._consumer, self._heard_at = self._connect(), time.monotonic()
        self.last: dict[int, int] = {}  # the revision of each post's latest answer
        self.places: dict[int, str] = defaultdict(str)  # where and when each post's answers were put
        self._event_ids: dict[tuple[int, int], int] = {}
        self.found: Counter[str] = Counter()
        self._wrong: dict[str, list[int]] = {"dead letters": [], "wrong texts": [], "duplicates with another id": []}
        self.peak_mb = 0.0
        self._survivor_mb: list[tuple[int, float]] = []  # by posts answered

    def update(self, seconds: float = 0.05) -> int:
        """Gives how many messages it read."""
        messages = self._read(seconds)
        for message in messages:
            if message.topic() == self._rig.dead_letters:
                self._wrong["dead letters"].append(int(message.key()))
                self.places[int(message.key())] += f" dead letter: {dict(message.headers())[REASON].decode()}"
            else:
                self._note(message)
        if self._rig.workers[0].process.poll() is not None:
            sys.exit(f"the first worker ended:\n{self._rig.workers[0].log}")
        sizes = [_megabytes(worker) for worker in self._rig.workers if worker.process.returncode is None]
        self.peak_mb = max(self.peak_mb, *sizes)
        self._survivor_mb.append((len(self.last), sizes[0]))
        return len(messages)

    def _connect(self) -> Consumer:
        consumer = Consumer({**QUIET, "bootstrap.servers": self._rig.kafka.broker, "group.id": "audit"})
        consumer.assign([TopicPartition(*partition, offset) for partition, offset in self._next.items()])
        return consumer

    def _read(self, seconds: float) -> list[Message]:
        """After a long silence it reads on with a new client. If the silence lasts, it is the workers'."""
        messages = [message for message in self._consumer.consume(5000, seconds) if not message.error()]
        self._next.update({(each.topic(), each.partition()): each.offset() + 1 for each in messages})
        if messages:
            self._heard_at = time.monotonic()
        elif time.monotonic() - self._heard_at > SILENT_SECONDS:
            print(f"{clock(time.time())} no answer for {SILENT_SECONDS} s: trying a new client", file=sys.stderr)
            self._consumer.close()
            self._consumer, self._heard_at = self._connect(), time.monotonic()
        return messages

    def memory_by_fifth(self, posts: int) -> list[int]:
        fifths = itertools.groupby(self._survivor_mb, lambda sample: min(4, sample[0] * 5 // posts))
        return [round(statistics.median(size for _, size in samples)) for _, samples in fifths]

    def wrong_answers(self) -> dict[str, list[int]]:
        """The posts of each kind of failure."""
        revisions = self._feed.revisions
        stale = [number for number, revision in enumerate(revisions) if self.last.get(number) != revision]
        back = {number for number in stale if revisions[number] == DELETED and number in self.last}
        lost = [number for number in stale if number not in back]
        return {"lost, or left at an older edit": lost, "back from deletion": sorted(back), **self._wrong}

    def _note(self, message: Message) -> None:
        number, event = int(message.key()), message.value() and msgspec.json.decode(message.value())
        revision = event["meta"] if event else DELETED
        self.found["older answers after a newer one"] += revision < self.last.get(number, 0)
        self.found["duplicate tombstones"] += revision == DELETED == self.last.get(number)
        self.last[number] = revision
        self.places[number] += f" {describe(revision, message)}"
        if event:
            text = "".join(segment["text"] for segment in event["segments"])
            if zlib.crc32(text.encode()) != self._feed.checksums[number, revision]:
                self._wrong["wrong texts"].append(number)
            self.found["duplicate events"] += (number, revision) in self._event_ids
            if self._event_ids.setdefault((number, revision), hash(event["id"])) != hash(event["id"]):
                self._wrong["duplicates with another id"].append(number)


def wrong_lessons(feed: Feed, client: redis.Redis) -> dict[str, list[int]]:
    """The posts of each kind of failure. Redis must have learned each post's newest text, and no other."""
    numbers = {tag_of(str(number)): number for number in range(len(feed.revisions))}
    deleted = {number for number, digest in feed.digests.items() if digest == BLANK}
    learned = {
        (numbers[bucket[at + 8 : at + 16]], bucket[at : at + 8])
        for _, bucket in client.hscan_iter(PREFIX + "texts", count=1000)
        for at in range(0, len(bucket), 16)
    }
    extra = {number for number, digest in learned if digest != feed.digests[number]}
    records = client.hscan_iter(PREFIX + "records", count=1000)
    with_contexts = {numbers[tag] for _, record in records for tag in posts_in(record)}
    return {
        "deleted, with contexts in Redis": sorted(with_contexts & deleted),
        "deleted, and still learned": sorted(extra & deleted),
        "learned with an older text": sorted(extra - deleted),
        "not learned": sorted({number for number, _ in feed.digests.items() - learned} - deleted),
    }


def own_endings(workers: Sequence[Worker]) -> Iterator[str]:
    """Each time that a worker restarted itself or gave up, in its own words, with the stack of any error before."""
    for number, worker in enumerate(workers):
        stack = ""
        for line in worker.log.splitlines():
            with suppress(msgspec.DecodeError):
                entry = msgspec.json.decode(line, type=dict)
                stack = entry.get("exception", stack)
                if entry["event"].startswith(("restarting:", "stopping:")):
                    yield f"worker {number} at {entry['timestamp']}: {entry['event']}\n{stack}".rstrip()
                    stack = ""


def exited(workers: Sequence[Worker]) -> list[str]:
    """The workers that ended other than by the run's SIGTERM or SIGKILL, each with the end of its log."""
    return [
        f"worker {number} exited with status {status}:\n{worker.log[-2000:]}"
        for number, worker in enumerate(workers)
        if (status := worker.process.poll()) not in (None, 0, -signal.SIGKILL)
    ]


def _megabytes(worker: Worker) -> float:
    with suppress(psutil.Error):
        return psutil.Process(worker.process.pid).memory_info().rss / 1e6
    return 0
