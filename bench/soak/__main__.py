"""A long run with faults, on Apache Kafka and Redis: python -m bench.soak CORPUS... [--posts N] [--faults N]

It exits 1 unless each post's last answer is that of its newest message, nothing that a deleted post taught is left in
Redis, every other post is learned exactly once, no worker gives up, and the workers' memory is flat. It names the
posts behind a failure, and keeps the workers' logs and the times of the faults in a folder.
"""

import argparse
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.daemon_speed import read_texts
from bench.soak.audit import Audit, exited, own_endings, wrong_lessons
from bench.soak.faults import Faults
from bench.soak.feed import BACKLOG, CHUNK, DELETED, PARTITIONS, PATIENCE, Feed
from kugiri.demo.embedded.processes import Processes
from kugiri.kafka.topics import ensure_topics
from kugiri.logs import configure_logging
from tests.support.apache_kafka import ApacheKafka
from tests.support.rig import Rig, Worker
from tests.support.servers import RedisServer
from tests.support.waiting import wait_until

MEMORY_LIMIT_MB = 1000
MEMORY_GROWTH_LIMIT = 1.1
POSTS_NAMED = 10  # of each kind of failure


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


def _keep_logs(workers: Sequence[Worker], faults: Faults) -> None:
    folder = Path(tempfile.mkdtemp(prefix="kugiri-soak-"))
    for number, worker in enumerate(workers):
        (folder / f"worker-{number}.log").write_text(worker.log)
    (folder / "faults.log").write_text("".join(f"{line}\n" for line in sorted(faults.timeline)))
    print(f"the workers' logs and the times of the faults are in {folder}")


def _passes(feed: Feed, audit: Audit, rig: Rig, store: RedisServer) -> bool:
    """Prints each check's result."""
    posts, stats = len(feed.revisions), rig.store_stats()
    wrong = audit.wrong_answers() | wrong_lessons(feed, store.client)
    for name, numbers in wrong.items():
        print(f"{name}: {len(numbers):,}")
        for number in numbers[:POSTS_NAMED]:
            print(f"  post {number}: sent{feed.places[number]}; answered{audit.places[number] or ' never'}")
    miscount = stats.posts - (posts - feed.revisions.count(DELETED))
    print(f"posts counted as learned, less those that are not deleted: {miscount}")
    for name, count in audit.found.items():
        print(f"{name}: {count:,}")
    endings, exits = list(own_endings(rig.workers)), exited(rig.workers)
    print(f"times that a worker restarted itself or gave up: {len(endings)}", *endings, sep="\n")
    print(f"workers that exited by themselves: {len(exits)}", *exits, sep="\n")
    memory = audit.memory_by_fifth(posts)
    print(f"the store: {stats.words:,} words in {stats.bytes / 1e6:.0f} MB")
    print(f"resident MB: highest sample {audit.peak_mb:.0f}, first worker's median by fifth of the run {memory}")
    is_flat = audit.peak_mb < MEMORY_LIMIT_MB and memory[-1] <= memory[1] * MEMORY_GROWTH_LIMIT
    return is_flat and not (any(wrong.values()) or miscount or exits)


def soak(texts: Sequence[str], posts: int, fault_count: int, seed: int) -> bool:
    started = time.monotonic()
    with Processes() as processes:
        broker = ApacheKafka(processes, {"log.segment.bytes": 32 << 20}, relayed=True, durable=True)
        store = RedisServer(processes, durable=True)
        with Rig(processes, broker.address, store.url, partitions=PARTITIONS) as rig:
            rig.run(ensure_topics(rig.kafka, rig.topics, PARTITIONS))
            feed = Feed(rig, texts, seed)
            faults, audit = Faults(rig, broker, store, fault_count, seed), Audit(rig, feed)
            try:
                _drive(feed, faults, audit, posts, fault_count)
                messages = sum(feed.ends.values())
                wait_until(lambda: not audit.update(1) and rig.committed() >= messages, "the end", PATIENCE)
                wait_until(lambda: not audit.update(5), "the last answer")
            finally:
                _keep_logs(rig.workers, faults)
            print(f"{dict(feed.messages)} and {faults.done.total()} faults in {time.monotonic() - started:.0f} s")
            print(dict(faults.done))
            return _passes(feed, audit, rig, store)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", nargs="+")
    parser.add_argument("--posts", type=int, default=1_000_000)
    parser.add_argument("--faults", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    configure_logging("warning")  # or our own Kafka clients report each retry
    sys.exit(not soak(read_texts(given.corpus), given.posts, given.faults, given.seed))
