"""The recent posts, and the filter over them."""

import hashlib
import itertools
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

from kugiri.dashboard.board.newest import Newest
from kugiri.events import Event, Segment
from kugiri.posts.limits import MIB

KEPT_POSTS, KEPT_BYTES = 2000, 48 * MIB
HELD_POSTS, HELD_BYTES = 600, 16 * MIB
REMEMBERED_DELETIONS = 20_000
LISTED_POSTS = 60
LISTED_SOURCES = 100
STRIP_SEGMENTS, STRIP_KEYWORDS = 24, 5
TITLE_CHARS, WORD_CHARS = 120, 40
NEW_WORDS_A_POST = 6


class Summary(Struct):
    """A post as the list shows it: of bounded size, however large the event."""

    key: str
    time: float
    title: str
    source: str
    length: int
    segment_count: int
    segments: list[Segment]


class Kept(Struct):
    summary: Summary
    message: bytes
    searched: str
    new_words: list[str]

    @property
    def size(self) -> int:
        return len(self.message) + 4 * len(self.searched)


class PostList(Struct):
    posts: list[Summary]
    matching: int
    kept: int
    sources: list[str]
    deleted: list[str]


def key_of(name: str) -> str:
    """Short and safe in a URL, which a post's own id need not be."""
    return hashlib.blake2b(name.encode(), digest_size=12).hexdigest()


def keywords_of(segments: Sequence[Segment], most: int | None = None) -> Iterator[str]:
    return (keyword[:WORD_CHARS] for segment in segments for keyword in segment.keywords[:most])


class RecentPosts:
    def __init__(self) -> None:
        self._posts = Newest[Kept](KEPT_POSTS, KEPT_BYTES)
        self._held = Newest[Kept](HELD_POSTS, HELD_BYTES)
        self._deleted = Newest[bool](REMEMBERED_DELETIONS)

    def get(self, key: str) -> Kept | None:
        return self._posts.get(key) or self._held.get(key)

    def put(self, key: str, event: Event, message: bytes, time: float) -> None:
        searched = _folded("\n".join([event.title or "", *keywords_of(event.segments)]))
        new_words = [word for word in event.new_words if len(word) <= WORD_CHARS][:NEW_WORDS_A_POST]
        kept = Kept(_summary(key, event, time), message, searched, new_words)
        self._posts.put(key, kept, time, kept.size)
        self._held.remove(key)
        self._deleted.remove(key)

    def delete(self, key: str, time: float) -> None:
        self._posts.remove(key)
        self._held.remove(key)
        self._deleted.put(key, True, time)

    def hold(self, keys: Sequence[str], now: float) -> None:
        """Keeps what a paused page shows readable, though a fast feed pushes it out of the recent posts."""
        for key in keys:
            if post := self.get(key):
                self._held.put(key, post, now, post.size)

    def new_words(self, count: int) -> list[str]:
        words = itertools.chain.from_iterable(post.new_words for post in self._posts)
        return list(dict.fromkeys(itertools.islice(words, count)))

    def feed(self, keyword: str, source: str, held: Sequence[str]) -> PostList:
        """`held` are posts that a page still shows, in a pause or in its reader, and must drop if they are deleted."""
        terms = _folded(keyword).split()
        matching = [
            post.summary
            for post in self._posts
            if source in ("", post.summary.source) and all(term in post.searched for term in terms)
        ]
        sources = Counter(post.summary.source for post in self._posts if post.summary.source)
        return PostList(
            posts=matching[:LISTED_POSTS],
            matching=len(matching),
            kept=len(self._posts),
            sources=sorted(name for name, _ in sources.most_common(LISTED_SOURCES)),
            deleted=[key for key in held if self._deleted.get(key)],
        )


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _summary(key: str, event: Event, time: float) -> Summary:
    opening = (event.segments[0].text or "") if event.segments else ""
    return Summary(
        key=key,
        time=time,
        title=((event.title or "").strip() or opening.strip() or event.post_id)[:TITLE_CHARS],
        source=(event.source or "")[:TITLE_CHARS],
        length=event.segments[-1].end if event.segments else 0,
        segment_count=len(event.segments),
        segments=[
            Segment(segment.start, segment.end, list(keywords_of([segment], STRIP_KEYWORDS)))
            for segment in event.segments[:STRIP_SEGMENTS]
        ],
    )
