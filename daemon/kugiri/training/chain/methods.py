"""Fits every segmenting method's weights to a concept base."""

from collections.abc import Sequence
from random import Random
from typing import Literal

import numpy as np

from kugiri.arrays import Flags, Floats
from kugiri.concepts.base import ConceptBase
from kugiri.concepts.lexicon import Concepts
from kugiri.concepts.store import MemoryStore
from kugiri.evaluation.scores import nearest_sentences
from kugiri.japanese.analysis import Analysis, analyse
from kugiri.methods.auto.chain.inputs import features, roles
from kugiri.methods.auto.features.gaps import Measures
from kugiri.methods.optimal_cuts import Bounds, cut
from kugiri.methods.variation import score_by_variation
from kugiri.model.model import Model
from kugiri.options import Granularity, Options
from kugiri.training.chain.examples import FOLDS, Fold, Weighted
from kugiri.training.chain.fitting import Minibatch, fit
from kugiri.training.chain.roles import fit_roles
from kugiri.training.chain.samples import FileSample
from kugiri.training.chain.topics import Example

Group = Granularity | Literal["variation"]

_POSTS_A_STEP = 120
_ROLE_NOISE = 0.7
_PENALTIES = 1.25 ** np.arange(16)


def _prepare(model: Model, examples: Sequence[Example]) -> tuple[Analysis, Concepts, Flags]:
    """The examples as the pipeline would see them with an empty store, and the sentences that open a segment."""
    analysis = analyse([example.post for example in examples], model.rows)
    base = ConceptBase(model, MemoryStore(Options.max_words), "projection", teach=False)
    concepts = base.look_up(base.learn(analysis, [example.post for example in examples]))
    opens = analysis.place_of_sentence == 0
    for example, first, stop in zip(examples, analysis.post_edges, analysis.post_edges[1:], strict=False):
        opens[first:stop][nearest_sentences(example.boundaries, analysis.offsets[first:stop].tolist())] = True
    return analysis, concepts, opens


def _minibatch(model: Model, examples: Sequence[Weighted], role_weights: Floats) -> Minibatch:
    analysis, concepts, opens = _prepare(model, [example for example, _ in examples])
    measures = Measures(analysis, concepts)
    # Wording is a worse guide with writers unlike the corpus's, so the chain must not lean on it.
    random = np.random.default_rng(len(opens))
    blur = (
        random.normal(0, _ROLE_NOISE, (2, len(opens))) * random.uniform(0, 2, len(examples))[analysis.post_of_sentence]
    )
    found = features(measures, roles(measures, role_weights) + blur.astype(np.float32))
    return Minibatch(found, opens, np.array([weight for _, weight in examples], np.float32))


def fit_weights(model: Model, samples: Sequence[FileSample], group: Group) -> dict[str, Floats]:
    return {"penalty": _fit_penalty(model, samples)} if group == "variation" else _fit_auto(model, samples, group)


def _fit_auto(model: Model, samples: Sequence[FileSample], granularity: Granularity) -> dict[str, Floats]:
    minibatches: list[Minibatch] = []
    role_weights = []
    for number in range(FOLDS):
        fold = Fold(samples, granularity, number)
        role_weights.append(fit_roles(fold.other_texts()))
        examples = fold.examples()
        steps = max(len(examples) // _POSTS_A_STEP, 1)
        minibatches += [_minibatch(model, examples[at::steps], role_weights[-1]) for at in range(steps)]
    Random(0).shuffle(minibatches)
    return {**fit(minibatches), "roles": np.mean(role_weights, axis=0)}


def _fit_penalty(model: Model, samples: Sequence[FileSample]) -> Floats:
    """`variation`'s charge for a cut: the one with the best F."""
    analysis, concepts, opens = _prepare(model, [example for example, _ in Fold(samples, "topic", 0).examples()[:150]])
    true = opens & (analysis.place_of_sentence > 0)

    def f_score(penalty: float) -> float:
        chosen = cut(analysis, score_by_variation(analysis, concepts, penalty=penalty), Bounds())
        return float((chosen & true).sum() / (chosen.sum() + true.sum()))

    return np.array([max(_PENALTIES, key=f_score)], np.float32)
