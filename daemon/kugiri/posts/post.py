"""A post, and how one is read from a message."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import msgspec
from msgspec import Struct

from kugiri.errors import InvalidPostError
from kugiri.posts.dates import iso_date
from kugiri.posts.decoding import decode_message
from kugiri.posts.json_values import load_json, portable, well_formed
from kugiri.posts.limits import MAX_FIELD_CHARS, MAX_MESSAGE_BYTES, MAX_POST_CHARS, too_large

__all__ = [
    "DEFAULT_FORMAT",
    "MAX_POST_CHARS",
    "Post",
    "PostFormat",
    "digest_of",
    "encode_post",
    "parse_post",
    "post_from_fields",
]


class Post(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Its strings hold no lone surrogate, and `text` is at most MAX_POST_CHARS long."""

    id: str
    text: str
    title: str | None = None
    url: str | None = None
    source: str | None = None
    published_at: str | None = None
    meta: Any = None
    heading_offsets: tuple[int, ...] = ()  # where a heading starts, or the text after a rule


@dataclass(frozen=True)
class PostFormat:
    """Where a message keeps its text. A field may be a dotted path, such as `entry.blocks.0.body`."""

    text_field: str = "text"
    plain_text: bool = False
    html_field: str = "html"


DEFAULT_FORMAT = PostFormat()


def parse_post(message: bytes, key: bytes | None = None, format: PostFormat = DEFAULT_FORMAT) -> Post:
    """Reads a Kafka message or an HTTP body. Raises InvalidPostError, and nothing else."""
    if len(message) > MAX_MESSAGE_BYTES:
        raise too_large("the message", MAX_MESSAGE_BYTES, "bytes")
    name = key.decode(errors="backslashreplace") if key else None  # distinct binary keys stay distinct
    if format.plain_text:
        return post_from_fields({"text": decode_message(message)}, name)
    return post_from_fields(load_json(message), name, format)


def post_from_fields(fields: Mapping[str, Any], key: str | None = None, format: PostFormat = DEFAULT_FORMAT) -> Post:
    """Only the text must be readable: any other field that is not is left out."""
    if not isinstance(fields, Mapping):
        raise InvalidPostError(f"a post must be a JSON object, not {_kind_of(fields)}", "not_an_object")
    text, is_html = _body(fields, format)
    title, headings = _label(fields.get("title")), fields.get("heading_offsets")
    if is_html:
        from kugiri.posts.markup.html import read_html

        document = read_html(text)
        text, headings, title = document.text, document.heading_offsets, title or _label(document.title)
    if len(text) > MAX_POST_CHARS:
        raise too_large("the text", MAX_POST_CHARS, "characters")
    return Post(
        id=_identifier(fields.get("id")) or _identifier(key) or digest_of(text),
        text=text,
        title=title,
        url=_label(fields.get("url")),
        source=_label(fields.get("source")),
        published_at=iso_date(fields.get("published_at")),
        meta=portable(fields.get("meta")),
        heading_offsets=_offsets_within(text, headings),
    )


def encode_post(post: Post) -> bytes:
    return msgspec.json.encode(post)


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _body(fields: Mapping[str, Any], format: PostFormat) -> tuple[str, bool]:
    """The text and whether it is HTML. The usual fields come last, since `send` and `poll` write those."""
    places = [("text", False), ("html", True)]
    if format.html_field != "html":
        places.insert(0, (format.html_field, True))
    if format.text_field != "text":
        places.insert(0, (format.text_field, False))
    blank = wrong = None
    for path, is_html in places:
        value = _look_up(fields, path)
        if isinstance(value, str):
            if value and not value.isspace():
                return well_formed(str(value)), is_html
            blank = blank or (str(value), is_html)
        elif value is not None:
            wrong = wrong or f"`{path}` must be a string, not {_kind_of(value)}"
    if blank:
        return blank
    if wrong:
        raise InvalidPostError(wrong, "invalid_text")
    names = " or ".join(f"`{path}`" for path, _ in places)
    raise InvalidPostError(f"the post has no {names} field (--text-field names another)", "missing_text")


def _look_up(value: Any, path: str) -> Any:
    if path in value:
        return value[path]
    for step in path.split("."):
        if isinstance(value, Mapping):
            value = value.get(step)
        elif isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            return None
    return value


def _scalar(value: Any) -> str | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # a spreadsheet or pandas wrote 42 as 42.0
    if isinstance(value, bool) or not isinstance(value, str | int | float | UUID) or portable(value) is None:
        return None
    return well_formed(str(value))


def _label(value: Any) -> str | None:
    label = None if value is None else _scalar(value)
    return None if label is None or len(label) > MAX_FIELD_CHARS else label


def _identifier(value: Any) -> str | None:
    if value is None or not (name := _scalar(value)) or name.isspace():
        return None
    return name if len(name) <= MAX_FIELD_CHARS else digest_of(name)


def _offsets_within(text: str, offsets: Any) -> tuple[int, ...]:
    if not isinstance(offsets, list | tuple):
        return ()
    return tuple(sorted({offset for offset in offsets if type(offset) is int and 0 <= offset < len(text)}))


def _kind_of(value: Any) -> str:
    kinds = {dict: "an object", list: "an array", str: "a string", bool: "true or false", type(None): "null"}
    return "a number" if type(value) in (int, float) else kinds.get(type(value), type(value).__name__)
