"""Makes the newest message about each post win, among all the workers of a topic.

Redis keeps each post's newest version. A job claims that place before it is learned from, and again just before it
is sent. Redis takes a lesson only while its claims still hold, so an older message can never be learned late. Kafka
cannot be asked the same of an answer: sends.py deals with that.
"""

import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence

from kugiri.concepts.store.records import tag_of
from kugiri.concepts.store.redis import RedisStore
from kugiri.kafka.versions import Version
from kugiri.worker.job import Job


class NewestVersions:
    """Every call that asks Redis blocks, and may raise StoreUnavailableError; then call it again."""

    def __init__(self, store: RedisStore, topic: str) -> None:
        self._store, self._topic = store, topic

    def claim(self, jobs: Sequence[Job]) -> None:
        """Records the jobs, in order, as their posts' newest. Those that are older than the newest are superseded."""
        tagged = [(job, self._tag(job.post.id)) for job in jobs if job.post]
        tags = list({tag: None for _, tag in tagged})
        while tags:
            before = dict(zip(tags, self._store.versions(tags), strict=True))
            after, losers = dict(before), []
            for job, tag in tagged:
                newest = Version.from_bytes(after[tag]) if after[tag] else job.version
                if job.version.is_older_than(newest):
                    losers.append(job)
                else:
                    after[tag] = job.version.after(newest).to_bytes()
                    job.claim = tag, after[tag]
            changes = {tag: (before[tag], after[tag]) for tag in tags if before[tag] != after[tag]}
            if not changes or self._store.swap_versions(changes):
                for job in losers:
                    job.supersede()
                return

    def confirm(self, jobs: Sequence[Job]) -> None:
        """Claims again for jobs that go out together, in order. A post's earlier jobs share the fate of its last."""
        last = {job.post.id: job for job in jobs if job.post and job.answers}
        self.claim(list(last.values()))
        for job in jobs:
            if job.post and job.answers and last[job.post.id].is_superseded:
                job.supersede()

    @contextlib.contextmanager
    def while_newest(self, jobs: Iterable[Job]) -> Iterator[None]:
        """In here a lesson raises OvertakenError, and teaches nothing, unless each post's last claim still holds."""
        self._store.required_versions = dict(job.claim for job in jobs if job.claim)
        try:
            yield
        finally:
            self._store.required_versions = {}

    def newer_than(self, versions: Mapping[str, Version]) -> dict[str, Version]:
        """The newest version of each of these posts that has a newer one."""
        stored = zip(versions, self._store.versions(list(map(self._tag, versions))), strict=True)
        newest = {name: Version.from_bytes(data) for name, data in stored if data}
        return {name: version for name, version in newest.items() if versions[name].is_older_than(version)}

    def _tag(self, name: str) -> bytes:
        return tag_of(f"{self._topic}/{name}")
