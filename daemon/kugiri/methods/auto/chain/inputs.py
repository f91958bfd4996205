"""What the chain weighs. Stored models were fitted to exactly these rows, in this order."""

from dataclasses import dataclass

import numpy as np

from kugiri.arrays import Floats, Ints, rolled
from kugiri.methods.auto.features.bags import slot_matrix
from kugiri.methods.auto.features.gaps import Measures, post_means
from kugiri.methods.auto.features.tables import STATES
from kugiri.methods.auto.features.wording import pair_wording, role_wording

BLOCKS = {
    "roles": 8,
    "layout": 30,
    "phrases": 15,
    "position": 7,
    "contrast": 16,
    "flow": 25,
    "role_means": 2,
    "means": 3,
}
_LOG_STATES = np.log1p(np.arange(STATES, dtype=np.float32))[:, None]


@dataclass(frozen=True)
class Features:
    fits: Floats  # measures × states × sentences: how the sentence fits a segment of that many before it
    gaps: Floats  # the rows of BLOCKS × sentences
    sentence_counts: Ints


def roles(measures: Measures, weights: Floats) -> Floats:
    """2 × sentences: by its wording, the log odds that it opens a topic and that it closes one, against the usual."""
    sums = slot_matrix([role_wording(measures.characters), pair_wording(measures.characters)]) @ weights
    odds: Floats = (sums[: len(sums) // 2] + sums[len(sums) // 2 :]).T
    return odds


def features(measures: Measures, roles: Floats) -> Features:
    meaning, words, variety = measures.cohesion, measures.repetition, measures.layout.variety
    fits = [meaning.tightness, meaning.likeness, meaning.closest, words.repeats, words.names, words.crowding]
    fits += [meaning.centrality * _LOG_STATES, meaning.masses * _LOG_STATES]
    # Where a post has paragraphs, content has other work to do: to choose among the breaks.
    fits += [fit * variety for fit in (meaning.tightness, meaning.closest, _LOG_STATES)]

    before, after = measures.before, measures.after
    nearby = rolled(roles, 1), rolled(roles, 2) * (before > 1), rolled(roles, -1) * (after > 1)
    blocks = measures.blocks | {
        "roles": np.concatenate([roles, *nearby]),
        "role_means": post_means(measures.analysis, roles, before > 0),
    }
    gaps = np.concatenate([blocks[name] for name in BLOCKS], dtype=np.float32)
    return Features(np.array(fits), gaps, measures.analysis.sentence_counts)
