"""Finds the matches among new events. It knows nothing of Kafka."""

import hashlib
import time
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec.structs import asdict

from kugiri.errors import OptionError
from kugiri.events import Event
from kugiri.history.history import History, Hit
from kugiri.history.scope import Scope
from kugiri.history.search.searcher import checked_query
from kugiri.history.store.writing import Change
from kugiri.posts.limits import MIB
from kugiri.segmenter import PostLike

CONTEXT_POSTS, CONTEXT_BYTES = 1_000, 48 * MIB
MAX_QUERIES = 200


class Match(Hit, kw_only=True):
    """`id` depends on the query, the post's id and the passage's text alone."""

    id: str
    query: str


class Watcher:
    """Judges each passage as a search of the latest posts would, a little more strictly. The options are `Segmenter`'s.

    With `source`, only the posts of that source, or of those, are reported.
    """

    def __init__(self, *queries: str, source: str | Iterable[str] = (), **options: Any) -> None:
        if not 1 <= len(queries) <= MAX_QUERIES:
            raise OptionError(f"a watch takes from 1 to {MAX_QUERIES} queries")
        self.queries = list(dict.fromkeys(map(checked_query, queries)))
        self.sources = set(Scope.of(source).sources)
        self._latest = History(**options)
        self._latest.bound(CONTEXT_POSTS, CONTEXT_BYTES)

    def check(self, items: Iterable[Event | PostLike]) -> list[Match]:
        """The matches in these events, or posts."""
        return [
            match
            for events in self._latest.as_events(items)
            for match in self.follow([Change(event.post_id, event, time.time()) for event in events])
        ]

    def follow(self, changes: Sequence[Change], earlier: Sequence[Change] = ()) -> list[Match]:
        """The matches in the changes, in their order. The `earlier` ones have been reported, and are only context."""
        self._latest.store(self._latest.prepare([*earlier, *changes]))
        places = {change.post_id: place for place, change in enumerate(changes)}
        matches = [
            Match(**asdict(hit), id=_identity(query, hit), query=query)
            for query, hits in self._latest.matches(self.queries, places, CONTEXT_POSTS).items()
            for hit in hits
            if not self.sources or hit.source in self.sources
        ]
        self._latest.trim()
        return sorted(matches, key=lambda match: (places[match.post_id], match.start))


def _identity(query: str, hit: Hit) -> str:
    text = hit.text or [hit.start, hit.end]  # an event may have no text
    return hashlib.sha256(msgspec.json.encode([query, hit.post_id, text])).hexdigest()[:32]
