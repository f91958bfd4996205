"""From a corpus to a whole model."""

import dataclasses
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from itertools import chain

from kugiri.errors import KugiriError
from kugiri.methods.auto.chain.inputs import BLOCKS
from kugiri.model.model import Model
from kugiri.model.policy import usual_network_share, usual_policies
from kugiri.parallel import results
from kugiri.posts.reading import Record
from kugiri.training.chain.examples import held_out
from kugiri.training.chain.methods import Group, fit_weights
from kugiri.training.chain.samples import Sampler, written_samples
from kugiri.training.vectors.concept_base import PRESETS, build_base
from kugiri.training.vectors.corpus import Corpus
from kugiri.training.vectors.privacy import Owners

STEPS = 5
_SMALL_CORPUS = 10_000_000  # characters


def train(
    records: Iterable[Record],
    background: Iterable[Record] = (),
    anonymous: Iterable[Record] = (),
    *,
    preset: str = "default",
    network_share: float | None = None,
    jobs: int = 1,
    done: Callable[[], None] = lambda: None,
) -> Model:
    """The same input gives the same model. After reading it, `done` is called up to STEPS times.

    The `background` goes into the concept base, but no example posts are composed from it. So do the `anonymous`
    posts, less any word that only one of their sources uses.
    """
    sampler = Sampler()
    with Corpus() as corpus:
        corpus.read(chain(sampler.passing(records), sampler.passing(background, background=True)), jobs)
        owners = Owners(sampler.posts)
        corpus.read(owners.passing(anonymous), jobs)
        corpus.forget_private_words(owners.of_posts)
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
    share = usual_network_share(model.known) if network_share is None else network_share
    return dataclasses.replace(model, weights=named, features=BLOCKS, policies=usual_policies(share))
