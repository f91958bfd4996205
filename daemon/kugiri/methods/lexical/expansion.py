"""Each sentence's search terms and related words, as word counts."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, pairwise

import numpy as np
from scipy.sparse import csr_array

from kugiri.arrays import Flags, Floats, Ints, edges, ints, owners, renumbered
from kugiri.concepts.lexicon import Concepts
from kugiri.japanese.analysis import Analysis
from kugiri.methods.related.contract import Related, Searches, Source

TERM_WEIGHT = 2  # a sentence's terms, against its related words


@dataclass(frozen=True)
class Expanded:
    """One post. Each row of `counts` is a sentence."""

    sentences: slice  # of the analysis
    counts: csr_array
    warnings: list[str]


@dataclass(frozen=True)
class _Terms:
    """Columns that run through one post's sentences, with each term once a sentence."""

    sentences: slice
    words: list[str]
    weights: Floats  # each sentence's have the length TERM_WEIGHT
    sizes: Ints  # of the sentences


def expand(analysis: Analysis, concepts: Concepts, is_term: Flags, source: Source) -> Iterator[Expanded]:
    """`is_term` has a flag for each word of the analysis. One post at a time, since related words are many."""
    posts, searches = zip(*_terms(analysis, concepts, is_term), strict=True)
    for terms, related in zip(posts, source(searches), strict=True):
        warnings = [
            f"{count} of {len(terms.sizes)} sentences had only their own words: {cause}"
            for cause, count in related.failures.items()
        ]
        yield Expanded(terms.sentences, _counts(terms, related), warnings)


def _terms(analysis: Analysis, concepts: Concepts, is_term: Flags) -> Iterator[tuple[_Terms, Searches]]:
    ids, shape = concepts.ids[is_term], (len(analysis.starts), len(concepts.words))
    matrix = csr_array((concepts.weights[ids], (analysis.sentence_of_word[is_term], ids)), shape)
    sizes, term_edges, vectors = np.diff(matrix.indptr), matrix.indptr.tolist(), matrix @ concepts.vectors
    sentences = owners(sizes)
    best_first = np.lexsort((-matrix.data, sentences))
    words, weights = concepts.words[matrix.indices[best_first]].tolist(), matrix.data[best_first]
    weights *= TERM_WEIGHT / np.sqrt(np.bincount(sentences, weights * weights))[sentences].clip(1e-9)
    for first, stop in pairwise(analysis.post_edges.tolist()):
        own, post = slice(term_edges[first], term_edges[stop]), slice(first, stop)
        queries = [tuple(words[start:end]) for start, end in pairwise(term_edges[first : stop + 1])]
        yield _Terms(post, words[own], weights[own], sizes[post]), Searches(queries, vectors[post])


def _counts(terms: _Terms, related: Related) -> csr_array:
    """Both parts of a row are scaled to a fixed length, so that no long sentence or wordy source drowns the rest."""
    spare = count(len(related.numbers))  # for terms that the source lacks
    numbers = {word: related.numbers.get(word, next(spare)) for word in dict.fromkeys(terms.words)}
    own_words = ints(list(map(numbers.__getitem__, terms.words)))
    used, columns = renumbered(np.concatenate([own_words, *related.words]), next(spare))
    shape, sizes = (len(terms.sizes), len(used)), ints(list(map(len, related.words)))
    own = csr_array((terms.weights, columns[: len(own_words)], edges(terms.sizes)), shape)
    return own + csr_array((1 / np.sqrt(sizes.repeat(sizes)), columns[len(own_words) :], edges(sizes)), shape)
