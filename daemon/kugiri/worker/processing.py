"""Turns each message into what must be sent for it. All of this blocks, and knows nothing of connections."""

import logging
from collections import deque
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from faust.types import EventT

from kugiri.errors import FormatError, InvalidPostError, KugiriError, StoreUnavailableError
from kugiri.events import Event
from kugiri.kafka.messages import Incoming, Outgoing, dead_letter, event_message, size_of, tombstone
from kugiri.options import Options
from kugiri.pipeline.pipeline import BatchReport, Pipeline
from kugiri.posts.post import Post, PostFormat, parse_post, post_from_fields
from kugiri.segmenter import Segmenter
from kugiri.worker import metrics
from kugiri.worker.settings import Settings

log = logging.getLogger(__name__)

PROCESSING_ERROR = "processing_error"
EVENT_TOO_LARGE = "event_too_large"
NOT_THE_POSTS_FAULT = (StoreUnavailableError, FormatError)
# An ordinary post, with a word that no model knows. If it fails, so would any other.
CANARY = "カレーを煮込んだ。隠し味はポルミガンテだ。\n\n夜は野球を見た。本塁打で試合が決まった。"


class EveryPostFailsError(KugiriError):
    """The fault is the worker's, so the posts must stay on the topic."""


@dataclass(slots=True, eq=False)
class Job:
    """One message on its way. It is finished when it has a `result`."""

    event: EventT[Any]
    message: Incoming
    size: int
    arrived: float  # by time.monotonic()
    post: Post | None = None
    result: Outgoing | None = None
    segments: int = 0
    reason: str | None = None  # why the result is a dead letter
    error: str = ""

    def reject(self, topic: str, reason: str, error: str) -> None:
        self.reason, self.error = reason, error
        self.result = dead_letter(topic, self.message, reason, error)


class Processor:
    """Use from one thread, the one that made it."""

    def __init__(self, options: Options, post_format: PostFormat, settings: Settings) -> None:
        self._options, self._format, self._settings = options, post_format, settings
        self.pipeline = Pipeline(options, on_batch=_count_batch)
        self._waiting: deque[Job] = deque()  # posts that the pipeline does not have
        self._added: deque[Job] = deque()  # posts that it has

    def read(self, jobs: Iterable[Job]) -> None:
        for job in jobs:
            key, value = job.message.key, job.message.value
            try:
                if value is not None:
                    job.post = parse_post(value, key, self._format)
                    self._waiting.append(job)
                elif key:
                    post_id = parse_post(b'{"text": ""}', key).id  # as a post with this key would be named
                    job.result = tombstone(self._settings.output_topic, post_id, job.message)
                else:
                    raise InvalidPostError("a tombstone needs the post's id as its key", "missing_key")
            except InvalidPostError as error:
                job.reject(self._settings.dead_letter_topic, error.reason, str(error))
            except Exception as error:
                self._reject_for(job, error)

    def advance(self, flush: str | None) -> None:
        """Finishes the posts whose batches have closed, or with `flush` all. If Redis fails, call again."""
        try:
            self._run(len(self._waiting), flush)
        except NOT_THE_POSTS_FAULT:
            raise
        except BaseException:  # a panic in Sudachi is no Exception
            while self._waiting:
                self._run_alone()

    def forget(self) -> None:
        """Drops the posts that wait for Redis."""
        self._waiting.clear()

    def _run_alone(self) -> None:
        try:
            self._run(1, "flush")
        except NOT_THE_POSTS_FAULT:
            raise
        except BaseException as error:
            self._blame(self._waiting[0], error)
            self._waiting.popleft()

    def _run(self, count: int, flush: str | None) -> None:
        jobs = [self._waiting.popleft() for _ in range(count)]
        self._added.extend(jobs)
        try:
            events = self.pipeline.add([job.post for job in jobs if job.post]) if jobs else []
            if flush and self.pipeline.pending:
                events = [*events, *self.pipeline.flush(flush)]
        except BaseException:  # the pipeline has dropped all that it had
            self._waiting.extendleft(reversed(self._added))
            self._added.clear()
            raise
        for event in events:
            self._finish(self._added.popleft(), event)

    def _finish(self, job: Job, event: Event) -> None:
        job.segments = len(event.segments)
        try:
            job.result = event_message(self._settings.output_topic, event, job.message, job.event.message.timestamp)
        except Exception as error:
            self._reject_for(job, error)
            return
        if (size := size_of(job.result)) > self._settings.max_event_bytes:
            explanation = f"its event has {size:,} bytes, more than --max-event-bytes"
            job.reject(self._settings.dead_letter_topic, EVENT_TOO_LARGE, explanation)

    def _blame(self, job: Job, error: BaseException) -> None:
        """Dead-letters the post, unless an ordinary one fails too."""
        try:
            Segmenter(**asdict(self._options), teach=False).segment(post_from_fields({"text": CANARY})).to_json()
        except NOT_THE_POSTS_FAULT:
            raise
        except BaseException as failure:
            log.error("an ordinary post fails", exc_info=failure)
            raise EveryPostFailsError(f"every post fails, with {failure!r}; they stay on the topic") from None
        self._reject_for(job, error)

    def _reject_for(self, job: Job, error: BaseException) -> None:
        log.error("a post made the worker raise", exc_info=error, extra=origin_of(job.message))
        job.reject(self._settings.dead_letter_topic, PROCESSING_ERROR, f"kugiri raised {type(error).__name__}")


def origin_of(message: Incoming) -> dict[str, object]:
    return {"topic": message.topic, "partition": message.partition, "offset": message.offset}


def _count_batch(batch: BatchReport) -> None:
    metrics.BATCHES.labels(batch.reason).inc()
    metrics.BATCH_SENTENCES.observe(batch.sentences)
    metrics.BATCH_UNKNOWN_WORDS.observe(batch.unknown_words)
    metrics.TOKENS.inc(batch.tokens)
    metrics.UNKNOWN_TOKENS.inc(batch.unknown_tokens)
    for estimator, words in batch.learned.items():
        metrics.WORDS_LEARNED.labels(estimator).inc(words)
