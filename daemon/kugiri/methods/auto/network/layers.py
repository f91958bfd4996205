"""The network's layers, written so that fitting can run the same code on PyTorch's tensors."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from kugiri.arrays import Ints, owners, ranks

Array = Any  # numpy's, or PyTorch's

REACHES = (1, 2, 4, 8)  # each layer sees the sentences this far away, so a gap is judged by 15 on either side
POOLED_BEFORE = 4  # the reach of the layer that is also told the mean of the whole post, and the contrasts
CONTRASTS = (2, 4, 8)  # sentences on either side of a gap

_REACHES = np.array(REACHES)[:, None]


class Places(NamedTuple):
    """Where each sentence lies in its post. From `earlier` on, each has a row for each of REACHES."""

    posts: Array
    averaging: Array  # posts × sentences: takes each post's mean
    earlier: Array  # the sentence that far before it, or else its post's first
    later: Array
    has_earlier: Array  # × 1, to multiply rows by
    has_later: Array

    @classmethod
    def of(cls, sentence_counts: Ints) -> Self:
        posts, own = owners(sentence_counts), np.arange(sentence_counts.sum())
        before, sizes = ranks(posts), sentence_counts[posts]
        averaging = np.zeros((len(sentence_counts), len(posts)), np.float32)
        averaging[posts, own] = 1 / sizes
        back, on = np.minimum(before, _REACHES), np.minimum(sizes - 1 - before, _REACHES)
        has_earlier, has_later = (np.array((back, on)) == _REACHES).astype(np.float32)[..., None]
        return cls(posts, averaging, own - back, own + on, has_earlier, has_later)


@dataclass(frozen=True)
class Sequences:
    """The sentences of some posts, a row each."""

    measures: Array
    meanings: Array
    wordings: Array
    titles: Array  # a row for each post
    places: Places


def _rectified(rows: Array) -> Array:
    zeros = np.zeros(rows.shape, rows.dtype)
    return np.maximum(rows, zeros, out=zeros)  # over twice as fast as against a single 0


def log_odds(
    weights: Mapping[str, Array],
    given: Sequences,
    relu: Callable[[Array], Array] = _rectified,
    dropout: Callable[[Array], Array] = lambda rows: rows,
) -> Array:
    """A row for each sentence. Its first column is that a new topic starts there, and only fitting has more."""

    def layer(name: str, rows: Array) -> Array:
        result = rows @ weights[name]
        result += weights[f"{name}.bias"]
        return result

    places = given.places
    form = layer("measures", given.measures) + given.wordings @ weights["wording"]
    form += (given.titles @ weights["title"])[places.posts]
    meaning = layer("meanings", given.meanings).clip(-1, 1)
    state = layer("form", dropout(relu(form))) + dropout(meaning) @ weights["meaning"]
    for reach, has_earlier, has_later in zip(REACHES, places.has_earlier, places.has_later, strict=True):
        if reach == POOLED_BEFORE:
            state = state + layer("post", places.averaging @ relu(state))[places.posts]
            for size, contrast in _contrasts(layer("compared", state).clip(-1, 1), places):
                state = state + contrast @ weights[f"contrast of {size}"]
        mixed = layer(f"own{reach}", state)
        mixed[reach:] += state[:-reach] @ weights[f"earlier{reach}"] * has_earlier[reach:]
        mixed[:-reach] += state[reach:] @ weights[f"later{reach}"] * has_later[:-reach]
        state = state + dropout(relu(mixed))
    return layer("output", dropout(relu(layer("judging", state))))


def _contrasts(rows: Array, places: Places) -> Iterator[tuple[int, Array]]:
    """How far the mean of the rows before each gap is from the mean of those after it, for ever larger blocks."""
    left, right = rows[places.earlier[0]], rows
    for size, earlier, later in zip(CONTRASTS, places.earlier, places.later, strict=False):
        left, right = (left + left[earlier]) / 2, (right + right[later]) / 2
        yield size, abs(left - right)
