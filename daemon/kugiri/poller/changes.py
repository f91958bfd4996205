"""Which of a feed's entries are news, and under which id each goes out.

A feed reader sees one version of one feed. Only the state can tell that an entry without a guid has had its date
renewed, that two sites use one id, or that another feed has already given the whole article.
"""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import msgspec

from kugiri.poller.state import EntryRow
from kugiri.posts.post import Post, digest_of
from kugiri.posts.reading.feeds.entries import Entry

SKETCH_SENTENCES = 16
MOST_CANDIDATES = 200  # so that a huge feed of one title takes linear time
SENTENCE = re.compile(r"[^。！？\n]+")
TRACKING = re.compile(r"^https?:|[?&]utm_\w+=[^&#]*")  # two feeds of one site may differ in these

# From the digest of a post's id to the entries that were sent under it, each with whether it is this feed's.
Holders = Callable[[str], list[tuple[bool, EntryRow]]]


@dataclass(frozen=True)
class EntryChange:
    """An entry whose row is missing or out of date. `post` has the text of the entry's page, if that was fetched."""

    entry: Entry
    post: Post
    earlier: EntryRow | None
    has_page: bool = False
    lacks_page: bool = False  # it was asked for, in vain
    page_due_until: float | None = None

    @property
    def is_news(self) -> bool:
        return self.earlier is None or self.earlier.content != _content(self.entry.post)

    @property
    def wants_page(self) -> bool:
        return self.is_news or bool(self.earlier and (self.earlier.page_due_until or 0) > time.time())


def key_of(entry: Entry) -> str:
    return digest_of(entry.post.id)


def changes_in(entries: Sequence[Entry], rows: Sequence[EntryRow]) -> list[EntryChange]:
    present, known = set(map(key_of, entries)), {row.entry: row for row in rows}
    vanished = defaultdict[str | None, list[EntryRow]](list)  # by heading, which is None in rows of format 1
    for row in rows:
        if row.left_at is None and row.entry not in present:
            vanished[row.heading].append(row)
    changes = []
    for entry in entries:
        earlier = known.get(key_of(entry)) or (_take_former_self(entry, vanished) if vanished else None)
        change = EntryChange(entry, entry.post, earlier)
        is_current = earlier and earlier.entry == key_of(entry) and earlier.heading and not earlier.page_due_until
        if change.is_news or not is_current:
            changes.append(change)
    return changes


def settle(change: EntryChange, holders: Holders) -> tuple[Post | None, EntryRow]:
    """The post to send, unless the topic is better off without it, and the row to keep once that is done."""
    entry, earlier = change.entry, change.earlier
    size = 0 if entry.is_headline and not change.has_page else len(change.post.text)
    row = EntryRow(
        entry=key_of(entry),
        content=_content(entry.post),
        post="",
        heading=_heading(entry),
        suffix=entry.suffix if earlier is None or earlier.suffix is None else earlier.suffix,
        link=entry.post.url and digest_of(TRACKING.sub("", entry.post.url)),
        sketch=" ".join(sorted(_sentences(entry.post.text))[:SKETCH_SENTENCES]),
        size=size,
        page_due_until=change.page_due_until,
    )
    others = holders(digest_of(f"{entry.name}{row.suffix}"))
    if earlier is None and any(is_own or _is_another_post(entry, row, other) for is_own, other in others):
        row = row._replace(suffix=f"{row.suffix}#{digest_of(f'{row.link} {row.content}')}")
        others = holders(digest_of(f"{entry.name}{row.suffix}"))
    id = entry.post.id if row.suffix == entry.suffix else f"{entry.name}{row.suffix}"
    row = row._replace(post=digest_of(id))

    size_before = (earlier and earlier.size) or 0
    is_excerpt = size == 0 or change.lacks_page
    if not (change.is_news or change.has_page) or (is_excerpt and size_before > 2 * size):
        return None, row._replace(size=max(size, size_before))
    # An edit may shorten a post, so what counts is whether this feed has been as full as the others.
    fullest = max((1 if other.size is None else other.size for is_own, other in others if not is_own), default=0)
    return (msgspec.structs.replace(change.post, id=id) if max(size, size_before) >= fullest else None), row


def _take_former_self(entry: Entry, vanished: dict[str | None, list[EntryRow]]) -> EntryRow | None:
    """The row of an entry that has just left the feed, with this one's name and title and most of its sentences."""
    candidates = vanished[_heading(entry)][:MOST_CANDIDATES] + vanished[None][:MOST_CANDIDATES]
    content, sentences = _content(entry.post), _sentences(entry.post.text) if candidates else set()

    def likeness(row: EntryRow) -> float:
        sketch = (row.sketch or "").split()
        return 2 if row.content == content else len(sentences.intersection(sketch)) / max(len(sketch), 1)

    likest = max(candidates, key=likeness, default=None)
    if likest is None or likeness(likest) <= 0.5:
        return None
    vanished[likest.heading].remove(likest)
    return likest


def _is_another_post(entry: Entry, row: EntryRow, other: EntryRow) -> bool:
    """Blogs on one host may each count from 1 under the host's address."""
    if entry.is_worldwide or other.heading is None:
        return False
    return row.link != other.link if row.link and other.link else row.heading != other.heading or not entry.post.title


def _content(post: Post) -> str:
    """Dates are left out: some feeds renew them on every request."""
    return digest_of(repr((post.title, post.text, post.heading_offsets)))


def _heading(entry: Entry) -> str:
    return digest_of(f"{entry.name} {entry.post.title}")


def _sentences(text: str) -> set[str]:
    return {digest_of(sentence)[:6] for sentence in SENTENCE.findall(text)}
