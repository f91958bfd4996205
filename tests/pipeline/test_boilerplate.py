import itertools
import sys
from random import Random

import pytest

from kugiri import Segmenter
from kugiri.options import CHOICES, Options
from kugiri.pipeline.boilerplate import repeats
from kugiri.pipeline.boilerplate.finder import furniture_lines
from kugiri.pipeline.pipeline import Pipeline
from tests.support.topics import BASEBALL, CURRY, ELECTION
from tests.support.words import invented, post

BODY = "\n".join(CURRY) + "\n\n"
LINKS = "■関連記事\n・投手が三振を奪う！球場は大歓声\n・【速報】打者が逆転の本塁打\n・野球の試合結果まとめ\n"
SIGNATURE = "灯台通信は、港町の漁船と桟橋の話題を毎朝お届けする小さな新聞です。\n"


def furniture(text, segmenter=None, **fields):
    event = (segmenter or Segmenter()).segment({"text": text, **fields})
    assert "".join(each.text for each in event.segments) == text
    return [text[each.start : each.end] for each in event.boilerplate]


def story(number):
    return (
        "\n".join(
            f"{word}と{line}"
            for word, line in zip(invented(5, 5 * number), Random(number).sample(ELECTION, 5), strict=True)
        )
        + "\n"
    )


@pytest.mark.parametrize(
    "footer",
    [
        LINKS,
        LINKS.replace("\n", "\r\n"),
        "【あわせて読みたい】\n球場の歩き方\n投手の一日\n",
        "▼野球に関連した記事をもっと見る\n・球場の歩き方\n",
        "こちらの記事もおすすめ\n球場の歩き方",
        "・球団の公式サイト\n・「逆転の九回」写真ギャラリー\n",
        "（取材・文：編集部）",
        "（文／編集部）\n編集部：港町の三人組。漁船の取材が多い。\n",
        "●筆者のプロフィール：港町の生まれ。灯台の写真集がある。",
        "◆連載の既刊◆\n" + LINKS,
        "■筆者プロフィール\n港町の生まれ。灯台の写真集がある。",
        "灯台通信の編集長\n港町出身。漁協を経て独立し、各紙で連載中。",
        "●連載担当：港町の漫画家。猫が好き。『私の漁船』を執筆。",
        "●写真担当：港町在住。著書に『桟橋の朝』がある。",
        "記事提供：灯台通信\nhttps://news.example/\n",
        "【関連記事】\n球場の歩き方\n投手を見に行った。\n打者の一日\n",
        "■関連記事\n球場で弁当を食べた。\n投手の一日\n打者の一日\n",
        "(取材・文 編集部)",
        "この記事は有料会員限定です。登録すると続きをお読みいただけます。\n今すぐ登録",
        "Copyright 2027 灯台通信. All rights reserved.",
        "この記事が気に入ったらフォローしてください。",
        "メルマガの登録はこちらからお願いします！\nスポンサーリンク\nトップページに戻る",
    ],
)
def test_a_footer_is_reported_whole(footer):
    assert furniture(BODY + footer) == [footer]


@pytest.mark.parametrize(
    "ending",
    [
        "■関連企業の株価\n香辛料の会社の株が上がった。",
        "■新人投手のプロフィール\n" + "\n".join(BASEBALL),
        "関連記事を読んで、作り方を見直した。",
        "材料\n・玉ねぎ\n・人参\n・肉",
        "写真は撮り忘れた\nまた作ろうと思う\nおやすみなさい",
        "リンク\n鍋の店の地図を友人に送った。",
        "店の主人\n港町出身で、漁協を経て店を開いたと聞きました。",
        "店の主人は港町出身。漁協を経て店を開いた。",
        "同社は若者向けのプロモーションを含め、十億円を投じる。",
        "同社は画像の無断転載を禁止すると発表した。",
        "市は、会員登録をしてくださいと呼びかけている。",
        "朝は新聞の記事を読む\n午後はジムで筋トレ",
        "筆者：次は何を作りますか？\n店主：魚のカレーです。",
        "図書館で会員登録をして、料理の本を借りた。",
    ],
)
def test_the_writers_own_lists_and_remarks_are_not(ending):
    assert furniture(BODY + ending) == []


@pytest.mark.parametrize("heading", ["今週の野球関連ニュース", "■球界の最新ニュース"])
def test_a_digest_is_not_a_list_of_links_for_its_heading(heading):
    assert furniture(f"{heading}\n・{BASEBALL[0]}\n・{BASEBALL[1]}\nそれではまた来週。") == []


@pytest.mark.parametrize("bullet", "■・")
def test_a_footer_does_not_reach_up_over_bulleted_sentences(bullet):
    items = "".join(f"{bullet}{topic[0]}{topic[1]}\n" for topic in (BASEBALL, ELECTION))
    assert furniture(BODY + items + LINKS) == [LINKS]


@pytest.mark.parametrize("line", ["写真：港町の広場\n", "スポンサーリンク\n", "【関連記事】投手が三振\n"])
@pytest.mark.parametrize("rest", ["辛かったです！\nまた作りたいな", "よく煮えた♪\n", "おいしかったね😋", CURRY[0]])
def test_one_line_of_it_in_mid_post_leaves_the_sentences_below(line, rest):
    assert furniture(BODY + line + rest) == [line]


def test_a_list_in_mid_post_ends_where_the_prose_resumes():
    assert furniture(BODY + LINKS + "\n■選挙\n" + "\n".join(ELECTION)) == [LINKS + "\n"]


def test_facts_below_the_byline_are_the_posts():
    facts = "価格：五百円\n場所：港町の広場\n"
    assert furniture(BODY + "（文：編集部）\n" + facts + LINKS) == ["（文：編集部）\n", LINKS]


def test_a_table_whose_labels_are_repeated_keeps_its_values():
    labels = ["本体の大きさと重さ（電池を含み、付属の覆いと紐は含まない）の一覧表", "色"]
    lines = [*CURRY, labels[0], "百二十グラム", labels[1], "紺", *LINKS.split("\n")[:-1]]
    marked = furniture_lines(lines, [lines.index(label) for label in labels])
    assert not marked[lines.index("百二十グラム")] and all(marked[-4:])


def test_a_post_of_nothing_but_links_is_left_as_it_is():
    assert furniture(LINKS) == []


@pytest.mark.parametrize("method", CHOICES["method"])
@pytest.mark.parametrize("text", [BODY + LINKS, "スポンサーリンク\n" + BODY, BODY + LINKS + "\n" + "\n".join(ELECTION)])
def test_cuts_keywords_and_vectors_are_those_of_the_post_without_it(method, text):
    bare = text.replace(LINKS, "").replace("スポンサーリンク\n", "")
    ours, theirs = (Segmenter(method=method, segment_vectors=True).segment(each).segments for each in (text, bare))
    assert [(each.keywords, each.vector) for each in ours] == [(each.keywords, each.vector) for each in theirs]


def test_it_teaches_nothing():
    pipeline = Pipeline(Options())
    [event] = pipeline.add([post(BODY + LINKS + f"・{invented(1)[0]}を鍋で煮る")], last=True)
    assert invented(1)[0] not in event.new_words
    assert pipeline.store.holds(invented(1)) == [False]


@pytest.mark.parametrize("method", ["auto", "variation"])
def test_it_is_cut_only_where_a_bound_leaves_no_choice(method):
    text = BODY + LINKS * 4
    assert max(len(each.text) for each in Segmenter(method=method, max_chars=100).segment(text).segments) <= 100
    assert Segmenter(method=method, segments=3).segment(text).boundaries[-1].offset < len(BODY)


@pytest.mark.parametrize("origin", [{"source": "灯台"}, {"url": "https://news.example/a"}])
def test_a_line_that_a_source_keeps_repeating_is_found_in_that_source_alone(origin):
    segmenter = Segmenter()
    found = [furniture(story(number) + SIGNATURE, segmenter, **origin) for number in range(5)]
    assert found == [[], [], [], [SIGNATURE], [SIGNATURE]]
    assert furniture(story(9) + SIGNATURE, segmenter, source="別の新聞") == []


@pytest.mark.parametrize(
    "fields",
    [lambda n: {"source": f"新聞{n}"}, lambda n: {"source": "まとめ"}, lambda n: {}],
    ids=["many sites", "one aggregator", "no source"],
)
def test_a_story_that_comes_many_times_is_not_furniture(fields):
    segmenter = Segmenter()
    for number in range(8):
        assert furniture(story(0) + f"{number}時に配信。", segmenter, id=str(number), **fields(number)) == []


def test_nor_is_one_that_a_source_opens_with_and_adds_to():
    segmenter = Segmenter()
    for number, addition in enumerate(BASEBALL):
        assert furniture(story(0) + addition + CURRY[number], segmenter, source="まとめ") == []


def test_a_footer_is_found_even_where_it_is_nearly_all_of_each_post():
    segmenter, footer = Segmenter(), SIGNATURE + SIGNATURE.replace("毎朝", "毎晩") + SIGNATURE.replace("毎朝", "毎週")
    assert [furniture(f"{word}が入荷。\n{footer}", segmenter, source="灯台") for word in invented(5)][-1] == [footer]


def test_a_post_that_is_edited_again_and_again_is_not_furniture():
    segmenter = Segmenter()
    for number in range(6):
        assert furniture(story(number + 1) + story(0), segmenter, id="live", source="灯台") == []


def test_the_memory_of_lines_is_bounded_and_keeps_those_in_use(monkeypatch):
    monkeypatch.setattr(repeats, "REMEMBERED_LINES", 20)
    lines = repeats.RepeatedLines()
    for number in range(200):
        found = lines.among([f"{number}番目の長い本文です。", "署名"], "灯台", str(number), remember=True)
    assert found == [1]
    assert len(lines._recent) + len(lines._older) < 50


def test_a_digest_under_headings_has_no_furniture():
    assert furniture("".join(f"■{topic[0][:-1]}\n{topic[1]}\n\n" for topic in (CURRY, BASEBALL, ELECTION))) == []


@pytest.mark.parametrize(
    "unit", ["■関連記事", "（文：編集部）", "■関連記事\n・球場の歩き方", "編集長\n港町出身。漁協を経て独立。"]
)
def test_the_work_grows_in_step_with_the_lines(unit):
    def steps(times):
        lines, count = [*CURRY, *unit.split("\n") * times], itertools.count()
        sys.settrace(lambda *_: (next(count), sys.gettrace())[1])
        try:
            furniture_lines(lines, [])
        finally:
            sys.settrace(None)
        return next(count)

    assert steps(400) < 5 * steps(100)
