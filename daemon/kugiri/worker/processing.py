"""Turns each message into what must be sent for it. All of this blocks, and knows nothing of Kafka's clients."""

import contextlib
import logging
from collections import deque
from collections.abc import Sequence
from dataclasses import asdict

from kugiri.concepts.store.redis import OvertakenError
from kugiri.errors import FormatError, InvalidPostError, KugiriError, StoreUnavailableError
from kugiri.events import Event
from kugiri.kafka.messages import UNREAD, Incoming, event_message, size_of, tombstone
from kugiri.kafka.topics import TOPIC_MESSAGE_BYTES
from kugiri.options import Options
from kugiri.pipeline.pipeline import Pipeline
from kugiri.posts.limits import too_large
from kugiri.posts.post import Post, PostFormat, parse_post
from kugiri.segmenter import Segmenter
from kugiri.worker.job import CRASH, EVENT_TOO_LARGE, PROCESSING_ERROR, Job
from kugiri.worker.newest import NewestVersions
from kugiri.worker.settings import Settings

log = logging.getLogger(__name__)

NOT_THE_POSTS_FAULT = (StoreUnavailableError, FormatError, OvertakenError)
# An ordinary post, with a word that no model knows. If it fails, so would any other.
CANARY = "カレーを煮込んだ。隠し味はポルミガンテだ。\n\n夜は野球を見た。本塁打で試合が決まった。"


class EveryPostFailsError(KugiriError):
    """The fault is the worker's, so the posts must stay on the topic."""


class Processor:
    """For one assignment, and one thread at a time."""

    def __init__(
        self, pipeline: Pipeline, newest: NewestVersions, options: Options, post_format: PostFormat, settings: Settings
    ) -> None:
        self._pipeline, self._newest = pipeline.sibling(), newest
        self._options, self._format, self._settings = options, post_format, settings
        self._added: deque[Job] = deque()  # those whose posts the pipeline has

    def not_begun(self, jobs: Sequence[Job]) -> list[Job]:
        """Those that are neither finished nor in the pipeline."""
        added = set(self._added)
        return [job for job in jobs if not job.is_finished and job not in added]

    def advance(self, jobs: Sequence[Job], flush: str | None) -> None:
        """Finishes those whose batches have closed, or with `flush` all. If Redis fails, call it again."""
        self._read(jobs)
        while True:  # again only if another worker has just taken a newer message about one of the posts
            self._newest.claim(self.not_begun(jobs))
            with contextlib.suppress(OvertakenError):
                return self._run_together(jobs, flush)

    def give_up(self, job: Job) -> None:
        """Dead-letters a message that kills the process."""
        log.error("a message keeps killing or hanging the worker", extra=job.origin())
        job.reject(self._settings.dead_letter_topic, CRASH, "the worker died or hung each time that it processed this")

    def try_canary(self) -> None:
        """Raises EveryPostFailsError if an ordinary post fails."""
        try:
            Segmenter(**asdict(self._options), teach=False).segment(CANARY).to_json()
        except NOT_THE_POSTS_FAULT:
            raise
        except BaseException as failure:
            log.error("an ordinary post fails", exc_info=failure)
            raise EveryPostFailsError(f"every post fails, with {failure!r}; they stay on the topic") from None

    def _read(self, jobs: Sequence[Job]) -> None:
        """Gives each job its post, or its dead letter."""
        for job in jobs:
            try:
                if job.message and not job.post and not job.is_finished:
                    job.post = self._post_in(job.message)
            except InvalidPostError as error:
                job.reject(self._settings.dead_letter_topic, error.reason, str(error))
            except Exception as error:
                self._reject_for(job, error)

    def _post_in(self, message: Incoming) -> Post:
        if message.value == b"" and UNREAD in dict(message.headers):
            raise too_large("the message, or the compressed batch that it is in,", TOPIC_MESSAGE_BYTES, "bytes")
        if message.value is not None:
            return parse_post(message.value, message.key, self._format)
        if not message.key:
            raise InvalidPostError("a tombstone needs the post's id as its key", "missing_key")
        return parse_post(b'{"text": ""}', message.key)  # named as a post with this key would be

    def _run_together(self, jobs: Sequence[Job], flush: str | None) -> None:
        try:
            self._run(self.not_begun(jobs), flush)
        except NOT_THE_POSTS_FAULT:
            raise
        except BaseException:  # a panic in Sudachi is no Exception
            for job in jobs:
                if not job.is_finished:
                    self._run_alone(job)

    def _run_alone(self, job: Job) -> None:
        try:
            self._run([job], "flush")
        except NOT_THE_POSTS_FAULT:
            raise
        except BaseException as error:
            self.try_canary()
            self._reject_for(job, error)

    def _run(self, jobs: Sequence[Job], flush: str | None) -> None:
        self._added.extend(jobs)
        if len({job.post.id for job in self._added if job.post}) < len(self._added):
            flush = flush or "flush"  # one lesson for a post and its edit, or the post could pass on its edit's claim
        try:
            with self._newest.while_newest(self._added):
                events = self._pipeline.add([job.post for job in jobs if job.post], last=flush or False)
        except BaseException:  # the pipeline has dropped all that it had
            self._added.clear()
            raise
        for event in events:
            self._finish(self._added.popleft(), event)

    def _finish(self, job: Job, event: Event) -> None:
        if job.version.deletes or not job.message:
            job.finish(tombstone(self._settings.output_topic, event.post_id, job.message))
            return
        job.segments = len(event.segments)
        try:
            job.finish(answer := event_message(self._settings.output_topic, event, job.message))
        except Exception as error:
            self._reject_for(job, error)
            return
        if (size := size_of(answer)) > self._settings.max_event_bytes:
            explanation = f"its event has {size:,} bytes, more than --max-event-bytes"
            job.reject(self._settings.dead_letter_topic, EVENT_TOO_LARGE, explanation)

    def _reject_for(self, job: Job, error: BaseException) -> None:
        log.error("a post made the worker raise", exc_info=error, extra=job.origin())
        job.reject(self._settings.dead_letter_topic, PROCESSING_ERROR, f"kugiri raised {type(error).__name__}")
