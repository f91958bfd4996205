"""A 2ch-style thread, as its .dat file. Each line is `name<>mail<>date and ID<>message<>title`."""

import re
from typing import Any

from kugiri.errors import InvalidPostError
from kugiri.posts.markup.html import read_fragment

DATE = re.compile(r"(\d\d)?(\d\d/\d\d/\d\d)(?:\(.{1,3}\))?( \d\d:\d\d(?::\d\d)?)?")
# In place of the date, these mark a deleted message or the board's closing notice.
NO_MESSAGE = re.compile(r"あぼーん|削除|Over \d+|停止|移転|$")
# A poster's ID quoted by another, a poster's icon, and the board's own commands and their answers.
NOT_PROSE = re.compile(r"\bID:[\w+/.]{8,}+|sssp://\S++|^!extend:.*|^VIPQ2_EXTDAT:.*", re.ASCII | re.MULTILINE)


def thread_fields(source: str) -> dict[str, Any]:
    """The fields of one post, in which each message is a paragraph."""
    messages, title, date = [], None, None
    for number, line in enumerate(source.split("\n"), 1):
        if not line.strip(" \t\x1a"):
            continue
        fields = line.split("<>")
        if len(fields) > 5 and fields[0].isdecimal():  # したらば and まちBBS number their lines
            del fields[0]
        if len(fields) < 4:
            raise InvalidPostError(f"line {number} is not a message of a .dat thread: its fields are not parted by <>")
        if title is None:
            title = read_fragment("".join(fields[4:5])).text
        if not date and (posted := DATE.match(fields[2].strip())):
            date = f"{posted[1] or 20}{posted[2]}{posted[3] or ''}"
        if not NO_MESSAGE.match(fields[2].strip()):
            lines = NOT_PROSE.sub("", read_fragment(fields[3]).text).split("\n")
            messages.append("\n".join(line.strip(" ") for line in lines if line.strip()))
    return {"text": "\n\n".join(filter(None, messages)), "title": title or None, "published_at": date}
