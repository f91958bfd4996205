import json

from bench.history.accuracy import average_precision, scores
from tests.support.stories import story_posts


def test_average_precision_counts_a_post_that_is_never_found():
    assert average_precision(["a", "x", "b"], {"a", "b", "c"}) == (1 + 2 / 3) / 3


def test_the_labels_decide_the_scores(tmp_path):
    (tmp_path / "posts.jsonl").write_text("".join(json.dumps(post) + "\n" for post in story_posts()))
    typhoon = [f"typhoon-{number}" for number in range(3)]
    labels = {
        "posts": [post["id"] for post in story_posts()],
        "queries": {"台風": typhoon},
        "stories": {"台風": typhoon},
    }
    perfect = "100.0 (100%, 100%)"
    assert scores(tmp_path / "posts.jsonl", labels) == ["100.0", perfect, perfect, "85.7 (75%, 100%)"]
