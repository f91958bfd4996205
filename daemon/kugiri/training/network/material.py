"""From a corpus to all that the network is fitted on."""

import dataclasses
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from random import Random

import msgspec
import numpy as np

from kugiri.arrays import Floats
from kugiri.methods.auto.network.reader import axes
from kugiri.model.model import Model
from kugiri.posts.reading import Record
from kugiri.training.chain.examples import Fold
from kugiri.training.chain.samples import Sampler, written_samples
from kugiri.training.chain.topics import Example
from kugiri.training.network.composing import Remixer, digest
from kugiri.training.network.datasets import Dataset, Origin, make_dataset
from kugiri.training.network.labels import labelled
from kugiri.training.vectors.concept_base import PRESETS, build_base
from kugiri.training.vectors.corpus import Corpus

FOLDS = 3
_REMIXES, _FLAT_JOINS, _DIGESTS = 7_000, 900, 150  # in each fold
_ANCHOR_WORDS, _DIMENSIONS = 4_000, 64
_POSTS_A_BLOG, _CUTS_A_BLOG = 60, 40  # a blog with more of either counts for less a post
_UNTITLED_SHARE = 0.1  # of the real posts lose their title, as many in use have none


@dataclass(frozen=True)
class FittingData:
    datasets: list[Dataset]
    anchor_words: list[str]
    anchors: Floats


def fold_bases(articles: Sequence[Record], background: Iterable[Record], blogs: Sequence[Record]) -> list[Model]:
    """For each fold, a concept base that has not seen its blogs, as none has seen a user's."""
    folds = _folds(blogs)
    with Corpus() as corpus:
        corpus.read((record.post for record in chain(blogs, articles, background)), 1)
        numbers = [{at for at, each in enumerate(blogs) if folds[each.post.source] == fold} for fold in range(FOLDS)]
        return [build_base(corpus.words, corpus.without(own), PRESETS["default"]) for own in numbers]


def gather(articles: Sequence[Record], blogs: Sequence[Record], bases: Sequence[Model]) -> FittingData:
    sampler, folds, judged = Sampler(), _folds(blogs), list(labelled(blogs))
    deque(sampler.passing(articles), 0)
    headlined = [
        each.post for each in articles if each.boundaries is None and each.post.title and "。" in each.post.text
    ]
    samples = [*sampler.samples, *written_samples()]
    words, anchors = _anchors(bases[0])
    datasets = []
    for fold, base in enumerate(bases):
        random = Random(fold)
        real = [each for each in judged if folds[each.post.source] == fold]
        remixer = Remixer(real, random)
        composed = [example for example, _ in Fold(samples, "topic", fold).examples()]
        composed += [digest(headlined, random) for _ in range(_DIGESTS if headlined else 0)]
        composed += remixer.flat_joins(_FLAT_JOINS)
        kinds: dict[Origin, list[Example]] = {
            "real": [_untitled(each) if random.random() < _UNTITLED_SHARE else each for each in real],
            "remixed": list(remixer.remixes(_REMIXES)),
            "composed": composed,
        }
        turn = axes(base, words, anchors)
        for origin, examples in kinds.items():
            weights = _weights(examples) if origin == "real" else [1.0] * len(examples)
            datasets.append(make_dataset(origin, fold, examples, weights, base, turn))
    return FittingData(datasets, words, anchors)


def _folds(blogs: Sequence[Record]) -> dict[str | None, int]:
    """Whole blogs are dealt out in turn, the largest first."""
    sizes = Counter(record.post.source for record in blogs)
    return {source: place % FOLDS for place, (source, _) in enumerate(sizes.most_common())}


def _untitled(example: Example) -> Example:
    return dataclasses.replace(example, post=msgspec.structs.replace(example.post, title=None))


def _weights(examples: Sequence[Example]) -> list[float]:
    posts = Counter(each.post.source for each in examples)
    cuts = Counter(each.post.source for each in examples for _ in each.boundaries)
    sources = (each.post.source for each in examples)
    return [min(1, _POSTS_A_BLOG / posts[source], _CUTS_A_BLOG / (cuts[source] + 1)) for source in sources]


def _anchors(base: Model) -> tuple[list[str], Floats]:
    """The commonest words, on the axes along which the base's words differ most."""
    weighted = base.known_vectors * base.counts[: base.known, None] ** 0.25
    principal = np.linalg.eigh(weighted.T @ weighted)[1][:, ::-1][:, :_DIMENSIONS]
    anchors = base.known_vectors[:_ANCHOR_WORDS] @ principal
    return base.words[: len(anchors)], (4 * anchors / np.linalg.norm(anchors, axis=1).mean()).astype(np.float32)
