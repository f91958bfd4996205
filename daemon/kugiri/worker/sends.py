"""Notes each send in Redis, so that an answer that reaches Kafka late is always followed by the newest one.

A worker that freezes just before its request leaves can deliver an old answer at any later time. If it lives, it
sees that afterwards and repeats the newest. It may die first, and no other worker can tell whether or when that
happened. So its note stays, and the others repeat the newest answers of the note's posts at ever longer intervals.
"""

import secrets
import time
from collections.abc import Sequence

import msgspec

from kugiri.concepts.store.connection import RedisConnection
from kugiri.kafka.versions import Version
from kugiri.worker.job import Job

FIRST_LOOK_SECONDS = 8  # a send that is older has gone wrong
BACKOFF = 4  # each look is at this many times the age of the one before
FROZEN_SECONDS = 6 * 24 * 3600.0  # the longest freeze that is allowed for
ON_ITS_WAY_SECONDS = 120.0  # TCP goes on trying to deliver a request for about this long after its sender gave up
WAIT_SECONDS = 3


class Send(msgspec.Struct, array_like=True, frozen=True):
    """A member of the sorted set, whose score is the time of the next look at it."""

    token: str
    noted_at: float
    seconds: float  # how long after that its answers might still arrive
    posts: dict[str, Version]  # the oldest that it holds of each


class Sends:
    """Every call blocks, and may raise StoreUnavailableError; then call it again."""

    def __init__(self, redis: RedisConnection, input_topic: str, output_topic: str) -> None:
        self._redis, self._key = redis, f"kugiri:sends:{input_topic}:{output_topic}"

    def begin(self, send: Send, *, is_repeat: bool) -> None:
        """Call before the last check of the jobs' versions. A repeat does not wait: the older send is its own cause."""
        if send.posts:
            if not is_repeat:
                self._wait_for_older(send.posts)
            self._add(send)

    def end(self, send: Send, *, in_doubt: bool) -> None:
        """Call when no more of it will be sent. It is `in_doubt` if a request went unanswered, or a repeat is owed."""
        if send.posts:
            if in_doubt:
                self._add(Send(send.token, time.time(), ON_ITS_WAY_SECONDS, send.posts))
            self._remove(send)

    def due(self) -> list[Send]:
        """The unfinished sends whose posts must be looked at now. Each is put off, so that one worker does that."""
        now = time.time()
        with self._redis.client() as client:
            sends = _decoded(members := client.zrangebyscore(self._key, "-inf", now))
            if later := {m: s.noted_at + (now - s.noted_at) * BACKOFF for m, s in zip(members, sends, strict=True)}:
                client.zadd(self._key, later, xx=True)
        return sends

    def looked_at(self, send: Send, when: float) -> None:
        if when >= send.noted_at + send.seconds:
            self._remove(send)

    def _wait_for_older(self, posts: dict[str, Version]) -> None:
        """For a moment, while an older answer for one of the posts is on its way, so that consumers get it first."""
        now, deadline = time.time(), time.monotonic() + WAIT_SECONDS
        with self._redis.client() as client:
            members = client.zrangebyscore(self._key, now, now + FIRST_LOOK_SECONDS)
            for member, other in zip(members, _decoded(members), strict=True):
                if any(other.posts[name].is_older_than(posts[name]) for name in posts.keys() & other.posts.keys()):
                    while time.monotonic() < deadline and client.zscore(self._key, member) is not None:
                        time.sleep(0.005)

    def _add(self, send: Send) -> None:
        with self._redis.client() as client:
            client.zadd(self._key, {msgspec.msgpack.encode(send): time.time() + FIRST_LOOK_SECONDS})

    def _remove(self, send: Send) -> None:
        with self._redis.client() as client:
            client.zrem(self._key, msgspec.msgpack.encode(send))


def send_of(jobs: Sequence[Job]) -> Send:
    posts = {job.post.id: job.version for job in reversed(jobs) if job.post and job.answers}
    return Send(secrets.token_hex(8), time.time(), FROZEN_SECONDS, posts)


def _decoded(members: list[bytes]) -> list[Send]:
    return [msgspec.msgpack.decode(member, type=Send) for member in members]
