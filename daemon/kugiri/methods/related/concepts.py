"""Related words without a search: the model's words nearest to the sentence's concept vector."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from kugiri.arrays import has_length
from kugiri.concepts.nearest import nearest_rows
from kugiri.methods.related.contract import NO_WORDS, Related, Searches
from kugiri.model.model import Model

WORDS = 200
CANDIDATES = 10_000  # the commonest words. Time goes with their number, and three times as many gain about a point.


class NearestWords:
    def __init__(self, model: Model) -> None:
        self._rows, self._vectors = model.rows, model.vectors(np.arange(min(model.known, CANDIDATES)))
        self._count = min(WORDS, len(self._vectors) // 100 + 1)  # or in a small model all sentences would be alike

    def __call__(self, posts: Sequence[Searches]) -> Iterator[Related]:
        queries = np.concatenate([searches.vectors for searches in posts])
        usable = has_length(queries)
        found = iter(nearest_rows(queries[usable], self._vectors, self._count))
        words = (next(found) if has_vector else NO_WORDS for has_vector in usable.tolist())
        return (Related(list(islice(words, len(searches.terms))), self._rows) for searches in posts)
