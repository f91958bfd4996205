"""The nearest of many vectors."""

from collections.abc import Sequence

import numpy as np

from kugiri.arrays import Floats, Ints, has_length, normalised
from kugiri.concepts.base import ConceptBase
from kugiri.japanese.analysis import analyse
from kugiri.posts.post import post_from_fields

_QUERIES_AT_ONCE = 128


def nearest_rows(queries: Floats, vectors: Floats, count: int) -> Ints:
    """For each query, the rows of the `count` vectors with the greatest dot product, in no order."""
    count = min(count, len(vectors))
    rows = np.zeros((len(queries), count), np.int64)
    for at in range(0, len(queries) if count else 0, _QUERIES_AT_ONCE):
        part = slice(at, at + _QUERIES_AT_ONCE)
        rows[part] = np.argpartition(queries[part] @ vectors.T, -count, axis=1)[:, -count:]
    return rows


def nearest(queries: Floats, vectors: Floats, count: int) -> tuple[Ints, Floats]:
    """The same rows, best first, and their dot products."""
    rows = nearest_rows(queries, vectors, count)
    products = np.vecdot(vectors[rows], queries[:, None])
    order = np.argsort(-products, axis=1, kind="stable")
    return np.take_along_axis(rows, order, axis=1), np.take_along_axis(products, order, axis=1)


class Neighbours(list[tuple[str, float]]):
    """Words with their cosines, nearest first."""

    read_as: list[str]  # the word itself, or what stood in for it: its normalised form, or its parts


def nearest_words(base: ConceptBase, words: Sequence[str], count: int) -> list[Neighbours]:
    """For each word, the model's nearest other words with their cosines; none if it has no vector.

    A word that has none as typed is taken in its normalised form, or as the sum of its parts.
    """
    asked = list(dict.fromkeys(words))
    vectors, forms = base.vectors(asked), [[word] for word in asked]
    for place in np.flatnonzero(~has_length(vectors)):
        parts = analyse([post_from_fields({"text": asked[place]})], {}).unlisted.tolist()
        forms[place] = list(dict.fromkeys(parts))
        if len(found := base.vectors(forms[place])) and has_length(found).all():
            vectors[place] = normalised(found.sum(axis=0, keepdims=True))
    closest = nearest(vectors, base.model.known_vectors, count + max(map(len, forms), default=0))
    neighbours = {}
    for word, own, vector, rows, cosines in zip(asked, forms, vectors, *closest, strict=True):
        pairs = [
            (base.model.words[row], round(min(float(cosine), 1), 3)) for row, cosine in zip(rows, cosines, strict=True)
        ]
        neighbours[word] = Neighbours([pair for pair in pairs if pair[0] not in own][:count] if vector.any() else [])
        neighbours[word].read_as = own
    return [neighbours[word] for word in words]
