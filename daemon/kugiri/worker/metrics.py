"""Every metric that a worker serves, beside prometheus-client's own process_* ones."""

import time
from typing import TYPE_CHECKING

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics

if TYPE_CHECKING:  # the probes start before the slow imports
    from kugiri.concepts.estimation import BatchReport

disable_created_metrics()  # type: ignore[no-untyped-call]

# What went out, counted when the broker confirms it. A redelivered post counts again.
POSTS = Counter("kugiri_posts_total", "Posts whose event was confirmed.")
SEGMENTS = Counter("kugiri_segments_total", "Segments in those events.")
TOMBSTONES = Counter("kugiri_tombstones_total", "Tombstones passed on.")
DEAD_LETTERS = Counter("kugiri_dead_letters_total", "Messages sent to the dead-letter topic.", ["reason"])
SUPERSEDED = Counter("kugiri_superseded_total", "Messages left unanswered, since their post has a newer one.")
REPEATS = Counter("kugiri_repeats_total", "Answers sent again, after an older one that might have undone them.")

# What never came in.
EXPIRED = Counter("kugiri_expired_messages_total", "Offsets that Kafka removed before the group had read them.")

# Whether the worker keeps up.
LAG = Gauge("kugiri_consumer_lag", "Messages in this worker's partitions that are not yet delivered.")
COMMIT_AGE = Gauge("kugiri_last_commit_age_seconds", "Time since the last commit, or the start. It grows when idle.")
DELAY = Histogram(
    "kugiri_delay_seconds",
    "Time from a post's Kafka timestamp to its event's confirmation.",
    buckets=(0.1, 0.25, 0.5, 1, 2.5, 5, 6, 10, 30, 60, 300, 1800),
)
PENDING = Gauge("kugiri_pending_posts", "Messages taken from Kafka and not yet delivered.")
PARTITIONS = Gauge("kugiri_assigned_partitions", "Partitions of the input topic that this worker reads.")

# What the probes say.
READY = Gauge("kugiri_ready", "1 while /readyz passes.")
HEALTHY = Gauge("kugiri_healthy", "1 while /healthz passes.")
WAITING = Gauge("kugiri_waiting", "1 while the worker waits for `broker`, `delivery`, `group` or `redis`.", ["cause"])

# Batches. One closes for `words` (--batch-words), `size`, `wait` (--max-wait) or `flush` (anything else).
BATCHES = Counter("kugiri_batches_total", "Batches closed.", ["reason"])
BATCH_SENTENCES = Histogram(
    "kugiri_batch_sentences", "Sentences in a batch.", buckets=(10, 30, 100, 300, 1000, 3000, 10_000)
)
BATCH_UNKNOWN_WORDS = Histogram(
    "kugiri_batch_unknown_words", "Distinct unknown words in a batch.", buckets=(0, 10, 25, 50, 99, 125, 250, 1000)
)

# Learning. The unknown-word rate is the second over the first.
TOKENS = Counter("kugiri_tokens_total", "Content words read.")
UNKNOWN_TOKENS = Counter("kugiri_unknown_tokens_total", "Content words read that had no vector.")
WORDS_LEARNED = Counter("kugiri_words_learned_total", "Words given a vector.", ["estimator"])

# The store, which all workers share: take the maximum over workers, not the sum.
STORE_WORDS = Gauge("kugiri_store_words", "Learned words in Redis.")
STORE_MAX_WORDS = Gauge("kugiri_store_max_words", "The cap on learned words (--max-words).")
STORE_BYTES = Gauge("kugiri_store_bytes", "Memory that the concept base takes in Redis.")

# A series that starts at zero lets rate() see its first rise.
for reason in ("invalid_json", "missing_text", "too_large", "processing_error", "event_too_large", "crash"):
    DEAD_LETTERS.labels(reason)
for reason in ("words", "size", "wait", "flush"):
    BATCHES.labels(reason)
for estimator in ("projection", "variance"):
    WORDS_LEARNED.labels(estimator)


def note_commit() -> None:
    now = time.monotonic()
    COMMIT_AGE.set_function(lambda: time.monotonic() - now)


def count_batch(batch: "BatchReport") -> None:
    BATCHES.labels(batch.reason).inc()
    BATCH_SENTENCES.observe(batch.sentences)
    BATCH_UNKNOWN_WORDS.observe(batch.unknown_words)
    TOKENS.inc(batch.tokens)
    UNKNOWN_TOKENS.inc(batch.unknown_tokens)
    for estimator, words in batch.learned.items():
        WORDS_LEARNED.labels(estimator).inc(words)


note_commit()  # the start counts as one
