"""Movable Type's export format, which Hatena Blog, livedoor, FC2, Seesaa and others write too.

An entry is lines of `NAME: value`, then sections such as `BODY:` and `COMMENT:`, each closed by five hyphens.
Eight hyphens close the entry.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from kugiri.errors import InvalidPostError
from kugiri.posts.dates import iso_date
from kugiri.posts.decoding import mended
from kugiri.posts.limits import MAX_FEED_BYTES, too_large
from kugiri.posts.markup.html import read_fragment, read_stored_body
from kugiri.posts.markup.markdown import read_markdown
from kugiri.posts.post import digest_of
from kugiri.posts.reading.feeds.entries import Entry, Listing, one_line, read_entries
from kugiri.posts.reading.records import Item, LeftOut

HEADER = re.compile(r"^([A-Z][A-Z _]*+):[ \t]*+(.*)$", re.MULTILINE)
# Authors draw rules of hyphens too, so one closes a section only if another section or nothing follows it.
SECTION = re.compile(r"^-----[ \t]*+(?:\s++([A-Z][A-Z ]*+):[ \t]*+$|\s*+\Z)", re.MULTILINE)
MONTH_FIRST = re.compile(r"^(\d\d?)/(\d\d?)/(\d{4})")


def read_movable_type(lines: Iterable[str], name: str) -> Iterator[Item | Entry]:
    return read_entries(_entries(lines), _read, name)


def _entries(lines: Iterable[str]) -> Iterator[str]:
    entry: list[str] = []
    length, end = 0, None  # `end` is the place of eight hyphens that only blank lines have followed
    for line in lines:
        if end is not None and HEADER.match(line):
            yield "".join(entry[:end])
            entry, length = [], 0
        if line.strip():
            end = len(entry) if line.strip() == "--------" else None
        entry.append(line)
        if (length := length + len(line)) > MAX_FEED_BYTES:
            raise too_large("an entry", MAX_FEED_BYTES, "bytes")
    yield "".join(entry[:end])


def _read(entry: str) -> Listing | LeftOut:
    head, *parts = SECTION.split(mended(entry))
    headers = defaultdict[str, list[str]](list)
    for name, value in HEADER.findall(head):
        headers[name].append(value.strip())
    first = defaultdict(str, {name: values[0] for name, values in headers.items()})
    if not first.keys() & {"TITLE", "DATE"}:
        raise InvalidPostError("it has neither TITLE nor DATE")
    if (status := first["STATUS"].lower()) not in ("publish", ""):
        return LeftOut("scheduled" if status == "future" else status)
    if first["PASSWORD"] or first["PASS"]:
        return LeftOut("password-protected")
    sections = zip(parts[::2], parts[1::2], strict=True)
    body = "\n\n".join(text.strip("\n") for name, text in sections if name in ("BODY", "EXTENDED BODY"))
    breaks = first["CONVERT BREAKS"].lower()
    keeps_lines = breaks not in ("0", "richtext")
    published_at = iso_date(MONTH_FIRST.sub(r"\3-\1-\2", first["DATE"]))
    return Listing(
        # The file does not name its blog, and may be renamed, so the id is made of what an edit leaves alone.
        guid=first["UNIQUE URL"]
        or digest_of(f"{first['AUTHOR']} {first['BASENAME'] or first['TITLE']} {published_at}"),
        link=first["UNIQUE URL"],
        title=one_line(read_fragment(first["TITLE"]).text),
        body=read_markdown(body) if "markdown" in breaks else read_stored_body(body, keeps_lines=keeps_lines),
        published_at=published_at,
        site="movable-type:",
        source="",
        categories=list(dict.fromkeys(filter(None, headers["PRIMARY CATEGORY"] + headers["CATEGORY"]))),
    )
