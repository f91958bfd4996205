"""The normalised forms that Sudachi has given, numbered, so that each is judged and looked up only once."""

from collections.abc import Mapping
from itertools import islice, repeat

import numpy as np

from kugiri.arrays import Ints, appended, distinct, ints
from kugiri.japanese.words import is_word

UNLISTED = -1  # the row of a word that the vocabulary lacks

_NOT_LOOKED_UP = -2


class Forms:
    """The arrays are by number, and have room to spare at their ends."""

    def __init__(self, names: frozenset[str]) -> None:
        self.spellings = np.empty(0, object)
        self.is_noise = np.empty(0, np.bool_)  # no reader would call it a word
        self._names = names
        self._numbers: dict[str, int] = {}
        self._rows = np.empty(0, np.int64)
        self._vocabulary: Mapping[str, int] = {}  # that the rows are of

    def __len__(self) -> int:
        return len(self._numbers)

    def numbers(self, forms: list[str]) -> Ints:
        numbers, known = self._numbers, len(self._numbers)
        found = ints([numbers.setdefault(form, len(numbers)) for form in forms])
        if new := list(islice(reversed(numbers), len(numbers) - known))[::-1]:
            noise = [not is_word(form) and form not in self._names for form in new]
            self.spellings = appended(self.spellings, known, new)
            self.is_noise = appended(self.is_noise, known, noise)
            self._rows = appended(self._rows, known, [_NOT_LOOKED_UP] * len(new))
        return found

    def rows(self, numbers: Ints, vocabulary: Mapping[str, int]) -> Ints:
        """In the vocabulary, or UNLISTED."""
        if vocabulary is not self._vocabulary:
            self._vocabulary, self._rows[:] = vocabulary, _NOT_LOOKED_UP
        new = distinct(numbers[self._rows[numbers] == _NOT_LOOKED_UP])
        self._rows[new] = ints(list(map(vocabulary.get, self.spellings[new].tolist(), repeat(UNLISTED))))
        return self._rows[numbers]
