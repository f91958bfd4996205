"""Decides which offsets may be committed."""

from aiokafka import TopicPartition

# The most that a worker holds, fetched and undelivered. It takes about two seconds to flush.
MAX_BYTES = 3 << 20
MAX_MESSAGES = 3000


class CommitPoints:
    """A partition's commit point is its first offset that was fetched and not confirmed.

    Faust's own account, by acks, commits past a message that it dropped in a rebalance or that lacks its ack,
    and stops committing at a gap in the offsets.
    """

    def __init__(self) -> None:
        self._open: dict[TopicPartition, dict[int, int]] = {}  # offset -> bytes
        self._next: dict[TopicPartition, int] = {}
        self._bytes = 0

    def __len__(self) -> int:
        return sum(map(len, self._open.values()))

    @property
    def is_full(self) -> bool:
        return self._bytes >= MAX_BYTES or len(self) >= MAX_MESSAGES

    def fetched(self, partition: TopicPartition, offset: int, size: int) -> None:
        sizes = self._open.setdefault(partition, {})
        self._bytes += size - sizes.get(offset, 0)
        sizes[offset] = size
        self._next[partition] = offset + 1

    def confirmed(self, partition: TopicPartition, offset: int) -> None:
        self._bytes -= self._open.get(partition, {}).pop(offset, 0)

    def offsets(self) -> dict[TopicPartition, int]:
        return {partition: min(self._open[partition], default=end) for partition, end in self._next.items()}

    def rewind(self) -> dict[TopicPartition, int]:
        """Forgets what is open, and gives the offsets from which it must be fetched again."""
        self._next = self.offsets()
        self._open, self._bytes = {partition: {} for partition in self._next}, 0
        return dict(self._next)
