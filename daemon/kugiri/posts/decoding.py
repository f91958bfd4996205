"""Bytes to text. A file's encoding is chosen once, and holds for all of it."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import BinaryIO

from kugiri.errors import InvalidPostError
from kugiri.posts.limits import MAX_JSON_FILE_BYTES

UNMISTAKABLE = ["utf_8", "utf_16", "iso2022_jp"]  # other text hardly ever happens to be valid in these
LEGACY = ["cp932", "euc_jis_2004"]
NOT_TEXT = re.compile("[\0\x80\uf8f0-\uf8f3]")  # what cp932 makes of bytes that no editor writes
ANY_MESS = 100  # the library's usual threshold takes kaomoji and rows of brackets for damage
CHUNK_BYTES = 1 << 16
LABEL_BYTES = 4096
DAMAGE = re.compile("[\ud800-\udfff]")  # a byte that cannot be decoded stands in the text as a lone surrogate


def decode_message(data: bytes) -> str:
    """A message is UTF-8 by agreement, so nothing is chosen."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InvalidPostError(f"not UTF-8 at byte {error.start + 1:,}", "invalid_encoding") from None


def decode_text(data: bytes, content_type: str | None = None) -> str:
    """The result may hold damage: pass it through `intact` or `mended`."""
    return "".join(decoded_chunks(io.BytesIO(data), content_type))


def decoded_chunks(stream: BinaryIO, content_type: str | None = None) -> Iterator[str]:
    """The text as it arrives, without a BOM and with LF for every line end. It may hold damage."""
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    head, decoder = b"", None
    while chunk := stream.read1(CHUNK_BYTES):  # type: ignore[attr-defined]
        if decoder:
            yield line_ends.decode(decoder.decode(chunk))
        elif chunk.isascii() and b"\x1b" not in chunk:  # the same in every encoding, so the choice can wait
            head = (head + chunk)[:LABEL_BYTES]
            yield line_ends.decode(chunk.decode())
        else:
            if not chunk.endswith((b"\n", b"\n\0")):
                chunk += stream.readline(MAX_JSON_FILE_BYTES)  # half a character would rule its encoding out
            encoding = _encoding_of(chunk, _label_of(head + chunk[:LABEL_BYTES], content_type))
            decoder = codecs.getincrementaldecoder(encoding)("surrogateescape" if encoding == "utf_8" else __name__)
            yield line_ends.decode(decoder.decode(chunk).removeprefix("" if head else "\ufeff"))
    yield line_ends.decode(decoder.decode(b"", True) if decoder else "", True)


def intact(text: str) -> str:
    """Refuses any damage."""
    if has_surrogates(text):
        raise _not_text()
    return text


def mended(text: str) -> str:
    """Blog tools cut a summary in mid-character, so a few bad bytes become U+FFFD. Many are refused."""
    if not has_surrogates(text):
        return text
    ascii_length = len(text.encode("ascii", "ignore"))
    if len(text.encode("utf-32-le", "ignore")) // 4 < len(text) - max(3, (len(text) - ascii_length) / 20):
        raise _not_text()
    return DAMAGE.sub("\ufffd", text)


def has_surrogates(text: str) -> bool:
    try:
        text.encode("utf-32")  # many times faster than a search
    except UnicodeEncodeError:
        return True
    return False


def _not_text() -> InvalidPostError:
    return InvalidPostError("not text in UTF-8, UTF-16, Shift_JIS or EUC-JP", "invalid_encoding")


def _encoding_of(sample: bytes, label: str) -> str:
    """The bytes outrank the label, because a saved page often keeps the label of an encoding it no longer has."""
    from charset_normalizer import from_bytes

    candidates = [*UNMISTAKABLE, *LEGACY, label]
    matches = from_bytes(sample, cp_isolation=candidates, threshold=ANY_MESS, preemptive_behaviour=False)
    fitting = [match.encoding for match in matches if match.encoding in UNMISTAKABLE or not NOT_TEXT.search(str(match))]
    encoding = min(fitting, key=lambda name: name not in UNMISTAKABLE, default=label)
    return "euc_jp" if encoding == "euc_jis_2004" else encoding  # which has other kanji where Windows has 髙 and 﨑


def _label_of(head: bytes, content_type: str | None) -> str:
    """What the BOM, the markup or the server says. A <meta> in CDATA belongs to one entry, not to the feed."""
    from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, read_bom

    served = http_content_type_encoding(content_type)
    served = None if served == "cp1252" else served  # Latin-1 is what a server says when nobody has told it
    label = read_bom(head)[0] or html_body_declared_encoding(head.partition(b"<![CDATA[")[0]) or served or "utf-8"
    return label.replace("-", "_")


def _undecodable(error: UnicodeError) -> tuple[str, int]:
    """Python's EUC-JP lacks the characters that Windows added, such as ①. A browser's has them."""
    from w3lib.encoding import to_unicode

    assert isinstance(error, UnicodeDecodeError)
    if error.encoding == "euc_jp":
        character = to_unicode(error.object[error.start : error.start + 2], "euc_jp")
        if "\ufffd" not in character:
            return character, error.start + 2
    return "\udcff", error.end


codecs.register_error(__name__, _undecodable)
