import json
import shutil
from pathlib import Path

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


@pytest.fixture
def format_2(small_model, tmp_path):
    folder = shutil.copytree(small_model, tmp_path / "format-2")
    shutil.copy(Path(__file__).parents[1] / "fixtures" / "model-format-2.json", folder / "model.json")
    return folder


def edited(folder, change):
    change(manifest := json.loads((folder / "model.json").read_text()))
    (folder / "model.json").write_text(json.dumps(manifest))
    return folder


def test_a_model_of_format_2_cuts_by_its_own_thresholds_and_they_are_part_of_the_id(format_2):
    text = "".join(CURRY + BASEBALL + ELECTION)
    before = Segmenter(model=format_2).segment(text)
    after = Segmenter(model=edited(format_2, lambda m: m["policies"]["topic"].update(cut_above=[1, 1]))).segment(text)
    assert (cut_sentences(before), cut_sentences(after)) == ([5, 10], [])
    assert before.id != after.id


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m["features"].update(layout=35), "other features"),
        (lambda m: m["policies"].pop("topic"), "no policy"),
        (lambda m: m["policies"]["topic"].update(network_share=[1, 2]), "network_share"),
    ],
)
def test_a_description_that_does_not_fit_is_refused(format_2, change, message):
    with pytest.raises(FormatError, match=message):
        Segmenter(model=edited(format_2, change))


def test_the_shipped_model_knows_everyday_words():
    assert all(each.read_as == [word] and each for word in ("不動産屋", "朝練") for each in Segmenter().near([word]))


def test_near_says_when_it_took_a_word_apart():
    assert Segmenter().near(["野球カレー"])[0].read_as == ["野球", "カレー"]


def test_the_shipped_model_is_small_and_carries_its_credits():
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 30e6
    assert "CC BY-SA 4.0" in (SHIPPED / "CREDITS.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("model.json", lambda data: b'{"format": 3}', "has format 3"),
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
