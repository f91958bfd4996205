"""The network's layers, written so that fitting can run the same code on PyTorch's tensors."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = Any  # numpy's, or PyTorch's

REACHES = (1, 2, 4, 8)  # each layer sees the sentences this far away, so a gap is judged by 15 on either side
POOLED_BEFORE = 4  # the reach of the layer that is also told the mean of the whole post


@dataclass(frozen=True)
class Sequences:
    """The sentences of some posts, a row each."""

    measures: Array
    meanings: Array
    wordings: Array
    titles: Array  # a row for each post
    posts: Array  # that each sentence belongs to
    before: Array  # sentences × 1: how many of its post come before it
    after: Array  # and after it
    averaging: Array  # posts × sentences: takes each post's mean


def _rectified(rows: Array) -> Array:
    return np.maximum(rows, np.zeros(rows.shape[1], rows.dtype))  # twice as fast as against a single 0


def log_odds(
    weights: Mapping[str, Array],
    given: Sequences,
    relu: Callable[[Array], Array] = _rectified,
    dropout: Callable[[Array], Array] = lambda rows: rows,
) -> Array:
    """Sentences × 2: that a new topic starts there, and that at least some readers would say so."""

    def layer(name: str, rows: Array) -> Array:
        result = rows @ weights[name]
        result += weights[f"{name}.bias"]
        return result

    form = layer("measures", given.measures) + given.wordings @ weights["wording"]
    form += (given.titles @ weights["title"])[given.posts]
    meaning = layer("meanings", given.meanings).clip(-1, 1)
    state = layer("form", dropout(relu(form))) + dropout(meaning) @ weights["meaning"]
    for reach in REACHES:
        if reach == POOLED_BEFORE:
            state = state + layer("post", given.averaging @ relu(state))[given.posts]
        mixed = layer(f"own{reach}", state)
        mixed[reach:] += state[:-reach] @ weights[f"earlier{reach}"] * (given.before[reach:] >= reach)
        mixed[:-reach] += state[reach:] @ weights[f"later{reach}"] * (given.after[:-reach] >= reach)
        state = state + dropout(relu(mixed))
    return layer("output", dropout(relu(layer("judging", state))))
