import pytest

from kugiri.poller.fetching import FetchError
from kugiri.poller.settings import PollSettings


@pytest.mark.parametrize(
    ("failures", "retry_after", "seconds"),
    [(0, 0, 60), (1, 0, 120), (3, 0, 480), (5000, 0, 6 * 3600), (1, 900, 900), (1, 1e99, 24 * 3600)],
)
def test_back_off(failures, retry_after, seconds):
    asked = FetchError("busy", retry_after=retry_after).retry_after
    assert seconds <= PollSettings(interval=60).pause(failures, asked) <= 1.1 * seconds
