"""From a post to the probability of each boundary, and from those to the gain of cutting there."""

from dataclasses import dataclass

import numpy as np

from kugiri.arrays import Doubles, Floats
from kugiri.concepts.lexicon import Concepts
from kugiri.japanese.analysis import Analysis
from kugiri.methods.auto.chain import posterior
from kugiri.methods.auto.characters import Characters
from kugiri.methods.auto.features import features
from kugiri.methods.auto.network import Weights, score
from kugiri.methods.auto.roles import roles
from kugiri.methods.cuts import Scores
from kugiri.options import Granularity

_PIVOT = 0.35


@dataclass(frozen=True)
class Policy:
    """A pair is for a post whose layout tells nothing, and for one in paragraphs."""

    cut_above: tuple[float, float]  # F is greatest when this is about half of F
    whole_above: float  # most posts have one topic, and cutting one of those is the error that readers notice most
    temperature: tuple[float, float]  # writers use paragraphs in more ways than training shows


POLICIES: dict[Granularity, Policy] = {
    "topic": Policy(cut_above=(0.42, 0.33), whole_above=0.2, temperature=(1, 1.5)),
    "subtopic": Policy(cut_above=(0.27, 0.27), whole_above=0.5, temperature=(1, 2)),
}


def score_auto(analysis: Analysis, concepts: Concepts, *, weights: Weights, policy: Policy) -> Scores:
    if not len(analysis.starts):
        return Scores(np.zeros(0), np.zeros(0))
    characters = Characters.of(analysis)
    found = features(analysis, concepts, characters, roles(characters, weights["roles"]))
    belief = posterior(score(found, weights).scores, analysis.sentence_counts)
    probabilities = belief.states[:, 0].clip(0, 1) * (analysis.place_of_sentence > 0)
    likely_whole = (belief.whole > policy.whole_above)[analysis.post_of_sentence]
    gains = probabilities - np.where(likely_whole, 1, np.interp(found.variety, (0, 1), policy.cut_above))
    confidences = _tempered(probabilities, np.interp(found.variety, (0, 1), policy.temperature))
    return Scores(gains, confidences)


def _tempered(probabilities: Doubles, temperatures: Floats) -> Doubles:
    """Divides by the temperature how far the log odds rise above those of _PIVOT."""
    pivot = _PIVOT / (1 - _PIVOT)
    odds = pivot * (probabilities / (1 - probabilities + 1e-9) / pivot) ** (1 / temperatures)
    tempered: Doubles = np.minimum(probabilities, odds / (1 + odds))
    return tempered
