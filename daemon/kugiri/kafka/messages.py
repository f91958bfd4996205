"""What we put on a topic: posts, events, tombstones and dead letters, with their headers."""

import re
from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct

from kugiri.events import Event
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
DEAD_LETTER_HEADERS = {REASON, ERROR, ORIGIN_TOPIC, ORIGIN_PARTITION, ORIGIN_OFFSET, OMITTED}

# W3C Trace Context and Baggage, Zipkin, Jaeger, OpenTracing, Datadog, Sentry, AWS, Google, and request ids.
TRACE_HEADER = re.compile(
    r"(ce_)?trace(parent|state)|baggage|b3|x-b3-.+|uber-trace-id|uberctx-.+|ot-(tracer|baggage)-.+|x-datadog-.+"
    r"|sentry-trace|x-amzn-trace-id|x-cloud-trace-context|(x-)?(request|correlation|trace)[-_]?id",
    re.IGNORECASE,
)


class Incoming(Protocol):
    """A message as Faust or aiokafka hands it over."""

    topic: str
    partition: int
    offset: int
    key: bytes | None
    value: bytes | None
    headers: Headers


class Outgoing(Struct, frozen=True):
    topic: str
    key: bytes | None
    value: bytes | None
    headers: Headers = ()


def size_of(message: Incoming | Outgoing) -> int:
    headers = sum(len(name) + len(value or b"") for name, value in message.headers)
    return len(message.key or b"") + len(message.value or b"") + headers


def post_message(topic: str, post: Post) -> Outgoing:
    return Outgoing(topic, post.id.encode(), encode_post(post))


def event_message(topic: str, event: Event, origin: Incoming, posted_at: float | None = None) -> Outgoing:
    """A CloudEvent in the Kafka binding's binary mode."""
    headers = [
        ("ce_specversion", b"1.0"),
        ("ce_id", event.id.encode()),
        ("ce_type", EVENT_TYPE.encode()),
        ("ce_source", f"/kugiri/{origin.topic}".encode()),
        ("content-type", b"application/json"),
        *([(POSTED_AT, b"%d" % round(posted_at * 1000))] if posted_at and posted_at > 0 else []),
        *_trace_headers(origin),
    ]
    return Outgoing(topic, event.post_id.encode(), event.to_json(), headers)


def tombstone(topic: str, post_id: str, origin: Incoming) -> Outgoing:
    return Outgoing(topic, post_id.encode(), None, _trace_headers(origin))


def dead_letter(topic: str, origin: Incoming, reason: str, error: str, *, omit: bool = False) -> Outgoing:
    """The message unchanged, with the reason and its origin. With `omit`, those alone."""
    notes = {
        REASON: reason,
        ERROR: error,
        ORIGIN_TOPIC: origin.topic,
        ORIGIN_PARTITION: str(origin.partition),
        ORIGIN_OFFSET: str(origin.offset),
    }
    headers = [(name, text.encode(errors="replace")) for name, text in notes.items()]
    if omit:
        return Outgoing(topic, None, b"", [*headers, (OMITTED, b"true")])
    value = b"" if origin.value is origin.key is None else origin.value  # aiokafka cannot send neither
    return Outgoing(topic, origin.key, value, [*own_headers(origin), *headers])


def own_headers(message: Incoming) -> Headers:
    """Those that its producer gave it."""
    return [header for header in message.headers if header[0] not in DEAD_LETTER_HEADERS]


def _trace_headers(message: Incoming) -> Headers:
    return [header for header in message.headers if TRACE_HEADER.fullmatch(header[0])]
