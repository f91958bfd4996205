import json
import shutil

import numpy as np
import pytest

from kugiri import Segmenter
from kugiri.errors import FormatError
from kugiri.model.folder import SHIPPED, load_model
from kugiri.model.model import quantised
from kugiri.options import Options
from kugiri.pipeline.pipeline import Pipeline
from tests.support.topics import BASEBALL, CURRY, ELECTION, cut_sentences
from tests.support.words import cosine, invented, post


@pytest.mark.parametrize("method", ["auto", "variation"])
def test_a_model_of_format_1_still_segments(small_model, method):
    event = Segmenter(model=small_model, method=method).segment("".join(CURRY + BASEBALL + ELECTION))
    assert cut_sentences(event) == [5, 10]
    assert event.model == json.loads((small_model / "model.json").read_text())["name"]


def test_the_shipped_model_is_small_and_carries_its_credits():
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 30e6
    assert "CC BY-SA 4.0" in (SHIPPED / "CREDITS.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("model.json", lambda data: b'{"format": 2}', "has format 2"),
        ("model.json", lambda data: data[:20], "damaged: model.json"),
        ("arrays.safetensors", lambda data: data[:-1] + bytes([data[-1] ^ 1]), "damaged: arrays.safetensors"),
        ("words.txt", lambda data: data[:-9], "damaged: words.txt"),
        ("words.txt", None, "not a model folder: words.txt"),
    ],
)
def test_a_newer_or_damaged_model_is_refused_by_name(small_model, tmp_path, file, change, message):
    path = shutil.copytree(small_model, tmp_path / "model") / file
    path.write_bytes(change(path.read_bytes())) if change else path.unlink()
    with pytest.raises(FormatError, match=message):
        load_model(path.parent)


def test_a_model_checked_out_with_windows_line_ends_opens(small_model, tmp_path):
    folder = shutil.copytree(small_model, tmp_path / "model")
    for path in folder / "words.txt", folder / "model.json":
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert load_model(folder).words == load_model(small_model).words


def test_learned_words_outlive_a_change_of_model_while_both_run(small_model, redis_url):
    dish, play, alone = invented(3)
    old, new = (Pipeline(Options(model=model, redis=redis_url)) for model in (small_model, None))
    old.add([post(f"{dish}と{CURRY[1]}"), post(f"{BASEBALL[1]}{alone}。")], last=True)
    [event] = new.add([post(f"{play}と{BASEBALL[2]}{dish}と{CURRY[2]}{alone}。")], last=True)
    assert not {dish, alone} & set(event.new_words)
    for pipeline in old, new:
        *learned, pot, pitcher = pipeline.base.vectors([dish, play, alone, "鍋", "投手"])
        assert [cosine(vector, pot) > cosine(vector, pitcher) for vector in learned] == [True, False, False]


def test_quantising_keeps_a_vector_to_within_half_a_step():
    vectors = np.random.default_rng(0).normal(size=(20, 50)).astype(np.float32) * np.arange(20)[:, None]
    table, scales = quantised(vectors)
    assert (np.abs(table * scales[:, None] - vectors) <= scales[:, None] * 0.501).all()
