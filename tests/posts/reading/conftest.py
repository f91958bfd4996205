import io
import sys

import pytest

from kugiri.posts.post import PostFormat
from kugiri.posts.reading import read_posts


@pytest.fixture
def notices():
    """What `read` was told of all that was left out."""
    return []


@pytest.fixture
def read(tmp_path, monkeypatch, notices):
    """Saves a file and reads it. The name `-` is standard input."""
    monkeypatch.chdir(tmp_path)

    def read(name, content, **format):
        data = content.encode() if isinstance(content, str) else content
        if name == "-":
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        else:
            (tmp_path / name).write_bytes(data)
        return list(read_posts([name], PostFormat(**format), notices.append))

    return read
