"""Reads posts and passages. Each function is a part of its caller's transaction."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

import msgspec
import numpy as np

from kugiri.arrays import Doubles, Ints, ints
from kugiri.history.bags import Bags
from kugiri.history.event_files import decode_event
from kugiri.history.passages import passage_text
from kugiri.history.scope import Scope
from kugiri.history.store.database import AMONG, listed


@dataclass(frozen=True)
class PassageBags:
    """Columns of passages, in the order of their numbers."""

    numbers: Ints
    posts: Ints
    prominence: Doubles  # 1 for a post's opening and for half a post, and less for an aside
    bags: Bags
    rare_words: list[str]  # of each, with tabs between


class Excerpt(msgspec.Struct, kw_only=True):
    """A passage, with what a reader needs to know of its post. `text` is the post's from `start` to `end`."""

    post_id: str
    segment: int
    start: int
    end: int
    text: str
    keywords: list[str]
    title: str | None
    url: str | None
    source: str | None
    published_at: str | None


def within(scope: Scope) -> tuple[str, list[object]]:
    """A condition on `posts`, and its parameters."""
    conditions: list[str] = ["TRUE"]
    values: list[object] = []
    if scope.sources:
        conditions.append(f"source IN ({', '.join('?' * len(scope.sources))})")
        values += scope.sources
    if scope.is_dated:
        conditions.append("day BETWEEN ? AND ?")
        values += scope.days
    return " AND ".join(conditions), values


def latest_passages(db: sqlite3.Connection, scope: Scope, count: int | None) -> Ints:
    """Those that were published last, newest first. Posts with no date come in their order of arrival, after those."""
    condition, values = within(scope)
    query = f"""
        SELECT passages.number FROM posts INDEXED BY posts_by_day CROSS JOIN passages ON post = posts.number
        WHERE {condition} ORDER BY day DESC, arrived DESC LIMIT ?
    """
    return ints([number for (number,) in db.execute(query, [*values, count or -1])])


def last_added(db: sqlite3.Connection, count: int) -> Ints:
    return ints([number for (number,) in db.execute("SELECT number FROM passages ORDER BY 1 DESC LIMIT ?", [count])])


def passages_of(db: sqlite3.Connection, keys: Iterable[str]) -> Ints:
    query = f"SELECT passages.number FROM posts JOIN passages ON post = posts.number WHERE key {AMONG}"
    return ints([number for (number,) in db.execute(query, [listed(keys)])])


def read_bags(db: sqlite3.Connection, numbers: Ints, least_term: int = 0) -> PassageBags:
    query = f"SELECT number, post, end - start, bag, rare_words FROM passages WHERE number {AMONG} ORDER BY number"
    rows = db.execute(query, [listed(numbers.tolist())]).fetchall()
    found, posts, lengths, bags, rare_words = ([row[column] for row in rows] for column in range(5))
    query = f"SELECT post, min(number), max(sum(end - start), 1) FROM passages WHERE post {AMONG} GROUP BY post"
    wholes = {post: (first, length) for post, first, length in db.execute(query, [listed(set(posts))])}
    firsts, post_lengths = np.array([wholes[post] for post in posts], np.int64).reshape(-1, 2).T
    prominence = np.where(firsts == ints(found), 1, np.minimum(2 * ints(lengths) / post_lengths, 1))
    return PassageBags(ints(found), ints(posts), prominence, Bags.unpacked(bags, least_term), rare_words)


def read_excerpts(db: sqlite3.Connection, numbers: Iterable[int]) -> dict[int, Excerpt]:
    query = f"SELECT post, number, segment, start, end FROM passages WHERE number {AMONG} ORDER BY number"
    excerpts, last_post = {}, None
    for post, number, segment, start, end in db.execute(query, [listed(numbers)]).fetchall():
        if post != last_post:
            event = decode_event(db.execute("SELECT event FROM posts WHERE number = ?", [post]).fetchone()[0])
            last_post = post
        excerpts[number] = Excerpt(
            post_id=event.post_id,
            segment=segment,
            start=start,
            end=end,
            text=passage_text(event, segment, start, end),
            keywords=event.segments[segment].keywords,
            title=event.title,
            url=event.url,
            source=event.source,
            published_at=event.published_at,
        )
    return excerpts


def passages_spelling(db: sqlite3.Connection, spelling: str, scope: Scope, recent_posts: int) -> Ints:
    """Those of the latest posts that hold these very characters, newest first. It reads every one of those posts."""
    condition, values = within(scope)
    query = f"""
        SELECT passages.number FROM posts NOT INDEXED CROSS JOIN passages ON post = posts.number
        WHERE posts.number > (SELECT max(number) FROM posts) - ? AND {condition} AND instr(event, ?)
    """
    rows = db.execute(query, [recent_posts, *values, msgspec.json.encode(spelling)[1:-1]])
    excerpts = read_excerpts(db, [number for (number,) in rows])
    return ints([number for number, excerpt in reversed(excerpts.items()) if spelling in excerpt.text])


def count_by_day(db: sqlite3.Connection, posts: Iterable[int]) -> dict[date, int]:
    query = f"SELECT day, count(*) FROM posts WHERE number {AMONG} AND day GROUP BY day"
    return {date.fromordinal(day): count for day, count in db.execute(query, [listed(posts)])}
