"""JSON Schemas of the post and the event, made from the classes that hold them."""

from typing import Any

import msgspec

from kugiri.events import SCHEMA_VERSION, Event
from kugiri.posts.limits import MAX_FIELD_CHARS, MAX_POST_CHARS
from kugiri.posts.post import Post

Schema = dict[str, Any]


def event_schema() -> Schema:
    schema = _schema_of(Event)
    schema["properties"]["schema"]["const"] = SCHEMA_VERSION
    return schema


def post_schema() -> Schema:
    """A message may leave out more than a Post, which has been given its id and has had its HTML read."""
    schema = _schema_of(Post)
    fields = schema["properties"]
    schema["description"] = "A message on the input topic, or the body of POST /segment. Other fields are ignored."
    del schema["required"]
    schema["anyOf"] = [{"required": [name], "properties": {name: {"type": "string"}}} for name in ("text", "html")]
    fields["id"] = {"type": ["string", "number", "null"], "description": "Else the Kafka key, else a hash of the text."}
    fields["text"] = {"type": ["string", "null"], "maxLength": MAX_POST_CHARS}
    fields["html"] = {"type": ["string", "null"], "description": "A fragment or a whole page, in place of `text`."}
    fields["published_at"] = {"type": ["string", "number", "null"], "description": "A date, or a Unix time."}
    fields["date"] = {"description": "Serves where `published_at` is missing, as do other usual names for a date."}
    fields["category"] = {"description": "Kept in `meta`, where that is missing."}
    fields["meta"]["description"] = "Any JSON value. The event repeats it."
    fields["heading_offsets"]["description"] = "Where `text` has a heading, in code points."
    for name in ("title", "url", "source"):
        fields[name]["maxLength"] = MAX_FIELD_CHARS
    return schema


def _schema_of(kind: type) -> Schema:
    _, definitions = msgspec.json.schema_components([kind])
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **definitions.pop(kind.__name__)}
    return schema | {"$defs": definitions} if definitions else schema


SCHEMAS = {"post": post_schema, "event": event_schema}
