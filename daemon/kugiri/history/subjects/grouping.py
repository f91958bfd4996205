"""Average-linkage clustering of sparse unit vectors, in time that grows with their number."""

import numpy as np
from scipy.sparse import csr_array, vstack

from kugiri.arrays import Doubles, Floats, Ints

AT_ONCE = 1_500  # new rows; as many earlier groups can join them
_REMEMBERED_GROUPS = 20_000


def group(vectors: csr_array, threshold: float) -> Ints:
    """A number for each row's group. Two groups are one if the mean dot product of their rows reaches the threshold.

    That mean is the dot product of the groups' mean rows. So rows are taken in order, a portion at a time, and each
    earlier group goes on as its mean row and its size. It is exact for one portion.
    """
    parents = np.arange(vectors.shape[0])
    means, leaders = vectors[:0], parents[:0]  # of the groups so far; a leader is a group's last row
    sizes: Doubles = np.zeros(0)
    for first in range(0, len(parents), AT_ONCE):
        new = vectors[first : first + AT_ONCE]
        means = vstack([means, new], format="csr")
        sizes, leaders = np.append(sizes, np.ones(new.shape[0])), np.append(leaders, first + np.arange(new.shape[0]))

        closeness = (means[: -new.shape[0]] @ new.T).max(axis=1).toarray().ravel() if first else np.zeros(0)
        earlier = np.argsort(-closeness, kind="stable")[: min(AT_ONCE, np.count_nonzero(closeness >= threshold))]
        taking_part = np.append(np.sort(earlier), np.arange(len(closeness), len(sizes)))
        rows = means[taking_part]
        into = np.arange(len(sizes))
        into[taking_part] = taking_part[_link((rows @ rows.T).toarray(), sizes[taking_part], threshold)]

        parents[leaders] = leaders[into]
        kept, places = np.unique(into, return_inverse=True)
        merged_sizes = np.bincount(places, sizes).astype(np.float64)
        shares = (sizes / merged_sizes[places]).astype(np.float32)
        means = csr_array((shares, (places, np.arange(len(places))))) @ means
        latest = slice(-_REMEMBERED_GROUPS, None)
        means, sizes, leaders = means[latest], merged_sizes[latest], leaders[kept][latest]
    return _roots(parents)


def _link(similarities: Floats, sizes: Doubles, threshold: float) -> Ints:
    """For each item, the last item of its group. It follows chains of nearest neighbours, and overwrites its input."""
    np.fill_diagonal(similarities, -1)
    parents, chain = np.arange(len(sizes)), list[int]()
    waiting = np.flatnonzero(similarities.max(axis=1) >= threshold).tolist()
    while chain or waiting:
        if not chain:
            chain.append(waiting.pop())
        row = similarities[item := chain[-1]]
        nearest = int(row.argmax())
        if row[nearest] < threshold:
            chain.pop()
        elif len(chain) == 1 or row[chain[-2]] < row[nearest]:
            chain.append(nearest)
        else:
            gone, kept = sorted([item, chain[-2]])
            del chain[-2:]
            mean = np.average(similarities[[gone, kept]], axis=0, weights=sizes[[gone, kept]])
            similarities[kept], similarities[:, kept] = mean, mean
            similarities[gone] = similarities[:, gone] = similarities[kept, kept] = -1
            parents[gone], sizes[kept] = kept, sizes[gone] + sizes[kept]
            waiting.append(kept)
    return _roots(parents)


def _roots(parents: Ints) -> Ints:
    while (parents[parents] != parents).any():
        parents = parents[parents]
    return parents
