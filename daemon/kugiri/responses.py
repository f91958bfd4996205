"""Reading the answer of an HTTP server that may send too much, or ask us to wait."""

import time
from email.utils import parsedate_to_datetime

from aiohttp import ClientResponse


async def capped_body(response: ClientResponse, limit: int) -> bytes | None:
    """None if it is longer than `limit` bytes once unpacked, so a gzip bomb counts in full."""
    if (response.content_length or 0) > limit:
        return None
    body = bytearray()
    async for chunk in response.content.iter_chunked(1 << 16):
        body += chunk
        if len(body) > limit:
            return None
    return bytes(body)


def retry_after(response: ClientResponse) -> float | None:
    """The seconds for which the server asks to be left alone, if it does."""
    asked = response.headers.get("Retry-After", "")
    if asked.isascii() and asked.isdecimal():
        return float(asked)
    try:
        return max(parsedate_to_datetime(asked).timestamp() - time.time(), 0)
    except (ValueError, OverflowError):
        return None
