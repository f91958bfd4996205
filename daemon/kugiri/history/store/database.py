"""The kind of database that a history is, and a way to ask it about many values at once."""

import json
from collections.abc import Iterable
from pathlib import Path

from kugiri.database import DatabaseKind
from kugiri.formats import Format

PAGE_BYTES = 1024  # the schema pads rows by this much
HISTORY = DatabaseKind(
    noun="history",
    application_id=b"kgHi",
    first_schema=Path(__file__).with_name("schema.sql").read_text(encoding="utf-8"),
    format=Format(),
    pragmas=(f"page_size = {PAGE_BYTES}", "secure_delete = ON", "temp_store = MEMORY", "cache_size = -32000"),
)
AMONG = "IN (SELECT value FROM json_each(?))"  # takes `listed(...)`, which has no limit as parameters have


def listed(values: Iterable[int | str]) -> str:
    return json.dumps(list(values))
