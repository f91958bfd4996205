"""Finds the article in a whole page.

The article keeps its own tags, and is laid out exactly as a fragment is. General extractors rebuild the text by
rules tuned to long articles: on a short Japanese post they lose rules and lists, or let the menus in.
"""

import re
from collections.abc import Iterator, Sequence
from operator import attrgetter

from kugiri.posts.markup.layout import BLOCKS, CELLS, HEADINGS, LISTS, PREFORMATTED
from kugiri.posts.markup.page import Element, elements_of, outermost, without
from kugiri.posts.markup.tags import End, Start, Token

BODY_NAMES = re.compile(r"\b(entry|article|post|blog|news|story) ?(body|content|text)\b|\bhonbun\b")
FOLDED_NAMES = re.compile(r"\b(entry|article) ?(body )?more\b")  # what 続きを読む opens
FURNITURE_TAGS = frozenset({"nav", "aside", "footer", "dialog"})
FURNITURE_NAMES = re.compile(
    r"\b(comments|comment (list|area|form)|trackbacks?|disqus|respond|side ?bar\d*|navigation|complementary"
    r"|contentinfo|breadcrumbs?|pankuzu|topic ?path|related|relatedposts|share|sharing|social|sns|pager|pagination"
    r"|page ?top|toc|tags|posted|(entry|post|article) (meta|footer)|ads?|adsense|advert\w*|sponsored|screen reader)\b"
)
# Within an article these may name a part of it: a menu, a ranking, a speech balloon.
OUTER_FURNITURE_NAMES = re.compile(
    r"\b(comment|side|side(menu|nav)|[gl]?navi?|menu|footer|copyright|recommend\w*|ranking|popular|profile|banner"
    r"|cookies?|modal|popup|dialog|newsletter|widget area)\b"
)
CONTAINERS = (BLOCKS - HEADINGS - LISTS - PREFORMATTED - {"p", "blockquote"}) | CELLS | {"body", "html"}
NEARLY_ALL = 0.9

text_of, score_of = attrgetter("text"), attrgetter("score")


def find_article(tokens: Sequence[Token]) -> list[Token]:
    page = without(tokens, _furniture(elements_of(tokens)))
    elements = elements_of(page)
    containers = [element for element in elements if element.tag in CONTAINERS]
    if not containers:
        return page
    best = max(containers, key=score_of)
    if not best.text:
        return page
    tightest = [inner for inner in containers if inner.is_in(best) and inner.score >= NEARLY_ALL * best.score][-1]
    article: list[Token] = []
    for part in _marked_parts(elements, best) or [tightest]:
        article += [Start("div", {}), *page[part.start : part.stop], End("div")]
    return without(article, filter(_is_link_list, elements_of(article)))


def _marks(elements: list[Element]) -> Iterator[list[Element]]:
    """What the page itself calls its article, the most telling kind of mark first."""
    yield [element for element in elements if BODY_NAMES.search(element.names)]
    yield [element for element in elements if element.tag == "article"]
    yield [element for element in elements if element.tag == "main"]


def _marked_parts(elements: list[Element], best: Element) -> list[Element]:
    for marked in _marks(elements):
        main = max(marked, key=text_of, default=None)
        if main is None or main.text <= best.score / 4:
            continue
        if not BODY_NAMES.search(main.names):
            return [main]
        # A post may be folded into parts, and a diary shows several days. Teasers are shorter.
        return outermost(
            element
            for element in elements
            if (element.names == main.names and element.text >= main.text / 5) or FOLDED_NAMES.search(element.names)
        )
    return []


def _furniture(elements: list[Element]) -> Iterator[Element]:
    """Menus, side bars, comments and the like, unless they wrap the article."""
    page_text = sum(element.text for element in outermost(elements))
    landmarks = [max(marked, key=text_of) for marked in _marks(elements) if marked]
    # Teasers in a side bar are marked as articles too, but are small.
    landmarks = [landmark for landmark in landmarks if landmark.text > page_text / 4 or landmark.tag == "main"]
    bodies = [landmark for landmark in landmarks if BODY_NAMES.search(landmark.names)]
    code_stop = section_stop = 0
    for element in elements:
        if element.tag in ("pre", "code"):  # highlighters name their spans too
            code_stop = max(code_stop, element.stop)
        elif element.tag in ("article", "main", "section"):
            section_stop = max(section_stop, element.stop)
        if element.start < code_stop or element.tag in HEADINGS or element.tag in ("html", "body"):
            continue
        is_furniture = (
            element.tag in FURNITURE_TAGS
            or (element.tag == "header" and element.start >= section_stop)
            or FURNITURE_NAMES.search(element.names)
            or (OUTER_FURNITURE_NAMES.search(element.names) and not any(map(element.is_in, bodies)))
        )
        if is_furniture and element.text < 0.97 * page_text and not any(mark.is_in(element) for mark in landmarks):
            yield element


def _is_link_list(element: Element) -> bool:
    return element.tag in LISTS and element.links > 10 * element.text
