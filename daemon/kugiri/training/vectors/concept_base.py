"""Concept vectors from a corpus: co-occurrence counts, reduced by singular value decomposition."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from kugiri.arrays import Floats, Ints, edges, normalised
from kugiri.concepts.lessons import word_counts
from kugiri.errors import KugiriError
from kugiri.model.model import Model, quantised, word_weights
from kugiri.training.vectors.corpus import Chunk
from kugiri.training.vectors.salience import measure_salience
from kugiri.training.vectors.svd import truncated_svd

FEWEST_WORDS = 20
_FEWEST_POSTS = 3  # a rarer word is left for the stream to improve on, unless the corpus is tiny
_POST_SENTENCES = 30  # a long article counts as several posts of this size
_WORDS_AT_ONCE = 3_000_000


@dataclass(frozen=True)
class Recipe:
    name: str
    window: int  # sentences
    known_words: int
    context_ranks: tuple[int, int]
    dimensions: int
    listed_words: int  # known and rarer ones together
    positive_pmi: bool


PRESETS = {
    "default": Recipe("default", 8, 50_000, (0, 10_000), 200, 100_000, positive_pmi=True),
    "paper": Recipe("paper", 1, 30_000, (50, 1_550), 200, 1_000_000, positive_pmi=False),
}


def build_base(words: list[str], chunks: Iterable[Chunk], recipe: Recipe) -> Model:
    """Goes through `chunks` four times."""
    uses, counts = np.zeros((2, len(words)), np.int64)
    for chunk in chunks:
        uses += np.bincount(chunk.ids, minlength=len(words))
        counts += word_counts(chunk.ids, chunk.windows_of_words(_POST_SENTENCES), len(words))
    if (found := np.count_nonzero(uses)) < FEWEST_WORDS:
        raise KugiriError(f"the corpus has {found} distinct content words, and training needs at least {FEWEST_WORDS}")
    order = np.argsort(-(counts if recipe.positive_pmi else uses), kind="stable")[: min(found, recipe.listed_words)]
    row_of = np.full(len(words), -1)
    row_of[order] = np.arange(len(order))
    well_attested = int(np.count_nonzero(counts >= _FEWEST_POSTS)) if recipe.positive_pmi else int(found)
    known = min(recipe.known_words, len(order), max(well_attested, 1_000))
    first, stop = min(recipe.context_ranks[0], known // 10), min(recipe.context_ranks[1], known)

    def windows() -> Iterator[csr_array]:
        return _windows(chunks, row_of, recipe.window)

    together = csr_array((known, stop - first), dtype=np.float32)
    for held in windows():
        together += csr_array(held[:, :known].T) @ held[:, first:stop]
    together = _without_self(together, first)
    left, values, right = truncated_svd(_positive_pmi(together) if recipe.positive_pmi else together, recipe.dimensions)
    if not len(values):
        raise KugiriError("the corpus is too small or too uniform to train on: its words do not occur together")

    shares = counts[order] / counts.sum()
    vectors = normalised(left)
    if recipe.positive_pmi:
        vectors = normalised(vectors - np.average(vectors, axis=0, weights=shares[:known]).astype(np.float32))
        contexts, context_weights, projection = np.arange(known), word_weights(shares[:known]), vectors
    else:
        contexts, context_weights, projection = (
            np.arange(first, stop),
            np.ones(stop - first, np.float32),
            right / values,
        )

    rarer = np.zeros((len(order) - known, len(values)), np.float32)
    for held in windows() if len(rarer) else ():
        rarer += csr_array(held[:, known:].T) @ (
            held[:, contexts[0] : contexts[-1] + 1] @ (projection * context_weights[:, None])
        )
    rarer /= recipe.window**0.5  # a context from the stream is one sentence, and closer to its word

    table, scales = quantised(np.concatenate([vectors, rarer] if recipe.positive_pmi else [vectors, rarer, projection]))
    context_rows, context_scales = np.zeros(len(order), np.int64), np.zeros(len(order), np.float32)
    context_rows[contexts] = contexts if recipe.positive_pmi else len(order) + np.arange(len(contexts))
    context_scales[contexts] = scales[context_rows[contexts]] * context_weights
    salience = measure_salience(chunks, row_of, vectors, word_weights(shares[:known]))
    listed = [words[number] for number in order.tolist()]
    return Model(recipe.name, listed, known, counts[order], table, scales, context_rows, context_scales, salience)


def _windows(chunks: Iterable[Chunk], row_of: Ints, size: int) -> Iterator[csr_array]:
    """Windows × listed words, 1 where the window holds the word; a few million words at a time."""
    parts: list[csr_array] = []
    for chunk in chunks:
        rows = row_of[chunk.ids]
        sizes = np.bincount(chunk.windows_of_words(size)[rows >= 0])
        columns = rows[rows >= 0].astype(np.int32)
        part = csr_array(
            (np.ones(len(columns), np.float32), columns, edges(sizes).astype(np.int32)), (len(sizes), row_of.max() + 1)
        )
        part.sum_duplicates()
        part.data[:] = 1
        parts.append(part)
        if sum(each.nnz for each in parts) >= _WORDS_AT_ONCE:
            yield vstack(parts, format="csr")
            parts = []
    if parts:
        yield vstack(parts, format="csr")


def _without_self(together: csr_array, first: int) -> csr_array:
    """A word does not co-occur with itself."""
    rows = np.repeat(np.arange(together.shape[0]), np.diff(together.indptr))
    together.data[rows == together.indices + first] = 0
    together.eliminate_zeros()
    return together


def _positive_pmi(together: csr_array) -> csr_array:
    """max(0, log p(c | w) / p(c)), with the context counts to the power 0.75."""
    contexts: Floats = together.sum(axis=0) ** 0.75
    expected = (
        np.repeat(together.sum(axis=1), np.diff(together.indptr))
        * (contexts / max(contexts.sum(), 1))[together.indices]
    )
    together.data = np.maximum(np.log(together.data / expected), 0).astype(np.float32)
    together.eliminate_zeros()
    return together
