"""Related words without a search: the model's words nearest to the sentence's concept vector."""

from collections.abc import Iterable, Iterator

import numpy as np

from kugiri.concepts.nearest import nearest
from kugiri.methods.related.contract import Related, Searches
from kugiri.model.model import Model

WORDS = 200
CANDIDATES = 10_000  # the commonest words. Time goes with their number, and three times as many gain about a point.


class NearestWords:
    def __init__(self, model: Model) -> None:
        self._words, self._vectors = model.word_array, model.known_vectors[:CANDIDATES]
        self._count = min(WORDS, len(self._vectors) // 100 + 1)  # or in a small model all sentences would be alike

    def __call__(self, posts: Iterable[Searches]) -> Iterator[Related]:
        for searches in posts:
            rows, _ = nearest(searches.vectors, self._vectors, self._count)
            found = zip(self._words[rows].tolist(), np.count_nonzero(searches.vectors, axis=1), strict=True)
            yield Related([words if has_vector else [] for words, has_vector in found])
