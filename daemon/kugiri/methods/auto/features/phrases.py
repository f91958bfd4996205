"""Phrases at the start of a sentence that turn or continue a subject. The longest that fits decides."""

import functools

import numpy as np

from kugiri.arrays import Floats, Ints, ints, rolled
from kugiri.methods.auto.features.characters import Characters, points_of, running_hashes

_LONGEST = 7

_KINDS = {
    "announces a change": """
        話は変 話変 話はかわ 話かわ 話が変 話がかわ 話を変 話は飛 話は全 話はまった 話は違 話題は変 話題変 話題を変
        閑話休題 それはさてお それはさて置 それはそうと それはそれと それはともか それは置いと それはおいと
        そんなことよ それよりも そんなことは 全然関係な 全く関係な まったく関係な 関係ないけ 関係ないです 関係ないが
        関係ない話 別件 別の話 ところ変 所変 余談 追伸 P.S p.s PS ps Ｐ．Ｓ ＰＳ 私信 業務連絡 お知らせ 告知
        ここからは ここから本 本題 前置きは 私事 どうでもいい
    """,
    "turns": """
        さて さてさて ところで そういえば そう言えば そういや そいえば そーいえば そーいや そうそう ときに 時に、
        それはそう あ、そう あっ、そう そうだ、 そうだ。
    """,
    "adds an item": """
        あと、 あとは あとね あとひとつ あと一つ それから それと、 それとは別 その他 そのほか ほかに 他には もう一つ
        もうひとつ もう1つ 続いて つづいて 次に 次は つぎに つぎは お次は 最後に さいごに おまけ オマケ ついでに
        一方 他方 まず
    """,
    "moves on": """
        で、 で， んで てなわけ てな訳 というわけで という訳で というこ とゆーわけ そんなわけ そんな訳 そんなこんな
        では、 それでは ではでは さあ さぁ それにしても しかしまあ ともあれ とにかく とりあえず
    """,
    "sets a day": """
        今日 きょう 本日 昨日 きのう 昨夜 昨晩 今朝 今夜 今晩 先日 この前 このまえ この間 こないだ このあいだ 一昨日
        おととい 先週 今週 週末 先月 今月 今年 去年 昨年 最近 さいきん 近頃 このところ ここ最近 ここ数日
        ここのところ この頃 このごろ 土曜 日曜 月曜 火曜 水曜 木曜 金曜 久しぶり 久々
    """,
    "looks ahead": """
        明日 あした あす 明後日 来週 来月 来年 次回 今度 そろそろ もうすぐ いよいよ 今後 これから
    """,
    "moves in time": """
        朝 昼 お昼 午前 午後 夕方 夜 晩 夕飯 夕食 帰り 帰宅 帰って 家に帰 その後 そのあと 翌日 翌朝 次の日
    """,
    "points back": """
        これ それ その この そこ ここ こう そう こんな そんな こちら そちら あれ どれも どちらも いずれも 彼 同 当時
        後者 前者 上記 今回
    """,
    "argues on": """
        しかし でも だが だけど けど けれど ただ ところが ですが なのに それでも とはいえ とは言え といっても
        と言っても もっとも 逆に むしろ だから なので ですから そのため このため したがって 従って よって つまり
        要するに 要は すなわち なぜなら だって というのも 結局 結果 おかげで すると そしたら そうすると 例えば
        たとえば 具体的 特に とくに 中でも なかでも 実際 確かに たしかに もちろん やはり やっぱ きっと たぶん 多分
        おそらく もし まさに まるで 要する 理由は しかも さらに 更に おまけに そのうえ その上 加えて と、 と思 って
    """,
    "adds": """
        また そして なお ちなみに 因みに ほかにも 他にも このほか この他
    """,
    "muses": """
        まあ まぁ ま、 いや うーん う〜ん う～ん うん ああ あぁ なんか なんだか なんと ほんと ホント 本当に さすが
        どうも どうやら
    """,
    "addresses": """
        皆さん みなさん 皆様 みなさま あなた こんにちは こんばんは おはよう
    """,
    "is personal": """
        私は 私の 私が わたし 僕は 僕の ぼくは 俺は 自分は うちの 我が家 実は
    """,
}

_KIND_BITS = 4


@functools.cache
def _table() -> tuple[Ints, Ints]:
    """The phrases' hashes, sorted, and their codes: the length, and then the kind, counted from 1."""
    kinds = {phrase: kind for kind, phrases in enumerate(_KINDS.values(), 1) for phrase in phrases.split()}
    points = points_of("".join(phrase.ljust(_LONGEST) for phrase in kinds)).reshape(len(kinds), _LONGEST).T
    lengths = ints(list(map(len, kinds)))
    keys = running_hashes(points)[lengths - 1, np.arange(len(kinds))]
    order = np.argsort(keys)
    return keys[order], (lengths << _KIND_BITS | ints(list(kinds.values())))[order]


@functools.cache
def _rows() -> Floats:
    """features × kinds, of which the first is none: a row for each kind, one for a turn, and one for a continuation."""
    groups = [*([kind] for kind in _KINDS), ["announces a change", "turns"], ["points back", "argues on"]]
    return np.array([[kind in group for kind in ("", *_KINDS)] for group in groups], np.float32)


def phrase_features(characters: Characters) -> Floats:
    """features × sentences: each one's kind of phrase, a turn just before it, and a continuation just after."""
    keys, codes = _table()
    hashes = running_hashes(characters.heads(_LONGEST))
    places = keys[:-1].searchsorted(hashes)
    longest = np.maximum.reduce(codes[places] * (keys[places] == hashes))
    rows: Floats = _rows().take(longest & (1 << _KIND_BITS) - 1, axis=1)
    rows[-2], rows[-1] = rolled(rows[-2], 1), rolled(rows[-1], -1) * ~characters.final
    return rows
