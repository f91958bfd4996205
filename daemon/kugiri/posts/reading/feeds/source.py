"""A feed's XML, within the limits and in a state that feedparser reads in linear time."""

import re

from kugiri.errors import InvalidPostError
from kugiri.posts.decoding import mended
from kugiri.posts.limits import MAX_ENTITY_CHARS, MAX_TAGS, MAX_XML_ATTRIBUTES, MAX_XML_REFERENCES, too_large
from kugiri.posts.markup.tags import join_surrogate_references

COMMENT_OR_FIRST_TAG = re.compile(r"<!--.*?(?:-->|\Z)|(?=<\w|\Z)", re.ASCII | re.DOTALL)
ENTITY = re.compile(r"""<!ENTITY\s++(?:([\w.-]++)\s++(?:"([^"&<]*+|&#(?!0*38;)\d++;)"|'([^'&<]*+)'))?""")
TOO_MANY_ATTRIBUTES = re.compile(
    rf"""<[^\s<>]++(?:\s++[^\s<>=]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+')){{{MAX_XML_ATTRIBUTES + 1}}}"""
)
OUT_OF_RANGE = re.compile(r"&#(?:0*+[1-9]\d{6,}+|[xX]0*+[1-9a-fA-F][0-9a-fA-F]{5,}+|\d{20,}+|[xX]?0++);")
MEDIA_TAG = re.compile(r"<(/?)media:(?:(description)|title)(?=[\s/>])")
CATEGORY_TAG = re.compile(r"<(/?)(?:[\w.-]++:)?(?:category|subject|keywords|tags)(?=[\s/>])", re.IGNORECASE)


def feed_source(text: str) -> str:
    source = mended(text)
    if source.count("<") > MAX_TAGS:
        raise too_large("the feed", MAX_TAGS, "tags")
    if source.count("&") > MAX_XML_REFERENCES:
        raise too_large("the feed", MAX_XML_REFERENCES, "ampersands")
    root = next(found.start() for found in COMMENT_OR_FIRST_TAG.finditer(source) if not found[0])
    body = _expand_entities(source[:root], source[root:])
    if TOO_MANY_ATTRIBUTES.search(body):
        raise too_large("an element of the feed", MAX_XML_ATTRIBUTES, "attributes")
    body = OUT_OF_RANGE.sub("\ufffd", join_surrogate_references(body))  # feedparser raises on these
    # feedparser would let a photo's caption or title take the place of the entry's own.
    body = MEDIA_TAG.sub(lambda tag: f"<{tag[1]}{'caption' if tag[2] else 'unused'}", body)
    # Categories are of no use here, and feedparser compares each with all those before it.
    return CATEGORY_TAG.sub(r"<\1unused", body)


def _expand_entities(prolog: str, body: str) -> str:
    """Plain abbreviations are filled in. The prolog goes no further, so the parser has nothing to expand or fetch."""
    values = {}
    for declared in ENTITY.finditer(prolog):
        if not declared[1]:
            raise InvalidPostError("the feed declares a nested or external XML entity, which is refused", "too_deep")
        values[f"&{declared[1]};"] = declared[2] or declared[3] or ""
    if not values:
        return body
    reference = re.compile(r"&[\w.-]++;")
    if sum(len(values.get(name, "")) for name in reference.findall(body)) > MAX_ENTITY_CHARS:
        raise too_large("the expansion of the feed's XML entities", MAX_ENTITY_CHARS, "characters")
    return reference.sub(lambda name: values.get(name[0], name[0]), body)
