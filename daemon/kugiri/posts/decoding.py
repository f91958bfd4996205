"""Bytes to text."""

import re

from kugiri.errors import InvalidPostError

UNMISTAKABLE = ["utf_8", "utf_16", "iso2022_jp"]  # other text hardly ever happens to be valid in these
LEGACY = ["cp932", "euc_jis_2004"]
NOT_TEXT = re.compile("[\0\x80\uf8f0-\uf8f3]")  # what cp932 makes of bytes that no editor writes
ANY_MESS = 100  # the library's usual threshold takes kaomoji and rows of brackets for damage


def decode_utf_8(data: bytes) -> str:
    """For messages, whose encoding is agreed and not guessed."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InvalidPostError(f"not UTF-8 at byte {error.start + 1:,}", "invalid_encoding") from None


def decode_text(data: bytes) -> str:
    """Goes by the bytes alone, because a saved page often keeps the label of an encoding it no longer has."""
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=UNMISTAKABLE + LEGACY, threshold=ANY_MESS, preemptive_behaviour=False)
    match = min(matches, key=lambda match: match.encoding in LEGACY, default=None)
    if match is None or (match.encoding in LEGACY and NOT_TEXT.search(str(match))):
        raise InvalidPostError("not text in UTF-8, UTF-16, Shift_JIS or EUC-JP", "invalid_encoding")
    return str(match)
