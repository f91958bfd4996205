from random import Random

from kugiri.japanese.analysis import analyse
from kugiri.training.chain.topics import Example
from kugiri.training.network.composing import Remixer, digest
from tests.support.topics import BASEBALL, CURRY, ELECTION
from tests.support.words import post

TOPICS = [CURRY, BASEBALL, ELECTION]


def assert_parted_by_subject(example):
    text, cuts = example.post.text, example.boundaries
    assert set(cuts) <= set(analyse([example.post], {}).offsets.tolist())
    for start, end in zip([0, *cuts], [*cuts, None], strict=True):
        assert sum(any(sentence in text[start:end] for sentence in topic) for topic in TOPICS) == 1


def test_a_remix_is_cut_where_its_parts_meet_and_keeps_its_writers_layout():
    posts = [("\n\n".join(a) + "\n\n", "\n\n".join(b)) for a in TOPICS for b in TOPICS if a is not b]
    remixes = list(Remixer([Example(post(a + b, source="台所"), [len(a)]) for a, b in posts], Random(0)).remixes(60))
    assert {len(each.boundaries) for each in remixes} == {0, 1, 2, 3}
    for each in remixes:
        assert_parted_by_subject(each)
        assert each.post.text.count("。") == each.post.text.count("。\n\n") + 1


def test_a_digest_is_cut_at_each_headline():
    random = Random(0)
    for _ in range(30):
        example = digest([post("".join(topic), title="短信") for topic in TOPICS], random)
        assert_parted_by_subject(example)
        assert example.post.text.count("短信") == len(example.boundaries) + 1
