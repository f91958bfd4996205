from random import Random

import pytest

from kugiri.japanese.analysis import analyse
from kugiri.posts.reading import Record
from kugiri.training.chain import samples
from kugiri.training.chain.composing import Composer
from kugiri.training.chain.samples import Sampler
from kugiri.training.chain.topics import Sentence
from tests.support.topics import BASEBALL, CURRY, ELECTION, joined
from tests.support.words import post

TOPICS = [CURRY, BASEBALL, ELECTION]


@pytest.mark.parametrize("kind", ["joined", "casual"])
def test_a_composed_posts_boundaries_start_sentences_and_part_its_subjects(kind):
    composer = Composer([[("", [Sentence(text, 0) for text in topic]) for topic in TOPICS]], Random(0))
    for _ in range(150):
        example = getattr(composer, kind)()
        text, cuts = example.post.text, example.boundaries
        assert set(cuts) <= set(analyse([example.post], {}).offsets.tolist())
        for start, end in zip([0, *cuts], [*cuts, None], strict=True):
            assert sum(any(sentence in text[start:end] for sentence in topic) for topic in TOPICS) == 1


def sampled(files):
    sampler = Sampler()
    records = [
        Record(post(each["text"]), each.get("boundaries"), None, name)
        for name, posts in files.items()
        for each in posts
    ]
    assert len(list(sampler.passing(records))) == len(records)
    return sampler.samples


def test_boundaries_are_told_to_mark_subjects_or_sections_by_what_carries_across_them():
    files = {
        "diary": [joined(CURRY, BASEBALL)] * 60,
        "manual": [joined(CURRY, CURRY[::-1])] * 60,
        "plain": [{"text": "猫。"}] * 60,
    }
    assert [sample.boundary_kind for sample in sampled(files)] == ["topic", "subtopic", None]


def test_the_sample_is_bounded_and_small_files_share_a_sample(monkeypatch):
    monkeypatch.setattr(samples, "_SAMPLE_POSTS", 70)
    files = {
        "large": [{"text": f"猫{number}"} for number in range(500)],
        **{str(n): [{"text": "犬"}] for n in range(9)},
    }
    assert [len(sample.documents) for sample in sampled(files)] == [9, 70]
