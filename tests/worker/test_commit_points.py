from aiokafka import TopicPartition
from hypothesis import given, settings
from hypothesis import strategies as st

from kugiri.worker.commit_points import MAX_BYTES, CommitPoints

PARTITION = TopicPartition("posts", 0)


@settings(derandomize=True, deadline=None)
@given(st.sets(st.integers(0, 50), min_size=1), st.lists(st.integers(0, 50)))
def test_the_commit_point_is_the_first_unconfirmed_offset_whatever_the_gaps(fetched, confirmed):
    commit_points = CommitPoints()
    for offset in sorted(fetched):
        commit_points.fetched(PARTITION, offset, 1)
    for offset in confirmed:
        commit_points.confirmed(PARTITION, offset)
    assert commit_points.offsets() == {PARTITION: min(fetched - set(confirmed), default=max(fetched) + 1)}


def test_rewinding_frees_its_room_and_keeps_the_commit_point():
    commit_points = CommitPoints()
    for offset in (4, 5, 6):
        commit_points.fetched(PARTITION, offset, MAX_BYTES // 2)
    commit_points.confirmed(PARTITION, 4)
    assert commit_points.is_full
    assert commit_points.rewind() == {PARTITION: 5} == commit_points.offsets()
    assert not commit_points.is_full
