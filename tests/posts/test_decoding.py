import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kugiri.errors import InvalidPostError
from kugiri.posts.decoding import decode_text, intact, mended

PROSE = "朝から雨だったので、表の掃除はやめて本を読んだ。\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932", "euc_jp", "iso2022_jp"])
@pytest.mark.parametrize("text", [PROSE, PROSE * 300, "雨が降る。", PROSE + "(((( ;゜Д゜)))!!!!!!!!\n" * 40])
def test_japanese_encodings(text, encoding):
    assert decode_text(text.encode(encoding)) == text


def test_windows_characters():
    assert decode_text("①髙橋さんは㈱の人～".encode("cp932")) == "①髙橋さんは㈱の人～"


def test_windows_characters_in_euc_jp():
    assert decode_text(b"\xad\xa1\xfc\xe2" + f"橋さん。{PROSE}".encode("euc_jp")) == f"①髙橋さん。{PROSE}"


def test_a_little_damage_is_mended_and_much_is_refused():
    assert mended(decode_text(PROSE.encode() + b"\xff")) == PROSE + "\ufffd"
    with pytest.raises(InvalidPostError, match="not text in UTF-8"):
        mended(decode_text(PROSE.encode("cp932") + b"\xff\n"))


def test_a_label_in_the_text_is_not_believed():
    text = '<meta charset="Shift_JIS">' + PROSE
    assert decode_text(text.encode()) == text


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"abc\xff\xfe", PROSE.encode()[1:]])
def test_what_is_no_text_is_refused(data):
    with pytest.raises(InvalidPostError, match="not text in UTF-8"):
        intact(decode_text(data))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\ufeff\x1b\r")))
def test_utf_8_is_never_taken_for_something_else(text):
    assert decode_text(text.encode()) == text
