"""The dead letters that are still outstanding, as `kugiri dead-letters` lists them."""

import heapq
from collections import Counter

from msgspec import Struct

from kugiri.kafka.changes import time_of
from kugiri.kafka.clients import Kafka
from kugiri.kafka.dead_letters import DeadLetter, DeadLetters

LISTED_LETTERS = 3
FIELD_CHARS = 300


class Letter(Struct):
    reason: str
    detail: str
    origin: str
    time: float


class Outstanding(Struct):
    count: int
    reasons: list[tuple[str, int]]
    latest: list[Letter]


async def outstanding_letters(kafka: Kafka, topic: str) -> Outstanding:
    reasons, latest = Counter[str](), list[Letter]()
    async with DeadLetters(kafka, topic) as letters:
        async for found in letters.read(()):
            new = [_summary(letter) for letter in found if not letter.resent]
            reasons.update(letter.reason for letter in new)
            latest = heapq.nlargest(LISTED_LETTERS, [*latest, *new], key=lambda letter: letter.time)
    return Outstanding(reasons.total(), reasons.most_common(), latest)


def _summary(letter: DeadLetter) -> Letter:
    """By its headers alone: the message itself can be anything."""
    try:
        notes = letter.fields()
    except (ValueError, OverflowError):  # headers that no worker wrote
        notes = {"error": "", "topic": None}
    origin = "{topic}/{partition}@{offset}".format(**notes) if notes["topic"] else ""
    return Letter(
        letter.reason[:FIELD_CHARS], notes["error"][:FIELD_CHARS], origin[:FIELD_CHARS], time_of(letter.record)
    )
