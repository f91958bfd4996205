"""A sentence's wording, as hashed runs of its characters."""

import numpy as np
from scipy.sparse import csr_array

from kugiri.arrays import Flags, Ints
from kugiri.methods.auto.features.characters import STOP, Characters, classes_of, folded, running_hashes

_SLOT_BITS = 17
SLOTS = 1 << _SLOT_BITS
_HEAD_LENGTHS = np.array([1, 2, 3, 5])
_TAIL_LENGTHS = np.array([1, 2, 3, 4, 6])


def _slots(keys: Ints) -> Ints:
    return (keys * 0x5851F42D4C957F2D) >> 40 & SLOTS - 1


def hashed_rows(keys: Ints, counted: Flags) -> csr_array:
    """Sentences × slots, with a 1 for each key that is counted. Both arguments are keys × sentences."""
    row_edges = np.arange(keys.shape[1] + 1) * len(keys)
    return csr_array((counted.T.ravel().astype(np.float32), _slots(keys).T.ravel(), row_edges), (keys.shape[1], SLOTS))


def wording(characters: Characters) -> tuple[csr_array, csr_array]:
    """Two sentences × slots matrices to be added: hashed beginnings and endings, and pairs of characters."""
    return _ends(characters), pair_wording(characters)


def _ends(characters: Characters) -> csr_array:
    lengths = characters.ends - characters.starts
    tails = characters.tails(_TAIL_LENGTHS[-1] + 1)
    tails = np.where(classes_of(tails[0]) & STOP > 0, tails[1:], tails[:-1])
    heads = running_hashes(characters.heads(_HEAD_LENGTHS[-1]))[_HEAD_LENGTHS - 1]
    keys = np.concatenate([heads, running_hashes(tails)[_TAIL_LENGTHS - 1] + 1, [np.frexp(lengths)[1]]])
    # What lies beyond a short sentence is another's wording.
    within = np.concatenate([_HEAD_LENGTHS, _TAIL_LENGTHS + 1, [0]])[:, None] <= lengths
    return hashed_rows(keys, within)


def pair_wording(characters: Characters) -> csr_array:
    size, lengths = len(characters.starts), characters.ends - characters.starts
    points = folded(characters.points[characters.starts[0] :]).astype(np.uint32)
    slots = ((points[:-1] << 16 | points[1:]) * np.uint32(0x9E3779B1) >> 32 - _SLOT_BITS).view(np.int32)
    edges = np.append(characters.starts - characters.starts[0], len(slots)).astype(np.int32)
    # The pairs that reach into the white space after a sentence count for nothing: layout is weighed elsewhere.
    runs = np.stack([lengths - 1, np.diff(edges) - lengths + 1], axis=1).ravel()
    values = np.stack([3 / np.sqrt(np.maximum(lengths, 20)), np.zeros(size)], axis=1).astype(np.float32).ravel()
    return csr_array((np.repeat(values, runs), slots, edges), (size, SLOTS))
