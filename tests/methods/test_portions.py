from dataclasses import replace

import pytest

from kugiri import Segmenter
from kugiri.methods.choice import choose_method
from kugiri.options import CHOICES
from tests.support.topics import BASEBALL, CURRY, ELECTION, cut_sentences


def limit_to_16_sentences(monkeypatch):
    def choose(*arguments):
        return replace(choose_method(*arguments), most_sentences=16)

    monkeypatch.setattr("kugiri.pipeline.pipeline.choose_method", choose)


@pytest.mark.parametrize("method", CHOICES["method"])
def test_posts_taken_a_few_at_a_time_get_the_same_cuts(monkeypatch, method):
    texts = ["".join(CURRY + BASEBALL), "", "".join(ELECTION), "".join(BASEBALL + ELECTION + CURRY), ""]
    whole = [event.boundaries for event in Segmenter(method=method).segment_many(texts)]
    limit_to_16_sentences(monkeypatch)
    assert [event.boundaries for event in Segmenter(method=method).segment_many(texts)] == whole


def test_a_post_with_too_many_sentences_keeps_its_count_and_is_cut_at_every_other_one(monkeypatch):
    limit_to_16_sentences(monkeypatch)
    event = Segmenter().segment("".join(CURRY * 2 + BASEBALL * 2 + ELECTION))
    assert (event.sentences, cut_sentences(event)) == (25, [10, 20])
