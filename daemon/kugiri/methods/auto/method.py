"""From posts to the probability of each boundary, and from that to the gain of cutting there."""

from dataclasses import replace

import numpy as np

from kugiri.arrays import Doubles, Flags, Floats
from kugiri.concepts.lexicon import Concepts
from kugiri.errors import FormatError
from kugiri.japanese.analysis import Analysis
from kugiri.methods.auto.chain.inputs import BLOCKS, features, roles
from kugiri.methods.auto.chain.posterior import posterior
from kugiri.methods.auto.chain.scores import score
from kugiri.methods.auto.features.gaps import Measures
from kugiri.methods.auto.network.inputs import network_inputs
from kugiri.methods.auto.network.reader import boundary_probabilities, weights_for
from kugiri.methods.cuts import Scores
from kugiri.model.model import Model
from kugiri.model.network import shipped_network
from kugiri.options import Granularity

_PIVOT = 0.35


class AutoScorer:
    def __init__(self, model: Model, granularity: Granularity) -> None:
        if model.features != BLOCKS:
            raise FormatError(f"the model {model.name} was fitted to other features than this kugiri measures")
        self._policy, self._chain = model.policies[granularity], model.weights_of(granularity)
        self._network = weights_for(model, shipped_network()) if any(self._policy.network_share) else None

    def __call__(self, analysis: Analysis, concepts: Concepts) -> Scores:
        if not len(analysis.starts):
            return Scores(np.zeros(0), np.zeros(0))
        measures, policy = Measures(analysis, concepts), self._policy
        probabilities, whole = self._beliefs(measures)
        variety = measures.layout.variety
        thresholds = np.where(whole > policy.whole_above, 1, np.interp(variety, (0, 1), policy.cut_above))
        confidences = _tempered(probabilities, np.interp(variety, (0, 1), policy.temperature))
        return Scores(probabilities - thresholds, confidences)

    def _beliefs(self, measures: Measures) -> tuple[Doubles, Doubles]:
        """For each sentence, the probability that a topic starts there, and that its post has one topic."""
        analysis, posts = measures.analysis, measures.analysis.post_of_sentence
        shares = np.interp(measures.layout.variety, (0, 1), self._policy.network_share)
        probabilities, whole = np.zeros((2, len(posts)))
        if self._network:
            found = boundary_probabilities(self._network, shipped_network().wording, network_inputs(measures))
            likeliest = np.zeros(len(analysis))
            np.maximum.at(likeliest, posts, found)
            probabilities, whole = shares * found, shares * (1 - likeliest[posts])
        if np.count_nonzero(asked := shares < 1):
            own = measures if asked.all() else _measures_of(measures, asked)
            scores = score(features(own, roles(own, self._chain["roles"])), self._chain).scores
            belief, rest = posterior(scores, own.analysis.sentence_counts), 1 - shares[asked]
            probabilities[asked] += rest * belief.states[:, 0].clip(0, 1) * (own.before > 0)
            whole[asked] += rest * belief.whole[own.analysis.post_of_sentence]
        return probabilities, whole


def _measures_of(measures: Measures, sentences: Flags) -> Measures:
    """Of the posts that these sentences make up. Most real posts are in paragraphs, and need no chain."""
    analysis, concepts = measures.analysis, measures.concepts
    posts = np.bincount(analysis.post_of_sentence[sentences], minlength=len(analysis)) > 0
    return Measures(
        analysis.chosen_posts(posts), replace(concepts, ids=concepts.ids[sentences[analysis.sentence_of_word]])
    )


def _tempered(probabilities: Doubles, temperatures: Floats) -> Doubles:
    """Divides by the temperature how far the log odds rise above those of _PIVOT."""
    pivot = _PIVOT / (1 - _PIVOT)
    odds = pivot * (probabilities / (1 - probabilities + 1e-9) / pivot) ** (1 / temperatures)
    tempered: Doubles = np.minimum(probabilities, odds / (1 + odds))
    return tempered
