import random
import re
import shutil
import sqlite3
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from kugiri import History
from kugiri.database import Database
from kugiri.errors import KugiriError
from kugiri.history.scope import Scope
from kugiri.history.store.database import HISTORY
from kugiri.history.store.writing import Change, WriteOutcome
from kugiri.history.terms import word_term
from tests.support.dashboard import BASEBALL, DINNER, make_event
from tests.support.stories import story_posts

FORMAT_1 = Path(__file__).parents[2] / "fixtures" / "history-format-1.sqlite3"


def rows(history, query):
    with history.database.transaction() as db:
        return db.execute(query).fetchall()


def store(history, *changes):
    return history.store(history.prepare(changes))


def test_a_file_is_its_owners_alone_and_opens_again(tmp_path):
    made, touched = tmp_path / "a #1?.db", tmp_path / "touched.db"
    touched.touch(0o644)
    for path in (made, touched):
        with History(path) as history:
            history.add(story_posts())
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        assert History(path, create=False).search("確定申告")[0].post_id == "tax"
    assert set(tmp_path.iterdir()) == {made, touched}


def test_several_may_create_one_file_at_once(tmp_path):
    for turn in range(10):
        with ThreadPoolExecutor(4) as threads:
            for database in threads.map(partial(Database, HISTORY), [tmp_path / "new" / str(turn)] * 4):
                database.close()
        assert History(tmp_path / "new" / str(turn), create=False).search("台風") == []


def test_format_1_opens_under_any_model(tmp_path, small_model):
    """The fixture holds `story_posts`, in a block that has been indexed."""
    path = shutil.copy(FORMAT_1, tmp_path)
    for model in (None, small_model):
        history = History(path, create=False, model=model)
        assert rows(history, "SELECT count(*) FROM blocks") == [(1,)]
        assert history.search("確定申告")[0].post_id == "tax"
        assert len(history.having_words("台風", Scope.of("paper-1", "2026-09-21"))) == 1
        assert len(history.subjects()[0].post_ids) == 3


def test_what_is_no_history_is_refused_and_left_alone(tmp_path):
    (tmp_path / "text").write_text("これは日記です。" * 100)
    for name, script in [("other", "CREATE TABLE t (x)"), ("newer", "PRAGMA user_version = 2")]:
        if name == "newer":
            History(tmp_path / name).close()
        with closing(sqlite3.connect(tmp_path / name)) as db:
            db.executescript(script)
    before = {path: (path.read_bytes(), path.stat().st_mode) for path in tmp_path.iterdir()}
    for name, message in [("text", "not a database"), ("other", "no history"), ("newer", "upgrade kugiri")]:
        with pytest.raises(KugiriError, match=message):
            History(tmp_path / name)
    with pytest.raises(KugiriError, match="No such file"):
        History(tmp_path / "missing", create=False)
    assert {path: (path.read_bytes(), path.stat().st_mode) for path in tmp_path.iterdir()} == before


def test_no_byte_of_a_deleted_or_edited_post_stays_in_the_file(tmp_path, small_blocks):
    """SQLite's secure_delete alone fails this: it leaves copies of a few of the rows that it has moved."""
    path, chance, kept = tmp_path / "history.db", random.Random(1), {}
    with History(path) as history:
        for turn in range(60):
            names = [f"{turn}-{n}" for n in range(40)] + chance.sample(sorted(kept), min(len(kept), 5))
            marks = {name: f"zq{turn:02}x{n:02}" for n, name in enumerate(names)}
            history.add(make_event(n, (f"{mark}。" * chance.randint(1, 9), [mark])) for n, mark in marks.items())
            kept |= marks
            gone = chance.sample(sorted(kept), 28)
            history.delete(*gone)
            kept = {name: mark for name, mark in kept.items() if name not in gone}
        assert {mark.decode() for mark in re.findall(rb"zq\d\dx\d\d", path.read_bytes())} == set(kept.values())
    assert list(tmp_path.iterdir()) == [path]


def test_the_index_agrees_with_the_posts_through_edits_and_deletions(small_blocks):
    history, chance, words = History(), random.Random(0), {}
    for turn in range(150):
        name, word = str(chance.randrange(25)), chance.choice(["猫", "犬", None])
        words[name] = word
        history.add([make_event(name, (f"{word}がいる。", []), meta=turn)]) if word else history.delete(name)
        assert len(history.having_words("猫", Scope())) == list(words.values()).count("猫")
    history.delete(*(name for name, word in words.items() if word == "猫"))
    assert rows(history, f"SELECT * FROM postings WHERE term = {word_term('猫')}") == []
    history.delete(*words)
    assert rows(history, "SELECT 1 FROM postings UNION SELECT 1 FROM blocks UNION SELECT 1 FROM passages") == []


def test_a_redelivery_changes_nothing_and_an_undone_edit_stands():
    history = History()
    first, edit = (Change("a", make_event("a", part), 1) for part in (DINNER, BASEBALL))
    assert [len(store(history, change).added) for change in (first, first, edit, first)] == [1, 0, 1, 1]
    assert [hit.text for hit in history.search("肉じゃが 投手")] == [DINNER[0]]
    assert store(history, edit, Change("a", None, 2)) == WriteOutcome([], {"a"})


def test_a_file_remembers_its_retention_and_erases_what_is_past_it(tmp_path):
    History(tmp_path / "history.db", days=2).close()
    history = History(tmp_path / "history.db")
    store(history, *(Change(str(days), make_event(str(days)), time.time() - days * 86_400) for days in (1, 3)))
    assert history.trim() == 1
    assert {hit.post_id for hit in history.search("肉じゃが")} == {"1"}


@pytest.mark.parametrize("bounds", [(20, 10**9), (10**9, 150_000)])
def test_a_bounded_history_keeps_the_newest(bounds):
    history = History()
    history.bound(*bounds)
    history.add(make_event(str(number), DINNER) for number in range(200))
    kept = sorted(int(hit.post_id) for hit in history.search("肉じゃが", limit=200))
    assert 10 < len(kept) < 60 and kept == list(range(200 - len(kept), 200))
