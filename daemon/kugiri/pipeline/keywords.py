"""What a reader would call each segment: its weightiest compounds and names, spelled as in the post."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from kugiri.arrays import Doubles, Ints, firsts, grouping, ranks
from kugiri.concepts.lexicon import Concepts
from kugiri.japanese.analysis import Analysis
from kugiri.japanese.words import Kind

KEYWORDS = 5
_CANDIDATES = 9
_LONGEST = 30
_LEAST_SHARE = 0.15  # of the best keyword's worth
_FILLER_SHARE = 1e-2  # a word this common says nothing

_KIND_WEIGHTS = np.zeros(max(Kind) + 1)
_KIND_WEIGHTS[[Kind.NOUN, Kind.NAME, Kind.COUNTER, Kind.QUALITY, Kind.ADVERBIAL_NOUN]] = 1, 1.15, 0.15, 0.3, 0.3

_FILLER = frozenset(
    """
    こと 物 為 時 所 方 訳 筈 積もり 気 感じ 人 奴 自分 今日 昨日 明日 今回 前回 今 前 後 中 上 下 他 辺 辺り 感
    まま 皆 以上 以下 場合 最近 先日 本日 一度 一番 実際 本当 結果 部分 全部 全て 程度 予定 普通 最初 最後 次 話 内
    度 頃 様 風 関連 記事 リンク 詳細 紹介 一つ 御陰 御免 別
    """.split()  # noqa: SIM905
)
_NO_KEYWORD = re.compile(r"[ぁ-ゖー]{1,2}$|[\d.．〇一二三四五六七八九十百千万数何]+[^\W\d]?[間目]?$|.*\n", re.DOTALL)


class StopWords:
    """The user's words that are never keywords, whatever their case and width."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = frozenset(map(self._plain, words))

    @staticmethod
    def _plain(word: str) -> str:
        return unicodedata.normalize("NFKC", word).casefold()

    def __bool__(self) -> bool:
        return bool(self._words)

    def __contains__(self, word: str) -> bool:
        return self._plain(word) in self._words


def _word_scores(analysis: Analysis, concepts: Concepts, at: Ints, segments: Ints) -> Doubles:
    ids = concepts.ids[at]
    rarity = np.clip(np.log(_FILLER_SHARE / concepts.shares), 0, 6) * np.minimum(concepts.salience, 1.2) ** 0.7
    common = np.flatnonzero(concepts.shares > 2e-5)
    rarity[common[[word in _FILLER for word in concepts.words[common].tolist()]]] = 0
    _, uses, places = grouping(segments * len(rarity) + ids)
    scores: Doubles = rarity[ids] * _KIND_WEIGHTS[analysis.kinds[at]] * uses[places] ** 0.8
    return scores


def keywords(
    analysis: Analysis, concepts: Concepts, segment_of_sentence: Ints, segment_count: int, stop_words: StopWords
) -> list[list[str]]:
    found: list[list[str]] = [[] for _ in range(segment_count)]
    at = np.flatnonzero(analysis.kinds < Kind.VERB)
    if not len(at):
        return found
    sentences = analysis.sentence_of_word[at]
    segments, starts = segment_of_sentence[sentences], analysis.compound_starts[at]
    scores = _word_scores(analysis, concepts, at, segments)

    # Pairs of numbers are packed into one, so that a single sort or comparison groups by both.
    heads = np.flatnonzero(firsts(segments << 24 | starts))  # of each use of a compound
    segments, starts, ends = segments[heads], starts[heads], analysis.compound_ends[at[heads]]
    sizes = np.diff(heads, append=len(at))
    spelling = np.add.reduceat((concepts.ids[at] + 1) ** 2, heads) * 31 + ends - starts
    first, uses, _ = grouping((spelling * 1_000_003 + segments) & (1 << 39) - 1)
    worth = (np.add.reduceat(scores, heads) / sizes**0.7)[first] * uses**0.35 * (ends - starts <= _LONGEST)[first]
    worth *= np.where((ends - starts)[first] == 1, 0.8, 1)

    order = np.argsort(segments[first] - worth / (worth.max() + 1) + first * 1e-12)
    places = ranks(segments[first[order]])
    top = worth[order][np.arange(len(order)) - places]
    best = first[order[(places < _CANDIDATES) & (worth[order] > top * _LEAST_SHARE)]]
    texts = analysis.texts[analysis.post_of_sentence[sentences[heads[best]]]]
    for segment, text, start, end in zip(
        *(c.tolist() for c in (segments[best], texts, starts[best], ends[best])), strict=True
    ):
        if (
            len(chosen := found[segment]) < KEYWORDS
            and not _NO_KEYWORD.match(keyword := text[start:end])
            and not (stop_words and keyword in stop_words)
        ):
            _add(chosen, keyword)
    return found


def _add(chosen: list[str], keyword: str) -> None:
    """Unless a better keyword already holds it, or is a part of it."""
    for other in chosen:
        if keyword in other or (len(other) > 1 and other in keyword):
            return
    chosen.append(keyword)
