"""Tables of states × sentences: entry [n, j] is about sentence j together with the n sentences before it.

Entries that reach back past the start of a post are meaningless, and never used.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kugiri.arrays import Floats

STATES = 32
_BLOCK = 16
_FEW_SENTENCES = 150


def products(vectors: Floats) -> Floats:
    """vectors[j] · vectors[j − n], by small matrix products along the diagonal."""
    size, reach = len(vectors), STATES - 1
    blocks = -(-size // _BLOCK)
    padded = np.zeros((reach + blocks * _BLOCK, vectors.shape[1]), np.float32)
    padded[reach : reach + size] = vectors
    found = padded[reach:].reshape(blocks, _BLOCK, -1) @ sliding_window_view(padded, _BLOCK + reach, axis=0)[::_BLOCK]
    diagonals = np.diagonal(sliding_window_view(found, STATES, axis=2), axis1=1, axis2=2)
    return diagonals.transpose(1, 0, 2)[::-1].reshape(STATES, -1)[:, :size]


def lagged(values: Floats) -> Floats:
    """values[j − n]."""
    return sliding_window_view(np.concatenate([np.zeros(STATES - 1, np.float32), values]), len(values))[::-1]


def running(table: Floats, combine: np.ufunc = np.add) -> Floats:
    """table[1 … n, j] combined, starting from 0."""
    combined = np.zeros(table.shape, np.float32)
    if table.shape[1] < _FEW_SENTENCES:
        combine.accumulate(np.concatenate([combined[:1], table[1:]]), out=combined)
        return combined
    for state in range(1, STATES):  # on many sentences, several times faster than `accumulate` down the short axis
        combine(combined[state - 1], table[state], out=combined[state])
    return combined


def accumulated(additions: Floats) -> Floats:
    """The sum of what each of the sentences j − n … j adds to those of them that come before it."""
    sums = additions.copy()
    for state in range(1, STATES):
        sums[state, 1:] += sums[state - 1, :-1]
    return sums
