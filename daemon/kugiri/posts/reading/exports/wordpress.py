"""A WordPress export (WXR), which note and other services write too."""

from collections.abc import Iterable, Iterator

from kugiri.posts.dates import iso_date
from kugiri.posts.markup.html import read_fragment, read_stored_body
from kugiri.posts.reading.exports.xml_entries import Children, xml_entries
from kugiri.posts.reading.feeds.entries import Entry, Listing, one_line, read_entries
from kugiri.posts.reading.records import Item, LeftOut

TYPE_NAMES = {"nav_menu_item": "menu item"}
STATUS_NAMES = {"future": "scheduled", "trash": "trashed", "auto-draft": "draft", "": "without a status"}


def read_wordpress(lines: Iterable[str], name: str) -> Iterator[Item | Entry]:
    return read_entries(xml_entries(lines, "item"), lambda found: _read(*found, name), name)


def _read(item: Children, blog: Children, file: str) -> Listing | LeftOut:
    # A plug-in's own type may be a form's settings or what a visitor sent through it, and is "published" too.
    if (kind := item.text("wp:post_type") or "post") not in ("post", "page"):
        return LeftOut(TYPE_NAMES.get(kind, kind))
    if (status := item.text("wp:status")) != "publish":
        return LeftOut(STATUS_NAMES.get(status, status))
    if item.text("wp:post_password"):
        return LeftOut("password-protected")
    body = item.text("content:encoded")
    return Listing(
        guid=item.text("guid"),
        link=item.text("link"),
        title=one_line(read_fragment(item.text("title")).text),
        body=read_stored_body(body, keeps_lines="<!-- wp:" not in body),  # the classic editor stores no <p>
        published_at=iso_date(item.text("pubDate")) or iso_date(item.text("wp:post_date")),
        site=blog.text("link") or file,
        source=one_line(read_fragment(blog.text("title")).text),
        categories=[each.text for each in item["category"] if each.attributes.get("domain") == "category"],
    )
