import contextlib
import shutil
import sqlite3
import time
from pathlib import Path

import pytest
from yarl import URL

from kugiri.errors import KugiriError
from kugiri.poller.changes import changes_in, key_of, settle
from kugiri.poller.state import FORGET_AFTER_SECONDS, FeedRow, State
from kugiri.poller.subscriptions import Feed
from kugiri.posts.reading.readers import read_feed
from tests.support.feeds import item, rss

FEED, OTHER_FEED = Feed(URL("https://blog.example/feed?token=secret")), Feed(URL("https://blog.example/headlines"))
ENTRIES = [
    item(1, "雨"),
    "<item><guid>post:2</guid><description>雪</description></item>",
    "<item><title>霰</title><pubDate>2027-01-02</pubDate><description>霰が降った。</description></item>",
]
# Each was written by the first release with its format, after it had sent ENTRIES.
FIXTURES = {number: Path(__file__).parents[1] / f"fixtures/poller-state-format-{number}.sqlite3" for number in (1, 2)}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state"


def opened(path, destination="posts"):
    return contextlib.closing(State(path, destination, [FEED, OTHER_FEED]))


def send(state, *entries, feed=FEED):
    """The texts that a round would send."""
    entries = list(read_feed(rss(*entries), feed.site))
    changes = changes_in(entries, state.entries(feed))
    settled = [settle(change, lambda post: state.holders(post, feed)) for change in changes]
    state.save_entries(feed, [row for _, row in settled], [change.earlier for change in changes if change.earlier])
    state.note_present(feed, map(key_of, entries))
    return [post.text for post, _ in settled if post]


@pytest.mark.parametrize("format", FIXTURES)
def test_every_format_opens_and_nothing_is_sent_again(path, format):
    shutil.copy(FIXTURES[format], path)
    with opened(path) as state:
        assert state.feed(FEED) == FeedRow(etag='"a"', is_feed=True)
        assert send(state, item(1, "", "<title>見出し</title>"), feed=OTHER_FEED) == []
        assert send(state, item(3, "虹"), *ENTRIES) == ["虹"]
    with opened(path) as state:
        assert send(state, item(1, "小雨"), *ENTRIES[1:]) == ["小雨"]


def test_the_file_is_private_and_holds_no_secret_or_text(path):
    with opened(path) as state:
        send(state, *ENTRIES)
    assert path.stat().st_mode & 0o077 == 0
    assert not any(word.encode() in path.read_bytes() for word in ("secret", "blog.example", "霰"))


@pytest.mark.parametrize("format", FIXTURES)
def test_another_topic_has_been_sent_nothing(path, format):
    shutil.copy(FIXTURES[format], path)
    with opened(path, "other") as state:
        assert (send(state, item(1, "", "<title>見出し</title>")), state.feed(FEED)) == (["見出し"], FeedRow())


def test_an_entry_is_forgotten_only_long_after_it_left_the_feed(path, monkeypatch):
    with opened(path) as state:
        send(state, item(1, "雨"), item(2, "雪"))
        send(state)
        assert send(state, item(2, "雪")) == []
        later = time.time() + FORGET_AFTER_SECONDS + 60
        monkeypatch.setattr(time, "time", lambda: later)
        send(state)
        assert send(state, item(1, "雨"), item(2, "雪")) == ["雨"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("PRAGMA user_version = 99", "format 99"),
        ("PRAGMA application_id = 7", "no state file"),
        ("ALTER TABLE entries ADD COLUMN size", "duplicate column"),
    ],
    ids=["newer", "foreign", "failed upgrade"],
)
def test_a_file_that_cannot_be_used_is_left_untouched(path, change, cause):
    shutil.copy(FIXTURES[1], path)
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.execute(change)
    before = path.read_bytes()
    with pytest.raises(KugiriError, match=cause):
        opened(path)
    assert path.read_bytes() == before


def test_a_damaged_file_is_refused(path):
    path.write_text("notes" * 100)
    with pytest.raises(KugiriError, match="cannot use the state file"):
        opened(path)
