"""What each view of the page asks for: posts, a search, subjects. These paths may change with the page."""

import asyncio
import re
from collections.abc import Mapping
from typing import Any

import msgspec
from aiohttp import web

from kugiri.dashboard.recorder import Recorder
from kugiri.dashboard.subject_cache import SubjectCache
from kugiri.dashboard.summaries import passage_address, passage_summary, post_summary, subject_summary
from kugiri.errors import OptionError
from kugiri.history.scope import Scope
from kugiri.history.store.listing import Selection, count_posts, find_post, last_number, list_posts, list_sources

LISTED_POSTS, LISTED_ITEMS = 60, 30
MAX_HITS = 1_000
FILTERED_PASSAGES = 15_000  # the newest; each is looked up, for every page that is open
RISING_SUBJECTS = 6
# Where a query divides into words to mark: at spaces, and at a particle between two words that are not in hiragana.
_BETWEEN_WORDS = re.compile(r"[\s、。・]+|(?<=[^ぁ-ゖ])[のやとへでをにがは]{1,2}(?=[^ぁ-ゖ])")

Query = Mapping[str, str]


class Views:
    """The history blocks, so it is asked on other threads."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder, self._history = recorder, recorder.history
        self._subjects = SubjectCache(recorder)

    async def posts(self, query: Query) -> object:
        listing = await asyncio.to_thread(self._list_posts, query)
        if "up_to" in query:
            self._recorder.hold(post["key"] for post in listing["posts"])
        return listing

    async def post(self, query: Query) -> object:
        def find() -> object:
            with self._history.database.transaction() as db:
                post = find_post(db, query.get("key", ""))
            if not post:
                raise web.HTTPNotFound(text="the post was deleted, or is past the history's retention")
            return {"edited": bool(post.edited), "event": msgspec.Raw(post.event)}

        self._recorder.hold([query.get("key", "")[:100]])
        return await asyncio.to_thread(find)

    async def sources(self, query: Query) -> list[str]:
        def find() -> list[str]:
            with self._history.database.transaction() as db:
                return list_sources(db)

        return await asyncio.to_thread(find)

    async def search(self, query: Query) -> object:
        text, scope, skip = query.get("q", ""), _scope(query), min(_number(query, "skip"), MAX_HITS)
        limit = min(skip + LISTED_ITEMS + 1, MAX_HITS)
        hits = await asyncio.to_thread(
            self._history.search, text, limit=limit, source=scope.sources, since=scope.since, until=scope.until
        )
        words = list(filter(None, _BETWEEN_WORDS.split(text)))
        shown = hits[skip : skip + LISTED_ITEMS]
        return {
            "passages": [passage_summary(hit, words) | {"match": hit.match} for hit in shown],
            "words": words,
            "next": skip + LISTED_ITEMS if len(hits) > skip + LISTED_ITEMS else None,
        }

    async def subjects(self, query: Query) -> object:
        grouping = await self._subjects.grouping(_scope(query))
        found, skip = grouping.subjects, _number(query, "skip")
        return {
            "revision": grouping.revision,
            "subjects": list(map(subject_summary, found[skip : skip + LISTED_ITEMS])),
            "count": len(found),
            "next": skip + LISTED_ITEMS if len(found) > skip + LISTED_ITEMS else None,
        }

    async def rising(self, query: Query) -> object:
        """Always of all sources, since no single one makes a subject rise."""
        grouping = await self._subjects.grouping(Scope())
        rising = [subject_summary(subject) for subject in grouping.subjects[:RISING_SUBJECTS] if subject.rising]
        return {"revision": grouping.revision, "subjects": rising}

    async def subject(self, query: Query) -> object:
        key, skip = query.get("key"), _number(query, "skip")
        grouping = await self._subjects.grouping(_scope(query))
        for subject in grouping.subjects:
            if any(passage_address(excerpt) == key for excerpt in subject.passages):
                shown = subject.passages[skip : skip + LISTED_ITEMS]
                return subject_summary(subject) | {
                    "revision": grouping.revision,
                    "passages": [passage_summary(excerpt, subject.keywords[:1]) for excerpt in shown],
                    "words": subject.keywords[:2],
                    "next": skip + LISTED_ITEMS if len(subject.passages) > skip + LISTED_ITEMS else None,
                }
        raise web.HTTPNotFound(text="no subject holds that passage now")

    def _list_posts(self, query: Query) -> dict[str, Any]:
        scope, words = _scope(query), query.get("words", "").strip()
        up_to = _number(query, "up_to") if "up_to" in query else None
        with self._history.database.transaction() as db:
            passages = sorted(self._history.having_words(words, scope)) if words else None
            selection = Selection(scope, passages and passages[-FILTERED_PASSAGES:], up_to)
            posts = list(map(post_summary, list_posts(db, selection, _place(query), LISTED_POSTS + 1)))
            count = count_posts(db, selection)
            return {
                "posts": posts[:LISTED_POSTS],
                "count": count,
                "is_partial": len(passages or ()) > FILTERED_PASSAGES,
                "newer": 0 if up_to is None else count_posts(db, Selection(scope, selection.passages)) - count,
                "last_number": last_number(db),
                "next": posts[LISTED_POSTS - 1]["place"] if len(posts) > LISTED_POSTS else None,
            }


def _scope(query: Query) -> Scope:
    return Scope.of(query.get("source", ""), query.get("since"), query.get("until"))


def _number(query: Query, name: str) -> int:
    if not re.fullmatch("[0-9]{1,15}", value := query.get(name, "0")):
        raise OptionError(f"{name} must be a whole number")
    return int(value)


def _place(query: Query) -> tuple[float, int] | None:
    if "before" not in query:
        return None
    if not (place := re.fullmatch(r"([0-9]+\.?[0-9]*)_([0-9]{1,15})", query["before"])):
        raise OptionError("before must be a post's place in the list")
    return float(place[1]), int(place[2])
