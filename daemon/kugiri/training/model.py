"""From a corpus to a whole model."""

import dataclasses
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from itertools import chain

from kugiri.errors import KugiriError
from kugiri.model.model import Model
from kugiri.parallel import results
from kugiri.posts.reading import Record
from kugiri.training.vectors.concept_base import PRESETS, build_base
from kugiri.training.vectors.corpus import Corpus
from kugiri.training.weights.examples import held_out
from kugiri.training.weights.methods import Group, fit_weights
from kugiri.training.weights.samples import Sampler, written_samples

STEPS = 5
_SMALL_CORPUS = 10_000_000  # characters


def train(
    records: Iterable[Record],
    background: Iterable[Record] = (),
    *,
    preset: str = "default",
    jobs: int = 1,
    done: Callable[[], None] = lambda: None,
) -> Model:
    """The same input gives the same model. After reading it, `done` is called up to STEPS times.

    The `background` goes into the concept base, but no example posts are composed from it.
    """
    sampler = Sampler()
    with Corpus() as corpus:
        corpus.read(chain(sampler.passing(records), sampler.passing(background, background=True)), jobs)
        done()
        model = trial = build_base(corpus.words, corpus, PRESETS[preset])
        held = {document.number for sample in sampler.samples for document in held_out(sample)}
        if sampler.chars < _SMALL_CORPUS:
            # A small base knows its own texts too well, so weights are fitted to one that has not seen the examples.
            with suppress(KugiriError):  # too little is left
                trial = build_base(corpus.words, corpus.without(held), PRESETS[preset])
    done()

    samples = [*sampler.samples, *written_samples()]
    has_sections = any(sample.boundary_kind == "subtopic" for sample in samples)
    groups: list[Group] = ["topic", "subtopic", "variation"] if has_sections else ["topic", "variation"]
    fitted = {}
    for group, weights in zip(groups, results(partial(fit_weights, trial, samples), groups, jobs), strict=True):
        fitted[group] = weights
        done()
    fitted.setdefault("subtopic", fitted["topic"])
    named = {f"{group}.{name}": values for group, weights in fitted.items() for name, values in weights.items()}
    return dataclasses.replace(model, weights=named)
