"""Dead letters, by their headers alone: the messages themselves can be anything."""

import itertools
from collections import Counter

from aiokafka import ConsumerRecord
from msgspec import Struct

from kugiri.dashboard.board.newest import Newest
from kugiri.kafka.dead_letters import DeadLetter

REMEMBERED_LETTERS = 10_000
LISTED_LETTERS = 5
MAX_REASONS = 50
FIELD_CHARS = 300


class Letter(Struct):
    reason: str
    detail: str
    origin: str
    time: float


class ReasonCount(Struct):
    count: int
    reasons: list[tuple[str, int]]
    latest: list[Letter]


class RecentDeadLetters:
    def __init__(self) -> None:
        self._letters = Newest[Letter](REMEMBERED_LETTERS)
        self._reasons = Counter[str]()

    def add(self, message: ConsumerRecord, time: float) -> None:
        """A redelivered message has the same origin, and counts once."""
        notes = DeadLetter(message).fields()
        place = (notes["topic"], notes["partition"], notes["offset"])
        origin = "{}/{}@{}".format(*(place if notes["topic"] else (message.topic, message.partition, message.offset)))
        reason, detail, origin = (text[:FIELD_CHARS] for text in (notes["reason"], notes["error"], origin))
        if not self._letters.get(origin):
            self._letters.put(origin, Letter(reason, detail, origin, time), time)
            self._reasons[reason if reason in self._reasons or len(self._reasons) < MAX_REASONS else "other"] += 1

    def tally(self) -> ReasonCount:
        latest = list(itertools.islice(self._letters, LISTED_LETTERS))
        return ReasonCount(self._reasons.total(), self._reasons.most_common(), latest)
