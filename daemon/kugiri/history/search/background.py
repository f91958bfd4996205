"""What is usual in a history, from a sample of its latest passages: how common each term is, and the mean meaning."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from kugiri.arrays import Doubles, Floats, Ints, ints, normalised
from kugiri.history.bags import Bags, find_sorted, unit_rows
from kugiri.history.search.learned import LearnedVectorSource
from kugiri.history.terms import word_term
from kugiri.history.vocabulary import Vocabulary

SAMPLED_PASSAGES = 2_000
_PRIOR_PASSAGES, _WORDS_A_PASSAGE = 30, 150  # a history that is nearly empty goes by the model's own frequencies
_LEARNED_WORDS = 300  # for one search: each is a record to fetch and project


@dataclass(frozen=True)
class Profiles:
    """Bags in the three forms in which they are compared."""

    terms: Ints  # sorted; the columns of the next two
    strengths: csr_array
    wording: csr_array  # tf-idf, at length 1
    meaning: Floats  # concept vectors, less what all passages share, at length 1


class Background:
    def __init__(self, sample: Bags, vocabulary: Vocabulary, learned_vectors: LearnedVectorSource) -> None:
        self.vocabulary, self._learned_vectors = vocabulary, learned_vectors
        self.size = sample.count
        self._terms, self._counts, _ = sample.distinct_terms()
        self._mean: Floats = np.zeros(vocabulary.model.dimensions, np.float32)
        self._mean = self.profiles(sample, []).meaning.sum(axis=0) / (sample.count + _PRIOR_PASSAGES)

    def rarities(self, terms: Ints) -> Doubles:
        """Inverse document frequency."""
        counts = np.append(self._counts, 0)[find_sorted(self._terms, terms)]
        expected = _PRIOR_PASSAGES * -np.expm1(-_WORDS_A_PASSAGE * self.vocabulary.shares(terms))
        rarities: Doubles = np.log((self.size + _PRIOR_PASSAGES + 1) / (counts + expected + 0.5))
        return rarities

    def profiles(self, bags: Bags, rare_words: Iterable[str]) -> Profiles:
        terms, _, columns = bags.distinct_terms()
        layout, shape = (columns, bags.edges), (bags.count, len(terms))
        wording = unit_rows(csr_array((np.log1p(bags.weights) * self.rarities(terms)[columns], *layout), shape))
        having, vectors = self.vectors(terms, rare_words)
        meaning = normalised(wording[:, having] @ vectors)
        meaning = normalised(meaning - self._mean * meaning.any(axis=1, keepdims=True))
        return Profiles(terms, csr_array((bags.strengths(), *layout), shape), wording, meaning)

    def vectors(self, terms: Ints, rare_words: Iterable[str]) -> tuple[Ints, Floats]:
        """The places of the sorted terms that have a vector, and those vectors, each as long as its word is telling."""
        model, rows = self.vocabulary.model, self.vocabulary.rows(terms)
        known = np.flatnonzero((rows >= 0) & (rows < model.known))
        vectors = model.vectors(rows[known]) * model.salience[rows[known], None]
        words = [word for word, _ in Counter(filter(None, rare_words)).most_common(_LEARNED_WORDS)]
        places = find_sorted(terms, ints(list(map(word_term, words))))
        wanted = (places >= 0) & ~np.isin(places, known)
        if not wanted.any():
            return known, vectors
        learned = self._learned_vectors.of([word for word, is_wanted in zip(words, wanted, strict=True) if is_wanted])
        return np.concatenate([known, places[wanted]]), np.concatenate([vectors, learned])
