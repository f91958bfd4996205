"""Runs the network, on any model's concept vectors."""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array

from kugiri.arrays import Doubles, Floats, edges
from kugiri.errors import FormatError
from kugiri.methods.auto.network.inputs import BLOCKS, NetworkInputs
from kugiri.methods.auto.network.layers import Places, Sequences, log_odds
from kugiri.model.model import Model
from kugiri.model.network import Network

_RIDGE = 0.3  # keeps the map small for a model that knows few of the anchor words
_SENTENCES_AT_ONCE = 1_500  # so that the layers work within the processor's cache


def axes(model: Model, words: list[str], anchors: Floats) -> Floats:
    """The linear map that best takes the model's vectors of these words to the network's."""
    rows = np.array([model.rows.get(word, model.known) for word in words])
    vectors = model.vectors(rows[rows < model.known])
    squares = vectors.T @ vectors + _RIDGE * np.eye(model.dimensions)
    return np.linalg.solve(squares, vectors.T @ anchors[rows < model.known]).astype(np.float32)


def weights_for(model: Model, network: Network) -> dict[str, Floats]:
    """The network's layers, made to read this model's vectors."""
    if network.features != BLOCKS:
        raise FormatError("the shipped network was fitted to other features than this kugiri measures")
    meanings = axes(model, network.anchor_words, network.anchors) @ network.weights["meanings"]
    return {**network.weights, "meanings": meanings}


def boundary_probabilities(weights: Mapping[str, Floats], table: Floats, inputs: NetworkInputs) -> Doubles:
    """That a new topic starts, for each sentence. `table` is the network's wording."""
    wordings = np.concatenate([inputs.ends @ table, inputs.pairs @ table, inputs.words @ table], axis=1)
    titles, post_edges = inputs.titles @ table, edges(inputs.sentence_counts)
    odds = np.empty(post_edges[-1])
    starts = np.flatnonzero(np.diff(post_edges[:-1] // _SENTENCES_AT_ONCE, prepend=-1)).tolist()
    for first, stop in zip(starts, [*starts[1:], len(titles)], strict=True):
        own, counts = slice(post_edges[first], post_edges[stop]), inputs.sentence_counts[first:stop]
        places = Places.of(counts)
        shares = np.reciprocal(counts[places.posts], dtype=np.float32)
        averaging = csr_array((shares, np.arange(len(shares)), edges(counts)), (len(counts), len(shares)))
        given = Sequences(
            inputs.measures[own], inputs.meanings[own], wordings[own], titles[first:stop], places, averaging
        )
        odds[own] = np.where(places.has_earlier[0], log_odds(weights, given), -np.inf)[:, 0]
    probabilities: Doubles = (1 + np.tanh(odds / 2)) / 2
    return probabilities
