import unicodedata

import pytest

from kugiri.japanese.analysis import UNLISTED, Analysis, analyse
from tests.support.words import post, words_of


def test_content_words_are_normalised_and_numerals_and_particles_left_out():
    assert words_of("赤いｽｰﾊﾟｰの前で三匹の猫が静かに眠っていた。") == ["赤い", "スーパー", "前", "猫", "静か", "眠る"]


@pytest.mark.parametrize(
    "noise",
    [
        "https://example.com/news/today.html?q=cat",
        "www.example.org/pets",
        "cat@example.com",
        "wwww",
        "ｗｗ",
        "（笑）",
        "(´・ω・`)",
        "(ﾟДﾟ)",
        "(´艸｀)",
        "🥞🫠",
        "\u200b",
        "\x00",
        " the of and ",
        "orz",
        "(^o^)丿",
        "笑",
        " It isn't, we've said",
    ],
)
def test_noise_makes_no_words(noise):
    assert words_of(f"猫が眠る{noise} 犬も眠る") == ["猫", "眠る", "犬", "眠る"]


@pytest.mark.parametrize(
    "spelling", ["図\u200b書館でバスを待つ", unicodedata.normalize("NFD", "図書館でバスを待つ"), "図書館でﾊﾞｽを待つ"]
)
def test_what_looks_the_same_gives_the_same_words(spelling):
    assert words_of(spelling) == words_of("図書館でバスを待つ")


def test_an_acronym_is_not_a_function_word():
    assert words_of("The WHOとITの会議") == ["WHO", "IT", "会議"]


def test_words_that_share_an_id_in_sudachi_keep_their_own_forms():
    words = ["ズンダモチーノ", "ポペルンカ", "zqbab", "zqbac"]
    assert words_of("と".join(words * 2)) == words * 2


@pytest.mark.parametrize("text", ["㍿", "猫㌔", "㍻㈱\ufdfa"])
def test_a_character_that_expands_into_several_words_may_end_the_text(text):
    analysis = analyse([post(text)], {})
    assert analysis.word_counts.tolist() == [len(analysis.rows)]


def test_words_are_counted_into_their_own_sentence_and_post():
    analysis = analyse([post("猫が眠る。はい。犬が走る。"), post(" "), post("鳥だ。")], {"犬": 7})
    assert analysis.sentence_counts.tolist() == [3, 0, 1]
    assert analysis.word_counts.tolist() == [2, 0, 2, 1]
    assert analysis.rows.tolist() == [UNLISTED, UNLISTED, 7, UNLISTED, UNLISTED]
    rejoined = Analysis.joined([analysis.posts(2, 3), analysis.posts(0, 2)])
    assert rejoined.unlisted.tolist() == ["鳥", "猫", "眠る", None, "走る"]
