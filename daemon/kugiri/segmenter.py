"""The library's front door."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from typing import Any

from kugiri.arrays import Floats
from kugiri.concepts.nearest import Neighbours, nearest_words
from kugiri.errors import InvalidPostError, OptionError
from kugiri.events import Event
from kugiri.model.model import Model
from kugiri.options import Options
from kugiri.pipeline.pipeline import Pipeline
from kugiri.posts.groups import grouped, grouped_live, mapped
from kugiri.posts.post import Post, post_from_fields

PostLike = str | Mapping[str, Any] | Post


class Segmenter:
    """Segments posts, and learns their new words: in memory, or in the Redis at `redis=URL`.

    The options are the command line's, as keywords: `Segmenter(granularity="subtopic", max_chars=800)`.
    With `teach=False` it reads the concept base but adds nothing to it. Threads may share one; they take turns.
    """

    def __init__(self, *, teach: bool = True, **options: Any) -> None:
        if unknown := options.keys() - {field.name for field in fields(Options)}:
            raise OptionError(f"no such option: {', '.join(sorted(unknown))}")
        self._pipeline = Pipeline(Options(**options), teach=teach)
        self._turn = threading.RLock()

    @property
    def model(self) -> Model:
        return self._pipeline.model

    def segment(self, post: PostLike) -> Event:
        """The event of a text, or of a post's fields such as {"id": …, "html": …}."""
        with self._turn:
            return self._pipeline.add([_as_post(post)], last=True)[0]

    def segment_many(self, posts: Iterable[PostLike], *, jobs: int = 1, live: bool = False) -> Iterator[Event]:
        """Events in input order, much faster than one by one. It reads ahead, unless `live` input pauses.

        `jobs` processes share the morphological analysis.
        """
        if isinstance(posts, str | Mapping):
            raise InvalidPostError("segment_many takes many posts; give one to segment")
        if jobs < 1:
            raise OptionError(f"jobs must be 1 or more, not {jobs}")
        pipeline = self._pipeline.sibling()  # so that other calls, between two of our events, meet no pending post
        groups = (grouped_live if live else grouped)(map(_as_post, posts))
        for group, analysis in mapped(pipeline.analyse, groups, jobs):
            with self._turn:
                events = pipeline.add(group.posts, analysis, last=group.last)
            yield from events

    def vectors(self, words: Sequence[str]) -> Floats:
        """A row for each word, in its normalised form: its known or learned concept vector, or else zeros."""
        with self._turn:
            return self._pipeline.base.vectors(words)

    def near(self, words: Sequence[str], count: int = 10) -> list[Neighbours]:
        """For each word, the model's nearest words with their cosines; none if it has no vector.

        Each list's `read_as` shows where a word had no vector of its own, and was taken as the sum of its parts.
        """
        if isinstance(words, str):
            raise OptionError("near takes a list of words")
        with self._turn:
            return nearest_words(self._pipeline.base, words, count)


def _as_post(post: PostLike) -> Post:
    if isinstance(post, Post):
        return post
    return post_from_fields(post if isinstance(post, Mapping) else {"text": post})
