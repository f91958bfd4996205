"""The words that the workers have just learned, each with the known words nearest to it."""

import asyncio

from msgspec import Struct

from kugiri.dashboard.segmenting import Segmenting
from kugiri.history.event_files import decode_event
from kugiri.history.history import History
from kugiri.history.scope import Scope
from kugiri.history.store.listing import Selection, list_posts

SHOWN_WORDS = 6
ASKED_POSTS, ASKED_WORDS = 30, 32  # not every new word gets a vector
WORDS_A_POST, WORD_CHARS = 6, 40
NEIGHBOURS = 4


class LearnedWord(Struct):
    word: str
    near: list[str]


async def learned_words(history: History, segmenting: Segmenting) -> list[LearnedWord]:
    words = await asyncio.to_thread(_new_words, history)
    found = await segmenting.near(words, NEIGHBOURS) if words else []
    learned = [LearnedWord(word, [each for each, _ in near]) for word, near in zip(words, found, strict=True) if near]
    return learned[:SHOWN_WORDS]


def _new_words(history: History) -> list[str]:
    with history.database.transaction() as db:
        posts = list_posts(db, Selection(Scope()), None, ASKED_POSTS)
    words = (word for post in posts for word in decode_event(post.event).new_words[:WORDS_A_POST])
    return list(dict.fromkeys(word for word in words if len(word) <= WORD_CHARS))[:ASKED_WORDS]
