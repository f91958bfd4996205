"""From a segment's best compounds to its keywords: each whole, and none a repeat of another."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from kugiri.arrays import Ints
from kugiri.concepts.lexicon import Concepts
from kugiri.japanese.analysis import Analysis
from kugiri.japanese.cleaning import MASK
from kugiri.pipeline.keywords.candidates import candidates
from kugiri.pipeline.keywords.usefulness import shipped_usefulness

KEYWORDS = 5
_LEAST_ODDS = 2.4  # log odds, for any keyword but a segment's first
_LONGEST_TITLE = 30
_NEARBY, _AGAIN_WITHIN = 24, 3_000  # characters
_SAME_START = 7  # characters, which make two keywords variants of one

_NUMBER = r"[\d.,．〇一二三四五六七八九十百千万億数何]"
_NO_KEYWORD = re.compile(
    rf"[ぁ-ゖー]{{1,2}}$|{_NUMBER}+[^\W\d]?[間目]?$|[\d.,．]+(?:[a-zａ-ｚ]{{1,3}}|[一-鿿]{{2}}|[GMKTk][BHzb]+)$|.*的$"
    rf"|(.+)\1$(?<=[一-鿿])|.*[\n{MASK}]",
    re.DOTALL,
)
_KATAKANA, _LATIN = "[ァ-ヺーｦ-ﾟ]", "[A-Za-z0-9Ａ-Ｚａ-ｚ０-９]"
# The rest of a word that Sudachi took apart. Laughter is no part of one.
_REST = re.compile(rf"(?<={_KATAKANA}){_KATAKANA}{{1,12}}|(?<={_LATIN})(?![wｗ]+\b){_LATIN}{{1,12}}")
_DOTTED_REST = re.compile(rf"(?:[・＝=-](?:{_KATAKANA}|{_LATIN}){{1,12}}){{1,3}}")
_LEANING_END = re.compile(rf"(?<=...)(?:用|向け|ごと|同士|自体|etc)$|(?<=(?:{_KATAKANA}|{_LATIN}){{3}})さん$")
_QUOTE_END = re.compile(rf"[^「」『』\n。]{{0,{_LONGEST_TITLE}}}+[』」]")


class WordList:
    """The user's words, whatever their case and width."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = frozenset(map(_plain, words))

    def __contains__(self, word: str) -> bool:
        return bool(self._words) and _plain(word) in self._words


def _plain(word: str) -> str:
    return unicodedata.normalize("NFKC", word).casefold()


class UserWords(NamedTuple):
    names: WordList  # which may be keywords however they are spelled
    stop_words: WordList  # which never are


def keywords(
    analysis: Analysis, concepts: Concepts, segment_of_sentence: Ints, segment_count: int, user: UserWords
) -> list[list[str]]:
    found: list[list[str]] = [[] for _ in range(segment_count)]
    if not (best := candidates(analysis, concepts, segment_of_sentence)):
        return found
    texts = analysis.texts[best.posts]
    all_odds = shipped_usefulness().log_odds(best, texts.tolist())
    order = np.lexsort((-all_odds, best.segments))
    columns = best.segments, texts, analysis.titles[best.posts], best.starts, best.ends, best.is_name, all_odds
    rows = zip(*(column[order].tolist() for column in columns), strict=True)
    for segment, text, title, start, end, is_name, odds in rows:
        chosen = found[segment]
        if not chosen or (odds > _LEAST_ODDS and (len(chosen) < KEYWORDS or is_name)):
            keyword = keyword_at(text, start, end, title)
            is_fit = not _NO_KEYWORD.match(keyword) or keyword in user.names
            if is_fit and keyword not in user.stop_words and text[start:end] not in user.stop_words:
                _add(chosen, keyword, is_name)
    return found


def keyword_at(text: str, start: int, end: int, title: str) -> str:
    """The keyword that the compound in that span stands for."""
    return _work_named(text, start, end, title) or _whole(text, start, end, title)


def _work_named(text: str, start: int, end: int, title: str) -> str | None:
    """The name of a film, book or song that holds the compound: in 『』, or in 「」 and in the post's title."""
    if not (rest := _QUOTE_END.match(text, end)):
        return None
    closer = rest.end() - 1
    opener = text.rfind("『" if text[closer] == "』" else "「", max(closer - _LONGEST_TITLE, 0), start)
    name = text[opener + 1 : closer] if opener >= 0 else ""
    if text[closer] in name:  # that opener belongs to a quotation inside this one
        return None
    return name.strip() if text[closer] == "』" or (len(name) <= _LONGEST_TITLE // 2 and name in title) else None


def _whole(text: str, start: int, end: int, title: str) -> str:
    """With the rest of its word, and of a name such as セカンド・スクリーン, which unlike a list comes again."""
    near = max(start - _NEARBY, 0)
    backwards = text[near : start + 1][::-1]
    if rest := _REST.match(text, end):
        end = rest.end()
    if rest := _REST.match(backwards, 1):
        start -= len(rest[0])
    before, after = _DOTTED_REST.match(backwards, rest.end() if rest else 1), _DOTTED_REST.match(text, end)
    if before or after:
        name = text[start - len(before[0]) if before else start : after.end() if after else end]
        if name in title or text.count(name, near, end + _AGAIN_WITHIN) > 1:
            return name
    return _LEANING_END.sub("", text[start:end])


def _add(chosen: list[str], keyword: str, is_name: bool) -> None:
    """Unless a better keyword already holds it, or is a part of it. A full name takes the place of its parts."""
    folded = keyword.casefold()
    parts = []
    for place, other in enumerate(chosen):
        if folded in (other := other.casefold()) or (folded[:_SAME_START] == other[:_SAME_START] and not is_name):
            return
        if other in folded and (len(other) > 1 or is_name):
            parts.append(place)
    if parts and is_name:
        chosen[:] = [
            keyword if place == parts[0] else other for place, other in enumerate(chosen) if place not in parts[1:]
        ]
    elif not parts and len(chosen) < KEYWORDS:
        chosen.append(keyword)
