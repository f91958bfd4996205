"""A sentence's wording, as hashed runs of its characters."""

import numpy as np

from kugiri.arrays import run_sizes
from kugiri.methods.auto.features.bags import SLOT_BITS, Bags
from kugiri.methods.auto.features.characters import STOP, Characters, classes_of, folded, running_hashes

_HEAD_LENGTHS = np.array([1, 2, 3, 5])
_TAIL_LENGTHS = np.array([1, 2, 3, 4, 6])


def role_wording(characters: Characters) -> Bags:
    """The hashed beginnings and endings of each sentence, and its rough length."""
    lengths = characters.ends - characters.starts
    tails = characters.tails(_TAIL_LENGTHS[-1] + 1)
    tails = np.where(classes_of(tails[0]) & STOP > 0, tails[1:], tails[:-1])
    heads = running_hashes(characters.heads(_HEAD_LENGTHS[-1]))[_HEAD_LENGTHS - 1]
    keys = np.concatenate([heads, running_hashes(tails)[_TAIL_LENGTHS - 1] + 1, [np.frexp(lengths)[1]]])
    # What lies beyond a short sentence is another's wording.
    within = np.concatenate([_HEAD_LENGTHS, _TAIL_LENGTHS + 1, [0]])[:, None] <= lengths
    return Bags.of_keys(keys, within)


def pair_wording(characters: Characters) -> Bags:
    lengths, sizes = characters.ends - characters.starts, run_sizes(characters.starts, len(characters.points) - 1)
    points = folded(characters.points[characters.starts[0] :]).astype(np.uint32)
    slots = (points[:-1] << 16 | points[1:]) * 0x9E3779B1 >> 32 - SLOT_BITS
    # The pairs that reach into the white space after a sentence count for nothing: layout is weighed elsewhere.
    weights, runs = np.zeros((len(sizes), 2), np.float32), np.array((lengths - 1, sizes - lengths + 1)).T
    weights[:, 0] = 3 / np.sqrt(np.maximum(lengths, 20))
    return Bags(slots, weights.repeat(runs.ravel()), sizes)
