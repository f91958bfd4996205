"""JSON as other programs write it, made fit to pass on."""

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import msgspec

from kugiri.errors import InvalidPostError
from kugiri.posts.decoding import DAMAGE, decode_message, has_surrogates
from kugiri.posts.limits import MAX_JSON_DEPTH, MAX_JSON_VALUES, too_deep, too_large


def load_json(source: bytes | str) -> Any:
    """Strings in the result may hold lone surrogates: see `well_formed` and `portable`."""
    check_value_count(source)
    try:
        return msgspec.json.decode(source)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        # Slower, but takes a BOM, NaN, raw control characters and an emoji cut in half.
        text = source.removeprefix("\ufeff") if isinstance(source, str) else decode_message(source)
        with json_errors():
            return json.loads(text, strict=False)


def check_value_count(source: bytes | str) -> None:
    if len(source) > MAX_JSON_VALUES:
        marks = map(source.count, "[{,") if isinstance(source, str) else map(source.count, b"[{,")
        if sum(marks) > MAX_JSON_VALUES:
            raise too_large("the JSON", MAX_JSON_VALUES, "commas and opening brackets")


@contextmanager
def json_errors() -> Iterator[None]:
    """Turns whatever the `json` module raises into an error that names the cause."""
    try:
        yield
    except RecursionError:
        raise too_deep("the JSON", MAX_JSON_DEPTH) from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, " * (error.lineno > 1) + f"column {error.colno}"
        raise InvalidPostError(f"not valid JSON: {error.msg.removesuffix(' at')} at {place}", "invalid_json") from None
    except ValueError:
        raise InvalidPostError("not valid JSON: a number has too many digits", "invalid_json") from None


def well_formed(text: str) -> str:
    """Each lone surrogate becomes U+FFFD, so offsets stay as they were."""
    return DAMAGE.sub("\ufffd", text) if has_surrogates(text) else text


def portable(value: Any, depth: int = 1) -> Any:
    """A copy that any JSON parser reads back unchanged."""
    if isinstance(value, str):
        return well_formed(str(value))
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, int):
        return value
    if depth >= MAX_JSON_DEPTH:
        raise too_deep("the JSON", MAX_JSON_DEPTH)
    if isinstance(value, Mapping):
        return {well_formed(str(key)): portable(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [portable(item, depth + 1) for item in value]
    return well_formed(str(value))
