"""Runs the network, on any model's concept vectors."""

from collections.abc import Mapping

import numpy as np

from kugiri.arrays import Doubles, Floats, edges, portions
from kugiri.errors import FormatError
from kugiri.methods.auto.features.bags import slot_matrix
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
    size, post_edges = len(inputs.measures), edges(inputs.sentence_counts)
    sums = slot_matrix([inputs.ends, inputs.pairs, inputs.words, inputs.titles]) @ table
    wordings, titles = sums[: 3 * size].reshape(3, size, -1).swapaxes(0, 1).reshape(size, -1), sums[3 * size :]
    odds = np.empty(size)
    for first, stop in portions(post_edges, _SENTENCES_AT_ONCE):
        own, places = slice(post_edges[first], post_edges[stop]), Places.of(inputs.sentence_counts[first:stop])
        given = Sequences(inputs.measures[own], inputs.meanings[own], wordings[own], titles[first:stop], places)
        odds[own] = np.where(places.has_earlier[0], log_odds(weights, given), -np.inf)[:, 0]
    probabilities: Doubles = (1 + np.tanh(odds / 2)) / 2
    return probabilities
