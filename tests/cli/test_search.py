"""`kugiri search` and `kugiri subjects`, which read their input alike."""

import gzip
import json

import pytest
from click.testing import CliRunner

from kugiri import History
from kugiri.cli.main import kugiri
from tests.support.feeds import item, rss
from tests.support.stories import story_posts


def run(*arguments, input=None):
    return CliRunner().invoke(kugiri, list(map(str, arguments)), input=input, catch_exceptions=False)


def lines(*arguments, input=None):
    result = run(*arguments, "--json", input=input)
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture
def posts(tmp_path):
    (tmp_path / "posts.jsonl").write_text("".join(json.dumps(post) + "\n" for post in story_posts()))
    return tmp_path / "posts.jsonl"


def test_posts_events_pipes_and_a_history_give_the_same_answers(posts, tmp_path):
    events = run("segment", "--json", posts).stdout_bytes
    (tmp_path / "events.jsonl.gz").write_bytes(gzip.compress(b"\xef\xbb\xbf" + events.replace(b"\n", b"\r\n")))
    with History(tmp_path / "history.db") as history:
        history.add(story_posts())
    for source, piped in [
        ([posts], None),
        ([tmp_path / "events.jsonl.gz"], None),
        (["-"], events),
        (["-"], posts.read_bytes()),
        (["--history", tmp_path / "history.db"], None),
    ]:
        hits = lines("search", "名人戦", *source, "--limit", "2", input=piped)
        assert {(hit["post_id"], hit["match"]) for hit in hits} == {("shogi-0", True), ("shogi-1", True)}
        assert hits[0].keys() >= {"start", "end", "text", "score"}
        typhoon, _ = lines("subjects", *source, input=piped)
        assert typhoon["posts_by_day"] == {"2026-09-20": 1, "2026-09-21": 2}
        assert typhoon.keys() >= {"name", "keywords", "post_ids"}


def test_the_limits(posts):
    assert {hit["source"] for hit in lines("search", "台風", posts, "--source", "paper-1")} == {"paper-1"}
    assert len(lines("subjects", posts, "--since", "2026-09-15")) == len(lines("subjects", posts, "--rising")) == 1


def test_a_person_reads_titles_and_no_control_characters(tmp_path):
    post = {"title": "台風\x1b[2J", "text": "台風十八号が\x1b]0;x\x07九州に上陸した。", "source": "\x9b31m"}
    (tmp_path / "posts.jsonl").write_text("".join(json.dumps(post | {"id": n}) + "\n" for n in range(2)))
    for command in (["search", "台風"], ["subjects"]):
        shown = run(*command, tmp_path / "posts.jsonl").stdout
        assert "台風" in shown and not {*"\x1b\x07\x9b"} & {*shown}
    assert "No passage" in run("search", "盆栽", tmp_path / "posts.jsonl").stderr


def test_a_bad_line_is_named_and_the_rest_is_searched(posts, tmp_path):
    first, *rest = run("segment", "--json", posts).stdout.splitlines()
    (tmp_path / "events.jsonl").write_text("\n".join([first, "{", *rest]), encoding="utf-8")
    result = run("search", "台風", tmp_path / "events.jsonl", tmp_path / "missing.txt")
    assert (result.exit_code, "typhoon-0" in result.stdout) == (1, True)
    assert "events.jsonl:2: it is no event" in result.stderr and "missing.txt" in result.stderr


def test_a_feed_of_headlines_does_not_replace_the_articles_of_the_file_before_it(tmp_path):
    article = "台風十八号が九州に上陸した。"
    for name, body in [("full.xml", article), ("headlines.xml", "")]:
        (tmp_path / name).write_text(rss(item(1, body, "<title>台風</title>")), encoding="utf-8")
    for inputs in ([tmp_path / "full.xml", tmp_path / "headlines.xml"], [tmp_path]):
        assert [hit["text"] for hit in lines("search", "台風", *inputs)] == [article]


def test_it_needs_files_or_a_history_that_exists(posts, tmp_path):
    assert run("search", "台風").exit_code == run("subjects", posts, "--history", "h.db").exit_code == 2
    assert "No such file" in run("search", "台風", "--history", tmp_path / "h.db").stderr
    assert not (tmp_path / "h.db").exists()


def test_a_query_survives_an_ascii_locale(posts):
    as_python_gets_it = "確定申告".encode().decode("ascii", "surrogateescape")
    assert lines("search", as_python_gets_it, posts)[0]["post_id"] == "tax"
