from xml.etree import ElementTree

import pytest

from kugiri.posts.post import Post
from tests.support.exports import blogger, blogger_entry, movable_type_entry, thread_line, wordpress, wordpress_item

SECRET = "転職を考えている。"


def test_wordpress_gives_its_published_posts_and_pages(read, notices):
    comment = f"<wp:comment><wp:comment_content>{SECRET}</wp:comment_content><wp:status>draft</wp:status></wp:comment>"
    export = wordpress(
        wordpress_item(
            1, "<h2>朝</h2>\n雨\n\n[gallery]雪", extra=f'<category domain="category">天気</category>{comment}'
        ),
        wordpress_item(2, "<!-- wp:paragraph -->\n<p>庭の\n紹介</p>", kind="page", extra="<wp:post_password/>"),
        *(
            wordpress_item(3, SECRET, status)
            for status in ("draft", "draft", "private", "trash", "future", "pending", "")
        ),
        *(wordpress_item(4, SECRET, kind=kind) for kind in ("attachment", "nav_menu_item", "contact_form")),
        wordpress_item(5, SECRET, extra="<wp:post_password><![CDATA[0]]></wp:post_password>"),
    )
    post, page = (record.post for record in read("export.xml", export))
    assert post == Post(
        id="https://blog.example/?a=b&p=1",
        text="朝\n\n雨\n\n雪",
        heading_offsets=(0,),
        title="記事1",
        url="https://blog.example/1",
        source="庭日記",
        published_at="2027-01-02T00:00:00+00:00",
        meta={"category": ["天気"]},
    )
    assert page.text == "庭の紹介"
    assert notices == [
        "export.xml: left out 11 (draft: 2, private: 1, trashed: 1, scheduled: 1, pending: 1, without a status: 1, "
        "attachment: 1, menu item: 1, contact_form: 1, password-protected: 1)"
    ]


def test_what_wordpress_writes_against_the_rules_of_xml_costs_nothing(read):
    export = "\n " + wordpress(
        wordpress_item(1, "雨\x0b&nbsp;&amp;雪", extra="<atom:link/>").replace("記事1", "Q&A&hellip;&#11;")
    )
    (record,) = read("export.xml", export)
    assert (record.post.title[:4], record.post.text) == ("Q&A…", "雨 &雪")


@pytest.mark.parametrize("name", ["export.xml", "export.txt", "-"])
@pytest.mark.parametrize(
    "change",
    [
        lambda export: "<br />\n<b>Warning</b>: out of memory\n" + export,
        lambda export: ElementTree.tostring(ElementTree.fromstring(export), "unicode"),
        lambda export: export.replace("<wp:wxr_version>1.2</wp:wxr_version>", ""),
    ],
    ids=["after a warning", "other prefixes", "no version"],
)
def test_an_untidy_export_is_still_known_for_one(read, name, change):
    export = change(wordpress(wordpress_item(1, "雨"), wordpress_item(2, SECRET, "draft")))
    assert [record.post.text for record in read(name, export)] == ["雨"]


def test_a_feed_that_only_declares_the_namespace_is_a_feed(read):
    feed = wordpress("<item><title>雨</title></item>").replace("<wp:wxr_version>1.2</wp:wxr_version>", "")
    assert [record.post.text for record in read("a.xml", feed)] == ["雨"]


def test_an_export_expands_no_entity(read, tmp_path):
    (tmp_path / "notes.txt").write_text(SECRET)
    doctype = '<!DOCTYPE rss [<!ENTITY a SYSTEM "notes.txt"><!ENTITY b "雪">]>\n<rss '
    (record,) = read("a.xml", wordpress(wordpress_item(1, "雨")).replace("<rss ", doctype).replace("記事1", "&a;&b;"))
    assert record.post.title == "&a;&b;"


def test_an_export_that_is_cut_anywhere_gives_no_protected_post(read):
    protected = wordpress_item(2, SECRET, extra="<wp:post_password>p</wp:post_password>")
    export = wordpress(wordpress_item(1, "雨"), protected)
    for stop in range(export.index(protected), len(export) - 8, 7):
        problem, record = read("export.xml", export[:stop])
        assert ("cut short" in problem.cause, record.post.text) == (True, "雨")


def test_an_entry_is_named_by_its_place_in_the_file(read):
    export = (
        movable_type_entry(1, SECRET, "STATUS: Draft\n") + "TITLE: " + "長" * 9 + "\n-----\nBODY:\n-----\n--------\n"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("kugiri.posts.post.MAX_POST_CHARS", 8)  # its headline is its text
        (problem,) = read("a.txt", export)
    assert problem.cause.startswith("entry 2: the text is too large")


def test_an_export_may_be_larger_than_a_feed(read):
    export = wordpress(*[wordpress_item(1, "x" * 99_999 + "\n", kind="attachment")] * 180, wordpress_item(2, "雨"))
    assert [record.post.text for record in read("export.xml", export)] == ["雨"]


DRAFT = "<app:control xmlns:app='http://purl.org/atom/app#'><app:draft>yes</app:draft></app:control>"
BLOGGER = {
    "backup": blogger(
        *(blogger_entry(0, SECRET, kind) for kind in ("template", "settings", "comment")),
        blogger_entry(2, SECRET, extra=DRAFT),
        blogger_entry(1, "雨<br>雪"),
    ),
    "takeout": blogger(
        *(
            blogger_entry(
                1, body, None, f"<blogger:type>{kind}</blogger:type><blogger:status>{status}</blogger:status>"
            )
            for body, kind, status in [
                (SECRET, "COMMENT", "LIVE"),
                *((SECRET, "POST", status) for status in ("DRAFT", "SOFT_TRASHED", "SCHEDULED")),
                ("雨<br>雪", "POST", "LIVE"),
            ]
        ),
        takeout=True,
    ),
}


@pytest.mark.parametrize("kind", BLOGGER)
def test_blogger_gives_its_published_posts(read, notices, kind):
    (record,) = read("feed.atom", BLOGGER[kind])
    assert record.post == Post(
        id="tag:blogger.com,1999:blog-1.post-1",
        text="雨\n雪",
        title="記事1",
        url="https://blog.example/1",
        source="庭日記",
        published_at="2027-01-02T09:00:00+09:00",
    )
    assert notices[0].startswith("feed.atom: left out 4 (")


def test_movable_type_gives_its_published_bodies(read, notices):
    sections = (
        f"EXTENDED BODY:\n雪\n-----\nEXCERPT:\n抜粋\n-----\nCOMMENT:\nAUTHOR: 客\nEMAIL: a@b.example\n{SECRET}\n-----\n"
    )
    export = movable_type_entry(1, "雨\n-----\n霧\n--------\n虹", "CATEGORY: 天気\nCONVERT BREAKS: 1\n", sections)
    export += movable_type_entry(2, SECRET, "STATUS: Draft\n") + "\n"
    export += movable_type_entry(3, "# 夜\n**星**", "STATUS: publish\nCONVERT BREAKS: markdown\n")
    first, second = (record.post for record in read("blog.txt", export))
    assert (first.text, second.text) == ("雨\n-----\n霧\n--------\n虹\n\n雪", "夜\n\n星")
    assert (first.title, first.published_at, first.meta) == ("記事1", "2027-01-02T21:05:00", {"category": ["天気"]})
    assert notices == ["blog.txt: left out 1 (draft: 1)"]


def test_a_movable_type_id_outlasts_an_edit_and_a_new_file_name(read):
    ids = [record.post.id for record in read("a.txt", movable_type_entry(1, "雨") + movable_type_entry(2, "雨"))]
    assert ids[0] == read("b.txt", movable_type_entry(1, "小雨"))[0].post.id != ids[1]


def test_a_thread_is_one_post_without_names_or_ids(read):
    thread = thread_line("傘を買った。 <br>  <br> 青い傘だ。", "傘の話")
    thread += "あぼーん<>あぼーん<>あぼーん<>あぼーん<>\n"
    thread += thread_line('<a href="../1">&gt;&gt;1</a> <br> ID:Ab3dEf9h0 いいね。')
    thread += "１００１<><>Over 1000 Thread<> このスレッドは終わりです。 <>\n"
    (record,) = read("1.dat", thread.encode("cp932"))
    text = "傘を買った。\n青い傘だ。\n\n>>1\nいいね。"
    assert record.post == Post(id="1.dat", text=text, title="傘の話", published_at="2027-01-02T09:05:00")


def test_a_thread_with_numbered_lines(read):
    (record,) = read("1.dat", "1<>名無し<>sage<>2027/01/02(土) 09:05:00<>雨。<>傘の話<>Ab3dEf9h\n")
    assert (record.post.text, record.post.title) == ("雨。", "傘の話")


def test_a_broken_character_does_not_cost_the_thread(read):
    (record,) = read("1.dat", thread_line("雨が降る%").encode("cp932").replace(b"%", b"\x82"))
    assert record.post.text == "雨が降る\ufffd"
