"""Labelled posts as the network's inputs and answers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import msgspec
import numpy as np

from kugiri.arrays import Doubles, Flags, Floats, Ints, edges, spread
from kugiri.concepts.base import ConceptBase
from kugiri.concepts.store import MemoryStore
from kugiri.evaluation.scores import nearest_sentences
from kugiri.japanese.analysis import analyse
from kugiri.methods.auto.features.bags import Bags
from kugiri.methods.auto.features.gaps import Measures
from kugiri.methods.auto.network.inputs import NetworkInputs, network_inputs
from kugiri.model.model import Model
from kugiri.options import Options
from kugiri.pipeline.boilerplate.finder import BoilerplateFinder
from kugiri.training.chain.topics import Example
from kugiri.training.network.labels import SUBJECTS, GradedExample

Origin = Literal["real", "remixed", "composed"]

UNGRADED = -1
_POSTS_AT_ONCE = 400


class Answers(NamedTuple):
    """For each sentence."""

    cuts: Flags
    doubtful: Flags
    strong_breaks: Flags  # few gaps of its post are as wide as the one before it
    grades: Ints  # or UNGRADED, as for the next two
    subjects: Ints
    opinions: Doubles  # the probability of a cut, by networks that were fitted earlier


@dataclass(frozen=True)
class Dataset:
    origin: Origin
    fold: int  # of the blogs that it comes from
    inputs: NetworkInputs  # with meanings on the network's axes
    answers: Answers
    post_weights: Floats

    @cached_property
    def post_edges(self) -> Ints:
        return edges(self.inputs.sentence_counts)

    def sentences_of(self, posts: Ints) -> Ints:
        return spread(self.post_edges[posts], self.inputs.sentence_counts[posts])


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
        inputs = network_inputs(measures)
        parts.append(replace(inputs, meanings=inputs.meanings @ axes))
        for example, own in zip(some, map(slice, analysis.post_edges, analysis.post_edges[1:]), strict=True):
            answers.append(_answers(example, analysis.offsets[own], measures.layout.as_strong[own] < 0.35))
    joined = NetworkInputs(
        *(_stacked([getattr(part, field.name) for part in parts]) for field in fields(NetworkInputs))
    )
    return Dataset(origin, fold, joined, joined_answers(answers), np.array(weights, np.float32))


def _answers(example: Example, starts: Ints, strong_breaks: Flags) -> Answers:
    cuts, doubtful = np.zeros((2, len(starts)), np.bool_)
    cuts[nearest_sentences(example.boundaries, starts.tolist())] = True
    doubtful[nearest_sentences(example.doubtful, starts.tolist())] = True
    grades, subjects = np.full((2, len(starts)), UNGRADED)
    if isinstance(example, GradedExample):
        grades[:] = 0
        for offset, grade, subject in example.passages:
            at = starts.searchsorted(offset)  # past the last, for one that starts in the footer
            grades[at : at + 1], subjects[at:] = grade, SUBJECTS.index(subject)
    return Answers(cuts, doubtful & ~cuts, strong_breaks, grades, subjects, np.full(len(starts), float(UNGRADED)))


def joined_answers(parts: Iterable[Iterable[Any]]) -> Answers:
    return Answers(*map(np.concatenate, zip(*parts, strict=True)))


def _stacked(parts: list[Any]) -> Any:
    return Bags.joined(parts) if isinstance(parts[0], Bags) else np.ascontiguousarray(np.concatenate(parts))
