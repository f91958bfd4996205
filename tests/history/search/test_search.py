import re
from datetime import date
from pathlib import Path

import pytest
from msgspec import UNSET

from kugiri import History, Segmenter
from kugiri.errors import OptionError
from kugiri.events import Segment, Span
from kugiri.history.search import searcher
from tests.support.dashboard import BASEBALL, DINNER, make_event
from tests.support.rig import NEW_WORD, TEACHING
from tests.support.stories import OTHERS, story_posts


def matching(history, query, **limits):
    return {hit.post_id for hit in history.search(query, limit=100, **limits) if hit.match}


def test_hits_are_the_posts_own_text_and_come_best_first(history):
    hits, texts = history.search("台風の被害"), {post["id"]: post["text"] for post in story_posts()}
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert all(hit.text == texts[hit.post_id][hit.start : hit.end] for hit in hits)
    assert {hit.post_id for hit in hits if hit.match} == {"typhoon-0", "typhoon-1", "typhoon-2"}


@pytest.mark.parametrize(("query", "post"), [("野球", "baseball"), ("料理のレシピ", "curry"), ("納税", "tax")])
def test_a_passage_is_found_by_its_meaning_alone(history, query, post):
    assert query not in OTHERS[post]
    assert history.search(query)[0].post_id == post


def test_a_subject_that_is_absent_matches_nothing(history):
    assert matching(history, "盆栽の剪定") == set()
    assert History().search("台風") == []


@pytest.mark.parametrize("query", ["バッテリー", "ﾊﾞｯﾃﾘｰ", "バッテリ", " モバイルバッテリー\n"])
def test_a_word_is_found_inside_a_compound_and_in_any_spelling(history, query):
    assert matching(history, query) == {"battery"}


def test_a_model_number_tells_one_product_from_the_next():
    history = History()
    history.add(
        {"id": code, "text": f"新しいスマホ ARROWS {code} が発売された。"} for code in ("F-10D", "F-11D", "F-12D")
    )
    assert history.search("ｆ-１１ｄ")[0].post_id == "F-11D"


def test_a_query_with_no_word_is_found_as_it_is_spelled(history):
    history.add([{"id": "year", "text": "あれは2012年のことだった。"}])
    assert matching(history, "2012") == {"year"}
    assert history.search('"%') == []


def test_a_learned_word_finds_what_it_means_without_being_there(redis_url):
    def bread_score():
        history = History(redis=redis_url)
        history.add(
            [make_event("bread", ("食パンの生地をこねて、オーブンで焼いた。", [])), make_event("ball", BASEBALL)]
        )
        return {hit.post_id: hit.score for hit in history.search(NEW_WORD)}.get("bread", 0)

    before = bread_score()
    Segmenter(redis=redis_url).segment(TEACHING)
    assert bread_score() > before + 0.3


def test_a_history_takes_teach_as_a_segmenter_does():
    def new_words_the_second_time(**options):
        history = History(**options)
        history.add([TEACHING])
        return [event.new_words for events in history.as_events([f"{NEW_WORD}を買った。"]) for event in events]

    assert (new_words_the_second_time(), new_words_the_second_time(teach=False)) == ([[]], [[NEW_WORD]])


def test_search_goes_on_without_redis(redis_server):
    history = History(redis=redis_server.url)
    history.add([make_event("bread", (TEACHING, []))])
    redis_server.kill()
    assert matching(history, NEW_WORD) == {"bread"}


def test_boilerplate_is_neither_searched_nor_shown():
    footer = "\n関連記事：台風が九州に上陸\n"
    start = len(DINNER[0])
    history = History()
    history.add([make_event("post", (DINNER[0] + footer, []), boilerplate=[Span(start, start + len(footer))])])
    assert matching(history, "台風") == set()
    assert history.search("肉じゃが")[0].text == DINNER[0]


def test_a_title_counts_only_for_the_passage_that_it_names():
    history = History()
    history.add([make_event("post", DINNER, BASEBALL, title="肉じゃがと投手")])
    assert [hit.segment for hit in history.search("投手") if hit.match] == [1]


def test_an_event_without_text_is_found_by_its_keywords():
    history = History()
    history.add([make_event("bare", segments=[Segment(0, 40, ["台風", "停電"], UNSET)])])
    assert [(hit.start, hit.end, hit.text, hit.match) for hit in history.search("台風")] == [(0, 40, "", True)]


@pytest.mark.parametrize("indexed", [False, True])
def test_limits_by_source_and_by_day_of_publication_in_japan(request, monkeypatch, indexed):
    if indexed:
        request.getfixturevalue("small_blocks")
        monkeypatch.setattr(searcher, "_BY_WORDS", 3)
        monkeypatch.setattr(searcher, "_BY_OTHER_WORDS", 0)
    history = History()
    late = {"id": "late", "text": "台風で電車が止まった。", "published_at": "2026-09-21T20:00:00Z"}
    history.add([*story_posts(), late, {"id": "undated", "text": "台風で学校が休みになった。"}])

    def found(**limits):
        return {hit.post_id for hit in history.search("台風", limit=3, **limits) if "台風" in hit.text}

    assert found(source=["paper-0", "paper-2"]) == {"typhoon-0", "typhoon-2"}
    assert found(since="2026-09-21") == {"typhoon-1", "typhoon-2", "late"}
    assert found(since=date(2026, 9, 22)) == {"late"}
    assert found(until="2026/9/20") == {"typhoon-0"}
    assert found(source="paper-1", until="2026-09-20") == found(source="nobody") == set()


def test_the_index_finds_old_passages_by_words_and_by_meaning(small_blocks, monkeypatch):
    monkeypatch.setattr(searcher, "_BY_WORDS", 4)
    monkeypatch.setattr(searcher, "_BY_OTHER_WORDS", 4)
    history = History()
    history.add([*story_posts(), *(make_event(f"filler-{n}", ("会議の資料を印刷した。", [])) for n in range(60))])
    assert history.search("名人戦", limit=1)[0].post_id.startswith("shogi")
    assert history.search("野球", limit=1)[0].post_id == "baseball"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"query": " "}, "empty"),
        ({"query": "猫" * 1001}, "too long"),
        ({"query": "猫", "limit": 0}, "limit"),
        ({"query": "猫", "since": "soon"}, "since must be a date"),
        ({"query": "猫", "since": "2026-02-01", "until": "2026-01-01"}, "after"),
    ],
)
def test_an_impossible_search_is_refused(arguments, message):
    with pytest.raises(OptionError, match=message):
        History().search(**arguments)


def test_the_manuals_example_runs():
    manual = (Path(__file__).parents[3] / "docs" / "search.md").read_text(encoding="utf-8")
    [example] = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    exec(example, {})  # which asserts its own results


def test_an_item_of_a_digest_matches_but_ranks_after_a_whole_post():
    history, item = History(), (OTHERS["tax"], [])
    history.add([make_event("post", item), make_event("digest", *[DINNER, BASEBALL] * 20, item)])
    assert [hit.post_id for hit in history.search("確定申告") if hit.match] == ["post", "digest"]
