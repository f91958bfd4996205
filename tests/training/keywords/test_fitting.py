import pytest

from kugiri.training.keywords.fitting import JudgedSegment, fit_usefulness
from tests.support.words import post


def judged(source, useful, useless):
    text = f"{useful}を買った。{useless}を買った。" if len(source) % 2 else f"{useless}を買った。{useful}を買った。"
    return JudgedSegment(post(text, source=source), {useful: True, useless: False})


def test_a_word_gets_a_weight_by_its_judgements_but_only_if_several_sources_use_it():
    segments = [judged("港" * number, "望遠鏡", "段ボール") for number in range(1, 9)]
    segments += [judged("灯台", "双眼鏡", "段ボール")] * 8
    words = fit_usefulness(segments).clues[0]
    assert words["段ボール"] < 0 < words["望遠鏡"]
    assert "双眼鏡" not in words


def test_a_word_that_was_never_judged_shares_the_weight_of_its_list():
    segments = [judged("港" * number, "望遠鏡", "段ボール") for number in range(1, 9)]
    assert fit_usefulness(segments, [frozenset({"段ボール", "紙袋"})]).clues[0]["紙袋"] < 0


def test_too_few_sources_are_refused_in_plain_words():
    with pytest.raises(ValueError, match="at least 3 sources"):
        fit_usefulness([judged("港", "望遠鏡", "段ボール")] * 8)
