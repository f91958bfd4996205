import pytest

from kugiri import History
from tests.support.stories import story_posts


@pytest.fixture
def history():
    with History() as history:
        history.add(story_posts())
        yield history


@pytest.fixture
def small_blocks(monkeypatch):
    """So that a few passages reach the index, which otherwise takes thousands."""
    for module in ("postings", "writing"):
        monkeypatch.setattr(f"kugiri.history.store.{module}.BLOCK", 8)
