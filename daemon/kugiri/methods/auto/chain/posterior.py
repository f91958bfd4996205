"""Probabilities over all segmentations, for many posts at once and in linear time.

A sentence's state is how many sentences of its segment come before it. The last state also stands for any more than
that, so a segment may be any length, while a sentence is judged by a bounded number of those before it.
"""

from dataclasses import dataclass

import numpy as np

from kugiri.arrays import Doubles, Flags, Floats, Ints, edges, owners, ranks

_FLOOR = -60.0  # no state is ever quite impossible, so no sum is 0


@dataclass(frozen=True)
class Posterior:
    states: Doubles  # sentences × states; column 0 is the probability that a segment starts there
    whole: Doubles  # for each post, the probability that it is one segment


def states_of(opens: Flags, count: int) -> Ints:
    """Each sentence's state, given the sentences that open a segment."""
    return np.minimum(ranks(np.cumsum(opens)), count - 1)


def posterior(scores: Floats, sentence_counts: Ints) -> Posterior:
    """Forward-backward, where a segmentation weighs exp Σ scores[sentence, its state]."""
    size, count = scores.shape
    posts = owners(sentence_counts)
    places = ranks(posts)
    # Rows are laid out by place in the post, longest posts first, so each step of the recursion is one slice.
    active = np.bincount(places)
    step_starts = edges(active)
    row_of = step_starts[places] + np.argsort(np.argsort(-sentence_counts, kind="stable"))[posts]
    scores = np.where(np.arange(count) <= places[:, None], scores, np.float32(-np.inf))
    weights = np.empty((size, count))
    weights[row_of] = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), _FLOOR))

    moves = np.eye(count, k=1)
    moves[:, 0] = moves[-1, -1] = 1
    forward, backward, totals, ones = (
        np.zeros((size, count)),
        np.ones((size, count)),
        np.ones((size, 1)),
        np.ones((count, 1)),
    )
    forward[: active[0], 0] = 1
    starts = step_starts.tolist()
    steps = [(slice(a, a + c - b), slice(b, c)) for a, b, c in zip(starts, starts[1:], starts[2:], strict=False)]
    for before, here in steps:
        reached = forward[before].dot(moves)
        reached *= weights[here]
        totals[here] = total = reached.dot(ones)
        np.divide(reached, total, out=forward[here])
    weights /= totals
    moves_back = moves.T.copy()
    for before, here in reversed(steps):
        np.dot(backward[here] * weights[here], moves_back, out=backward[before])

    uncut = np.log(weights[row_of, np.minimum(places, count - 1)]) * (places > 0)
    forward *= backward
    return Posterior(forward[row_of], np.exp(np.bincount(posts, uncut, len(sentence_counts))))
