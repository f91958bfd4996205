"""HTML to text: all of a fragment, and the article of a whole page."""

import re

from kugiri.posts.markup.article import find_article
from kugiri.posts.markup.host_markup import without_shortcodes
from kugiri.posts.markup.layout import Document, lay_out
from kugiri.posts.markup.tags import parse_tags

PAGE_TAG = re.compile(r"<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE)


def read_html(html: str) -> Document:
    return read_page(html) if PAGE_TAG.search(html) else read_fragment(html)


def read_page(html: str) -> Document:
    tokens, title = parse_tags(html, with_noscript=True)
    return lay_out(find_article(tokens, title))._replace(title=" ".join(title.split()) or None)


def read_fragment(html: str) -> Document:
    return lay_out(parse_tags(html)[0])


def read_stored_body(html: str, *, keeps_lines: bool) -> Document:
    """A post as a blog's database holds it, before the host has expanded its shortcodes."""
    return lay_out(parse_tags(without_shortcodes(html))[0], keeps_lines=keeps_lines)
