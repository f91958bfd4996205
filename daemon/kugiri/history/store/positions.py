"""How far a topic has been read. It is saved in the transaction that stores what was read."""

import sqlite3
from collections.abc import Mapping


def load_positions(db: sqlite3.Connection, topic: str, topic_id: str) -> dict[int, int]:
    """The next offset of each partition. Those of an earlier topic of the same name do not count."""
    query = "SELECT partition, offset FROM positions WHERE topic = ? AND topic_id = ?"
    return dict(db.execute(query, [topic, topic_id]).fetchall())


def save_positions(db: sqlite3.Connection, topic: str, topic_id: str, offsets: Mapping[int, int]) -> None:
    rows = [(topic, partition, topic_id, offset) for partition, offset in offsets.items()]
    db.executemany("REPLACE INTO positions VALUES (?, ?, ?, ?)", rows)
