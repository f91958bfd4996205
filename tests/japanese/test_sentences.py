import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kugiri.japanese.analysis import analyse
from kugiri.japanese.sentences import LONGEST_SENTENCE
from tests.support.words import post, sentences_of

# A bar marks where one sentence ends and the next begins.
MARKED = [
    "雨だ。|傘がない！|どうしよう？|走る",
    "えっ！？|本当なのか……。|信じられない。",
    "ﾗｰﾒﾝを食べた｡|ｽｰﾌﾟも飲んだ｡",
    # quotes and brackets
    "母は「早く寝なさい。明日は遠足でしょう。」と言った。|私は寝た。",
    "彼は「先生が『休め。』と言った。」と笑った。|皆も笑った。",
    "「おはよう。\n元気？」と声をかけた。|返事はない。",
    "「今日はもう帰ってもいいですか。」|「駄目です、まだ仕事があります。」",
    "駅（北口。南口ではない）で待つ。|急いで。",
    "毎朝「散歩をする。|今日は寒かった。|明日も歩く。",
    "閉じ括弧だけ」が残った。|直そう。",
    # stops that end nothing
    "詳細は https://example.com/a.html?x=1&y=2 にある。|見てね。",
    "連絡は info@example.co.jp まで。|待っています。",
    "円周率は3.14だ。|全角なら３．１４である．|以上．",
    "Node.jsをver.2.0に上げた。|動いた。",
    "モーニング娘。のライブに行った。|最高だった。",
    "モーニング娘。コンサートの話をした。|楽しかった。",
    "うちの娘。|のんびり屋です。",
    "映画の君の名は。を観た。|泣いた。",
    "Yahoo!ニュースを読んだ。|驚いた。",
    "まさか！と思った。|本当だった。",
    "行くの？って聞いた。|行くらしい。",
    "もう眠い。|とりあえず寝る。",
    "雨だ。|はやく帰ろう。",
    "1. 材料を切る\n|2. 鍋で煮る",
    "狸？みたいな影が見えた。|これで完成！のつもりだった。|優勝！なんて思っていた。",
    "本当？|だったら行こう。|やった！|なんて素敵な日だろう。|晴れた！|のんびりしよう。",
    "山頂（標高は\n約900m）に着いた。|池（一周2km\n\n）も回った。",
    "手順（続き\n|1) 切る\n|2) 煮る",
    "寝坊した（笑\n|明日は起きる（たぶん）",
    # faces, emoji and laughter
    "眠い(。-ω-)けれど頑張る。|明日も早い。",
    "今日は楽しかった(^o^)|明日も晴れるといいな",
    "ごめんなさいm(_ _)m|次は気をつけます",
    "また寝坊した（笑）|明日は起きる",
    "財布を忘れたwww|取りに戻った",
    "ケーキを焼きました🎂✨|紅茶も淹れました☕",
    "猫🐈が庭に来た。|逃げた。",
    "やったー！(^^)/|合格した。",
    "鍵をなくした。orz|探そう。",
    "家族で行きました👨\u200d👩\u200d👧|楽しかったです",
    "赤い(笑)と言われた。|照れた。",
    "晴れた日(月)に出かけた。|暑かった。",
    # line breaks
    "昨日は\n駅前の本屋で\n\n雑誌を\n買いました。\n|面白かった。",
    "朝ごはんはパン\n|昼はうどん\n|夜は鍋",
    "こんにちは\n|今日は晴れです",
    "はじめに\n|この記事では猫を紹介する。",
    "買ったものは\n|・卵\n|・牛乳",
    "雨が降った。\r\n|傘を差した。\r|濡れた。\u2028|帰った。",
    "終わり。\n|----\n次の話。",
    "駅前のカフェ\nに行きました。|混んでいた。",
    "東京では\n雨が降った。|寒い。",
    "今日は \nすごく\u3000\n眠い。|寝る。",
    "明日は海に行く\n|楽しみだ",
    "雨でした\u3000|傘を忘れました |走って帰った",
    "疲れた。|というわけで寝る。",
    "カレーを作ったよ(^^\n|鍋で煮た。\n\n|野球に勝ってうれしい^^)",
    "失敗した(>_<。|次の手順を今度こそよく読んでみよう。|1) 切る",
    "晴れた。|のぞみに乗った。|へやを掃除した。",
    "美味しかった♪|のんびりできた♪|がんばった♪|ごはん🍚がおいしい",
    "失敗したかも\n\n|また作らなくては\n\n|晩ごはんはそば\n\n|野球を見た",
    "おいしかったよ(^o^)丿\n\n|眠い(-_-)zzz\n|笑った(´∀｀)ｱﾊﾊ",
    "楽しかった笑 |また行きたい笑 |明日は仕事です泣",
    # English
    "It rained. |Mr. Smith ran 2.5 km, e.g. to the U.S. embassy. |Did he stop? |No!",
    "The line was\nwrapped here. |Next one.",
    "\ufeff雨\u200bだ。|\u200b\n晴れた。".replace("|\u200b\n", "\u200b\n|"),
]


@pytest.mark.parametrize("marked", MARKED)
def test_sentences_end_where_a_reader_ends_them(marked):
    expected = [sentence.strip().lstrip("\ufeff") for sentence in marked.split("|")]
    assert sentences_of(marked.replace("|", "")) == expected


def test_a_text_wrapped_at_a_fixed_width_reads_as_the_unwrapped_one():
    text = "図書館で歴史小説を三冊借りてきた。返却期限までに全部読み終える自信はまったくない。" * 3
    wrapped = "\n".join(text[at : at + 23] for at in range(0, len(text), 23))
    assert [each.replace("\n", "") for each in sentences_of(wrapped)] == sentences_of(text)


def test_decomposed_voicing_marks_do_not_shift_offsets():
    sentences = [unicodedata.normalize("NFD", each) for each in ("ガラスが割れた。", "バスで出かけた。")]
    assert sentences_of("".join(sentences)) == sentences


def test_a_heading_from_markup_always_starts_a_sentence():
    assert sentences_of("続きは\n\n夕飯\n\n鍋にした。", heading_offsets=(5,)) == ["続きは", "夕飯", "鍋にした。"]


@pytest.mark.parametrize("unit", ["歩き続けて", "㍿", "\ufdfa", "𠮷", "「", "(", "あ\n", "a", "猫" + " " * 3000])
def test_a_run_too_long_for_sudachi_is_cut_and_its_end_is_read(unit):
    text = unit * (9000 // len(unit)) + "やっと富士山に着いた。"
    assert max(map(len, sentences_of(text))) <= LONGEST_SENTENCE
    assert "着く" in analyse([post(text)], {}).unlisted[-2:] or "つく" in analyse([post(text)], {}).unlisted[-2:]


PIECES = [
    *"「」『』（）()。！？.!?、\n\r 　wあ猫をとの1．笑^_ω-■…",
    "\u200b",
    "\x00",
    "😀",
    "http://a.b",
    "モーニング娘",
    "\u3099",
]
prose = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@settings(derandomize=True, max_examples=600, deadline=None)
@given(prose | st.text(max_size=40))
def test_sentences_start_in_order_and_leave_out_nothing_visible(text):
    analysis = analyse([post(text)], {})
    offsets, cleaned = analysis.offsets.tolist(), analysis.texts[0]
    assert offsets == sorted(set(offsets))
    assert not any(text[offset].isspace() for offset in offsets)
    assert not cleaned[: analysis.starts[0] if offsets else None].strip()
    assert analysis.word_counts.sum() == len(analysis.rows)
