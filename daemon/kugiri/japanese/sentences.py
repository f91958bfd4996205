"""Where sentences start in blog prose.

One pattern matches a sentence with the white space after it. Every repetition in it is possessive and every look-ahead
is bounded, so the time is linear in the text, whatever the text is.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from kugiri.japanese.cleaning import MASK
from kugiri.japanese.endings import BLANK, FALSE_STOP, MID_SENTENCE_BREAK, MOOD, MOOD_MARKS, STOPS, UNSTOPPED_END

LONGEST_SENTENCE = 1_900  # always within Sudachi's limit in bytes, even after it normalises the characters
LONGEST_QUOTE = 240  # past this, an opening bracket is taken to be unclosed

_PAIRS = ("「」", "『』", "【】", "“”", "｢｣", "《》", "〈〉")
_OPENERS = "".join(pair[0] for pair in _PAIRS) + "(（"
_CLOSERS = "".join(pair[1] for pair in _PAIRS) + ")）"


def _bracketed(openers: str, closers: str, never: str = "") -> str:
    inside = f"[^{openers}{closers}{never}]{{0,{LONGEST_QUOTE}}}+"
    return f"[{openers}]{inside}(?:[{openers}]{inside}[{closers}]{inside}){{0,3}}+[{closers}]"


# Half a face, as in (^^ or :(, is never closed. So round brackets reach only a little way into the next lines, where
# they do not close on a list's number, and a face's are short.
_OVER_LINES = r"[(（](?![笑泣汗爆涙])(?:[^()（）\n。]{0,60}+\n\n?+(?!\w[)）])){1,2}+[^()（）\n]{0,60}+[)）]"
_ASIDE = (
    r"[(（][^()（）\n]{0,16}+[)）]|(?<!:)(?!.[\^＾>＞_´゜ﾟ;；])(?:"
    + _bracketed("(（", ")）", never=r"\n")
    + f"|{_OVER_LINES})"
)
_QUOTE = "|".join([*(_bracketed(*pair) for pair in _PAIRS), _ASIDE])

# Where white space comes before a line break, the break is judged from the start of that space.
_SPECIAL = rf"{STOPS}{_OPENERS}\n \u3000{MOOD_MARKS}wｗ"
_BODY = (
    rf"(?:[^{_SPECIAL}]++"
    rf"|(?=[{STOPS}])(?!。[\n一-鿿ァ-ヺ](?<!娘。.))(?:{FALSE_STOP})"
    rf"|(?={BLANK}{{0,8}}+\n)(?:{MID_SENTENCE_BREAK})"
    rf"|(?![{STOPS}\n]|{UNSTOPPED_END})(?:{_QUOTE}|.))*+"
)
_TAIL = rf"(?:[{STOPS}{_CLOSERS}…‥]++|[\"'’](?!\w)|{BLANK}?{MOOD}|笑(?![ぁ-ゖ一-鿿]))*+"
_ITEM_NUMBER = r"[0-9０-９]{1,2}[.．]"
_QUOTED_SENTENCE = (
    rf"[「（(][^「」（）()]{{8,{LONGEST_QUOTE}}}+(?<=[。！？])[」）)](?={BLANK}*+[「（(]|(?<=。.)[一-鿿ァ-ヺ])"
)
_ORNAMENT_LINES = rf"(?:(?:[^\w\n{MASK}]|[_＿ー]){{1,200}}+\n\s*+)*+"

_SENTENCE = re.compile(rf"(?=\S){_ORNAMENT_LINES}(?:{_QUOTED_SENTENCE}|(?:{_ITEM_NUMBER})?+{_BODY}{_TAIL})\s*+")
_PART = re.compile(
    rf"\S(?:.{{{LONGEST_SENTENCE // 2},{LONGEST_SENTENCE - 2}}}[、，,\s]|.{{0,{LONGEST_SENTENCE - 1}}})", re.DOTALL
)


def sentence_starts(cleaned: str, headings: Sequence[int] = ()) -> list[int]:
    """The offset of each sentence's first character that is not white space. A rule joins the sentence below it."""
    starts: list[int] = []
    for section in pairwise([0, *sorted(headings), len(cleaned)]):
        starts += map(re.Match.start, _SENTENCE.finditer(cleaned, *section))
    if len(cleaned) <= LONGEST_SENTENCE:
        return starts
    ends = [*starts[1:], len(cleaned)]
    overlong = [span for span in zip(starts, ends, strict=False) if span[1] - span[0] > LONGEST_SENTENCE]
    return sorted({*starts, *(part.start() for span in overlong for part in _PART.finditer(cleaned, *span))})
