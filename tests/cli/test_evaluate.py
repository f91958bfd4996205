import json

import numpy as np
import pytest
import redis
from click.testing import CliRunner

from kugiri import Segmenter
from kugiri.cli.main import kugiri
from kugiri.methods.cuts import Method, Scores
from kugiri.posts import groups
from tests.support.topics import BASEBALL, CURRY, ELECTION, joined

THREE = joined(CURRY, BASEBALL, ELECTION, id="three")
ONE = joined(CURRY, id="one")
SHIFTED = joined(CURRY + BASEBALL[:1], BASEBALL[1:], id="shifted")  # its answer is one sentence late


@pytest.fixture
def evaluate(tmp_path):
    def run(*files, options=(), method="threshold"):
        paths = [tmp_path / f"set{number}.jsonl" for number in range(len(files))]
        for path, posts in zip(paths, files, strict=True):
            path.write_text("".join(json.dumps(post) + "\n" for post in posts))
        return CliRunner().invoke(kugiri, ["evaluate", *map(str, paths), "--method", method, *options])

    return run


@pytest.fixture
def sure_of_the_fifth_gap(monkeypatch):
    def method(analysis, _):
        fifth = analysis.place_of_sentence == 5
        return Scores(np.where(fifth, 1.0, -1.0), np.where(fifth, 0.8, 0.125))

    monkeypatch.setattr("kugiri.pipeline.pipeline.choose_method", lambda *_: Method(method))


def rows(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_row_for_each_file(evaluate):
    first, second = rows(evaluate([THREE, ONE], [SHIFTED], options=["--json"]))
    assert first.items() >= {"posts": 2, "f": 100, "pk": 0, "window_diff": 0, "left_whole": 100}.items()
    assert second.items() >= {"posts": 1, "f": 0, "f_within_1": 100, "left_whole": None}.items()
    header, first, second, _ = map(str.split, evaluate([THREE, ONE], [SHIFTED]).stdout.splitlines())
    assert dict(zip(header, second, strict=True)).items() >= {"F": "0.0", "F±1": "100.0", "whole": "-"}.items()


@pytest.mark.parametrize("method", ["auto", "variation", "texttiling"])
def test_count_given_is_each_posts_own(evaluate, monkeypatch, method):
    monkeypatch.setattr(groups, "GROUP_POSTS", 2)
    overcut = joined(*[[sentence] for sentence in CURRY])
    posts = [overcut, THREE | {"boundaries": []}, {"text": " ", "boundaries": []}, THREE, overcut]
    (row,) = rows(evaluate(posts, options=["--json", "--count-given"], method=method))
    assert row.items() >= {"true_boundaries": 10, "found_boundaries": 10, "f": 100, "left_whole": 100}.items()


def test_a_posts_own_sentence_starts_are_used(evaluate):
    (row,) = rows(evaluate([SHIFTED | {"starts": [0, *SHIFTED["boundaries"]]}], options=["--json"]))
    assert row["f"] == 100


def test_calibration(evaluate, sure_of_the_fifth_gap):
    (row,) = rows(evaluate([THREE, SHIFTED], options=["--json"]))
    assert row["calibration"] == [{"low": 0.7, "high": 0.9, "boundaries": 2, "confidence": 80, "right": 50}]
    assert evaluate([THREE, SHIFTED]).stdout.split()[-6:] == ["0.7", "to", "0.9", "2", "80.0%", "50.0%"]


def test_show_puts_probabilities_beside_the_truth(evaluate, sure_of_the_fifth_gap):
    lines = [line.split()[1:] for line in evaluate([ONE], [SHIFTED], options=["--show", "shifted"]).stdout.splitlines()]
    assert lines[5:8] == [["0.125", CURRY[4]], ["0.800", "false", BASEBALL[0]], ["0.125", "missed", BASEBALL[1]]]
    result = evaluate([ONE], options=["--show", "other"])
    assert (result.exit_code, "has the id other" in result.stderr) == (1, True)


def test_redis_is_read_and_learns_nothing(evaluate, redis_url):
    Segmenter(redis=redis_url).segment("カレーの隠し味はポルミガンテだ。")
    with redis.Redis.from_url(redis_url) as client:
        before = {key: client.dump(key) for key in client.scan_iter()}
        result = evaluate([joined(["鍋にズンドロケッパを入れた。"], BASEBALL)], options=["--redis", redis_url])
        assert result.exit_code == 0
        assert {key: client.dump(key) for key in client.scan_iter()} == before != {}


@pytest.mark.parametrize(
    ("post", "cause"),
    [
        ({"id": "bare", "text": "猫。"}, "first bare: `boundaries` must list"),
        (ONE | {"boundaries": ["3"]}, "first one: `boundaries` must list"),
        (ONE | {"boundaries": [10**30]}, "outside the text"),
    ],
)
def test_a_post_that_cannot_be_scored_is_reported_and_the_rest_are_scored(evaluate, post, cause):
    result = evaluate([post, THREE], options=["--json"])
    assert (result.exit_code, rows(result)[0]["posts"]) == (1, 1)
    assert "set0.jsonl: 1 of 2 posts were not scored" in result.stderr
    assert cause in result.stderr


def test_nothing_to_score_is_an_error(evaluate):
    result = evaluate([])
    assert (result.exit_code, result.stdout, "set0.jsonl" in result.stderr) == (1, "", True)


def test_a_doubtful_cut_counts_neither_way(evaluate, sure_of_the_fifth_gap):
    two = joined(CURRY, BASEBALL)
    doubted = two | {"boundaries": [], "doubtful": two["boundaries"]}
    (row,) = rows(evaluate([two, doubted], options=["--json"]))
    assert row.items() >= {"found_boundaries": 1, "f": 100, "one_topic_posts": 0}.items()
    assert sum(band["boundaries"] for band in row["calibration"]) == 1
