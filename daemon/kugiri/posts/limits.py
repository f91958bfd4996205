"""The most that kugiri reads. docs/input.md states each of these."""

from kugiri.errors import InvalidPostError

MIB = 1024 * 1024

MAX_POST_CHARS = 500_000
MAX_FIELD_CHARS = 10_000  # id, title, url, source
MAX_MESSAGE_BYTES = 8 * MIB  # holds the longest post even with every character escaped
MAX_FEED_BYTES = 16 * MIB
MAX_JSON_FILE_BYTES = 64 * MIB  # JSON Lines is streamed, and has no such limit
MAX_JSON_VALUES = 1_000_000  # in a message or a JSON file; `[],` costs 50 times its size in memory
MAX_WORKBOOK_BYTES = 256 * MIB  # once unpacked
MAX_COLUMNS = 16_384  # as in Excel
MAX_SHEET_CELLS = 50_000_000  # the empty ones before a filled one included
MAX_TAGS = 500_000
MAX_XML_REFERENCES = 2_000_000  # &lt; and the like
MAX_XML_ATTRIBUTES = 1_000  # of one element

MAX_JSON_DEPTH = 100
MAX_TAG_DEPTH = 2_000  # old blogs leave a <font> open on every line

MAX_GZIP_RATIO = 400  # once past MAX_MESSAGE_BYTES; prose packs about 3 to 1
MAX_ENTITY_CHARS = 1_000_000
MAX_BAD_POSTS_IN_A_ROW = 10_000
MAX_JSON_FILE_ERRORS = 100  # to place one costs a pass over the file


def too_large(what: str, limit: int, unit: str) -> InvalidPostError:
    amount = f"{limit // MIB} MiB" if unit == "bytes" else f"{limit:,} {unit}"
    return InvalidPostError(f"{what} is too large: the limit is {amount}", "too_large")


def too_deep(what: str, limit: int) -> InvalidPostError:
    return InvalidPostError(f"{what} is nested too deeply: the limit is {limit:,} levels", "too_deep")
