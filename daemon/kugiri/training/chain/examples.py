"""The weighted examples that each granularity is fitted on, in folds."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from kugiri.options import Granularity
from kugiri.training.chain.composing import Composer
from kugiri.training.chain.samples import FileSample, SampledPost
from kugiri.training.chain.topics import Example, Topic, prose

FOLDS = 3

# How many examples a fold takes of each kind.
_JOINED, _CASUAL = 1_000, 350
_LABELLED, _UNCUT_ARTICLES, _CUT_ARTICLES = 900, 40, 200

_HELD_OUT = 750
_REAL_WEIGHT, _WRITTEN_WEIGHT = 6, 3  # of a labelled post, against a composed one
_ROLE_TEXTS = 6_000

Weighted = tuple[Example, float]


def held_out(sample: FileSample) -> list[SampledPost]:
    """The documents that posts are composed from."""
    if sample.background:
        return []
    if sample.written or sample.boundary_kind == "topic":
        return sample.documents
    return sample.documents[: min(_HELD_OUT, len(sample.documents) // 3 + 1)]


@dataclass(frozen=True)
class Fold:
    """Wording is learned outside the fold, so that it is no more reliable in fitting than it will be in use."""

    samples: Sequence[FileSample]
    granularity: Granularity
    number: int

    def _holds(self, sample: FileSample, document: SampledPost) -> bool:
        return (zlib.crc32(document.author.encode()) if sample.written else document.lot) % FOLDS == self.number

    def examples(self) -> list[Weighted]:
        random, sources = Random(self.number), []
        for sample in self.samples:
            own = [each for each in held_out(sample) if self._holds(sample, each)]
            subjects = [(each.author, subject) for each in own for subject in sample.subjects(each)]
            sources += [subjects] * (1 if sample.written else 2)
        composer = Composer(sources, random)
        # Composed posts mark no sections, so `subtopic` takes few: enough to know a change of subject.
        thinning = 1 if self.granularity == "topic" else 6
        examples = [(composer.joined(), 1.0) for _ in range(_JOINED // thinning)]
        examples += [(composer.casual(), 1.0) for _ in range(_CASUAL // thinning)]
        for sample in self.samples:
            examples += self._labelled(sample, composer)
        random.shuffle(examples)
        return examples

    def _labelled(self, sample: FileSample, composer: Composer) -> Iterator[Weighted]:
        own = [each for each in sample.documents if each.labelled and self._holds(sample, each) and each.topics]
        articles = [each.topics for each in own if len(each.topics) >= 3]
        match sample.boundary_kind, self.granularity:
            case "topic", "topic":
                for each in own[:_LABELLED]:
                    yield each.example, _WRITTEN_WEIGHT if sample.written else _REAL_WEIGHT
                    yield composer.relaid(each.topics), 1
            case "subtopic", "topic" if not sample.background:
                yield from ((composer.sectioned(each, cut=False), 1) for each in articles[:_UNCUT_ARTICLES])
            case "subtopic", "subtopic":
                yield from ((composer.sectioned(each, cut=True), 1) for each in articles[:_CUT_ARTICLES])

    def other_texts(self) -> Iterator[tuple[list[Topic], float]]:
        """From outside the fold: samples of texts with one opening and one closing, each sample with a weight."""
        for sample in self.samples:
            if sample.background and sample.boundary_kind != self.granularity:
                continue
            others = [each for each in sample.documents if not self._holds(sample, each)]
            texts = [
                text
                for each in others[: _ROLE_TEXTS // len(self.samples)]
                for text in (sample.subjects(each) if self.granularity == "topic" else each.topics)
            ]
            if sample.boundary_kind != "topic":
                texts = [text if len(text) < 30 else text[:20] + text[-10:] for text in map(prose, texts)]
            if texts := [text for text in texts if len(text) > 1][:_ROLE_TEXTS]:
                # Samples weigh the same, and labelled turns double, but no one text may weigh much.
                yield texts, min(2, 600 / len(texts)) * (2 if sample.boundary_kind == "topic" else 1)
