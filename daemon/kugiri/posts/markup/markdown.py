"""Markdown to text, by way of HTML."""

import re

import pyromark

from kugiri.posts.limits import MAX_POST_CHARS, MAX_TAGS, too_large
from kugiri.posts.markup.layout import Document, lay_out
from kugiri.posts.markup.tags import parse_tags

# YAML or TOML. Its first line is a setting, which tells it from text between two rules.
FRONT_MATTER = re.compile(
    r"\s*+(---|\+\+\+)[ \t]*+\n(\s*+(?:#[^\n]*+\s*+)*+[\w-]++ *[:=].*?\n)\1[ \t]*+$",
    re.ASCII | re.DOTALL | re.MULTILINE,
)
TITLE = re.compile(r"""^title *[:=][ \t]*+(["']?)(.+)\1[ \t]*$""", re.MULTILINE)
OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH | pyromark.Options.ENABLE_FOOTNOTES


def read_markdown(source: str) -> Document:
    """A line end is a line break, as on Japanese blog services. The title is the front matter's."""
    if len(source) > MAX_POST_CHARS:
        raise too_large("the Markdown", MAX_POST_CHARS, "characters")
    if _most_table_cells(source) > MAX_TAGS:
        raise too_large("the Markdown", MAX_TAGS, "table cells")
    title = None
    if front_matter := FRONT_MATTER.match(source):
        source, title = source[front_matter.end() :], TITLE.search(front_matter[2])
    tokens, _ = parse_tags(pyromark.html(source, options=OPTIONS))
    return lay_out(tokens, keeps_lines=True)._replace(title=title[2].strip() if title else None)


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
