"""What we put on a topic: posts, events, tombstones and dead letters, with their headers."""

import re
from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct

from kugiri.events import Event
from kugiri.kafka.versions import Version
from kugiri.posts.post import Post, encode_post

Headers = Sequence[tuple[str, bytes | None]]

EVENT_TYPE = "kugiri.post.segmented"
POSTED_AT = "kugiri_posted_at"  # an event's header: its post's Kafka timestamp in ms, which gives consumers the delay

# The headers that a dead letter gains.
REASON = "kugiri_reason"  # a short fixed word
ERROR = "kugiri_error"  # a sentence for people
ORIGIN_TOPIC = "kugiri_origin_topic"
ORIGIN_PARTITION = "kugiri_origin_partition"
ORIGIN_OFFSET = "kugiri_origin_offset"
OMITTED = "kugiri_omitted"  # present if the message itself did not fit, and is only at its origin
KEYLESS = "kugiri_keyless"  # present if the message had no key, and the letter has one only for a compacted topic
UNREAD = "kugiri_unread"  # marks, inside a worker, a message that was too large to unpack
DEAD_LETTER_HEADERS = {REASON, ERROR, ORIGIN_TOPIC, ORIGIN_PARTITION, ORIGIN_OFFSET, OMITTED, KEYLESS, UNREAD}
# A dead letter gains this too, and keeps it when it is resent, so that it counts as of the time when it first came.
VERSION = "kugiri_version"
SHORT_KEY_BYTES = 1_000

# W3C Trace Context and Baggage, Zipkin, Jaeger, OpenTracing, Datadog, Sentry, AWS, Google, and request ids.
TRACE_HEADER = re.compile(
    r"(ce_)?trace(parent|state)|baggage|b3|x-b3-.+|uber-trace-id|uberctx-.+|ot-(tracer|baggage)-.+|x-datadog-.+"
    r"|sentry-trace|x-amzn-trace-id|x-cloud-trace-context|(x-)?(request|correlation|trace)[-_]?id",
    re.IGNORECASE,
)


class Incoming(Protocol):
    """A message as aiokafka hands it over."""

    topic: str
    partition: int
    offset: int
    timestamp: int | None  # in milliseconds
    key: bytes | None
    value: bytes | None
    headers: Headers


class Outgoing(Struct, frozen=True):
    topic: str
    key: bytes | None
    value: bytes | None
    headers: Headers = ()


def size_of(message: Incoming | Outgoing) -> int:
    size = len(message.key or b"") + len(message.value or b"")
    for name, value in message.headers:
        size += len(name) + len(value or b"")
    return size


def version_of(message: Incoming, topic_hash: int) -> Version:
    deletes = message.value is None
    if message.headers and (first := Version.from_header(dict(message.headers).get(VERSION), deletes)):
        return first
    return Version(message.timestamp or 0, topic_hash, message.partition, message.offset, deletes)


def post_message(topic: str, post: Post) -> Outgoing:
    return Outgoing(topic, post.id.encode(), encode_post(post))


def event_message(topic: str, event: Event, origin: Incoming) -> Outgoing:
    """A CloudEvent in the Kafka binding's binary mode."""
    headers = [
        ("ce_specversion", b"1.0"),
        ("ce_id", event.id.encode()),
        ("ce_type", EVENT_TYPE.encode()),
        ("ce_source", f"/kugiri/{origin.topic}".encode()),
        ("content-type", b"application/json"),
        *([(POSTED_AT, b"%d" % origin.timestamp)] if origin.timestamp and origin.timestamp > 0 else []),
        *_trace_headers(origin),
    ]
    return Outgoing(topic, event.post_id.encode(), event.to_json(), headers)


def tombstone(topic: str, post_id: str, origin: Incoming | None = None) -> Outgoing:
    return Outgoing(topic, post_id.encode(), None, _trace_headers(origin) if origin else ())


def dead_letters(topic: str, origin: Incoming, version: Version, reason: str, error: str) -> list[Outgoing]:
    """The forms of a dead letter, each for a topic that refuses those before it.

    The first is the message unchanged, with the reason and its origin. The last is a note of those alone.
    """
    notes = {
        REASON: reason,
        ERROR: error,
        ORIGIN_TOPIC: origin.topic,
        ORIGIN_PARTITION: str(origin.partition),
        ORIGIN_OFFSET: str(origin.offset),
    }
    headers = [*((name, text.encode(errors="replace")) for name, text in notes.items()), (VERSION, version.to_header())]
    own = [header for header in own_headers(origin) if header[0] != VERSION]
    value = b"" if origin.value is origin.key is None else origin.value  # some clients cannot send neither
    short_key = origin.key if len(origin.key or b"") <= SHORT_KEY_BYTES else None
    forms = [Outgoing(topic, short_key, b"", [*headers, (OMITTED, b"true")])]
    if UNREAD not in dict(origin.headers):
        forms.insert(0, Outgoing(topic, origin.key, value, [*own, *headers]))
    place = f"{origin.topic}/{origin.partition}/{origin.offset}".encode()
    return [
        each
        for form in forms
        for each in (form, Outgoing(topic, place, form.value, [*form.headers, (KEYLESS, b"true")]))
        if each is form or form.key is None
    ]


def own_headers(message: Incoming) -> Headers:
    """Those that its producer gave it."""
    return [header for header in message.headers if header[0] not in DEAD_LETTER_HEADERS]


def _trace_headers(message: Incoming) -> Headers:
    return [header for header in message.headers if TRACE_HEADER.fullmatch(header[0])]
