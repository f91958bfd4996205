"""Which of two messages about one post is the newer, whichever partitions they came by."""

import struct
from typing import NamedTuple, Self

_STORED = struct.Struct(">qIHq?x")  # part of the Redis format


class Version(NamedTuple):
    """A message's place in its topic, and its time."""

    timestamp: int  # Kafka's, in milliseconds
    topic: int  # a hash of the topic's id, which tells it from an earlier topic of the same name
    partition: int
    offset: int
    deletes: bool

    def is_older_than(self, other: "Version") -> bool:
        """Within a partition the offset decides, whatever the producers' clocks say. Across partitions the time does.

        An offset can be used again, by a broker that lost the end of a partition. So a later time is never older.
        """
        if self.shares_partition(other):
            return self.offset < other.offset and self.timestamp <= other.timestamp
        return (self.timestamp, self.deletes, self.partition) < (other.timestamp, other.deletes, other.partition)

    def shares_partition(self, other: "Version") -> bool:
        return self.partition == other.partition and self.topic == other.topic

    def after(self, older: "Version") -> Self:
        """As it is kept in the older one's place: no earlier than that, so that what lost to that one loses still."""
        return self._replace(timestamp=older.timestamp) if older.timestamp > self.timestamp else self

    def to_bytes(self) -> bytes:
        return _STORED.pack(*self)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(*_STORED.unpack(data))

    def to_header(self) -> bytes:
        return b"%d:%d:%d:%d" % self[:4]

    @classmethod
    def from_header(cls, header: bytes | None, deletes: bool) -> Self | None:
        try:
            timestamp, topic, partition, offset = map(int, (header or b"").split(b":"))
            version = cls(timestamp, topic, partition, offset, deletes)
            version.to_bytes()
        except (ValueError, struct.error):
            return None
        return version if offset >= 0 else None
