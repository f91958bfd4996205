"""The network's weights, and their file. It belongs to the release, so every model gains from it."""

import functools
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from kugiri.arrays import Floats
from kugiri.atomic import replacing
from kugiri.model.model import quantised

SHIPPED_NETWORK = Path(__file__).with_name("shipped") / "network.safetensors"


@dataclass(frozen=True)
class Network:
    features: dict[str, int]  # the blocks that it reads, in order, with their numbers of rows
    weights: Mapping[str, Floats]  # of the layers
    wording: Floats  # a row for each slot
    anchor_words: list[str]  # common words, by which any model's vectors are turned onto the network's axes
    anchors: Floats
    name: str = ""  # a hash of its file


class _Description(msgspec.Struct):
    name: str
    features: dict[str, int]
    anchor_words: list[str]


def save_network(network: Network, path: Path) -> None:
    arrays: dict[str, NDArray[Any]] = {name: np.ascontiguousarray(each) for name, each in network.weights.items()}
    for name, rows in ("wording.table", network.wording), ("anchors.table", network.anchors):
        arrays[name], arrays[f"{name}.scales"] = quantised(np.ascontiguousarray(rows))
    name = hashlib.sha256(safetensors.numpy.save(arrays)).hexdigest()[:12]
    description = msgspec.json.encode(_Description(name, network.features, network.anchor_words))
    with replacing(path) as draft:
        draft.write_bytes(safetensors.numpy.save({**arrays, "description": np.frombuffer(description, np.uint8)}))


def load_network(path: Path) -> Network:
    arrays = safetensors.numpy.load_file(path)
    about = msgspec.json.decode(arrays.pop("description").tobytes(), type=_Description)
    wording, anchors = (
        arrays.pop(name) * arrays.pop(f"{name}.scales")[:, None] for name in ("wording.table", "anchors.table")
    )
    return Network(about.features, arrays, wording, about.anchor_words, anchors, about.name)


@functools.cache
def shipped_network() -> Network:
    return load_network(SHIPPED_NETWORK)
