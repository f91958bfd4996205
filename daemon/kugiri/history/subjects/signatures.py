"""The few terms that tell which story a passage belongs to."""

import numpy as np
from scipy.sparse import csr_array

from kugiri.arrays import ranks
from kugiri.history.bags import unit_rows
from kugiri.history.store.reading import PassageBags
from kugiri.history.vocabulary import Vocabulary

TERMS = 40
WEIGHT_POWER = 0.6
LONE_TERM_WEIGHT = 0.5  # a term that no other passage has says little about what this one shares
SAME_STORY = 0.3  # the mean cosine of signatures at which two groups are one
# Without this floor, the words of a story that fills the feed, or of three posts on one story, would count for nothing.
LEAST_RARITY = 2.5


def signatures(passages: PassageBags, vocabulary: Vocabulary) -> csr_array:
    """A row for each passage. A term weighs more for being rare among these passages, and rare in the language."""
    bags = passages.bags
    terms, counts, columns = bags.distinct_terms()
    rarities = np.maximum(np.log(bags.count / counts), LEAST_RARITY) * -np.log(vocabulary.shares(terms))
    rarities *= np.where(counts == 1, LONE_TERM_WEIGHT, 1)
    weights = bags.weights**WEIGHT_POWER * rarities[columns]
    order = np.argsort(bags.owners - weights / (weights.max(initial=0) + 1), kind="stable")
    best = order[ranks(bags.owners[order]) < TERMS]
    rows = unit_rows(csr_array((weights[best], (bags.owners[best], columns[best])), (bags.count, len(terms))))
    return csr_array(rows.multiply(passages.prominence.astype(np.float32)[:, None]))  # an aside must be more alike
