from random import Random

import pytest

from kugiri.methods.auto.features.bags import slot_matrix
from kugiri.methods.auto.features.characters import Characters
from kugiri.methods.auto.network.ornaments import SCRIPTS, end_wording, script_counts, without_ornaments


def parts(lines):
    whole = Characters.of_lines(lines)
    return whole, without_ornaments(whole)


@pytest.mark.parametrize(
    ("sentence", "words"),
    [
        ("🌷🌷🌷\n\nパンを焼いた〜〜(*^o^*)", "パンを焼いた"),
        ("■12月の予定", "12月の予定"),
        ("またねっ！笑", "またね"),
        ("- Hello there!", "Hello there!"),
        ("♡♡♡", ""),
    ],
)
def test_a_sentences_words_lie_between_its_ornaments(sentence, words):
    whole, bare = parts(["前の文。", sentence, "次の文。"])
    assert sentence[bare.starts[1] - whole.starts[1] : bare.ends[1] - whole.starts[1]] == words


def test_each_character_is_counted_once_and_no_sentence_sees_its_neighbours():
    random = Random(0)
    lines = ["".join(random.choices("猫がネa1🌷！。・\n ", k=random.randint(1, 9))) for _ in range(200)]
    counts, wording = script_counts(*parts(lines)), end_wording(*parts(lines))
    assert counts.shape == (3 * SCRIPTS, len(lines))
    assert counts.sum(axis=0).tolist() == list(map(len, lines))
    for place, line in enumerate(lines):
        assert (script_counts(*parts([line]))[:, 0] == counts[:, place]).all()
        assert (slot_matrix([end_wording(*parts([line]))]) != slot_matrix([wording[[place]]])).nnz == 0
