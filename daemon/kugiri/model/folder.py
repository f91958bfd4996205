"""A model on disk: model.json, words.txt and arrays.safetensors."""

import dataclasses
import functools
import hashlib
import logging
import zlib
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import msgspec
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from kugiri.atomic import replacing
from kugiri.errors import FormatError, KugiriError
from kugiri.japanese.sudachi import dictionary_version
from kugiri.model.manifest import FORMAT, Analyser, Manifest, parse_manifest
from kugiri.model.model import Model
from kugiri.options import CHOICES

SHIPPED = Path(__file__).with_name("shipped")

_MANIFEST, _WORDS, _ARRAYS = "model.json", "words.txt", "arrays.safetensors"
_WEIGHTS = "weights."

logger = logging.getLogger(__name__)


def prepare_folder(folder: Path) -> None:
    """Fails now if a model could not be written there, rather than after it has been trained."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise KugiriError(f"cannot write a model to {folder}: {error.strerror}") from None


def save_model(model: Model, folder: Path) -> Model:
    """Returns the model under its full name, which ends in a hash of its contents."""
    arrays: dict[str, NDArray[Any]] = {
        "counts": model.counts.astype(np.uint32),
        "table": model.table,
        "scales": model.scales,
        "context_rows": model.context_rows.astype(np.uint32),
        "context_scales": model.context_scales,
        "salience": model.salience,
        **{_WEIGHTS + name: np.ascontiguousarray(values) for name, values in model.weights.items()},
    }
    files = {_WORDS: "\n".join(model.words).encode(), _ARRAYS: safetensors.numpy.save(arrays)}
    contents = b"".join([*files.values(), msgspec.json.encode(model.policies)])
    name = f"{model.name}-{hashlib.sha256(contents).hexdigest()[:12]}"
    checksums = {file: zlib.crc32(data) for file, data in files.items()}
    manifest = Manifest(
        FORMAT.version,
        name,
        Analyser("sudachi", dictionary_version()),
        model.known,
        model.features,
        model.policies,
        checksums,
    )
    files[_MANIFEST] = msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"
    prepare_folder(folder)
    try:
        with ExitStack() as drafts:  # an older model here stays whole until the new one is fully written
            for file, data in reversed(files.items()):
                drafts.enter_context(replacing(folder / file)).write_bytes(data)
    except OSError as error:
        raise KugiriError(f"cannot write the model to {folder}: {error.strerror}") from None
    return dataclasses.replace(model, name=name)


def load_model(folder: str | Path | None = None) -> Model:
    """The model in the folder, or the shipped one. A process reads each model once."""
    path = SHIPPED if folder is None else Path(folder).expanduser()
    return _load(path, _read(path, _MANIFEST))


def _read(folder: Path, file: str) -> bytes:
    try:
        return (folder / file).read_bytes()
    except OSError as error:
        raise FormatError(f"{folder} is not a model folder: {file}: {error.strerror}") from None


def _parse_manifest(folder: Path, data: bytes) -> Manifest:
    try:
        manifest = parse_manifest(data, f"the model in {folder}")
    except (msgspec.DecodeError, UnicodeError) as error:
        raise FormatError(f"the model in {folder} is damaged: {_MANIFEST}: {error}") from None
    if len(manifest.policies) < len(CHOICES["granularity"]):
        raise FormatError(f"the model in {folder} is damaged: {_MANIFEST}: a granularity has no policy")
    return manifest


@functools.lru_cache(maxsize=4)
def _load(folder: Path, manifest_data: bytes) -> Model:
    manifest = _parse_manifest(folder, manifest_data)

    def checked(file: str) -> bytes:
        data = _read(folder, file)
        if file == _WORDS:
            data = data.replace(b"\r\n", b"\n")  # as git on Windows checks it out
        if zlib.crc32(data) != manifest.crc32.get(file):
            raise FormatError(f"the model in {folder} is damaged: {file} does not match its checksum")
        return data

    words, arrays = checked(_WORDS).decode().split("\n"), safetensors.numpy.load(checked(_ARRAYS))
    if not 0 < manifest.known_words <= len(words):
        raise FormatError(f"the model in {folder} is damaged: {_MANIFEST}: known_words does not fit {_WORDS}")
    if manifest.analyser.dictionary != dictionary_version():
        logger.warning(
            "The model was made with Sudachi dictionary %r; a few words may differ", manifest.analyser.dictionary
        )
    return Model(
        name=manifest.name,
        words=words,
        known=manifest.known_words,
        counts=arrays["counts"].astype(np.int64),
        table=arrays["table"],
        scales=arrays["scales"],
        context_rows=arrays["context_rows"].astype(np.int64),
        context_scales=arrays["context_scales"],
        salience=arrays["salience"],
        features=manifest.features,
        policies=manifest.policies,
        weights={name.removeprefix(_WEIGHTS): values for name, values in arrays.items() if name.startswith(_WEIGHTS)},
    )
