"""The loop that keeps the promise: fetch, learn in Redis, send, await confirmation, and only then commit."""

import contextlib
import itertools
import time
import zlib
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

from kugiri.errors import StoreUnavailableError
from kugiri.kafka.messages import Incoming, size_of, version_of
from kugiri.kafka.rereading import reread
from kugiri.kafka.versions import Version
from kugiri.posts.post import Post
from kugiri.worker import metrics
from kugiri.worker.assignment import Assignment
from kugiri.worker.crashes import ALONE_DEATHS, FATAL_DEATHS, Suspects
from kugiri.worker.job import Job
from kugiri.worker.sends import send_of
from kugiri.worker.workbench import GaveUpError, Workbench

T = TypeVar("T")

GATHER_SECONDS = 0.2  # the pipeline is far cheaper a post on many posts at once, so arrivals gather for a moment
# The most that may wait for an open batch. A backlog stays in Kafka.
HELD_BYTES = 1 << 20
HELD_MESSAGES = 2000
LOOK_SECONDS = 1  # between looks for sends that were never finished


class Delivery:
    """Made for one assignment, and dropped with it. What it has not committed by then is fetched again."""

    def __init__(self, assignment: Assignment, bench: Workbench, topic_id: str) -> None:
        self._assignment, self._bench, self._settings = assignment, bench, bench.settings
        self._topic_id, self._topic_hash = topic_id, zlib.crc32(f"{bench.settings.input_topic}/{topic_id}".encode())
        self._processor = bench.new_processor()
        self._held: list[Job] = []  # all that is fetched and not yet answered, in order
        self._looked_at = 0.0

    def __len__(self) -> int:
        return len(self._held)

    async def run(self) -> None:
        """Returns when the assignment is ending and all is delivered, or cannot be."""
        bench, ending = self._bench, self._assignment.ending
        try:
            await self._begin()
            while self._held or not ending.is_set():
                earlier = self._held
                self._held = earlier + self._jobs(await self._assignment.fetch(self._gather_seconds()))
                await self._step(self._flush_reason(earlier))
                await self._look_at_unfinished_sends()
                await bench.persist(bench.check_store, ending)
        except GaveUpError:
            pass
        finally:
            metrics.PENDING.set(0)

    async def _begin(self) -> None:
        bench, numbers = self._bench, [partition.partition for partition in self._assignment.partitions]
        topic = f"{self._settings.input_topic}:{self._topic_id}"
        self._suspects = await self._ask(Suspects, bench.store.connection, self._settings.group, topic, numbers)

    def _jobs(self, messages: list[Incoming]) -> list[Job]:
        arrived = time.monotonic() - self._gather_seconds()
        metrics.PENDING.set(len(self._held) + len(messages))
        return [
            Job(each, version_of(each, self._topic_hash), (each.partition, each.offset), size_of(each), arrived)
            for each in messages
        ]

    async def _step(self, flush: str | None) -> None:
        if flush or self._processor.not_begun(self._held):
            await self._ask(self._process, flush)
        if finished := list(itertools.takewhile(lambda job: job.is_finished, self._held)):
            await self._answer(finished)
            self._held = self._held[len(finished) :]
            metrics.PENDING.set(len(self._held))
            if self._suspects:
                await self._ask(self._suspects.clear, finished)
        await self._assignment.commit(job.place for job in self._held if job.place)

    def _process(self, flush: str | None) -> None:
        """Runs in the pipeline's thread."""
        jobs = [job for job in self._held if not job.is_finished]
        if not (self._suspects and any(map(self._suspects.deaths, jobs))):
            self._advance(jobs, flush)
            return
        if max(map(self._suspects.deaths, jobs)) >= ALONE_DEATHS:
            self._processor.try_canary()  # so that no post is blamed for a general fault, or for a slow first call
        for piece in self._suspects.pieces(jobs):
            if self._suspects.deaths(piece[0]) >= FATAL_DEATHS:
                self._processor.give_up(piece[0])
            else:
                self._advance(piece, "flush")

    def _advance(self, jobs: list[Job], flush: str | None) -> None:
        with self._suspects.watching(jobs):
            self._processor.advance(jobs, flush)

    async def _answer(self, jobs: list[Job]) -> None:
        """Sends their answers, and then the newest answer of each post that has changed meanwhile."""
        bench, send, unanswered = self._bench, send_of(jobs), self._bench.outbox.unanswered
        sent: dict[str, Version] = {}

        async def attempt() -> None:
            # A retry sends only each post's last answer, since that one may have arrived already.
            await bench.in_thread(bench.newest.claim if sent else bench.newest.confirm, jobs)
            sent.update((job.post.id, job.version) for job in jobs if job.post and job.answers)
            await bench.outbox.send(jobs)

        await self._ask(partial(bench.sends.begin, send, is_repeat=jobs[0].is_repeat))
        try:
            await bench.persist(attempt, self._assignment.ending)
            await self._repeat_newer(sent)
        except GaveUpError:
            with contextlib.suppress(StoreUnavailableError):  # the note then stays as a frozen worker's would
                await bench.in_thread(partial(bench.sends.end, send, in_doubt=True))
            raise
        await self._ask(partial(bench.sends.end, send, in_doubt=bench.outbox.unanswered > unanswered))

    async def _look_at_unfinished_sends(self) -> None:
        if time.monotonic() - self._looked_at >= LOOK_SECONDS and not self._assignment.ending.is_set():
            self._looked_at, now = time.monotonic(), time.time()
            for send in await self._ask(self._bench.sends.due):
                await self._repeat_newer(send.posts)
                await self._ask(self._bench.sends.looked_at, send, now)

    async def _repeat_newer(self, versions: Mapping[str, Version]) -> None:
        """Answers again the newest message of each post that has a newer one than this."""
        newer = await self._ask(self._bench.newest.newer_than, versions) if versions else {}
        jobs = [Job(None, version, post=Post(id=name, text="")) for name, version in newer.items() if version.deletes]
        edits = {(v.partition, v.offset): v for v in newer.values() if not v.deletes and v.topic == self._topic_hash}
        if edits:
            reading = partial(reread, self._bench.kafka, self._settings.input_topic, edits)
            messages = await self._bench.persist(reading, self._assignment.ending)
            jobs += [Job(message, edits[message.partition, message.offset]) for message in messages]
        if jobs:
            await self._ask(self._bench.new_processor().advance, jobs, "flush")
            await self._answer(jobs)

    def _flush_reason(self, earlier: list[Job]) -> str | None:
        """Why the open batch must close in this step. `earlier` are the jobs that the last step left."""
        if not self._held:
            return None
        if self._assignment.ending.is_set():
            return "flush"
        if len(earlier) >= HELD_MESSAGES or sum(job.size for job in earlier) >= HELD_BYTES:
            return "size"
        # A deletion has no words to wait for, and is held only by the posts before it.
        is_due = self._held[0].version.deletes or time.monotonic() >= self._held[0].arrived + self._settings.max_wait
        return "wait" if is_due else None

    def _gather_seconds(self) -> float:
        left = self._held[0].arrived + self._settings.max_wait - time.monotonic() if self._held else GATHER_SECONDS
        return max(0, min(GATHER_SECONDS, left, max(self._settings.max_wait / 2, 0.01)))

    async def _ask(self, call: Callable[..., T], *arguments: Any) -> T:
        """Runs something that needs Redis in the pipeline's thread, until it succeeds."""
        return await self._bench.persist(partial(self._bench.in_thread, call, *arguments), self._assignment.ending)
