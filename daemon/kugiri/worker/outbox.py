"""Sends finished jobs' answers in order, and keeps a general fault from draining the topic into dead letters."""

import logging
import time
from collections.abc import Sequence

from kugiri.kafka.clients import BrokerError
from kugiri.kafka.sending import Sender
from kugiri.worker import metrics
from kugiri.worker.job import EVENT_TOO_LARGE, PROCESSING_ERROR, Job
from kugiri.worker.processing import EveryPostFailsError
from kugiri.worker.settings import Settings

log = logging.getLogger(__name__)


class Outbox:
    def __init__(self, sender: Sender, settings: Settings) -> None:
        self._sender, self._settings = sender, settings
        self._failures: set[int] = set()  # hashes of the texts that we have failed on since the last event

    @property
    def unanswered(self) -> int:
        return self._sender.unanswered

    async def send(self, jobs: Sequence[Job]) -> None:
        """Returns when each job's answer is confirmed. After BrokerError, call again."""
        unsent, failures = jobs, self._failures
        while unsent := [job for job in unsent if job.answers]:
            failures = self._failures_after(jobs)
            unsent = [unsent[index] for index in await self._sender.send([job.answers[0] for job in unsent])]
            for job in unsent:
                self._fall_back(job)
        self._failures = failures
        _count(jobs)

    def _fall_back(self, job: Job) -> None:
        """An event that the broker refuses gives way to a dead letter, and a dead letter to its next form."""
        topic, output = self._settings.dead_letter_topic, self._settings.output_topic
        if job.reason is None:
            job.reject(topic, EVENT_TOO_LARGE, f"the broker finds its event too large for {output}")
        elif len(job.answers) > 1:
            del job.answers[0]
        else:
            raise BrokerError(f"{topic} refuses even an empty dead letter as too large")

    def _failures_after(self, jobs: Sequence[Job]) -> set[int]:
        failures = set(self._failures)
        for job in jobs:
            if job.reason in (PROCESSING_ERROR, EVENT_TOO_LARGE):
                failures.add(hash(job.post.text if job.post else job.place))
                if len(failures) >= self._settings.max_failures:
                    raise EveryPostFailsError(
                        f"{len(failures)} different posts in a row failed, the last because {job.error}. "
                        "The rest stay on the topic; if the posts are at fault, raise --max-failures"
                    )
            elif job.segments and job.answers:
                failures.clear()
        return failures


def _count(jobs: Sequence[Job]) -> None:
    now, posts, segments = time.time(), 0, 0
    for job in jobs:
        if job.is_repeat:
            metrics.REPEATS.inc(len(job.answers))
        elif job.is_superseded:
            metrics.SUPERSEDED.inc()
        elif job.reason:
            metrics.DEAD_LETTERS.labels(job.reason).inc()
            log.warning("dead letter", extra={"reason": job.reason, **job.origin()})
        elif job.version.deletes:
            metrics.TOMBSTONES.inc()
        else:
            posts, segments = posts + 1, segments + job.segments
            if job.message and (sent_at := job.message.timestamp or 0) > 0:
                metrics.DELAY.observe(max(0, now - sent_at / 1000))
    metrics.POSTS.inc(posts)
    metrics.SEGMENTS.inc(segments)
