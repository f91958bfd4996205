"""A post, and how one is read from a message."""

import hashlib
from collections.abc import Callable, Mapping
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
from kugiri.posts.usual_names import usual_fields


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
    """Where a message or a file keeps a post's fields. A field may be a dotted path, such as `entry.blocks.0.body`."""

    text_field: str = "text"
    plain_text: bool = False
    html_field: str = "html"
    id_field: str | None = None
    title_field: str | None = None
    url_field: str | None = None
    source_field: str | None = None
    date_field: str | None = None
    posts_field: str | None = None  # the array of posts in a JSON file

    def body_places(self) -> list[tuple[str, bool]]:
        """Each path, and whether it holds HTML. Our own fields come last, since `send` and `poll` write those."""
        own = [("text", False), ("html", True)]
        return [place for place in [(self.text_field, False), (self.html_field, True)] if place not in own] + own

    def paths_of(self, field: str) -> list[str]:
        """Where one of the post's other fields may be."""
        named = self.date_field if field == "published_at" else getattr(self, f"{field}_field")
        return [named, field] if named else [field]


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
    fields = as_object(fields)

    def read(field: str, reader: Callable[[Any], str | None]) -> str | None:
        for path in format.paths_of(field):
            if (value := reader(look_up(fields, path))) is not None:
                return value
        return None

    text, is_html = _body(fields, format)
    title, headings = read("title", as_label), fields.get("heading_offsets")
    if is_html:
        from kugiri.posts.markup.html import read_html

        document = read_html(text)
        text, headings, title = document.text, document.heading_offsets, title or as_label(document.title)
    if len(text) > MAX_POST_CHARS:
        raise too_large("the text", MAX_POST_CHARS, "characters")
    return Post(
        id=read("id", as_id) or as_id(key) or digest_of(text),
        text=text,
        title=title,
        url=read("url", as_label),
        source=read("source", as_label),
        published_at=read("published_at", iso_date) or _usual_date(fields),
        meta=portable(_meta(fields)),
        heading_offsets=_offsets_within(text, headings),
    )


def as_object(fields: Any) -> Mapping[str, Any]:
    if not isinstance(fields, Mapping):
        raise InvalidPostError(f"a post must be a JSON object, not {_kind_of(fields)}", "not_an_object")
    return fields


def encode_post(post: Post) -> bytes:
    return msgspec.json.encode(post)


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _body(fields: Mapping[str, Any], format: PostFormat) -> tuple[str, bool]:
    """The text, and whether it is HTML."""
    places = format.body_places()
    blank = wrong = None
    for path, is_html in places:
        value = look_up(fields, path)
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


def _usual_date(fields: Mapping[str, Any]) -> str | None:
    return next(filter(None, (iso_date(fields[name]) for name in usual_fields(fields).get("published_at", ()))), None)


def _meta(fields: Mapping[str, Any]) -> Any:
    """A message's unknown fields are not passed on, since its producer may not mean them for the output topic."""
    if fields.get("meta") is None and fields.get("category") is not None:
        return {"category": fields["category"]}
    return fields.get("meta")


def look_up(value: Any, path: str) -> Any:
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
    if isinstance(value, str):
        return well_formed(str(value))
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # a spreadsheet or pandas wrote 42 as 42.0
    if isinstance(value, bool) or not isinstance(value, int | float | UUID) or portable(value) is None:
        return None
    return str(value)


def as_label(value: Any) -> str | None:
    label = None if value is None else _scalar(value)
    return None if label is None or len(label) > MAX_FIELD_CHARS else label


def as_id(value: Any) -> str | None:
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
