"""The long run's posts, edits and deletions."""

import logging
import random
import sys
import time
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial

import msgspec
from confluent_kafka import Message, Producer

from kugiri.concepts.lessons import text_digest
from kugiri.concepts.store.contract import BLANK
from kugiri.japanese.cleaning import clean
from tests.support.rig import Rig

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


def describe(revision: int, message: Message) -> str:
    """Such as `r0@3:1500,12:00:07`: the revision, the partition and offset, and the time in UTC."""
    name = "deleted" if revision == DELETED else f"r{revision}"
    return f"{name}@{message.partition()}:{message.offset()},{clock(message.timestamp()[1] / 1000)}"


def clock(seconds: float) -> str:
    return time.strftime("%H:%M:%S", time.gmtime(seconds))


class Feed:
    """New posts go to the partitions that Java's clients choose. Half of the changes go to librdkafka's own."""

    def __init__(self, rig: Rig, texts: Sequence[str], seed: int) -> None:
        self._topic, self._texts, self._chance = rig.input, texts, random.Random(seed)
        # One request at a time keeps the order. An idempotent producer can fail for good among so many faults.
        settings = {**QUIET, "bootstrap.servers": rig.kafka.broker, "max.in.flight": 1, "message.timeout.ms": 0}
        self._producers = [Producer({**settings, "partitioner": "murmur2_random"}), Producer(settings)]
        self.revisions: list[int] = []  # each post's newest
        self.checksums: dict[tuple[int, int], int] = {}  # of the text of each post and revision
        self.digests: dict[int, bytes] = {}  # by which the store knows each post's newest text
        self.places: dict[int, str] = defaultdict(str)  # where and when each post's messages were put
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
        self.digests[number] = BLANK
        if revision != DELETED:
            text = make_text(self._texts, number, revision, self._chance)
            self.checksums[number, revision] = zlib.crc32(text.encode())
            self.digests[number] = text_digest(clean(text).text)
            value = msgspec.json.encode({"text": text, "meta": revision})
        self.messages["deletions" if value is None else "edits" if revision else "posts"] += 1
        producer.produce(self._topic, value, str(number), on_delivery=partial(self._note, number, revision))

    def _note(self, number: int, revision: int, error: object, message: Message) -> None:
        if error:
            self.messages["failures"] += 1
        else:
            self.ends[message.partition()] = message.offset() + 1
            self.places[number] += f" {describe(revision, message)}"
