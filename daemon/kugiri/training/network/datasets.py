"""Labelled posts as the network's inputs and answers."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

import msgspec
import numpy as np
from scipy.sparse import issparse, vstack

from kugiri.arrays import Flags, Floats, Ints, edges
from kugiri.concepts.base import ConceptBase
from kugiri.concepts.store import MemoryStore
from kugiri.evaluation.scores import nearest_sentences
from kugiri.japanese.analysis import analyse
from kugiri.methods.auto.features.gaps import Measures
from kugiri.methods.auto.network.inputs import NetworkInputs, network_inputs
from kugiri.model.model import Model
from kugiri.options import Options
from kugiri.pipeline.boilerplate.finder import BoilerplateFinder
from kugiri.training.chain.topics import Example

Origin = Literal["real", "remixed", "composed"]

_POSTS_AT_ONCE = 400


@dataclass(frozen=True)
class Dataset:
    origin: Origin
    fold: int  # of the blogs that it comes from
    inputs: NetworkInputs  # with meanings on the network's axes
    cuts: Flags  # for each sentence, as are the next two
    doubtful: Flags
    strong_breaks: Flags  # few gaps of its post are as wide as the one before it
    post_weights: Floats

    @property
    def post_edges(self) -> Ints:
        return edges(self.inputs.sentence_counts)


def make_dataset(
    origin: Origin, fold: int, examples: Sequence[Example], weights: Sequence[float], model: Model, axes: Floats
) -> Dataset:
    """The examples go through the pipeline's own stages. The `model` should not have been built from their text."""
    base = ConceptBase(model, MemoryStore(Options.max_words), "projection", teach=False, centred=True)
    boilerplate, parts, answers = BoilerplateFinder(), [], []
    for at in range(0, len(examples), _POSTS_AT_ONCE):
        some = examples[at : at + _POSTS_AT_ONCE]
        posts = [msgspec.structs.replace(example.post, id=str(number)) for number, example in enumerate(some, at)]
        analysis = analyse(posts, model.rows)
        analysis = analysis.with_boilerplate(boilerplate.find(posts, analysis))
        concepts, analysis = base.look_up(base.learn(analysis, posts)), analysis.prose()
        measures = Measures(analysis, concepts)
        cuts, doubtful = np.zeros((2, len(analysis.starts)), np.bool_)
        for example, first, stop in zip(some, analysis.post_edges, analysis.post_edges[1:], strict=False):
            starts = analysis.offsets[first:stop].tolist()
            cuts[first:stop][nearest_sentences(example.boundaries, starts)] = True
            doubtful[first:stop][nearest_sentences(example.doubtful, starts)] = True
        inputs = network_inputs(measures)
        parts.append(replace(inputs, meanings=inputs.meanings @ axes))
        answers.append([cuts, doubtful & ~cuts, measures.layout.as_strong < 0.35])
    joined = NetworkInputs(
        *(_stacked([getattr(part, field.name) for part in parts]) for field in fields(NetworkInputs))
    )
    cuts, doubtful, strong_breaks = np.concatenate(answers, axis=1)
    return Dataset(origin, fold, joined, cuts, doubtful, strong_breaks, np.array(weights, np.float32))


def _stacked(parts: list[Any]) -> Any:
    return vstack(parts, format="csr") if issparse(parts[0]) else np.ascontiguousarray(np.concatenate(parts))
