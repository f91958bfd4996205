"""Finds the message that kills or hangs the process.

Before each step a worker notes in Redis which offsets it has in hand, and afterwards it removes the note. So a note
that the next assignment finds marks a death. Messages that were in hand at one death are taken a few at a time, and
those at two deaths alone. So a kill -9 from outside costs little.

A freeze or an outage of Redis can leave such a note too, and whichever message is then alone in hand looks guilty.
So a message is given up only when it has been alone at two deaths.
"""

import contextlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import groupby

import msgspec

from kugiri.concepts.store.connection import RedisConnection
from kugiri.worker.job import Job

A_FEW = 16
ALONE_DEATHS = 2
FATAL_DEATHS = ALONE_DEATHS + 2

Span = tuple[int, int]  # the first and the last offset


class Suspects:
    """For one assignment. Every call that asks Redis blocks, and may raise StoreUnavailableError."""

    def __init__(self, redis: RedisConnection, group: str, topic: str, partitions: Iterable[int]) -> None:
        self._redis, self._key = redis, f"kugiri:steps:{group}:{topic}"
        with redis.client() as client:
            stored = client.hgetall(self._key)
        notes = ((number, stored.get(b"%d" % number)) for number in partitions)
        self._deaths = {number: msgspec.json.decode(note, type=list[Span]) for number, note in notes if note}

    def __bool__(self) -> bool:
        return bool(self._deaths)

    def deaths(self, job: Job) -> int:
        partition, offset = job.place or (-1, -1)
        return sum(first <= offset <= last for first, last in self._deaths.get(partition, ()))

    def pieces(self, jobs: list[Job]) -> Iterator[list[Job]]:
        """The jobs in order, as they may be taken together."""
        for deaths, group in groupby(jobs, self.deaths):
            run = list(group)
            size = 1 if deaths >= ALONE_DEATHS else A_FEW if deaths else len(run)
            yield from (run[at : at + size] for at in range(0, len(run), size))

    @contextlib.contextmanager
    def watching(self, jobs: list[Job]) -> Iterator[None]:
        spans = _spans(jobs)
        self._write({number: [*self._deaths.get(number, ()), span] for number, span in spans.items()})
        try:
            yield
        finally:
            self._write({number: self._deaths.get(number, []) for number in spans})

    def clear(self, answered: list[Job]) -> None:
        """Forgets the deaths whose messages have now all been answered."""
        left = {
            number: [span for span in self._deaths[number] if span[1] > last]
            for number, (_, last) in _spans(answered).items()
            if number in self._deaths
        }
        self._write(left)
        self._deaths = {number: spans for number, spans in (self._deaths | left).items() if spans}

    def _write(self, notes: Mapping[int, Collection[Span]]) -> None:
        with self._redis.client() as client:
            if kept := {number: msgspec.json.encode(spans) for number, spans in notes.items() if spans}:
                client.hset(self._key, mapping=kept)
            if cleared := notes.keys() - kept.keys():
                client.hdel(self._key, *cleared)


def _spans(jobs: list[Job]) -> dict[int, Span]:
    places = sorted(job.place for job in jobs if job.place)
    first, last = dict(reversed(places)), dict(places)
    return {number: (first[number], last[number]) for number in first}
