import contextlib
import shutil
import sqlite3
import time
from pathlib import Path

import pytest
from yarl import URL

from kugiri.errors import FormatError
from kugiri.poller.fetching import Validators
from kugiri.poller.state import FORGET_AFTER_SECONDS, State
from kugiri.poller.subscriptions import Feed
from kugiri.posts.post import Post

FEED = Feed(URL("https://blog.example/feed?token=secret"))
RAIN, SNOW = Post(id="urn:entry:1", text="雨"), Post(id="2", text="雪")

# Written by release 0.1.0 after it had sent three entries of FEED, this one among them.
FORMAT_1 = Path(__file__).parents[1] / "fixtures/poller-state-format-1.sqlite3"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state"


def opened(path, destination="posts"):
    return contextlib.closing(State(path, destination))


def write(path, script):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def test_reads_version_1(path):
    shutil.copy(FORMAT_1, path)
    with opened(path) as state:
        assert state.unsent(FEED, [RAIN, SNOW]) == [SNOW]
        assert state.validators(FEED) == Validators('"a"')


def test_an_edit_is_a_change_of_text_or_title_but_not_of_date(path):
    edits = [Post(id="urn:entry:1", text="小雨"), Post(id="urn:entry:1", text="雨", title="朝")]
    with opened(path) as state:
        state.mark_sent(FEED, [RAIN])
        assert state.unsent(FEED, [*edits, Post(id="urn:entry:1", text="雨", published_at="2027-01-02")]) == edits
        state.mark_sent(FEED, edits[:1])
        assert state.unsent(FEED, [RAIN]) == [RAIN]
    assert b"secret" not in path.read_bytes()


def test_another_topic_has_been_sent_nothing(path):
    shutil.copy(FORMAT_1, path)
    with opened(path, "other") as state:
        assert (state.unsent(FEED, [RAIN]), state.validators(FEED)) == ([RAIN], Validators())


def test_an_entry_is_forgotten_only_long_after_it_left_the_feed(path, monkeypatch):
    with opened(path) as state:
        state.mark_sent(FEED, [RAIN, SNOW])
        state.finish(FEED, [SNOW], Validators())
        assert state.unsent(FEED, [RAIN, SNOW]) == []
        later = time.time() + FORGET_AFTER_SECONDS + 60
        monkeypatch.setattr(time, "time", lambda: later)
        state.finish(FEED, [], Validators())
        assert state.unsent(FEED, [RAIN, SNOW]) == [RAIN]


@pytest.mark.parametrize(
    ("script", "cause"),
    [("PRAGMA user_version = 99;", "format 99"), ("PRAGMA application_id = 7;", "not a state file")],
    ids=["newer", "foreign"],
)
def test_a_newer_or_foreign_file_is_refused_untouched(path, script, cause):
    shutil.copy(FORMAT_1, path)
    write(path, script)
    before = path.read_bytes()
    with pytest.raises(FormatError, match=cause):
        State(path, "posts")
    assert path.read_bytes() == before


def test_a_damaged_file_is_refused(path):
    path.write_text("notes" * 100)
    with pytest.raises(FormatError, match="cannot use the state file"):
        State(path, "posts")
