"""Finds the array of posts in an API's answer, such as {"count": 2, "articles": […]}."""

from collections.abc import Iterator
from typing import Any

from kugiri.errors import InvalidPostError
from kugiri.posts.post import PostFormat, look_up
from kugiri.posts.reading.rows import choices, holds_text
from kugiri.posts.usual_names import usual_fields

USUAL_KEYS = frozenset({"posts", "articles", "entries", "items", "data", "results", "records", "contents", "記事"})
DEEPEST_PATH = 5
ROWS_TRIED = 20


def wrapped_rows(value: Any, format: PostFormat) -> list[Any] | None:
    """None if the value is to be read as one post."""
    if not isinstance(value, dict):
        return None
    if format.posts_field and isinstance(rows := look_up(value, format.posts_field), list):
        return rows
    if isinstance(value.get("text"), str) or holds_text(value | {"message": None}, format):  # "message": "OK"
        return None
    arrays = dict(_arrays(value, ""))
    if format.posts_field:
        raise InvalidPostError(f"`{format.posts_field}` is not an array; these are: {choices(list(arrays)) or 'none'}")
    usual = [path for path in arrays if path.rpartition(".")[2].lower() in USUAL_KEYS]
    # What has an id or a title is a post that lacks its text, and its arrays are comments or the like.
    others = [] if usual_fields(value).keys() & {"id", "title"} else list(arrays)
    for paths in (usual, others):
        found = [path for path in paths if any(holds_text(row, format) for row in arrays[path][:ROWS_TRIED])]
        if len(found) > 1:
            raise InvalidPostError(f"several arrays hold texts: name one of {choices(found)} with --posts-field")
        if found:
            return arrays[found[0]]
    # Each row then gets the error that lists its fields.
    return arrays[usual[0]] if len(usual) == 1 and (others or arrays[usual[0]]) else None


def _arrays(value: dict[str, Any], prefix: str) -> Iterator[tuple[str, list[Any]]]:
    if prefix.count(".") >= DEEPEST_PATH:
        return
    for key, inner in value.items():
        if isinstance(inner, dict):
            yield from _arrays(inner, f"{prefix}{key}.")
        elif isinstance(inner, list) and (not inner or isinstance(inner[0], dict)):
            yield f"{prefix}{key}", inner
            if len(inner) == 1:  # as in Ghost's db.0.data.posts
                yield from (
                    (path, rows) for path, rows in _arrays(inner[0], f"{prefix}{key}.0.") if path.endswith("posts")
                )
