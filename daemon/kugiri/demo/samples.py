"""The demo's own posts. Their dates count back from today, so that some subjects are rising now."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

from msgspec.structs import replace

from kugiri.history.scope import JAPAN
from kugiri.posts.post import Post

SAMPLES = Path(__file__).with_name("samples.jsonl")
SENT_AT_ONCE = 19  # so that the page opens with subjects in it; the rest arrive while one looks
PACE_SECONDS = 3
QUERY = "台風の被害"


def dated(samples: Iterable[Post]) -> Iterator[Post]:
    now = datetime.now(JAPAN)
    for post in samples:
        published = now - timedelta(post.meta["days_ago"])
        yield replace(post, published_at=published.isoformat(timespec="seconds"), meta=None)
