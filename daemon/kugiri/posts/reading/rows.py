"""A post from a row of a table or an object in a JSON file, whatever its fields are called."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from kugiri.errors import InvalidPostError
from kugiri.posts.dates import iso_date
from kugiri.posts.post import PostFormat, as_id, as_label, as_object, look_up, post_from_fields
from kugiri.posts.reading.records import ANSWER_FIELDS, Record
from kugiri.posts.usual_names import LONGEST_NAME, plain_name, usual_fields

NOT_META = frozenset({"text", "html", "meta", "heading_offsets", *ANSWER_FIELDS})
MARKUP = re.compile(r"</(?:p|div|h[1-6]|li|a|span|strong|b)>|<br ?/?>|<img\s", re.IGNORECASE)
READERS: dict[str, Callable[[Any], str | None]] = {
    "id": as_id,
    **dict.fromkeys(("title", "url", "source"), as_label),
    "published_at": iso_date,
}
STATUS_NAMES = frozenset({"status", "poststatus", "ステータス", "公開状態", "公開設定", "状態"})
UNPUBLISHED = frozenset({"draft", "autodraft", "private", "trash", "future", "scheduled", "下書き", "非公開", "ゴミ箱"})
CHOICES_SHOWN = 20


def record_of(row: Any, format: PostFormat, file: str) -> Record:
    """What fills no field of the post is kept in its `meta`. Raises InvalidPostError."""
    row = as_object(row)
    usual = usual_fields(row)
    path, fields = _body(row, format, usual)
    rest = _without(row, path)
    for field, read in READERS.items():
        for path in [*format.paths_of(field), *usual.get(field, ())]:
            if (value := read(_rendered(look_up(row, path)))) is not None:
                fields[field], rest = value, _without(rest, path)
                break
    others = {
        name: value
        for name, value in rest.items()
        if name not in NOT_META and (value is not None or name not in READERS)
    }
    meta = row.get("meta")
    if others and isinstance(meta, Mapping | None):
        meta = {**others, **(meta or {})}
    post = post_from_fields({**fields, "meta": meta, "heading_offsets": row.get("heading_offsets")})
    return Record(post, file=file, **{name: _offsets(row.get(name)) for name in ANSWER_FIELDS})


def holds_text(row: Any, format: PostFormat) -> bool:
    if not isinstance(row, Mapping):
        return False
    return any(isinstance(_rendered(look_up(row, path)), str) for path, _ in _places(format, usual_fields(row)))


def why_unpublished(row: Mapping[str, Any]) -> str | None:
    """A blog's database, dumped as a table or through its API, holds its drafts too."""
    for name, value in row.items():
        if value is True and name in ("draft", "private"):
            return name
        if not isinstance(value, str) or max(len(name), len(value)) > LONGEST_NAME:
            continue
        if plain_name(name) in STATUS_NAMES and plain_name(value) in UNPUBLISHED:
            return plain_name(value)
        if value and name in ("post_password", "password"):
            return "password-protected"
    return None


def choices(names: list[str]) -> str:
    shown = ", ".join(f"`{name[:40]}`" for name in names[:CHOICES_SHOWN])
    return shown + (f" and {len(names) - CHOICES_SHOWN:,} more" if len(names) > CHOICES_SHOWN else "")


def _places(format: PostFormat, usual: dict[str, list[str]]) -> list[tuple[str, bool | None]]:
    """Where the text may be, and whether it is HTML there. Under a name such as `content` it may be either."""
    named: list[tuple[str, bool | None]] = list(format.body_places())
    return (
        named + [(name, True) for name in usual.get("html", ())] + [(name, None) for name in usual.get("text", ())[:1]]
    )


def _body(row: Mapping[str, Any], format: PostFormat, usual: dict[str, list[str]]) -> tuple[str, dict[str, Any]]:
    """The path of the text, and the post's field for it."""
    places = _places(format, usual)
    values = [(path, is_html, _rendered(look_up(row, path))) for path, is_html in places]
    texts = [(path, is_html, value) for path, is_html, value in values if isinstance(value, str)]
    if not texts:
        if any(value is not None for _, _, value in values[: len(format.body_places())]):
            post_from_fields(row, None, format)  # raises, and says what the field holds in place of a string
        names = " or ".join(f"`{path}`" for path, _ in format.body_places())
        among = f" among {choices(list(row))}" if row else ""
        raise InvalidPostError(f"the post has no {names} field (--text-field names another{among})", "missing_text")
    path, is_html, text = next((found for found in texts if found[2] and not found[2].isspace()), texts[0])
    if is_html or (is_html is None and MARKUP.search(text)):
        return path, {"html": text}
    return path, {"text": text}


def _rendered(value: Any) -> Any:
    """WordPress's API gives a title or a body as {"rendered": …}."""
    return value.get("rendered", value) if isinstance(value, dict) else value


def _without(value: Any, path: str) -> Any:
    """A copy that lacks what the path leads to."""
    step, _, further = (path, "", "") if isinstance(value, Mapping) and path in value else path.partition(".")
    if isinstance(value, list):
        return [
            (_without(item, further) if further else None) if str(n) == step else item for n, item in enumerate(value)
        ]
    rest = dict(value)
    if further and isinstance(rest.get(step), dict | list) and (inner := _without(rest[step], further)):
        rest[step] = inner
    else:
        rest.pop(step, None)
    return rest


def _offsets(value: Any) -> tuple[int, ...] | None:
    return tuple(value) if isinstance(value, list) and all(type(offset) is int for offset in value) else None
