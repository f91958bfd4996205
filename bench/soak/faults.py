"""The long run's faults."""

import itertools
import random
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

import psutil
import redis

from bench.soak.feed import PATIENCE, clock
from tests.support.apache_kafka import ApacheKafka
from tests.support.rig import Rig, Worker
from tests.support.servers import RedisServer
from tests.support.waiting import wait_until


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
        self.timeline: list[str] = []

    def cause_all(self, victim: str, progress: Callable[[], float]) -> None:
        for place, kind in enumerate(self._plan):
            if kind.startswith(victim):
                due = (place - place % self.round_size) / len(self._plan)
                wait_until(lambda: progress() > due, "the posts", PATIENCE)  # noqa: B023
                started = time.time()
                getattr(self, kind)()
                self.timeline.append(f"{clock(started)} to {clock(time.time())} {kind}")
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
        with suppress(redis.ConnectionError, redis.TimeoutError):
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
