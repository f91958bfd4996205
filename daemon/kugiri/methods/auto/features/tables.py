"""Tables of states × sentences: entry [n, j] is about sentence j together with the n sentences before it.

Entries that reach back past the start of a post are meaningless, and never used.
"""

import numpy as np

from kugiri.arrays import Floats, windows

STATES = 32
_BLOCK = 16
# A product with one of these sums a table down its states, which np.cumsum does slowly on many sentences.
_UP_TO = np.tri(STATES, dtype=np.float32)
_FROM_ONE_UP_TO = _UP_TO * (np.arange(STATES) > 0)


def products(vectors: Floats) -> Floats:
    """vectors[j] · vectors[j − n], by small matrix products along the diagonal."""
    size, reach = len(vectors), STATES - 1
    blocks, width = -(-size // _BLOCK), _BLOCK + reach
    padded = np.zeros((reach + blocks * _BLOCK, vectors.shape[1]), np.float32)
    padded[reach : reach + size] = vectors
    found = padded[reach:].reshape(blocks, _BLOCK, -1) @ windows(padded, width, _BLOCK).transpose(0, 2, 1)
    # In each block, a row's products with the sentences before it start one column later than the row above's.
    diagonals: Floats = windows(found.reshape(-1), STATES)[np.arange(size) * width + np.arange(size) % _BLOCK]
    return diagonals.T[::-1].copy()


def lagged(values: Floats) -> Floats:
    """values[j − n]."""
    return windows(np.concatenate((np.zeros(STATES - 1, np.float32), values)), len(values))[::-1]


def running(table: Floats) -> Floats:
    """The sum of table[1 … n, j]."""
    sums: Floats = _FROM_ONE_UP_TO.dot(table)
    return sums


def accumulated(additions: Floats) -> Floats:
    """The sum of what each of the sentences j − n … j adds to those of them that come before it."""
    width = additions.shape[1] + STATES
    flat = np.zeros(STATES * (width + 1), np.float32)
    flat[: STATES * width].reshape(STATES, width)[:, STATES:] = additions
    # Read with rows that are one longer, each row moves left by its state, and the terms of a sum stand in one column.
    sums: Floats = _UP_TO.dot(flat.reshape(STATES, width + 1)).reshape(-1)
    return sums[: STATES * width].reshape(STATES, width)[:, STATES:].copy()
