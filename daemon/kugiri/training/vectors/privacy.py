"""Keeps track of whose each post is, so that a model need hold no word that would give one writer away."""

from collections.abc import Iterable, Iterator

from kugiri.posts.post import Post
from kugiri.posts.reading import Record


class Owners:
    def __init__(self, public_posts: int) -> None:
        self.of_posts = [-1] * public_posts
        self._numbers: dict[str | None, int] = {}

    def passing(self, records: Iterable[Record]) -> Iterator[Post]:
        """Posts that name no source are taken for one writer's."""
        for record in records:
            self.of_posts.append(self._numbers.setdefault(record.post.source, len(self._numbers)))
            yield record.post
