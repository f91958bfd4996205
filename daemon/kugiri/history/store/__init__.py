"""The SQLite database of a history: its posts, their passages, and the index of their terms."""
