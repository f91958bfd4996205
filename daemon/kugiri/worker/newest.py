"""Makes the newest message about each post win, among all the workers of a topic.

Redis keeps each post's newest version. A job is checked against it three times: before it is learned from, just before
it is sent, and after the broker has confirmed. A worker waits for another only briefly, so one that freezes can
still learn or send an older message late. The last check finds that, and the worker then repeats the newest message.
"""

import secrets
import time
from collections import OrderedDict
from collections.abc import Mapping, Sequence

from kugiri.concepts.store.contract import PostMark
from kugiri.concepts.store.records import tag_of
from kugiri.concepts.store.redis import RedisStore
from kugiri.kafka.versions import Version
from kugiri.worker.job import Job

OVERTAKE_SECONDS = 3
REMEMBERED_POSTS = 10_000  # more than a worker holds at once


class NewestVersions:
    """Every call blocks, and may raise StoreUnavailableError; then call it again."""

    def __init__(self, store: RedisStore, topic: str) -> None:
        self._store, self._topic = store, topic
        self._senders, self._token = f"kugiri:sending:{topic}", ""  # a set, with a token for each send under way
        self._learned: OrderedDict[bytes, bytes] = OrderedDict()  # the digest that we last learned each tag with
        store.on_marked = self._note_learned

    def screen(self, jobs: Sequence[Job]) -> None:
        """Finishes the jobs that a newer message has superseded, so that they teach nothing."""
        posts = [(job, job.post.id) for job in jobs if job.post]
        for (job, _), stored in zip(posts, self._read([name for _, name in posts]), strict=True):
            if stored and job.version.is_older_than(newest := Version.from_bytes(stored)):
                job.supersede()
                if job.place == job.version[2:4] and job.version.shares_partition(newest):
                    job.post = None  # the newest lies ahead in this partition, so there will be nothing to repeat

    def claim(self, jobs: Sequence[Job]) -> None:
        """Records the jobs, in order, as their posts' newest. Those that are not the newest lose their answers.

        Call `release` when they have been sent, or have failed to be.
        """
        posts = [(job, self._tag(job.post.id)) for job in jobs if job.post and not job.is_superseded]
        tags = list({tag: None for _, tag in posts})
        while tags:
            before = dict(zip(tags, self._store.versions(tags), strict=True))
            after, losers, overtakes = dict(before), [], False
            for job, tag in posts:
                if not after[tag]:
                    after[tag] = job.version.to_bytes()
                elif job.version.is_older_than(newest := Version.from_bytes(after[tag])):
                    losers.append(job)
                else:
                    after[tag] = job.version.after(newest).to_bytes()
                    overtakes |= not job.version.shares_partition(newest)
            self.release()
            if overtakes:
                self._wait_for_other_senders()
            self._token = secrets.token_hex(8)
            with self._store.connection.client() as client:
                client.sadd(self._senders, self._token)
            if self._store.swap_versions({tag: (before[tag], after[tag]) for tag in tags}):
                for job in losers:
                    job.supersede()
                return

    def release(self) -> None:
        if self._token:
            with self._store.connection.client() as client:
                client.srem(self._senders, self._token)
            self._token = ""

    def to_repeat(self, handled: Mapping[str, Version]) -> dict[str, Version]:
        """The newest version of each post whose answer, or whose lesson, may now be an older message's.

        That is so if there is a newer message than ours, or if another worker has learned the post since we did.
        """
        tags = {name: tag for name in handled if (tag := tag_of(name)) in self._learned}
        digests = zip(tags.items(), self._store.digests(list(tags.values())), strict=True)
        relearned = {name for (name, tag), digest in digests if digest != self._learned[tag]}
        stored = zip(handled, self._read(list(handled)), strict=True)
        found = {name: Version.from_bytes(data) for name, data in stored if data}
        for name in relearned:  # once is enough, even if the repeat teaches nothing
            del self._learned[tags[name]]
        return {name: new for name, new in found.items() if name in relearned or handled[name].is_older_than(new)}

    def _note_learned(self, marks: list[PostMark]) -> None:
        for mark in marks:
            self._learned[mark.tag] = mark.digest
            self._learned.move_to_end(mark.tag)
        while len(self._learned) > REMEMBERED_POSTS:
            self._learned.popitem(last=False)

    def _wait_for_other_senders(self) -> None:
        """One of them may have an older answer on its way. One that takes too long has died or frozen."""
        deadline = time.monotonic() + OVERTAKE_SECONDS
        with self._store.connection.client() as client:
            senders = client.smembers(self._senders)
            while senders and time.monotonic() < deadline:
                time.sleep(0.005)
                senders &= client.smembers(self._senders)
            if senders:
                client.srem(self._senders, *senders)

    def _read(self, names: Sequence[str]) -> list[bytes]:
        return self._store.versions(list(map(self._tag, names))) if names else []

    def _tag(self, name: str) -> bytes:
        return tag_of(f"{self._topic}/{name}")
