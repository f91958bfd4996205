"""The text as a reader sees it, with the way back to the offsets of the text as sent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kugiri.arrays import Ints

Points = NDArray[np.uint32]  # code points

MASK = "\ufffc"  # stands for noise, character for character; Sudachi makes no word of it

_INVISIBLE = r"\x00-\x08\x0e-\x1f\x7f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0e\ufe0f\ufeff"
_OTHER_BREAKS = r"\r\x0b\x0c\x85\u2028\u2029"
_IRREGULAR = re.compile(f"[{_INVISIBLE}{_OTHER_BREAKS}]")
_UNSEEN = re.compile(rf"[{_INVISIBLE}\r](?<!\r(?!\n))[{_INVISIBLE}]*")  # a \r only where \n follows
_BREAK = re.compile(f"[{_OTHER_BREAKS}]")

_URL_TAIL = r"[!#-'*-;=?-Z_a-z~]*[#-&*+\-/-9=@-Z_a-z~]"
_MOOD = "(?:苦笑|爆笑|号泣|滝汗|[笑泣汗爆涙怒謎ぉ])い?"
_ADDRESS = re.compile(
    rf"h?ttps?://{_URL_TAIL}|www\.{_URL_TAIL}|(?<![\w.+-])[\w.+-]{{1,64}}@[\w-]+\.[\w.-]*\w", re.ASCII
)
_URL = re.compile(rf"https?://{_URL_TAIL}")
_OTHER_ADDRESS_SIGNS = [
    re.compile(sign) for sign in (r"@[\w-]+\.", "ttp(?<!http)", r"www\.(?<!ttp://www\.)(?<!ttps://www\.)")
]
_ASIDE = re.compile(
    rf"[(（](?:{_MOOD}(?=[)）])|(?=[^()（）\n]{{0,12}}[ωДд∀▽´｀`ﾟ゜＾^≧・])[^()（）\n一-鿿ぁ-ゖァ-ヺｦ-ﾝ]{{0,12}}"
    r"[艸皿人益口へノﾉっつ][^()（）\n一-鿿ぁ-ゖァ-ヺｦ-ﾝ]{0,12}(?=[)）]))"
)
_BARE_MOOD = re.compile(r"[笑泣](?<=[たるすねよなうんいわだー。！？!?].)(?!\S)")
_CONTRACTION = re.compile(r"\b[A-Za-z]{1,8}n['’]t\b|(?<=[a-zI])['’](?:ve|re|ll|[sdm])\b", re.ASCII)

_WRAP_WIDTHS = range(20, 101)
_WRAPPABLE = re.compile(r"[ぁ-ヺー一-鿿]")


@dataclass(frozen=True, slots=True)
class Cleaned:
    text: str
    origins: Ints | None  # each character's offset in the text as sent; None when no character was dropped

    def places(self, offsets: Sequence[int]) -> Sequence[int]:
        """Where offsets of the text as sent fall in this one."""
        return offsets if self.origins is None else np.searchsorted(self.origins, offsets).tolist()


def code_points(text: str) -> Points:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def clean(text: str) -> Cleaned:
    """Drops what is invisible or only wraps a line, spells every line break as \\n, and masks URLs and asides."""
    cleaned = Cleaned(text, None)
    if _IRREGULAR.search(text):
        cleaned = _without(cleaned, [match.span() for match in _UNSEEN.finditer(text)])
        cleaned = Cleaned(_BREAK.sub("\n", cleaned.text), cleaned.origins)
    cleaned = _without(cleaned, _wraps(cleaned.text))
    text = cleaned.text
    # The full pattern has no fixed first character, which makes it slow to search for.
    addresses = _ADDRESS if any(sign.search(text) for sign in _OTHER_ADDRESS_SIGNS) else _URL
    text = addresses.sub(lambda match: MASK * len(match[0]), text)
    text = _ASIDE.sub(lambda match: match[0][0] + "^" * (len(match[0]) - 1), text)
    if "笑" in text or "泣" in text:
        text = _BARE_MOOD.sub("♪", text)
    if "'" in text or "’" in text:
        text = _CONTRACTION.sub(lambda match: MASK * len(match[0]), text)
    return Cleaned(text, cleaned.origins)


def _without(cleaned: Cleaned, spans: list[tuple[int, int]]) -> Cleaned:
    if not spans:
        return cleaned
    keep = np.ones(len(cleaned.text), np.bool_)
    for start, end in spans:
        keep[start:end] = False
    origins = np.flatnonzero(keep) if cleaned.origins is None else cleaned.origins[keep]
    return Cleaned(code_points(cleaned.text)[keep].tobytes().decode("utf-32-le"), origins)


def _wraps(text: str) -> list[tuple[int, int]]:
    """The line breaks of a text that was wrapped at a fixed width, as mail is. They fall inside words."""
    lines = text.split("\n")
    width = max(map(len, lines))
    if width not in _WRAP_WIDTHS or "。" not in text:
        return []
    spans, end = [], -1
    for line, following in zip(lines, lines[1:], strict=False):  # noqa: RUF007
        end += len(line) + 1
        if len(line) >= width - 1 and following and _WRAPPABLE.match(line[-1]):
            spans.append((end, end + 1))
    return spans if len(spans) >= max(2, 0.3 * sum(map(bool, lines))) else []
