"""What `kugiri run` costs, with Apache Kafka and Redis on loopback: python -m bench.daemon_speed CORPUS..."""

import argparse
import contextlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import psutil

from kugiri.demo.embedded.processes import Processes
from kugiri.posts.reading import Record, read_posts
from tests.support.apache_kafka import ApacheKafka
from tests.support.rig import Rig, Worker, wait_until
from tests.support.servers import RedisServer

PARTITIONS = 6
MAX_WAIT = 5  # the default
DELAY_SECONDS = 30
PATIENCE = 1800


@dataclass(frozen=True)
class Throughput:
    """CPU time is the workers' own, in all their threads, from when they are ready to the last event."""

    chars_per_cpu_second: float
    posts_per_cpu_second: float
    redis_share: float  # Redis's CPU time over the workers'


@dataclass(frozen=True)
class Delay:
    """Seconds from a post's send to its event's arrival at a consumer."""

    posts_per_second: float
    max_wait: float
    median: float
    p99: float


@dataclass(frozen=True)
class DaemonSpeed:
    one_worker: Throughput
    two_workers: Throughput
    delay: Delay


def measure_daemon(texts: Sequence[str]) -> DaemonSpeed:
    """Default settings, and an empty store for each of the three runs."""
    one, two = measure_throughput(texts, 1), measure_throughput(texts, 2)
    return DaemonSpeed(one, two, measure_delay(texts, one.posts_per_cpu_second / 2))


def measure_throughput(texts: Sequence[str], workers: int = 1) -> Throughput:
    with _running(workers) as (rig, redis):
        started, redis_started = _cpu(rig.workers), _cpu([redis])
        posts = _posts(texts)
        for start in range(0, len(posts), 500):
            rig.send(posts[start : start + 500])
        wait_until(lambda: len(rig.records) + len(rig.dead) >= len(posts), "every event", PATIENCE)
        seconds, redis_seconds = _cpu(rig.workers) - started, _cpu([redis]) - redis_started
        rig.wait_for_events(posts)
    return Throughput(sum(map(len, texts)) / seconds, len(texts) / seconds, redis_seconds / seconds)


def measure_delay(texts: Sequence[str], rate: float, max_wait: float = MAX_WAIT) -> Delay:
    """Sends `rate` posts a second, for DELAY_SECONDS or until the texts run out."""
    posts, sent_at = _posts(texts[: round(rate * DELAY_SECONDS)]), []
    with _running(1, max_wait) as (rig, _):
        start = time.monotonic()
        while len(sent_at) < len(posts):
            due = posts[len(sent_at) : int((time.monotonic() - start) * rate) + 1]
            sent_at += [time.monotonic()] * len(due)
            rig.send(due)
            time.sleep(0.01)
        rig.wait_for_events(posts)
        delays = sorted(rig.arrived_at[post["id"].encode()] - at for post, at in zip(posts, sent_at, strict=True))
    return Delay(rate, max_wait, delays[len(delays) // 2], delays[len(delays) * 99 // 100])


@contextlib.contextmanager
def _running(workers: int, max_wait: float = MAX_WAIT) -> Iterator[tuple[Rig, RedisServer]]:
    with Processes() as processes:
        redis = RedisServer(processes)
        with Rig(processes, ApacheKafka(processes).address, redis.url, partitions=PARTITIONS) as rig:
            rig.listen()
            for _ in range(workers):
                rig.start_worker("--max-wait", str(max_wait), "--session-timeout", "20")
            share = PARTITIONS // workers
            wait_until(lambda: all(w.metric("kugiri_assigned_partitions") == share for w in rig.workers), "the workers")
            yield rig, redis


def _posts(texts: Sequence[str]) -> list[dict[str, str]]:
    return [{"id": str(number), "text": text} for number, text in enumerate(texts)]


def _cpu(servers: Sequence[Worker | RedisServer]) -> float:
    return sum(sum(psutil.Process(server.process.pid).cpu_times()[:2]) for server in servers)


def read_texts(paths: Sequence[str]) -> list[str]:
    return [item.post.text for item in read_posts(paths) if isinstance(item, Record)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="+")
    for name, measured in vars(measure_daemon(read_texts(parser.parse_args().corpus))).items():
        print(name, *(f"{field}={value:,.2f}" for field, value in vars(measured).items()))
