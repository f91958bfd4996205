"""Each sentence's search terms and related words, as word counts."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise, tee

import numpy as np
from scipy.sparse import csr_array

from kugiri.arrays import Flags, Ints, edges, numbered, owners
from kugiri.concepts.lexicon import Concepts
from kugiri.japanese.analysis import Analysis
from kugiri.methods.related.contract import Related, Searches, Source

TERM_WEIGHT = 2  # a sentence's terms, against its related words


@dataclass(frozen=True)
class Expanded:
    """One post. Each row of `counts` is a sentence."""

    sentences: Ints  # in the analysis
    counts: csr_array
    warnings: list[str]


@dataclass(frozen=True)
class _Terms:
    sentences: Ints
    words: list[str]
    weights: csr_array  # sentences by words
    searches: Searches


def expand(analysis: Analysis, concepts: Concepts, is_term: Flags, source: Source) -> Iterator[Expanded]:
    """`is_term` has a flag for each word of the analysis. One post at a time, since related words are many."""
    posts, asked = tee(_terms(analysis, concepts, is_term))
    for terms, related in zip(posts, source(each.searches for each in asked), strict=True):
        total = len(terms.sentences)
        warnings = [
            f"{count} of {total} sentences had only their own words: {cause}"
            for cause, count in related.failures.items()
        ]
        yield Expanded(terms.sentences, _counts(terms, related), warnings)


def _terms(analysis: Analysis, concepts: Concepts, is_term: Flags) -> Iterator[_Terms]:
    worth = concepts.weights
    for first, stop in pairwise(analysis.post_edges.tolist()):
        sentences = np.arange(first, stop)
        at = np.arange(*analysis.sentence_edges[[first, stop]])
        at = at[is_term[at]]
        ids, columns = np.unique(concepts.ids[at], return_inverse=True)
        places = analysis.sentence_of_word[at] - first, columns
        weights = csr_array((worth[ids][columns], places), (len(sentences), len(ids)))
        words = concepts.words[ids]
        best_first = words[weights.indices[np.lexsort((-weights.data, owners(np.diff(weights.indptr))))]].tolist()
        terms = [tuple(best_first[a:b]) for a, b in pairwise(weights.indptr.tolist())]
        yield _Terms(sentences, words.tolist(), weights, Searches(terms, weights @ concepts.vectors[ids]))


def _counts(terms: _Terms, related: Related) -> csr_array:
    """Both parts of a row are scaled to a fixed length, so that no long sentence or wordy source drowns the rest."""
    columns, places = numbered([*terms.words, *chain.from_iterable(related.words)])
    shape = len(terms.sentences), len(columns)
    sizes = np.fromiter(map(len, related.words), np.int64)
    others = csr_array((1 / np.sqrt(np.repeat(sizes, sizes)), places[len(terms.words) :], edges(sizes)), shape)
    own = terms.weights
    lengths = np.repeat(np.sqrt((own * own).sum(axis=1)), np.diff(own.indptr)).clip(1e-9)
    return others + csr_array((TERM_WEIGHT * own.data / lengths, own.indices, own.indptr), shape)
