"""The tables, against their formulas written out plainly."""

import numpy as np
import pytest

from kugiri.concepts.lexicon import Concepts
from kugiri.japanese.analysis import analyse
from kugiri.methods.auto.features.cohesion import Cohesion
from kugiri.methods.auto.features.repetition import Repetition
from tests.support.topics import BASEBALL, CURRY
from tests.support.words import post

SPANS = [(4, 0), (4, 3), (7, 6), (9, 9)]


@pytest.fixture(scope="module")
def text():
    analysis = analyse([post("".join(CURRY + BASEBALL))], {})
    words, ids = np.unique(analysis.unlisted.astype(str), return_inverse=True)
    random = np.random.default_rng(0)
    vectors = random.normal(size=(len(words), 6)).astype(np.float32)
    concepts = Concepts(
        ids,
        words,
        np.arange(len(words)),
        vectors,
        random.uniform(1e-5, 1e-3, len(words)),
        np.ones(len(words), np.float32),
    )
    return analysis, concepts, np.split(ids, analysis.sentence_edges[1:-1])


@pytest.mark.parametrize(("sentence", "before"), SPANS)
def test_squares_are_those_of_the_summed_sentence_vectors(text, sentence, before):
    analysis, concepts, sentences = text
    sums = [concepts.weights[ids] @ concepts.vectors[ids] for ids in sentences[sentence - before : sentence + 1]]
    total = sum(each / np.linalg.norm(each) ** 0.5 for each in sums)
    assert Cohesion(analysis, concepts).squares[before, sentence] == pytest.approx(total @ total, rel=1e-4)


@pytest.mark.parametrize(("sentence", "before"), SPANS)
def test_repetition_is_the_log_ratio_of_the_segments_own_frequencies_to_the_bases(text, sentence, before):
    analysis, concepts, sentences = text
    earlier = [word for ids in sentences[sentence - before : sentence] for word in set(ids)]
    shares = {word: concepts.shares[word] for word in sentences[sentence]}
    expected = sum(np.log((earlier.count(word) + 300 * p) / ((len(earlier) + 300) * p)) for word, p in shares.items())
    found = Repetition(analysis, concepts)
    assert (found.repeats + found.crowding)[before, sentence] == pytest.approx(expected, abs=1e-3)
