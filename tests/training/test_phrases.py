from itertools import pairwise

import numpy as np

from kugiri.training.phrases import _Labeller


def test_text_is_split_between_words_but_not_inside_one_or_before_its_ending():
    text = "猫が取り組みを見直した。"
    starts = [*np.flatnonzero(_Labeller().starts(text)), len(text)]
    assert [text[a:b] for a, b in pairwise(starts)] == ["猫", "が", "取り組み", "を", "見直した", "。"]
