"""Markdown to text, by way of HTML."""

import re

import pyromark

from kugiri.posts.limits import MAX_POST_CHARS, MAX_TAGS, too_large
from kugiri.posts.markup.host_markup import without_host_markdown
from kugiri.posts.markup.layout import Document, lay_out
from kugiri.posts.markup.tags import parse_tags

# YAML or TOML. Its first line is a setting, which tells it from text between two rules.
FRONT_MATTER = re.compile(
    r"\s*+(---|\+\+\+)[ \t]*+\n(\s*+(?:#[^\n]*+\s*+)*+[\w-]++ *[:=].*?\n)\1[ \t]*+$",
    re.ASCII | re.DOTALL | re.MULTILINE,
)
SETTING = re.compile(r"""^(\w++) *+[:=][ \t]*+(.*)$""", re.MULTILINE)
# CommonMark sees no emphasis where Japanese punctuation touches the marks, as in これは**「下ごしらえ」**の話.
UNPARSED_MARKS = re.compile(r"(\*\*|~~)(?=[^\s*~])((?:(?!\1).){1,500}+)(?<!\s)\1")
CODE_ELEMENT = r"<code[\s>].*?(?:</code>|\Z)"
OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH | pyromark.Options.ENABLE_FOOTNOTES


def read_markdown(source: str) -> Document:
    """A line end is a line break, as on Japanese blog services. The title is the front matter's."""
    if len(source) > MAX_POST_CHARS:
        raise too_large("the Markdown", MAX_POST_CHARS, "characters")
    if _most_table_cells(source) > MAX_TAGS:
        raise too_large("the Markdown", MAX_TAGS, "table cells")
    settings, body = split_front_matter(source)
    html = pyromark.html(without_host_markdown(body), options=OPTIONS)
    parts = re.split(f"({CODE_ELEMENT})", html, flags=re.DOTALL)
    parts[::2] = [
        UNPARSED_MARKS.sub(lambda found: found[0] if found[2].isascii() else found[2], part) for part in parts[::2]
    ]
    return lay_out(parse_tags("".join(parts))[0], keeps_lines=True)._replace(title=settings.get("title") or None)


def split_front_matter(source: str) -> tuple[dict[str, str], str]:
    """The settings that stand on one line each, and the text that follows them."""
    if not (front_matter := FRONT_MATTER.match(source)):
        return {}, source
    settings = {name.lower(): _unquoted(value.strip()) for name, value in reversed(SETTING.findall(front_matter[2]))}
    return settings, source[front_matter.end() :]


def _unquoted(value: str) -> str:
    return value[1:-1].strip() if value[:1] in ("'", '"') and value.endswith(value[0]) else value


def _most_table_cells(source: str) -> int:
    """Short rows are padded to the header's width, so a small source can stand for a huge table."""
    cells = width = 0
    for line in source.split("\n"):
        if not line.strip(" \t"):
            width = 0
        elif "-" in line and not line.strip("|-:> \t\v\f"):
            width = max(width, line.count("|"))
        cells += width
    return cells
