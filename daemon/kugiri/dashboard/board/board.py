"""Turns the messages of the output topic into the state of every panel."""

import logging
import time

import msgspec
from aiokafka import ConsumerRecord

from kugiri.dashboard.board.dead_letters import RecentDeadLetters
from kugiri.dashboard.board.newest import Newest
from kugiri.dashboard.board.posts import RecentPosts, key_of, keywords_of
from kugiri.dashboard.board.traffic import Traffic
from kugiri.dashboard.board.trends import Trends
from kugiri.events import SCHEMA_VERSION, Event
from kugiri.kafka.messages import POSTED_AT

log = logging.getLogger(__name__)

REMEMBERED_EVENT_IDS = 50_000

_decode = msgspec.json.Decoder(Event).decode


class Board:
    def __init__(self) -> None:
        self.posts = RecentPosts()
        self.trends = Trends()
        self.traffic = Traffic()
        self.dead_letters = RecentDeadLetters()
        self.unreadable = 0
        self._first_seen = Newest[float](REMEMBERED_EVENT_IDS)

    def add_event(self, message: ConsumerRecord) -> None:
        if message.value is None:
            key = key_of((message.key or b"").decode(errors="replace"))
            self.posts.delete(key, _time_of(message))
            self.trends.remove(key)
        elif event := self._read(message):
            self._show(event, message)

    def add_dead_letter(self, message: ConsumerRecord) -> None:
        self.dead_letters.add(message, _time_of(message))

    def _read(self, message: ConsumerRecord) -> Event | None:
        try:
            if (event := _decode(message.value)).schema <= SCHEMA_VERSION:
                return event
            cause = f"its schema {event.schema} is newer than this dashboard's"
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            cause = "it is no event"
        self.unreadable += 1
        if self.unreadable.bit_count() == 1:  # ever more rarely
            where = {"partition": message.partition, "offset": message.offset, "skipped": self.unreadable}
            log.warning("skipped a message of %s: %s", message.topic, cause, extra=where)
        return None

    def _show(self, event: Event, message: ConsumerRecord) -> None:
        """An event counts once, but always stands: its id also comes again when an edit or a deletion is undone."""
        key, id_key = key_of(event.post_id), key_of(event.id)
        if (sent := self._first_seen.get(id_key)) is None:
            sent = _time_of(message)
            self._first_seen.put(id_key, sent, sent)
            self.traffic.count(sent, time.time(), len(event.segments), _delay_of(message))
        self.posts.put(key, event, message.value, sent)
        self.trends.put(key, keywords_of(event.segments), sent)


def _time_of(message: ConsumerRecord) -> float:
    """Never in the future, or one worker with a wrong clock would hold the top of the list."""
    now = time.time()
    return min(now, message.timestamp / 1000) if message.timestamp > 0 else now


def _delay_of(message: ConsumerRecord) -> float | None:
    posted = dict(message.headers).get(POSTED_AT) or b""
    return max(0, message.timestamp - int(posted)) / 1000 if posted.isdigit() and len(posted) < 20 else None
