"""Sends finished jobs' results in order, and keeps a general fault from draining the topic into dead letters."""

import logging
import time
from collections.abc import Sequence

from kugiri.kafka.clients import BrokerError
from kugiri.kafka.messages import dead_letter
from kugiri.kafka.sending import Sender
from kugiri.worker import metrics
from kugiri.worker.processing import EVENT_TOO_LARGE, PROCESSING_ERROR, EveryPostFailsError, Job, origin_of
from kugiri.worker.settings import Settings

log = logging.getLogger(__name__)


class Outbox:
    def __init__(self, sender: Sender, settings: Settings) -> None:
        self._sender, self._settings = sender, settings
        self._failures: set[int] = set()  # hashes of the texts that we have failed on since the last event

    async def send(self, jobs: Sequence[Job]) -> None:
        """Returns when each job's result is confirmed. After BrokerError, call again."""
        unsent = jobs
        while unsent:
            failures = self._failures_after(jobs)
            refused = await self._sender.send([job.result for job in unsent if job.result])
            unsent = [unsent[index] for index in refused]
            for job in unsent:
                self._shrink(job)
        self._failures = failures
        _count(jobs)

    def _shrink(self, job: Job) -> None:
        """An event that is too large gives way to a dead letter, and a dead letter to a note of where the post is."""
        topic = self._settings.dead_letter_topic
        if job.reason is None:
            job.reject(
                topic, EVENT_TOO_LARGE, f"the broker finds its event too large for {self._settings.output_topic}"
            )
        elif job.result != (note := dead_letter(topic, job.message, job.reason, job.error, omit=True)):
            job.result = note
        else:
            raise BrokerError(f"{topic} refuses even an empty dead letter as too large")

    def _failures_after(self, jobs: Sequence[Job]) -> set[int]:
        failures = set(self._failures)
        for job in jobs:
            if job.reason in (PROCESSING_ERROR, EVENT_TOO_LARGE):
                failures.add(hash(job.post.text if job.post else job.message.value))
                if len(failures) >= self._settings.max_failures:
                    raise EveryPostFailsError(
                        f"{len(failures)} different posts in a row failed, the last because {job.error}. "
                        "The rest stay on the topic; if the posts are at fault, raise --max-failures"
                    )
            elif job.post:
                failures.clear()
        return failures


def _count(jobs: Sequence[Job]) -> None:
    now, posts, segments = time.time(), 0, 0
    for job in jobs:
        if job.reason:
            metrics.DEAD_LETTERS.labels(job.reason).inc()
            log.warning("dead letter", extra={"reason": job.reason, **origin_of(job.message)})
        elif job.post:
            posts, segments = posts + 1, segments + job.segments
            if (sent_at := job.event.message.timestamp) and sent_at > 0:
                metrics.DELAY.observe(max(0, now - sent_at))
        else:
            metrics.TOMBSTONES.inc()
    metrics.POSTS.inc(posts)
    metrics.SEGMENTS.inc(segments)
