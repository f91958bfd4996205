from datetime import date

from kugiri import History
from tests.support.dashboard import make_event
from tests.support.stories import OTHERS, SHOGI, TYPHOON, story_posts


def subjects_of(posts):
    history = History()
    history.add(posts)
    return history.subjects()


def test_stories_are_grouped_named_and_counted_by_day(history):
    typhoon, shogi = history.subjects()
    assert typhoon.post_ids == ["typhoon-2", "typhoon-1", "typhoon-0"]
    assert "台風" in typhoon.name and "名人戦" in shogi.keywords
    assert typhoon.posts_by_day == {date(2026, 9, 20): 1, date(2026, 9, 21): 2}
    assert [excerpt.text for excerpt in shogi.passages] == SHOGI[::-1]
    assert History().subjects() == []


def test_limits_and_deletions_apply(history):
    assert [subject.post_ids for subject in history.subjects(until="2026-09-10")] == [["shogi-1", "shogi-0"]]
    assert history.subjects(source="paper-0") == []
    history.delete("shogi-0", "typhoon-1")
    assert [subject.post_ids for subject in history.subjects()] == [["typhoon-2", "typhoon-0"]]


def test_rising_goes_by_publication_and_not_by_arrival():
    for posts in (story_posts(), story_posts()[::-1]):
        assert [(subject.rising, "台風" in subject.name) for subject in subjects_of(posts)] == [
            (True, True),
            (False, False),
        ]


def test_a_date_in_the_future_does_not_move_the_present():
    wrong = {"id": "wrong", "text": "庭の草を刈った。", "published_at": "2999-01-01"}
    assert subjects_of([*story_posts(), wrong])[0].rising


def test_no_single_source_makes_a_subject_rise():
    flood = [
        {"id": f"ad-{n}", "text": f"青汁の通販が{n}割引き。青汁で健康になろう。", "published_at": "2026-09-21"}
        for n in range(30)
    ]
    for publisher in ({"source": "shop"}, {"url": "https://shop.example/"}):
        subjects = subjects_of([*story_posts(), *(post | publisher for post in flood)])
        assert [(len(subject.post_ids), subject.rising) for subject in subjects] == [(3, True), (30, False), (2, False)]


def test_a_steady_subject_does_not_rise():
    daily = [
        {"id": f"{day}-{n}", "text": text, "source": f"paper-{n}", "published_at": f"2026-09-{day:02}"}
        for day in range(1, 20)
        for n, text in enumerate(TYPHOON)
    ]
    assert [subject.rising for subject in subjects_of(daily)] == [False]


def diary(*endings):
    pairs = zip(OTHERS.items(), endings, strict=False)
    return [make_event(name, (text, []), (ending, ["名人戦"]), source="diary") for (name, text), ending in pairs]


def test_the_second_topics_of_one_diary_make_a_subject():
    [subject] = subjects_of(diary(*SHOGI))
    assert [excerpt.segment for excerpt in subject.passages] == [1, 1]


def test_what_one_source_repeats_inside_its_posts_is_no_subject():
    rules = "応募フォームに住所と氏名を記入してください。当選の発表は賞品の発送をもって代えます。締め切りは{}日です。"
    assert subjects_of(diary(*map(rules.format, (3, 10, 17)))) == []


def test_a_recent_subject_comes_before_a_larger_one_of_long_ago():
    told = [(text, "2025-09-01") for text in TYPHOON] + [(text, "2026-09-01") for text in SHOGI]
    subjects = subjects_of({"text": text, "published_at": day, "source": "paper"} for text, day in told)
    assert [len(subject.post_ids) for subject in subjects] == [2, 3]
