"""What a text is found by: its words, its Latin names and codes, and its kanji.

A term is a 32-bit number whose range tells its kind. The numbers are part of the history's format, and are the same
under every model.
"""

import functools
import re
import unicodedata
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kugiri.arrays import Doubles, Ints, edges, ints, owners, spread
from kugiri.concepts.lexicon import Lexicon
from kugiri.japanese.analysis import analyse
from kugiri.japanese.cleaning import code_points
from kugiri.model.model import Model
from kugiri.posts.post import Post

# The first term of each kind. Below FIRST_DAY, a term is the code point of a kanji.
FIRST_DAY, FIRST_SOURCE, FIRST_CODE, FIRST_WORD = 1 << 28, 1 << 29, 1 << 30, 1 << 31

HALF_WEIGHT_CHARS = 100  # a text says early what it is about: a use this far in counts half

_LATIN = "A-Za-z0-9Ａ-Ｚａ-ｚ０-９"
_LATIN_RUN = re.compile(f"[{_LATIN}]+(?:[-.－ \u3000][{_LATIN}]+)*")
_LONGEST_RUN = 60
_KATAKANA = re.compile("[ァ-ヺー]+")


@dataclass(frozen=True)
class Uses:
    """A row for each use of a term in some texts."""

    texts: Ints
    terms: Ints
    weights: Doubles
    rare_words: list[list[str]]  # of each text: those that the model has no vector for


def word_term(word: str) -> int:
    return FIRST_WORD | zlib.crc32(word.lower().encode())


def source_term(source: str) -> int:
    return FIRST_SOURCE + zlib.crc32(source.encode(errors="replace")) % FIRST_SOURCE


def find_uses(texts: Sequence[str], model: Model, *, with_parts: bool = True) -> Uses:
    """With `with_parts`, モバイルバッテリー is a use of バッテリー too."""
    analysis = analyse([Post(id="", text=text) for text in texts], model.rows)
    lexicon = Lexicon.of(analysis, model)
    owner = analysis.post_of_sentence[analysis.sentence_of_word]
    of_words = [_word_terms(word, model)[: None if with_parts else 1] for word in lexicon.words.tolist()]
    columns = [
        _row_for_each_term(of_words, lexicon.ids, owner, analysis.compound_starts),
        _codes(analysis.texts.tolist()),
        _kanji(analysis.texts.tolist()),
    ]
    used_in, terms, places = map(np.concatenate, zip(*columns, strict=True))

    rare_words: list[dict[str, None]] = [{} for _ in texts]
    rare = lexicon.ids >= lexicon.known
    for text, word in zip(owner[rare].tolist(), lexicon.words[lexicon.ids[rare]].tolist(), strict=True):
        rare_words[text][word] = None
    return Uses(used_in, terms, 1 / (1 + places / HALF_WEIGHT_CHARS), list(map(list, rare_words)))


def _row_for_each_term(
    terms_of: Sequence[tuple[int, ...]], items: Ints, texts: Ints, places: Ints
) -> tuple[Ints, Ints, Ints]:
    """From a row for each use of an item to a row for each of its terms."""
    sizes = ints(list(map(len, terms_of)))
    flat = ints([term for terms in terms_of for term in terms])
    use = owners(sizes[items])
    return texts[use], flat[spread(edges(sizes)[items], sizes[items])], places[use]


@functools.lru_cache(60_000)
def _word_terms(word: str, model: Model) -> tuple[int, ...]:
    return tuple(map(word_term, [word, *_parts(word, model)]))


def _parts(word: str, model: Model) -> list[str]:
    """The known words that a compound of the dictionary is made of, if it is made of nothing else."""
    shortest = 3 if _KATAKANA.fullmatch(word) else 2
    for cut in range(shortest, 0 if word.isascii() else len(word) - shortest + 1):
        head, tail = word[:cut], word[cut:]
        if model.rows.get(head, model.known) < model.known:
            if model.rows.get(tail, model.known) < model.known:
                return [head, tail]
            if rest := _parts(tail, model):
                return [head, *rest]
    return []


def _codes(texts: Sequence[str]) -> tuple[Ints, Ints, Ints]:
    found = [
        (number, term, run.start())
        for number, text in enumerate(texts)
        for run in _LATIN_RUN.finditer(text)
        for term in _code_terms(run[0][:_LONGEST_RUN])
    ]
    numbers, terms, places = np.array(found, np.int64).reshape(-1, 3).T
    return numbers, terms, places


@functools.lru_cache(20_000)
def _code_terms(run: str) -> tuple[int, ...]:
    """What the analyser takes apart, though it tells one product from the next: AKB48, F-09D, Xperia GX, iOS 6."""
    tokens = unicodedata.normalize("NFKC", run).lower().split()
    codes = [token for token in tokens if re.search("[a-z]", token) and re.search("[0-9]", token)]
    pairs = [f"{one} {other}" for one, other in pairwise(tokens) if one[0].isalpha()]
    return tuple(FIRST_CODE + zlib.crc32(code.encode()) % FIRST_CODE for code in codes + pairs)


def _kanji(texts: Sequence[str]) -> tuple[Ints, Ints, Ints]:
    """They join words that share a root: 星空, 星座 and 流星."""
    points, starts = code_points("".join(texts)), edges(ints(list(map(len, texts))))
    at = np.flatnonzero((points >= ord("一")) & (points <= ord("鿿")))
    numbers = np.searchsorted(starts, at, side="right") - 1
    return numbers, points[at].astype(np.int64), at - starts[numbers]
