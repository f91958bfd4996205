"""How well passages answer a query."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kugiri.arrays import Doubles, Flags, Floats, Ints, has_length, normalised
from kugiri.history.bags import find_sorted
from kugiri.history.search.background import Background, Profiles
from kugiri.history.terms import FIRST_WORD, Uses

MEANING_WEIGHT = 0.7
LIKE_WORDING_WEIGHT, LIKE_MEANING_WEIGHT = 1.0, 0.5
ASIDE_WEIGHT = 0.6  # the briefest aside ranks as a post would with this share of its score
EXAMPLES, EXAMPLE_TERMS = 5, 20
POSSIBLE_MATCH, SURE_MATCH = 0.35, 0.9  # direct scores
POSSIBLE_ALERT = 0.45  # a watch has no later posts to compare with, so a poor one is more often the best so far
MATCH_SHARE = 0.65  # of the best passages' score


@dataclass(frozen=True)
class Query:
    """Weighted terms, and a concept vector."""

    terms: Ints  # sorted
    weights: Doubles
    vector: Floats

    @classmethod
    def typed(cls, uses: Uses, background: Background) -> Self:
        terms = np.unique(uses.terms)
        rarities = background.rarities(terms)
        having, vectors = background.vectors(terms, uses.rare_words[0])
        vector = normalised((rarities[having] @ normalised(vectors))[None])[0]
        # A word with no vector, such as a new name, takes over the weight of the meaning that it cannot have.
        vectorless = terms >= FIRST_WORD
        vectorless[having[has_length(vectors)]] = False
        weights = rarities / rarities.sum() * (1 + MEANING_WEIGHT * vectorless)
        return cls(terms, weights, vector.astype(np.float32))

    @classmethod
    def like_the_best(cls, profiles: Profiles, scores: Doubles) -> Self:
        """What the best passages share. It finds those that say the same in other words than the query's."""
        best = np.argsort(-scores, kind="stable")[:EXAMPLES]
        trust = np.maximum(scores[best], 1e-3) ** 4
        wording = trust @ profiles.wording[best]
        chosen = np.sort(np.argsort(-wording)[:EXAMPLE_TERMS])
        weights = normalised(wording[None, chosen] / trust.sum())[0].astype(np.float64)
        vector = normalised((trust / trust.sum() @ profiles.meaning[best])[None])[0]
        return cls(profiles.terms[chosen], weights, vector.astype(np.float32))

    def over(self, terms: Ints) -> Doubles:
        """Its weight for each of the sorted terms."""
        places = find_sorted(terms, self.terms)
        weights = np.zeros(len(terms))
        weights[places[places >= 0]] = self.weights[places >= 0]
        return weights


def direct_scores(profiles: Profiles, query: Query) -> Doubles:
    """BM25 as a share of the most that it could be, and the cosine of the concept vectors."""
    scores: Doubles = profiles.strengths @ query.over(profiles.terms) + MEANING_WEIGHT * profiles.meaning @ query.vector
    return scores


def likeness(profiles: Profiles, examples: Query) -> Doubles:
    wording, meaning = profiles.wording @ examples.over(profiles.terms), profiles.meaning @ examples.vector
    scores: Doubles = LIKE_WORDING_WEIGHT * wording + LIKE_MEANING_WEIGHT * meaning
    return scores


def find_matches(direct: Doubles, alike: Doubles, possible: float) -> Flags:
    """The passages that answer the query well, or fairly and nearly as well as the best do."""
    scores = direct + alike
    near_the_best = scores >= MATCH_SHARE * np.sort(scores)[-EXAMPLES:].mean()
    matches: Flags = (direct >= SURE_MATCH) | ((direct >= possible) & near_the_best)
    return matches
