import contextlib
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from kugiri import Segmenter
from kugiri.cli.main import kugiri
from kugiri.errors import FormatError
from kugiri.formats import Format
from kugiri.methods.related.contract import Searches
from kugiri.methods.related.index import IndexSearch
from tests.support.topics import HARBOUR_WORDS, ORCHESTRA_WORDS, UNREPEATED, cut_sentences

FORMAT_1 = Path(__file__).parent / "fixtures" / "format-1.index"  # of HARBOUR_WORDS and ORCHESTRA_WORDS


def index(tmp_path, out, *documents):
    corpus = tmp_path / "corpus.jsonl"
    corpus.write_text("".join(f'{{"text": "{"と".join(words)}。"}}\n' for words in documents), encoding="utf-8")
    return CliRunner().invoke(kugiri, ["index", str(corpus), "--out", str(out)])


def cuts(path):
    return cut_sentences(Segmenter(method="threshold", related=str(path)).segment(UNREPEATED))


def test_the_users_corpus_decides_what_is_related(tmp_path):
    out = tmp_path / "new folder" / "my #1?.index"
    result = index(tmp_path, out, HARBOUR_WORDS, ORCHESTRA_WORDS)
    assert (result.exit_code, result.stdout[:18]) == (0, "Indexed 2 passages")
    assert cuts(out) == [6]
    assert index(tmp_path, out, HARBOUR_WORDS[:4], HARBOUR_WORDS[4:] + ORCHESTRA_WORDS).exit_code == 0
    assert cuts(out) == [4]
    assert list(out.parent.iterdir()) == [out]


def test_format_1_still_opens_and_serves_any_thread():
    source = IndexSearch(str(FORMAT_1))
    searches = Searches([("灯台", "無関係"), ("無関係",), ()], np.zeros((3, 1), np.float32))
    with ThreadPoolExecutor() as pool:
        (related,) = pool.submit(list, source([searches])).result()
    assert list(map(set, related.words)) == [{related.numbers[word] for word in HARBOUR_WORDS}, set(), set()]


def test_an_older_format_is_upgraded_in_a_copy(tmp_path, monkeypatch):
    def upgrade(database):
        database.execute("UPDATE words SET word = '岬' WHERE word = '灯台'")
        return database

    monkeypatch.setattr("kugiri.methods.related.index_file.FORMAT", Format([upgrade]))
    path = shutil.copy(FORMAT_1, tmp_path)
    (related,) = IndexSearch(path)([Searches([("岬",)], np.zeros((1, 1), np.float32))])
    assert related.numbers["漁船"] in related.words[0]
    assert Path(path).read_bytes() == FORMAT_1.read_bytes()


def test_a_newer_format_is_refused_by_name(tmp_path):
    path = shutil.copy(FORMAT_1, tmp_path)
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(FormatError, match="has format 2, and this kugiri reads up to 1"):
        cuts(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "No such file.*`concepts`"), (b"text", "not a search index"), (FORMAT_1.read_bytes()[:5000], "is damaged")],
    ids=["missing", "foreign", "cut short"],
)
def test_a_bad_index_is_named(tmp_path, content, message):
    if content:
        (tmp_path / "bad").write_bytes(content)
    with pytest.raises(FormatError, match=message):
        cuts(tmp_path / "bad")


def test_a_failed_build_keeps_the_old_index(tmp_path):
    out = shutil.copy(FORMAT_1, tmp_path)
    result = index(tmp_path, out, ["……"])
    assert (result.exit_code, "no words to index" in result.stderr) == (1, True)
    assert cuts(out) == [6]


def test_no_other_file_is_overwritten(tmp_path):
    result = index(tmp_path, tmp_path / "corpus.jsonl", HARBOUR_WORDS)
    assert (result.exit_code, "is no search index" in result.stderr) == (1, True)
    assert "灯台" in (tmp_path / "corpus.jsonl").read_text(encoding="utf-8")
