"""The messages of the output topic, as changes to a history."""

import logging
import time
from collections.abc import Iterable

from aiokafka import ConsumerRecord

from kugiri.errors import InvalidPostError
from kugiri.history.event_files import parse_event
from kugiri.history.store.writing import Change
from kugiri.kafka.messages import POSTED_AT

log = logging.getLogger(__name__)


class ChangeReader:
    """Skips, and counts, the messages that are neither an event nor a tombstone."""

    def __init__(self) -> None:
        self.unreadable = 0

    def read(self, messages: Iterable[ConsumerRecord]) -> list[Change]:
        return [change for message in messages if (change := self._read(message))]

    def _read(self, message: ConsumerRecord) -> Change | None:
        if message.value is None:
            return Change((message.key or b"").decode(errors="replace"), None, time_of(message))
        try:
            event = parse_event(message.value)
        except InvalidPostError as error:
            self.unreadable += 1
            if self.unreadable.bit_count() == 1:  # ever more rarely
                where = {"partition": message.partition, "offset": message.offset, "skipped": self.unreadable}
                log.warning("skipped a message of %s: %s", message.topic, error, extra=where)
            return None
        return Change(event.post_id, event, time_of(message), _delay_of(message))


def time_of(message: ConsumerRecord) -> float:
    """Never in the future, or one worker with a wrong clock would hold the top of the list."""
    now = time.time()
    return min(now, message.timestamp / 1000) if message.timestamp > 0 else now


def _delay_of(message: ConsumerRecord) -> float | None:
    posted = dict(message.headers).get(POSTED_AT) or b""
    return max(0, message.timestamp - int(posted)) / 1000 if posted.isdigit() and len(posted) < 20 else None
