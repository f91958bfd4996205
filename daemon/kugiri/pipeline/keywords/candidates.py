"""Finds each segment's weightiest compounds, and measures them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kugiri.arrays import Doubles, Flags, Ints, edges, firsts, grouping, ranks, run_sizes, spread
from kugiri.concepts.lexicon import Concepts
from kugiri.japanese.analysis import Analysis
from kugiri.japanese.words import Kind

_CANDIDATES = 8
_LONGEST = 24
_FILLER_SHARE = 1e-2  # a word this common says nothing
_KIND_WEIGHTS = np.zeros(Kind.ADJECTIVE + 1)
_KIND_WEIGHTS[[Kind.NOUN, Kind.NAME, Kind.COUNTER, Kind.QUALITY, Kind.ADVERBIAL_NOUN]] = 1, 1.15, 0.15, 0.15, 0.15
_FILLER = frozenset(
    """
    こと 物 為 時 所 方 訳 筈 積もり 気 感じ 人 奴 自分 今日 昨日 明日 今回 前回 今 前 後 中 上 下 他 辺 辺り 感
    まま 皆 以上 以下 場合 最近 先日 本日 一度 一番 実際 本当 結果 部分 全部 全て 程度 予定 普通 最初 最後 次 話 内
    度 頃 様 風 関連 記事 リンク 詳細 紹介 一つ 御陰 御免 別 自身 筆者 本人 本書 本作 同誌 同社 同氏 同紙 仮名 世話
    弊社 当社
    """.split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Candidates:
    """Each segment's compounds in turn."""

    segments: Ints
    posts: Ints
    starts: Ints  # of the first use, in the cleaned text
    ends: Ints
    is_name: Flags
    signs: dict[str, ArrayLike]  # of whether each would be useful


def _word_scores(analysis: Analysis, concepts: Concepts, at: Ints, segments: Ints) -> Doubles:
    ids = concepts.ids[at]
    rarity = np.log(_FILLER_SHARE / concepts.shares).clip(0, 6) * np.minimum(concepts.salience, 1.2) ** 0.7
    (common,) = (concepts.shares > 5e-6).nonzero()
    rarity[common[list(map(_FILLER.__contains__, concepts.words[common].tolist()))]] = 0
    _, uses, places = grouping(segments * len(rarity) + ids)
    scores: Doubles = rarity[ids] * _KIND_WEIGHTS[analysis.kinds[at]] * (uses**0.8)[places]
    return scores * (1 + 0.7 * analysis.in_title[at])


def candidates(analysis: Analysis, concepts: Concepts, segment_of_sentence: Ints) -> Candidates | None:
    """Pairs of numbers are packed into one here, so that a single sort or comparison groups by both."""
    (at,) = (analysis.kinds < Kind.VERB).nonzero()
    if not len(at):
        return None
    sentences, ids = analysis.sentence_of_word[at], concepts.ids[at]
    segments, starts = segment_of_sentence[sentences], analysis.compound_starts[at]
    scores = _word_scores(analysis, concepts, at, segments)

    (heads,) = firsts(segments << 24 | starts).nonzero()  # of each use of a compound
    segments, starts, ends = segments[heads], starts[heads], analysis.compound_ends[at[heads]]
    spelling = np.add.reduceat((ids + 1) ** 2, heads) * 31 + ends - starts
    first, uses, compound_of_use = grouping((spelling * 1_000_003 + segments) & (1 << 39) - 1)
    head, sizes, lengths = heads[first], run_sizes(heads, len(at))[first], (ends - starts)[first]
    is_name = np.logical_and.reduceat(analysis.kinds[at] == Kind.NAME, heads)[first]

    # Sudachi reads ㈭ as several morphemes, and gives all but one of them no characters.
    is_usable = (lengths > 0) & ((lengths <= _LONGEST) | (is_name & (sizes == 1)))
    worth = np.add.reduceat(scores, heads)[first] / sizes**0.7 * uses**0.35 * is_usable
    worth *= 1 - 0.6 * np.bincount(compound_of_use, analysis.predicates[at[heads]]) / uses  # 発売する, 元気な
    order = (segments[first] - worth / (worth.max() + 1) + first * 1e-12).argsort()
    places = ranks(segments[first[order]])
    kept = (places < _CANDIDATES) & (worth[order] > 0)
    best, top = order[kept], order[(np.arange(len(order)) - places)[kept]]
    if not len(best):
        return None

    own, sizes, word_edges = segments[first[best]], sizes[best], edges(sizes[best])[:-1]
    words = at[spread(head[best], sizes)]
    ids, segment_edges = (
        concepts.ids[words],
        analysis.sentence_edges[segment_of_sentence.searchsorted((own, own + 1))],
    )
    rarest, salience = (
        np.minimum.reduceat(concepts.shares[ids], word_edges),
        np.add.reduceat(concepts.salience[ids], word_edges) / sizes,
    )
    signs: dict[str, ArrayLike] = {
        "worth against the best": np.log(worth[best] / worth[top]),
        "uses": np.log(uses[best]),
        "used once": uses[best] == 1,
        "in the title": np.logical_and.reduceat(analysis.in_title[words], word_edges),
        "words": np.log(sizes),
        "over two words": sizes > 2,
        "characters": np.log(lengths[best]),
        "a name": is_name[best],
        "ends in a name": analysis.kinds[words[word_edges + sizes - 1]] == Kind.NAME,
        "one character": lengths[best] == 1,
        "rarity": np.minimum(-np.log(rarest), 12),
        "salience": salience,
        "segment's words": np.log(np.minimum(segment_edges[1] - segment_edges[0], 400)),
        "first used late": (at[head[best]] - segment_edges[0]) / (segment_edges[1] - segment_edges[0]),
    }
    posts = analysis.post_of_sentence[sentences[head[best]]]
    return Candidates(own, posts, starts[first[best]], ends[first[best]], is_name[best], signs)
