"""A long run with faults, on real processes: python -m bench.soak CORPUS... [--posts 100000] [--faults 56]

It exits 1 unless every post has its event, duplicates share an id, every post is learned exactly once,
and the workers' memory is flat and under 500 MB.
"""

import argparse
import itertools
import json
import random
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence

import psutil

from bench.daemon_speed import read_texts
from kugiri.demo.embedded.processes import Processes
from kugiri.logs import configure_logging
from tests.support.rig import Rig, Worker, wait_until
from tests.support.servers import RedisServer, Tansu

MEMORY_LIMIT_MB = 500
MEMORY_GROWTH_LIMIT = 1.1
CHUNK = 250
BACKLOG = 3000
SHORT_CHARS = 300
WHOLE_EVERY = 10
HUGE_EVERY, HUGE_CHARS = 10_000, 200_000


def make_post(texts: Sequence[str], number: int) -> dict[str, str]:
    """Most are short stretches of the corpus. Each has a text of its own, and a word never seen before."""
    chance = random.Random(number)
    text = texts[number % len(texts)]
    if number % HUGE_EVERY == HUGE_EVERY // 2:
        text = "".join(chance.choices(texts, k=1000))[:HUGE_CHARS]
    elif number % WHOLE_EVERY:
        start = chance.randrange(max(1, len(text) - SHORT_CHARS))
        text = text[start : start + SHORT_CHARS]
    word = "".join(chance.choices("カキクケコサシスセソタチツテトパピプペポラリルレロ", k=7))
    return {"id": str(number), "text": f"{number}番目の記事では{word}を紹介する。{text}"}


class Faults:
    """Each method causes one fault and ends it. The first worker is never ended, so that its memory tells a story."""

    def __init__(self, rig: Rig, broker: Tansu, redis: RedisServer, seed: int) -> None:
        self._rig, self._broker, self._redis, self._chance = rig, broker, redis, random.Random(seed)
        self.survivor, self.other = self._start(), self._start()
        self.done: Counter[str] = Counter()

    def endless(self) -> Iterator[str]:
        kinds = [name for name in vars(Faults) if name.startswith(("worker_", "redis_", "broker_"))]
        while True:
            yield from self._chance.sample(kinds, len(kinds))

    def cause(self, kind: str) -> None:
        self.other.wait_ready()
        self._pause(0, 0.5)
        getattr(self, kind)()
        self.done[kind] += 1

    def worker_killed(self) -> None:
        self.other.kill()
        self.other = self._start()

    def worker_killed_while_joining(self) -> None:
        joining = self._start()
        self._pause(1, 5)
        joining.kill()

    def worker_terminated(self) -> None:
        if status := self.other.stop():
            sys.exit(f"SIGTERM gave status {status}:\n{self.other.log}")
        self.other = self._start()

    def worker_frozen_past_its_session(self) -> None:
        process = psutil.Process(self.other.process.pid)
        process.suspend()
        self._pause(4, 6)
        process.resume()

    def redis_killed(self) -> None:
        self._redis.kill()
        self._pause(1, 3)
        self._redis.start()

    def redis_full(self) -> None:
        wait_until(self._redis_has_loaded)
        self._redis.client.config_set("maxmemory", 1)
        self._pause(1, 3)
        self._redis.client.config_set("maxmemory", 0)

    def broker_unreachable(self) -> None:
        self._broker.proxy.down()
        self._pause(1, 5)
        self._broker.proxy.up()

    def broker_frozen(self) -> None:
        self._broker.freeze()
        self._pause(1, 7)
        self._broker.thaw()

    def _redis_has_loaded(self) -> bool:
        return not self._redis.client.info("persistence")["loading"]

    def _start(self) -> Worker:
        return self._rig.start_worker("--max-wait", "1")

    def _pause(self, least: float, most: float) -> None:
        time.sleep(self._chance.uniform(least, most))


class Audit:
    def __init__(self, rig: Rig, texts: Sequence[str]) -> None:
        self._rig, self._texts = rig, texts
        self.ids: dict[int, str] = {}
        self.duplicates = self.other_ids = self.wrong_texts = 0
        self.peak_mb = 0.0
        self.survivor_mb: list[tuple[int, float]] = []  # by posts answered

    def update(self) -> int:
        """Gives how many posts have their event."""
        records = self._rig.records[:]
        del self._rig.records[: len(records)]
        for event in (json.loads(record.value) for record in records):
            number = int(event["post_id"])
            self.duplicates += number in self.ids
            self.other_ids += self.ids.setdefault(number, event["id"]) != event["id"]
            self.wrong_texts += "".join(s["text"] for s in event["segments"]) != make_post(self._texts, number)["text"]
        sizes = [_megabytes(worker) for worker in self._rig.workers if worker.process.poll() is None]
        if self._rig.workers[0].process.poll() is not None:
            sys.exit(f"the first worker ended:\n{self._rig.workers[0].log}")
        self.peak_mb = max(self.peak_mb, *sizes)
        self.survivor_mb.append((len(self.ids), sizes[0]))
        return len(self.ids)

    def memory_by_fifth(self, posts: int) -> list[int]:
        fifths = itertools.groupby(self.survivor_mb, lambda sample: min(4, sample[0] * 5 // posts))
        return [round(statistics.median(size for _, size in samples)) for _, samples in fifths]


def _megabytes(worker: Worker) -> float:
    return psutil.Process(worker.process.pid).memory_info().rss / 1e6


def soak(texts: Sequence[str], posts: int, fault_count: int, seed: int) -> bool:
    started = time.monotonic()
    with Processes() as processes:
        broker, redis = Tansu(processes, relayed=True), RedisServer(processes, durable=True)
        with Rig(processes, broker.address, redis.url, partitions=6) as rig:
            rig.listen()
            faults, tally = Faults(rig, broker, redis, seed), Audit(rig, texts)
            kinds = faults.endless()
            for start in range(0, posts, CHUNK):
                wait_until(lambda: start - tally.update() < BACKLOG, "the workers to go on", 300)  # noqa: B023
                stop = min(posts, start + CHUNK)
                rig.send([make_post(texts, number) for number in range(start, stop)])
                while faults.done.total() < fault_count * stop // posts:
                    faults.cause(kind := next(kinds))
                    print(f"{time.monotonic() - started:5.0f} s {len(tally.ids):7,} answered  {kind}", file=sys.stderr)
            wait_until(lambda: tally.update() == posts or rig.committed() >= posts, "the last event", 300)
            time.sleep(3)
            lost, stats = posts - tally.update(), rig.store_stats()
            restarts = sum(worker.log.count('"restarting') for worker in rig.workers)
    memory = tally.memory_by_fifth(posts)
    print(
        f"{posts:,} posts and {faults.done.total()} faults in {time.monotonic() - started:.0f} s: {dict(faults.done)}"
    )
    print(f"lost {lost}, dead letters {len(rig.dead)}, wrong text {tally.wrong_texts}, self-restarts {restarts}")
    print(f"duplicates {tally.duplicates:,}, with another id {tally.other_ids}")
    print(f"posts learned {stats.posts:,}, words {stats.words:,} in {stats.bytes / 1e6:.0f} MB")
    print(f"resident MB: highest sample {tally.peak_mb:.0f}, first worker's median by fifth of the run {memory}")
    delivered = not (lost or rig.dead or tally.wrong_texts or tally.other_ids) and stats.posts == posts
    return delivered and tally.peak_mb < MEMORY_LIMIT_MB and memory[-1] <= memory[1] * MEMORY_GROWTH_LIMIT


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", nargs="+")
    parser.add_argument("--posts", type=int, default=100_000)
    parser.add_argument("--faults", type=int, default=56)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    configure_logging("warning")  # or our own Kafka clients report each retry
    sys.exit(not soak(read_texts(given.corpus), given.posts, given.faults, given.seed))
