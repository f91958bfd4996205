"""One message on its way through a worker."""

from dataclasses import dataclass, field

from kugiri.kafka.messages import Incoming, Outgoing, dead_letters
from kugiri.kafka.versions import Version
from kugiri.posts.post import Post

# The reasons for a dead letter that are ours, and not the message's.
PROCESSING_ERROR = "processing_error"
EVENT_TOO_LARGE = "event_too_large"
CRASH = "crash"


@dataclass(slots=True, eq=False)
class Job:
    message: Incoming | None  # None for a deletion that is only being repeated
    version: Version
    place: tuple[int, int] | None = None  # the partition and offset that may be committed once it is answered
    size: int = 0
    arrived: float = 0  # by time.monotonic()
    post: Post | None = None  # for a deletion, a blank one
    claim: tuple[bytes, bytes] | None = None  # the tag and the value by which Redis has it as its post's newest
    is_finished: bool = False
    answers: list[Outgoing] = field(default_factory=list)  # the first is sent; the next if the broker refuses that
    segments: int = 0
    reason: str | None = None  # why the answer is a dead letter
    error: str = ""
    is_superseded: bool = False

    @property
    def is_repeat(self) -> bool:
        """Of a post's newest message, whose answer an older one may have undone."""
        return self.place is None

    def finish(self, *answers: Outgoing) -> None:
        self.answers, self.is_finished = list(answers), True

    def reject(self, topic: str, reason: str, error: str) -> None:
        if self.is_repeat or not self.message:  # it had its dead letter the first time
            self.finish()
        else:
            self.reason, self.error = reason, error
            self.finish(*dead_letters(topic, self.message, self.version, reason, error))

    def supersede(self) -> None:
        self.is_superseded, self.reason = True, None
        self.finish()

    def origin(self) -> dict[str, object]:
        """How a log names it."""
        message = self.message
        return {"topic": message.topic, "partition": message.partition, "offset": message.offset} if message else {}
