"""What counts as a content word."""

import re

LONGEST_WORD = 40


class Kind:
    """Kinds below VERB can be part of a compound noun. Kinds from NOUN up are content words.

    Plain numbers, since numpy is slow to compare an array with a member of an enumeration.
    """

    NONE = -1
    NUMERAL = 0
    PREFIX = 1
    SUFFIX = 2
    NOUN = 3
    NAME = 4
    ADVERBIAL_NOUN = 5  # 今日, 場合
    COUNTER = 6  # 円, ページ
    QUALITY = 7  # 簡単, 便利
    VERB = 8
    ADJECTIVE = 9


_KINDS: dict[tuple[str, ...], int] = {
    ("名詞", "数詞"): Kind.NUMERAL,
    ("接頭辞", "*"): Kind.PREFIX,
    ("接尾辞", "名詞的", "一般"): Kind.SUFFIX,
    ("接尾辞", "名詞的", "サ変可能"): Kind.SUFFIX,
    ("接尾辞", "形状詞的"): Kind.SUFFIX,
    ("名詞", "固有名詞"): Kind.NAME,
    ("名詞", "普通名詞"): Kind.NOUN,
    ("名詞", "普通名詞", "副詞可能"): Kind.ADVERBIAL_NOUN,
    ("名詞", "普通名詞", "助数詞可能"): Kind.COUNTER,
    ("形状詞", "一般"): Kind.QUALITY,
    ("形状詞", "タリ"): Kind.QUALITY,
    ("動詞", "一般"): Kind.VERB,
    ("形容詞", "一般"): Kind.ADJECTIVE,
}

_ENGLISH_FUNCTION_WORDS = """
    about after again all also am an and any are as at be been but by can could did do does for from had has have he
    her his how if in into is it its just me more my no not of on one or our out said she so some than that the
    their them then there these they this to too up us very was we were what when which who will with would you your
"""
_ENGLISH_NOISE = frozenset(spelling for word in _ENGLISH_FUNCTION_WORDS.split() for spelling in (word, word.title()))
_NOISE = frozenset({"orz", "otz", "lol", "amp", "nbsp", "quot", "ノシ", "丿"})
_WORD = re.compile(
    r"[一-鿿㐀-䶿\U00020000-\U0003ffff]|(?!(.)\1*[ッー]*$)(?=.*[A-Za-zぁ-ゖァ-ヺ一-鿿가-힣])[\w・.&'+#!=☆ -]{2,}$"
)


def is_word(form: str) -> bool:
    """False for what Sudachi calls a noun but no reader would: symbols, lone letters, wwww."""
    return len(form) <= LONGEST_WORD and form.lower() not in _NOISE and _WORD.match(form) is not None


def is_function_word(spelling: str) -> bool:
    """Of English, as it is spelled in the text: IT is not `it`."""
    return spelling in _ENGLISH_NOISE


def kind_of(part_of_speech: tuple[str, ...]) -> int:
    return _KINDS.get(part_of_speech[:3], _KINDS.get(part_of_speech[:2], Kind.NONE))
