import contextlib
import sqlite3
import time

import pytest
from yarl import URL

from kugiri.errors import FormatError
from kugiri.poller.fetching import Validators
from kugiri.poller.state import FORGET_AFTER_SECONDS, State
from kugiri.poller.subscriptions import Feed
from kugiri.posts.post import Post

FEED = Feed(URL("https://blog.example/feed?token=secret"))
RAIN, SNOW = Post(id="1", text="雨"), Post(id="2", text="雪")

# As version 1 wrote it after sending RAIN. Later versions must still read this.
VERSION_1 = """
CREATE TABLE feeds (feed TEXT PRIMARY KEY, etag TEXT, last_modified TEXT) WITHOUT ROWID;
CREATE TABLE entries (feed TEXT, entry TEXT, content TEXT NOT NULL, left_at REAL,
    PRIMARY KEY (feed, entry)) WITHOUT ROWID;
INSERT INTO feeds VALUES ('61f67d2ee9a0c36d8a306d78ebdc0eb2', '"a"', NULL);
INSERT INTO entries VALUES ('61f67d2ee9a0c36d8a306d78ebdc0eb2',
    '6b86b273ff34fce19d6b804eff5a3f57', '5ecdfe98eeade0375bcbaaf04c338016', NULL);
PRAGMA application_id = 1801941616;
PRAGMA user_version = 1;
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state"


def opened(path, destination="posts"):
    return contextlib.closing(State(path, destination))


def write(path, script):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def test_reads_version_1(path):
    write(path, VERSION_1)
    with opened(path) as state:
        assert state.unsent(FEED, [RAIN, SNOW]) == [SNOW]
        assert state.validators(FEED) == Validators('"a"')


def test_an_edit_is_a_change_of_text_or_title_but_not_of_date(path):
    edits = [Post(id="1", text="小雨"), Post(id="1", text="雨", title="朝")]
    with opened(path) as state:
        state.mark_sent(FEED, [RAIN])
        assert state.unsent(FEED, [*edits, Post(id="1", text="雨", published_at="2027-01-02")]) == edits
        state.mark_sent(FEED, edits[:1])
        assert state.unsent(FEED, [RAIN]) == [RAIN]
    assert b"secret" not in path.read_bytes()


def test_another_topic_has_been_sent_nothing(path):
    write(path, VERSION_1)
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
    [(VERSION_1 + "PRAGMA user_version = 2;", "format version 2"), ("CREATE TABLE notes (a);", "not a state file")],
    ids=["newer", "foreign"],
)
def test_a_newer_or_foreign_file_is_refused_untouched(path, script, cause):
    write(path, script)
    before = path.read_bytes()
    with pytest.raises(FormatError, match=cause):
        State(path, "posts")
    assert path.read_bytes() == before


def test_a_damaged_file_is_refused(path):
    path.write_text("notes" * 100)
    with pytest.raises(FormatError, match="cannot use the state file"):
        State(path, "posts")
