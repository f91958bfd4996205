"""Finds the article in a whole page.

The article keeps its own tags, and is laid out exactly as a fragment is. General extractors rebuild the text by
rules tuned to long articles: on a short Japanese post they lose rules and lists, or let the menus in.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

from kugiri.posts.markup.furniture import furniture_elements, is_link_box, is_notice, pointers
from kugiri.posts.markup.layout import BLOCKS, CELLS, HEADINGS, LISTS, PREFORMATTED
from kugiri.posts.markup.lines import without_lines
from kugiri.posts.markup.page import Element, Page, is_named, outermost, without
from kugiri.posts.markup.tags import EndTag, Start, Token

BODY_NAMES = re.compile(r"\b(entry|article|post|blog|news|story) ?(detail )?(body|content|text)\b|\bhonbun\b")
FOLDED_NAMES = re.compile(r"\b(entry|article) ?(body )?more\b")  # what 続きを読む opens
LEAD_NAMES = re.compile(r"\b(lead|lede|summary|abstract|intro\w*|standfirst)\b")
CONTAINERS = (BLOCKS - HEADINGS - LISTS - PREFORMATTED - {"p", "blockquote"}) | CELLS | {"body", "html"}
LABEL_TAGS = frozenset({"div", "header", "time", "span"})
NEARLY_ALL = 0.9
MOST = 0.7
LONGEST_LABEL = 40

text_of, score_of = attrgetter("text"), attrgetter("score")


def find_article(tokens: Sequence[Token], title: str) -> Sequence[Token]:
    page = _without_furniture(Page(tokens))
    elements = list(page.elements())
    best = max((element for element in elements if element.tag in CONTAINERS), key=score_of, default=None)
    if best is None or not best.text:
        return page.tokens
    kept: list[Token] = []
    for part in _parts(elements, best):
        kept += [Start("div", {}), *page.tokens[part.start : part.stop], EndTag("div")]
    article = Page(kept)
    article = without(article, (each for each in article.elements() if is_link_box(each) and each.size < article.size))
    lines = article.lines
    repeats_title = len(lines) > 1 and lines[0].is_heading and _is_much_like(lines[0].text, title)
    return without_lines(article.tokens, [*lines[:repeats_title], *pointers(lines)])


def _is_much_like(headline: str, title: str) -> bool:
    pairs = set(pairwise("".join(headline.split())))
    return len(pairs & set(pairwise("".join(title.split())))) > MOST * len(pairs)


def _without_furniture(page: Page) -> Page:
    landmarks = _landmarks(page)
    bodies = [landmark for landmark in landmarks if BODY_NAMES.search(landmark.names)]
    page = without(page, furniture_elements(page, landmarks, bodies))
    if notices := list(filter(is_notice, page.lines)):
        page = Page(without_lines(page.tokens, notices))
    # A page that is drawn by script may give its article in <noscript>. On any other, that holds no text of its own.
    half = (page.sentences + page.text) / 2
    minor = (each for each in page.with_tag("noscript") if each.size and each.sentences + each.text <= half)
    return without(page, minor)


def _landmarks(page: Page) -> list[Element]:
    """The largest element of each kind of mark. Teasers in a side bar are marked as articles too, but are small."""

    def is_large(element: Element) -> bool:
        return element.text > page.text / 4

    candidates = [*filter(is_large, page.elements(look_inside=is_large)), *page.with_tag("main")]
    return [max(marked, key=text_of) for marked in _marks(candidates) if marked]


def _marks(elements: list[Element]) -> Iterator[list[Element]]:
    """What the page itself calls its article, the most telling kind of mark first."""
    yield [element for element in elements if element.size and element.names and is_named(BODY_NAMES, element.names)]
    yield [element for element in elements if element.tag == "article"]
    yield [element for element in elements if element.tag == "main"]


def _parts(elements: list[Element], best: Element) -> list[Element]:
    """The elements that make up the article, in order. `best` is the one with the most prose against links."""
    for marked in _marks(elements):
        main = max(marked, key=text_of, default=None)
        if main is None or main.text <= best.score / 4:
            continue
        if BODY_NAMES.search(main.names) and main.tag not in ("article", "main", "body"):
            parts = _body_parts(elements, main)
            return _lead(elements, parts[0]) + parts
        return _around_core(elements, main)
    inner = (each for each in elements if each.tag in CONTAINERS and each.is_in(best))
    tightest = [each for each in inner if each.score >= NEARLY_ALL * best.score][-1]
    return _lead(elements, tightest) + _with_twins(elements, tightest)


def _body_parts(elements: list[Element], main: Element) -> list[Element]:
    """A body may be folded, or split around an advertisement, and a diary shows several days."""
    ancestors = main.ancestors()
    home = next((each for each in ancestors if each.tag == "article"), ancestors[:2][-1] if ancestors else main)
    parts = outermost(
        element
        for element in elements
        if FOLDED_NAMES.search(element.names)
        or (_kind(element) == _kind(main) and (element.is_in(home) or element.text >= main.text / 5))  # else a teaser
        or (element.parent is main.parent and BODY_NAMES.search(element.names) and element.sentences)
    )
    between = (
        each for each in elements if each.parent is main.parent and parts[0].start < each.start < parts[-1].start
    )
    kept = {*parts, *(each for each in between if each.tag in HEADINGS or _is_content(each))}
    return outermost(sorted(kept, key=attrgetter("start")))


def _with_twins(elements: list[Element], part: Element) -> list[Element]:
    """A neighbour of the same tag and class is more of the same body, however short."""
    return [each for each in elements if each is part or (part.names and _is_twin(each, part) and _is_content(each))]


def _is_twin(one: Element, other: Element) -> bool:
    return one.parent is other.parent and _kind(one) == _kind(other)


def _kind(element: Element) -> tuple[str, str]:
    """The same for the parts `body1` and `body2`."""
    return element.tag, re.sub(r"\d+", "", element.names)


def _around_core(elements: list[Element], scope: Element) -> list[Element]:
    """An <article> or <main> also holds a byline, tools and prompts. Its core is kept whole, and the rest is sifted."""
    inside = [each for each in elements if each.is_in(scope)]
    cores = [each for each in inside if each.tag in CONTAINERS and each.sentences > MOST * scope.sentences]
    core = next((each for each in reversed(cores) if each.text > scope.text / 2), scope)
    above = {each for each in core.ancestors() if each.is_in(scope)}
    headline = next((each for each in inside if each.tag == "h1" and each.start < core.start), None)
    if headline:
        above.update(each for each in headline.ancestors() if each.is_in(scope))
    beside = [each for each in inside if each.parent in above and each not in above]
    if sum(each.size for each in beside) < scope.size:  # text stands loose between them
        return [scope]
    # Above the headline, whatever has a link or a button is a banner.
    beside = [each for each in beside if each.start >= (headline or scope).start or not (each.links or each.controls)]
    kinds = Counter(map(_kind, beside))
    return [
        each
        for each in beside
        if each.tag in HEADINGS
        or each.parent is core
        or _is_twin(each, core)
        or _is_content(each)
        or (kinds[_kind(each)] > 2 and not each.controls)  # some editors make a <div> of every line
    ]


def _lead(elements: list[Element], body: Element) -> list[Element]:
    """The prose between the headline and the body."""
    article = next((each for each in body.ancestors() if each.tag == "article"), None)
    before = [each for each in elements if each.stop <= body.start and (not article or each.is_in(article))]
    headings = [each for each in before if each.tag in HEADINGS and each.size]
    if not headings and not article:
        return []
    start = (headings[0].stop if headings else article.start) if article else headings[-1].stop
    stretch = [each for each in before if each.start >= start and each.size]
    if sum(each.links for each in outermost(stretch)) > 3 * LONGEST_LABEL:  # that was the site's name, above its menu
        return []
    blocks = (each for each in stretch if each.tag in BLOCKS and each.links < each.size / 2)
    return outermost(each for each in blocks if each.sentences > MOST * each.size or _is_named_lead(each))


def _is_named_lead(element: Element) -> bool:
    """Themes give the same names to a line of dates and tags, which has no punctuation."""
    return element.text > element.size / 2 and bool(LEAD_NAMES.search(element.names))


def _is_content(element: Element) -> bool:
    if element.sentences > element.size / 2 or _is_named_lead(element):
        return True
    is_plain = not element.controls and element.links <= element.size / 10
    return is_plain and (element.size > LONGEST_LABEL or element.tag not in LABEL_TAGS)
