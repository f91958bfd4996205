import codecs
import csv
import io
import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pytest
from click.testing import CliRunner

from kugiri.cli.main import kugiri
from kugiri.posts import groups
from tests.support.corpus import small_corpus, write_lines
from tests.support.topics import BASEBALL, CURRY
from tests.support.words import invented

TEXT = "".join(CURRY + BASEBALL)


def segment(*arguments, **settings):
    return CliRunner().invoke(kugiri, ["segment", *arguments], **settings)


def test_the_view_shows_each_segment_under_its_keywords():
    lines = segment("-", input=TEXT).stdout.splitlines()
    assert lines[0].endswith("10 sentences, 2 segments")
    assert ("カレー" in lines[1], lines[2], "投手" in lines[3]) == (True, "│ " + "".join(CURRY), True)


def test_a_post_cannot_drive_the_terminal():
    post = {"title": "題\x1b]0;x\x07", "text": "猫\x1b[2Jが\u202e眠る\x9b。\r犬"}
    shown = segment("-", input=json.dumps(post), color=False).stdout
    assert "[2J" in shown
    assert not set(shown) & set("\x1b\x07\x9b\u202e\r")


def test_options_come_from_the_environment_too():
    assert len(json.loads(segment("-", "--json", input=TEXT, env={"KUGIRI_SEGMENTS": "4"}).stdout)["segments"]) == 4


def test_a_second_run_knows_the_words_only_with_redis(redis_url):
    def new_words(*options):
        return json.loads(segment("-", "--json", *options, input=f"{invented(1)[0]}を鍋で煮る。").stdout)["new_words"]

    assert [new_words(), new_words(), new_words("--redis", redis_url)] == [invented(1)] * 3
    assert new_words("--redis", redis_url) == []


def test_several_jobs_give_the_events_of_one_in_input_order(tmp_path, monkeypatch):
    monkeypatch.setattr(groups, "GROUP_POSTS", 7)
    monkeypatch.setattr(groups, "GROUPS_ALONE", 1)
    path = write_lines(tmp_path / "posts.jsonl", small_corpus(30))
    one, two = (
        [
            {**json.loads(line), "processed_at": 0}
            for line in segment(path, "--json", "--jobs", jobs).stdout.splitlines()
        ]
        for jobs in "12"
    )
    assert one == two
    assert [event["post_id"] for event in two] == [str(number) for number in range(30)]


def test_a_pipe_gets_each_event_before_the_next_post_and_no_faust_is_loaded():
    command = [sys.executable, "-X", "importtime", "-m", "kugiri", "segment", "-", "--json"]
    with (
        tempfile.TemporaryFile() as imports,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=imports) as process,
    ):
        for id in "ab":
            process.stdin.write(json.dumps({"id": id, "text": TEXT}).encode() + b"\n")
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["post_id"] == id
        process.stdin.close()
        assert process.wait() == 0
        imports.seek(0)
        loaded = imports.read()
    assert (b"sudachipy" in loaded, b"faust" in loaded) == (True, False)


def test_an_interrupt_while_the_pipe_is_open_ends_cleanly_and_a_narrow_encoding_is_no_error():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    environment = {**os.environ, "PYTHONIOENCODING": "cp932"}
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits it ignored
    command = [sys.executable, "-m", "kugiri", "segment", "-"]
    with subprocess.Popen(command, env=environment, preexec_fn=listen, **pipes) as process:
        process.stdin.write(json.dumps({"title": "猫😀", "text": TEXT}).encode() + b"\n")
        process.stdin.flush()
        assert process.stdout.readline().decode("cp932").startswith("猫?")
        process.send_signal(signal.SIGINT)
        assert process.wait() == 1
        assert b"Fatal" not in process.stderr.read()


def table_of(*posts):
    result = segment("-", "--csv", input="".join(json.dumps(post) + "\n" for post in posts))
    assert result.stdout_bytes.startswith(codecs.BOM_UTF8)
    return list(csv.DictReader(io.StringIO(result.stdout_bytes.decode("utf-8-sig"), newline=""))), result.stderr


def test_csv_has_a_row_for_each_segment():
    (first, second), _ = table_of({"id": "a", "text": TEXT, "title": '朝,"夜"', "date": "2027/1/2", "n": 1})
    assert first["text"] + second["text"] == TEXT
    assert (first["end"], first["confidence"]) == (second["start"], "")
    assert 0 < float(second["confidence"]) <= 1
    expected = {"post_id": "a", "title": '朝,"夜"', "published_at": "2027-01-02", "segment": "2", "meta": '{"n":1}'}
    assert second.items() >= expected.items()


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1", "@A1", "\t=1", " \n=1", "＝1+1"])
def test_no_cell_of_the_csv_is_a_formula(formula):
    (row,), _ = table_of(dict.fromkeys(("id", "text", "title", "url", "source"), formula))
    assert {row[column] for column in ("post_id", "text", "title", "url", "source")} == {f"'{formula}"}


def test_a_cell_that_excel_would_spill_is_cut_and_that_is_said():
    (row,), said = table_of({"text": "雨。", "meta": "😀" * 20_000})
    assert (len(row["meta"].encode("utf-16-le")) // 2, row["meta"][-1]) == (32_766, "…")
    assert "a cell was cut" in said


@pytest.mark.slow
@pytest.mark.parametrize(
    ("redirection", "said"),
    [
        ("--json >&-", "Error: cannot write: standard output is closed\n"),
        (">/dev/full", "Error: cannot write: No space left on device\n"),
        ("--csv | true", ""),
    ],
)
def test_a_closed_or_full_output_gives_no_traceback(redirection, said):
    if "/dev/full" in redirection and not Path("/dev/full").exists():
        pytest.skip("this system has no /dev/full")
    command = f"unset PYTHONUNBUFFERED; {shlex.quote(sys.executable)} -m kugiri segment - {redirection}"
    done = subprocess.run(command, shell=True, input=TEXT, capture_output=True, text=True)
    assert (done.stderr, done.returncode) == (said, bool(said))
