from random import Random

import numpy as np
import pytest

from kugiri import KugiriError, Segmenter
from kugiri.japanese import morphemes, phrases
from kugiri.japanese.analysis import analyse
from kugiri.japanese.cleaning import code_points
from kugiri.japanese.sudachi import open_dictionary
from kugiri.japanese.words import Kind, kind_of
from tests.support.topics import BASEBALL, CURRY, ELECTION
from tests.support.words import post, words_of

MIXED = [
    "きゅうりとなすをぬか床に漬けた。",
    "取り組みを振り返り、申し込みの締め切りを見直した。",
    "男の子がお茶と食べ物を持ち帰る。",
    "消しゴムとえんぴつを筆箱にしまう。",
    "東京スカイツリーから富士山を眺めた。",
]


@pytest.mark.parametrize("text", CURRY + BASEBALL + ELECTION + MIXED)
def test_phrases_give_the_words_that_sudachi_finds_in_the_whole_sentence(text):
    whole = open_dictionary().tokenizer().tokenize(text)
    assert words_of(text) == [each.normalized_form() for each in whole if kind_of(each.part_of_speech()) >= Kind.NOUN]


def columns(analysis):
    return [
        each.tolist() for each in (analysis.unlisted, analysis.kinds, analysis.compound_starts, analysis.compound_ends)
    ]


@pytest.mark.parametrize("limit", [("SLOTS", 4), ("MOST_FORMS", 5), ("MOST_MORPHEMES", 10**6)])
def test_a_posts_words_do_not_depend_on_what_was_read_before_or_beside_it(monkeypatch, request, limit):
    random, alphabet = Random(0), "".join(CURRY + MIXED) + "ab Z9\n（・ｱﾞ"
    posts = [
        post("".join(alphabet[at : at + 3] for at in random.choices(range(len(alphabet)), k=12))) for _ in range(40)
    ]
    alone = []
    for each in posts:
        morphemes.forget_phrases()
        alone.append(columns(analyse([each], {})))
    request.addfinalizer(morphemes.forget_phrases)
    monkeypatch.setattr(morphemes, *limit)
    morphemes.forget_phrases()
    for _ in range(2):
        together = analyse(posts, {})
        assert [columns(together.posts(at, at + 1)) for at in range(len(posts))] == alone
    assert len(morphemes._reader(frozenset())._forms) <= morphemes.MOST_FORMS


def test_each_call_gets_the_rows_of_its_own_vocabulary():
    for vocabulary, rows in [({"猫": 3}, [3, -1]), ({"犬": 5}, [-1, 5]), ({}, [-1, -1]), ({"猫": 0, "犬": 1}, [0, 1])]:
        assert analyse([post("猫と犬。")], vocabulary).rows.tolist() == rows


def test_an_interrupted_call_leaves_later_ones_right(monkeypatch):
    def interrupt(form):
        raise KeyboardInterrupt

    morphemes.forget_phrases()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("kugiri.japanese.forms.is_word", interrupt)
        words_of("猫と犬。")
    assert words_of("猫と犬。") == ["猫", "犬"]


def test_a_phrase_is_analysed_once():
    words_of("".join(MIXED))
    reader = morphemes._reader(frozenset())
    size = reader._size
    words_of("".join(MIXED) * 3)
    assert reader._size == size


def test_the_title_marks_the_words_of_its_own_post():
    analysis = analyse([post("猫が眠る。", title="眠った犬"), post("犬と猫。", title="猫")], {})
    assert list(analysis.unlisted[np.flatnonzero(analysis.in_title)]) == ["眠る", "猫"]
    assert analysis.in_title.tolist() == [False, True, False, True]


@pytest.mark.slow
def test_the_users_names_are_single_words_and_keywords(tmp_path):
    names = ["ほしぞらのパン工房", "Blue Kettle 9", "月と,鍋"]
    (path := tmp_path / "names.txt").write_bytes(
        "# 店の名前\r\n\r\n ".encode("cp932") + "\r\n".join(names).encode("cp932")
    )
    for written in *names, "ｂｌｕｅ ｋｅｔｔｌｅ ９":
        text = f"昨日{written}に寄った。やはり{written}が好きだ。"
        plain, named = Segmenter().segment(text), Segmenter(names=path).segment(text)
        assert (named.segments[0].keywords[0], len(named.new_words)) == (written, 1)
        assert named.new_words[0] in names
        assert named.id == Segmenter(names=names).segment(text).id != plain.id


@pytest.mark.parametrize(
    ("given", "cause"), [("missing.txt", "No such file"), (3, "list of strings"), (["あ" * 99], "at most")]
)
def test_a_bad_list_is_named(given, cause):
    with pytest.raises(KugiriError, match=f"names.*{cause}"):
        Segmenter(names=given)


def test_phrases_do_not_depend_on_how_many_gaps_are_judged_at_once(monkeypatch):
    points = code_points(phrases.MARGIN + "".join(CURRY + MIXED) + phrases.MARGIN)
    whole = phrases.phrase_starts(points).tolist()
    monkeypatch.setattr(phrases, "_GAPS_AT_ONCE", 7)
    assert phrases.phrase_starts(points).tolist() == whole
