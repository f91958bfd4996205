import pytest
from click.testing import CliRunner

from kugiri import Segmenter
from kugiri.cli.main import kugiri
from kugiri.model.folder import load_model
from kugiri.posts import groups
from kugiri.training.chain import examples, fitting
from tests.support.corpus import small_corpus, write_lines
from tests.support.topics import BASEBALL, CURRY, ELECTION, cut_sentences

pytestmark = pytest.mark.slow


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.setattr(examples, "_JOINED", 150)
    monkeypatch.setattr(fitting, "_STEPS", 300)
    monkeypatch.setattr(groups, "GROUP_POSTS", 40)
    monkeypatch.setattr(groups, "GROUPS_ALONE", 1)

    def run(posts, out, *options):
        corpus = write_lines(tmp_path / "corpus.jsonl", posts)
        return CliRunner().invoke(kugiri, ["train", corpus, "--out", str(tmp_path / out), *options])

    return run


def test_a_plain_corpus_gives_a_model_that_segments_and_the_same_one_every_time(train, tmp_path):
    for jobs in "12":
        assert train(small_corpus(), jobs, "--jobs", jobs).exit_code == 0
    assert (tmp_path / "1" / "model.json").read_text() == (tmp_path / "2" / "model.json").read_text()

    def cuts(**options):
        return cut_sentences(Segmenter(model=tmp_path / "1", **options).segment("".join(CURRY + BASEBALL + ELECTION)))

    assert cuts() == cuts(method="variation", segments=3) == [5, 10]
    assert {5, 10} <= set(cuts(granularity="subtopic"))


@pytest.mark.parametrize("posts", [[], [{"text": "猫が眠る。"}]])
def test_too_small_a_corpus_is_named(train, posts):
    result = train(posts, "model")
    assert (result.exit_code, "distinct content words" in result.stderr) == (1, True)


def test_a_boundary_outside_its_text_is_reported_and_the_rest_is_used(train, tmp_path):
    result = train([*small_corpus(), {"id": "bytes", "text": "猫。犬。", "boundaries": [6]}], "model", "--jobs", "1")
    assert (result.exit_code, "post bytes was left out" in result.stderr) == (1, True)
    assert (tmp_path / "model" / "model.json").exists()


def test_a_folder_that_cannot_be_written_is_named_before_any_reading(train):
    assert "cannot write a model" in train([], "corpus.jsonl/model").stderr


def test_a_word_that_only_one_anonymous_source_uses_is_left_out(train, tmp_path):
    blogs = [
        {"source": "一", "text": "灯台と桟橋と鍋。"},
        {"source": "一", "text": "灯台と汽笛。"},
        {"source": "二", "text": "桟橋と投手。"},
    ]
    others = write_lines(tmp_path / "blogs.jsonl", blogs * 5)
    assert train(small_corpus(), "model", "--jobs", "1", "--anonymous", others).exit_code == 0
    assert {"灯台", "汽笛", "桟橋", "鍋"} & set(load_model(tmp_path / "model").words) == {"桟橋", "鍋"}
