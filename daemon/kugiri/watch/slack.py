"""A match as the body of a webhook, which Slack shows as it is."""

from typing import Any
from urllib.parse import quote

import msgspec

from kugiri.watch.watcher import Match

_QUOTED_CHARS, _LABEL_CHARS, _URL_CHARS = 400, 150, 1_000
# Slack mentions and links only what is inside <…>. Services that imitate it also act on a bare @name.
_HARMLESS = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "＠", "*": "＊", "`": "｀", "|": "｜"})


def webhook_body(match: Match) -> dict[str, Any]:
    """`text` is the message. The match's fields follow for other receivers, with its own text as `passage`."""
    title = _plain(match.title or match.post_id, _LABEL_CHARS)
    if match.url and match.url.lower().startswith(("http://", "https://")) and len(match.url) <= _URL_CHARS:
        title = f"<{quote(match.url, safe=':/?#[]%=&+,;').replace('&', '&amp;')}|{title}>"
    source = f" ({_plain(match.source, _LABEL_CHARS)})" if match.source else ""
    quoted = _plain(match.text or "、".join(match.keywords), _QUOTED_CHARS)
    text = f"*{_plain(match.query, _LABEL_CHARS)}*: {title}{source}\n>{quoted}"
    return {**msgspec.to_builtins(match), "text": text, "passage": match.text, "unfurl_links": False}


def _plain(text: str, longest: int) -> str:
    line = " ".join(text.split())
    return (line if len(line) <= longest else line[: longest - 1] + "…").translate(_HARMLESS)
