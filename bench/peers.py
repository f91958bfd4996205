"""Other segmenters on the accuracy sets: python -m bench.peers SETS_DIR [--tune]

Run it in the environment that bench/requirements.txt describes. To time a peer, call `PEERS[name].load()` once, and
then what it returns on a list of texts; nothing is cached on that path.
"""

import argparse
import functools
import re
import statistics
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from bench.sets import SETS, headline, print_table, read_set
from kugiri.arrays import Floats, normalised
from kugiri.evaluation.scores import Tally, nearest_sentences
from kugiri.posts.reading import Record

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CACHE = Path(sys.prefix, "kugiri-peers")  # goes when the environment does
TUNING_SETS = ("news", "blog", "magazine")

Segment = Callable[[Sequence[str]], list[list[int]]]  # for each text, the offsets at which new topics start
Encode = Callable[[Sequence[str]], Floats]

_SENTENCE = re.compile(r"(?=\S)(?:「[^「」\n]{0,200}」|（[^（）\n]{0,200}）|[^。！？\n])*[。！？]*[」』）]*")


@functools.cache
def minilm() -> Encode:
    import torch
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(1)
    return SentenceTransformer(MINILM, device="cpu").encode


@functools.cache
def static_model() -> Any:
    """model2vec's distillation of MiniLM, which takes some minutes the first time."""
    from model2vec import StaticModel
    from model2vec.distill import distill

    if not (folder := CACHE / "static").exists():
        distill(MINILM, pca_dims=256).save_pretrained(str(folder))
    model = StaticModel.from_pretrained(folder)
    model.encode(["猫"])  # it builds its back end on first use, which is no part of its speed
    return model


def static() -> Encode:
    return static_model().encode


class Remembered:
    """Encodes each text once, also from one run to the next."""

    def __init__(self, load: Callable[[], Encode]) -> None:
        self._load, self._file = load, CACHE / f"{load.__name__}.npz"
        self._vectors: dict[str, Floats] = {}
        if self._file.exists():
            with np.load(self._file) as saved:
                self._vectors = dict(zip(saved["texts"].tobytes().decode().split("\0"), saved["vectors"], strict=True))

    def __call__(self, texts: Sequence[str]) -> Floats:
        if new := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            self._vectors.update(zip(new, self._load()(new), strict=True))
        return np.array([self._vectors[text] for text in texts], np.float32)

    def save(self) -> None:
        CACHE.mkdir(exist_ok=True)
        texts = np.frombuffer("\0".join(self._vectors).encode(), np.uint8)
        np.savez(self._file, texts=texts, vectors=np.array(list(self._vectors.values())))


def kernel_cpd(encode: Encode, *, kernel: str, penalty: float, min_size: int) -> Segment:
    """On sentence vectors of length 1, for which the linear kernel is the cosine."""
    from ruptures import KernelCPD

    def cut(starts: list[int], vectors: Floats) -> list[int]:
        if len(starts) < 2 * min_size:
            return []
        ends = KernelCPD(kernel, min_size=min_size).fit(normalised(vectors).astype(float)).predict(pen=penalty)
        return [starts[end] for end in ends[:-1]]

    def segment(texts: Sequence[str]) -> list[list[int]]:
        posts = [list(_SENTENCE.finditer(text)) for text in texts]
        vectors = iter(encode([sentence.group() for post in posts for sentence in post]))
        return [cut([each.start() for each in post], np.array(list(islice(vectors, len(post))))) for post in posts]

    return segment


def chonkie(encode: Encode, **settings: Any) -> Segment:
    from chonkie import Model2VecEmbeddings, SemanticChunker

    embeddings = Model2VecEmbeddings(static_model())
    embeddings.embed_batch = lambda texts: list(encode(texts))
    chunker = SemanticChunker(embeddings, chunk_size=10**9, delim=["。", "！", "？", "\n"], **settings)
    return lambda texts: [[chunk.start_index for chunk in chunker.chunk(text)[1:]] for text in texts]


def at_every(pattern: str) -> Callable[[], Segment]:
    return lambda: lambda texts: [[found.end() for found in re.finditer(pattern, text.rstrip())] for text in texts]


@dataclass(frozen=True)
class Peer:
    make: Callable[..., Segment]
    encoder: Callable[[], Encode] | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)  # as --tune chose them
    choices: Mapping[str, Sequence[Any]] = field(default_factory=dict)

    def load(self, encode: Encode | None = None, **changes: Any) -> Segment:
        return self.make(encode or self.encoder(), **{**self.settings, **changes}) if self.encoder else self.make()


_KERNEL_CHOICES = {
    "penalty": [round(0.3 * 1.1**step, 2) for step in range(30)],
    "min_size": range(1, 9),
    "kernel": ("linear", "rbf"),
}
_CHONKIE_CHOICES = {
    "threshold": (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 0.9),
    "similarity_window": (1, 2, 3, 4, 5),
    "filter_window": (5, 7, 9),
    "filter_polyorder": (2, 3, 4),
    "filter_tolerance": (0.05, 0.2, 0.5, 0.9),
    "min_sentences_per_chunk": (1, 2, 3, 5),
    "min_characters_per_sentence": (2, 6, 12, 24, 36, 48),
    "skip_window": (0, 1),
}
_CHONKIE = {
    "threshold": 0.3,
    "similarity_window": 4,
    "filter_window": 5,
    "filter_polyorder": 4,
    "filter_tolerance": 0.9,
    "min_sentences_per_chunk": 3,
    "min_characters_per_sentence": 48,
}

PEERS = {
    "Chonkie, static vectors": Peer(chonkie, static, _CHONKIE, _CHONKIE_CHOICES),
    "ruptures KernelCPD, static vectors": Peer(
        kernel_cpd, static, {"kernel": "linear", "penalty": 1.14, "min_size": 5}, _KERNEL_CHOICES
    ),
    "ruptures KernelCPD, MiniLM": Peer(
        kernel_cpd, minilm, {"kernel": "linear", "penalty": 1.67, "min_size": 3}, _KERNEL_CHOICES
    ),
    "a cut at every blank line": Peer(at_every(r"\n\s*\n\s*")),
    "a cut at every line break": Peer(at_every(r"\n\s*")),
}


def tally(segment: Segment, records: list[Record]) -> Tally:
    scores = Tally()
    for record, offsets in zip(records, segment([record.post.text for record in records]), strict=True):
        starts = record.starts or sys.exit(f"{record.post.id} has no `starts` to score a peer on")
        found, true, doubtful = (
            nearest_sentences(each or (), starts) for each in (offsets, record.boundaries, record.doubtful)
        )
        scores.add(found, true, len(starts), set(doubtful) - set(true))
    return scores


def tune(peer: Peer, encode: Encode | None, folder: Path) -> dict[str, Any]:
    """The best mean F on the tuning sets: one setting at a time, until none improves it."""

    @functools.cache
    def mean_f(**settings: Any) -> float:
        segment = peer.load(encode, **settings)
        return statistics.mean(headline(name, tally(segment, read_set(folder, name))) or 0 for name in TUNING_SETS)

    best, before = dict(peer.settings), None
    while best != before:
        before = best
        for name, values in peer.choices.items():
            best = max([best, *(best | {name: value} for value in values)], key=lambda each: mean_f(**each))
    return best


def row(name: str, folder: Path, tuning: bool) -> list[object]:
    peer = PEERS[name]
    encode = Remembered(peer.encoder) if peer.encoder else None
    settings = tune(peer, encode, folder) if tuning and peer.choices else {}
    if settings:
        print(f"{name}: {settings}", file=sys.stderr)
    figures = [headline(each, tally(peer.load(encode, **settings), read_set(folder, each))) for each in SETS]
    if encode and peer.encoder is minilm:  # static vectors are made faster than read
        encode.save()
    return [name, *figures]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, help="the folder of accuracy sets")
    parser.add_argument("--tune", action="store_true", help=f"search for settings again, on {', '.join(TUNING_SETS)}")
    parser.add_argument("--only", action="append", choices=PEERS, help="a peer to run; all by default")
    arguments = parser.parse_args()
    rows = (row(name, arguments.sets, arguments.tune) for name in arguments.only or PEERS)
    print_table("Peers: F, or for a -single set the share left whole", ["", *SETS], rows)
