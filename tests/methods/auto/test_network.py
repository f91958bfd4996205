import dataclasses
import json
import shutil

import numpy as np
import pytest

from kugiri import Segmenter
from kugiri.errors import FormatError
from kugiri.methods.auto.features.gaps import Measures
from kugiri.methods.auto.network import inputs, reader
from kugiri.model.folder import SHIPPED, load_model
from kugiri.model.model import quantised
from kugiri.model.network import load_network, save_network, shipped_network
from kugiri.options import Options
from kugiri.pipeline.pipeline import Pipeline
from tests.support.topics import BASEBALL, CURRY, ELECTION
from tests.support.words import post

# A blank line after nearly every line, and no full stops.
CHATTY = "\n\n\n".join(
    [
        "こんばんは🌙",
        "昨日はライブに来てくれてありがとうございました！",
        "新曲を初めて披露したので\nすごく緊張しました",
        "客席のペンライトがきれいで\n泣きそうになっちゃった",
        "次の公演もがんばります💪",
        "話は変わりますが\n最近パン作りにはまっています🍞",
        "生地をこねるのが楽しくて",
        "休みの日は朝からオーブンの前にいます",
        "今度はメロンパンを焼いてみたいな",
        "またね〜",
    ]
)
NEWS = [
    ("市立図書館が夜九時まで開館", "市は来月から、中央図書館の開館時間を延ばす。仕事帰りの利用を見込む。"),
    ("県内で初雪を観測", "気象台は、平年より五日早い初雪を観測したと発表した。"),
    ("地元チームが決勝へ", "高校サッカーの県大会で、北高校が延長戦の末に勝った。決勝は日曜に行われる。"),
    ("路線バスが値上げ", "バス会社は燃料費の高騰を理由に、初乗り運賃を二十円引き上げる。"),
    ("インフルエンザが流行入り", "保健所によると、患者数が基準を超えた。手洗いを呼びかけている。"),
    ("美術館で浮世絵展", "江戸時代の版画およそ百点が展示される。会期は三月まで。"),
]


def openings(event):
    return [each.text.split()[0] for each in event.segments[1:]]


def probabilities(model, posts):
    prepared = Pipeline(Options(estimate="none"), model=model).prepare(posts, closing="flush")
    given, network = inputs.network_inputs(Measures(prepared.analysis, prepared.concepts)), shipped_network()
    return reader.boundary_probabilities(reader.weights_for(model, network), network.wording, given)


def test_a_chatty_post_is_cut_at_its_one_change_of_subject():
    assert openings(Segmenter().segment(CHATTY)) == ["話は変わりますが"]


def test_a_model_of_format_1_gains_the_network_unless_it_is_tiny(small_model, tmp_path):
    folder = shutil.copytree(SHIPPED, tmp_path / "model")
    manifest = json.loads((folder / "model.json").read_text())
    old = {name: manifest[name] for name in ("name", "known_words", "crc32")}
    (folder / "model.json").write_text(
        json.dumps(old | {"format": 1, "dictionary": manifest["analyser"]["dictionary"]})
    )
    assert [load_model(each).policies["topic"].network_share for each in (folder, small_model)] == [
        (0.5, 0.75),
        (0, 0),
    ]
    assert openings(Segmenter(model=folder).segment(CHATTY)) == ["話は変わりますが"]


@pytest.mark.parametrize("layout", ["■{}\n{}\n\n", "■ {}\n{}\n", "【{}】\n\n{}\n\n"])
def test_a_digest_of_six_items_is_six_topics(layout):
    items = [layout.format(*item) for item in NEWS]
    assert [each.text for each in Segmenter().segment("".join(items)).segments] == items


def test_the_title_is_read():
    text = "\n\n".join(["".join(CURRY[:2]), "".join(BASEBALL[:2])])
    assert len({probabilities(load_model(), [post(text, title=title)])[2] for title in (None, "雑記", "カレー")}) == 3


def test_a_model_whose_axes_are_turned_gets_the_same_probabilities():
    model = load_model()
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(model.dimensions,) * 2))[0].astype(np.float32)
    table, scales = quantised(model.known_vectors @ turn)
    rest = slice(model.known, None)
    turned = dataclasses.replace(
        model, table=np.concatenate([table, model.table[rest]]), scales=np.append(scales, model.scales[rest])
    )
    np.testing.assert_allclose(probabilities(turned, [post(CHATTY)]), probabilities(model, [post(CHATTY)]), atol=0.01)


def test_posts_get_the_same_probabilities_however_many_are_taken_at_once(monkeypatch):
    posts = [post(text, title=text[:5]) for text in (CHATTY, " ", "".join(CURRY + ELECTION), "猫。", " ")]
    together = probabilities(load_model(), posts)
    monkeypatch.setattr(reader, "_SENTENCES_AT_ONCE", 2)
    np.testing.assert_allclose(probabilities(load_model(), posts), together, atol=1e-5)


def test_each_block_has_the_rows_that_it_is_said_to_have():
    prepared = Pipeline(Options()).prepare([post(CHATTY)], closing="flush")
    measures = Measures(prepared.analysis, prepared.concepts)
    assert {name: len(rows) for name, rows in measures.blocks.items()}.items() <= inputs.BLOCKS.items()
    assert inputs.network_inputs(measures).measures.shape[1] == sum(inputs.BLOCKS.values())


def test_a_network_comes_back_from_its_file_and_is_refused_for_other_features(tmp_path):
    save_network(dataclasses.replace(shipped_network(), features={"layout": 1}), tmp_path / "network")
    read = load_network(tmp_path / "network")
    np.testing.assert_allclose(read.wording, shipped_network().wording, atol=1e-6)
    with pytest.raises(FormatError, match="other features"):
        reader.weights_for(load_model(), read)
