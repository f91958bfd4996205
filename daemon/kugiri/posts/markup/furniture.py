"""What a site puts around and inside its articles. It is told by its tags, its names or its wording."""

import re
from collections.abc import Iterator, Sequence

from kugiri.posts.markup.layout import HEADINGS, LISTS
from kugiri.posts.markup.lines import PageLine
from kugiri.posts.markup.page import SENTENCE_END, Element, Page, is_named
from kugiri.posts.notices import LONGEST_NOTICE, NOTICE

TAGS = frozenset({"nav", "aside", "footer", "dialog"})
NAMES = re.compile(
    r"\b(comments|comment (list|area|form)|trackbacks?|disqus|respond|side ?bar\d*|navigation|complementary"
    r"|contentinfo|breadcrumbs?|pankuzu|topic ?path|related|relatedposts|share|sharing|social|sns|pager|pagination"
    r"|page ?top|toc|tags|posted|(entry|post|article) ?(meta|footer|tools?)|ads?|adsense|advert\w*|sponsored"
    r"|screen reader|sr only|visually ?hidden|(writer|author) (profile|box|bio|info))\b"
)
# Within an article these may name a part of it: a menu, a ranking, a speech balloon, the text for subscribers.
OUTER_NAMES = re.compile(
    r"\b(comment|side|side(menu|nav)|[gl]?navi?|menu|footer|copyright|recommend\w*|ranking|popular|profile|banner"
    r"|cookies?|modal|popup|dialog|newsletter|widget area)\b"
)
PROMPT_NAMES = re.compile(
    r"\b(pay ?wall|subscri\w+|sign ?up|regist\w*|log ?in|membership|appeal|cta|follow|donat\w+)\b"
)

PRESS_CREDIT = re.compile(r"＝|撮影[)）]?$|提供[)）]?$|[(（](?:共同|時事|ロイター|AP|AFP|ＡＰ|ＡＦＰ)")
_TEASER_WORDS = (
    r"関連(?:する)?(?:記事|ニュース|リンク|サイト|キーワード|情報|特集)|(?:あ|合|併)わせて(?:読みたい|読む|どうぞ)|こちらも\w{1,8}"
    r"|(?:おすすめ|オススメ|人気|注目|最新|新着)の?(?:記事|ニュース)|(?:前|次)の(?:記事|ページ)|次ページ"
)
TEASER_HEADING = re.compile(rf"\W*(?:{_TEASER_WORDS})\W*")
# What stands before the link in a line that only points to another story. The link may include it.
TEASER_LABEL = re.compile(
    rf"\W*(?:{_TEASER_WORDS})|\W*関連\W|[【\[［][^】\]］]{{0,12}}(?:写真|画像|動画|図解|一覧|関連|注目|こちら|読む|見る)[^】\]］]{{0,12}}[】\]］]"
)


def furniture_elements(page: Page, landmarks: list[Element], bodies: list[Element]) -> Iterator[Element]:
    """Menus, side bars, comments and the like, unless they wrap one of the `landmarks` of the article."""
    code_stop = section_stop = dropped_stop = 0

    def has_text_and_is_kept(element: Element) -> bool:
        return element.size > 0 and element.start >= dropped_stop

    for element in page.elements(look_inside=has_text_and_is_kept):
        if element.tag in ("pre", "code"):  # highlighters name their spans too
            code_stop = max(code_stop, element.stop)
        elif element.tag in ("article", "main", "section"):
            section_stop = max(section_stop, element.stop)
        if not element.size or element.start < code_stop or element.tag in HEADINGS or element.tag in ("html", "body"):
            continue
        is_furniture = (
            element.tag in TAGS
            or (element.tag == "header" and element.start >= section_stop)
            or (element.names and _is_named_as_furniture(element, bodies))
        )
        if is_furniture and element.text < 0.97 * page.text and not any(mark.is_in(element) for mark in landmarks):
            dropped_stop = element.stop
            yield element


def _is_named_as_furniture(element: Element, bodies: list[Element]) -> bool:
    if is_named(NAMES, element.names):
        return True
    if is_named(PROMPT_NAMES, element.names):
        return (element.links > 0 or element.controls > 0) and element.sentences < LONGEST_NOTICE
    return is_named(OUTER_NAMES, element.names) and not any(map(element.is_in, bodies))


def is_notice(line: PageLine) -> bool:
    """A paywall's prompt, a host's word to the reader, or the caption of a press photo. A blogger's captions stay."""
    if line.is_caption and PRESS_CREDIT.search(line.text):
        return True
    return len(line.text) <= LONGEST_NOTICE and not line.is_code and bool(NOTICE.search(line.text))


def is_link_box(element: Element) -> bool:
    """A list of links, or a box of them under a heading."""
    if element.tag in LISTS:
        return element.links > 10 * element.text
    is_box = element.tag in ("div", "section") and element.lines > 1 and not element.sentences
    return is_box and element.links > 0.6 * element.size


def pointers(lines: Sequence[PageLine]) -> Iterator[PageLine]:
    """An article's lines that only lead elsewhere: teasers, and the links and bare headings at its end."""
    stop, left = len(lines), sum(len(line.text) for line in lines) / 2  # a post may be little but links
    for line in reversed(lines):
        is_bare_heading = line.is_heading and not SENTENCE_END.search(line.text)
        if (left := left - len(line.text)) < 0 or not (is_bare_heading or _is_link(line) or _is_teaser(line)):
            break
        stop -= 1
    is_under_label = False
    for line in lines[:stop]:
        is_under_label = _is_teaser(line) or (is_under_label and _is_link(line))
        if is_under_label:
            yield line
    yield from lines[stop:]


def _is_link(line: PageLine) -> bool:
    """An address that is written out is part of what the author says."""
    return (
        len(line.unlinked.strip()) <= len(line.text) / 4
        and not SENTENCE_END.search(line.unlinked)
        and "://" not in line.text
    )


def _is_teaser(line: PageLine) -> bool:
    if line.is_code or not (label := TEASER_LABEL.match(line.text)):
        return False
    has_link = len(line.unlinked) < len(line.text) and len(line.unlinked) <= label.end() + 3
    return has_link or bool(TEASER_HEADING.fullmatch(line.text))
