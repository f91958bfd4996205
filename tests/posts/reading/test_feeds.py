import pytest

from kugiri.errors import InvalidPostError
from kugiri.posts.decoding import decode_text
from kugiri.posts.post import Post
from kugiri.posts.reading import Problem
from kugiri.posts.reading.feeds.rss_atom import read_rss_or_atom
from tests.support.feeds import item, rss

HTML = "<p><ruby>雨<rt>あめ</rt></ruby>。</p><h2>夜</h2><script>x()</script><p>Q&amp;A</p>"
ESCAPED = HTML.replace("&", "&amp;").replace("<", "&lt;")
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>庭日記</title><link href="https://blog.example/"/>
<entry><id>urn:entry:1</id><title type="html">雨 &amp;amp; 夜</title><link href="/1"/><summary>抜粋</summary>
<updated>2027-02-01T00:00:00Z</updated><published>2027-01-02T09:00:00+09:00</published>{}</entry></feed>"""
FEEDS = {
    "RSS 2.0": rss(
        item(
            1,
            "抜粋",
            "<title>雨 &amp; 夜</title><link>https://blog.example/1</link><category>天気</category>"
            f"<pubDate>Sat, 02 Jan 2027 09:00:00 +0900</pubDate><content:encoded>{ESCAPED}</content:encoded>",
        )
    ),
    "RSS 1.0": f"""<rdf:RDF xmlns="http://purl.org/rss/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/"
        xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><channel><title>庭日記</title></channel>
        <item rdf:about="urn:entry:1"><title>雨 &amp; 夜</title><link>https://blog.example/1</link>
        <dc:date>2027-01-02T09:00:00+09:00</dc:date><description>{ESCAPED}</description></item></rdf:RDF>""",
    "Atom": ATOM.format(f'<content type="html">{ESCAPED}</content>'),
    "Atom XHTML": ATOM.format(
        f'<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">{HTML}</div></content>'
    ),
}


def read(feed, content_type=None):
    items = read_rss_or_atom(feed if isinstance(feed, str) else decode_text(feed, content_type), "feed.xml")
    return [item if isinstance(item, Problem) else item.post for item in items]


def texts(feed, content_type=None):
    return [post.text for post in read(feed, content_type)]


@pytest.mark.parametrize("kind", FEEDS)
def test_an_entry_is_a_post(kind):
    assert read(FEEDS[kind]) == [
        Post(
            id="urn:entry:1",
            text="雨。\n\n夜\n\nQ&A",
            heading_offsets=(4,),
            title="雨 & 夜",
            url="https://blog.example/1",
            source="庭日記",
            published_at="2027-01-02T09:00:00+09:00",
        )
    ]


def test_plain_content_is_not_taken_for_markup():
    assert texts(ATOM.format("<content>&lt;b&gt;と書く\n二行目</content>")) == ["<b>と書く\n二行目"]


def test_an_entry_without_a_body_gives_its_headline():
    assert texts(rss(item(1, "<img src='a.png'>", "<title>初雪</title>"))) == ["初雪"]


def test_ids_are_distinct_and_outlast_an_edit():
    def ids(body):
        entries = ["<guid>7</guid>", "<title>雨</title>", "<title>雪</title>"]
        entries += [f"<title>{title}</title><link>https://blog.example/diary</link>" for title in "朝夜"]
        return [post.id for post in read(rss(*(f"<item>{e}<description>{body}</description></item>" for e in entries)))]

    assert ids("初稿") == ids("改稿")
    assert len(set(ids("初稿"))) == 5
    assert ids("初稿")[0] == "https://blog.example/#7"


def test_entries_with_one_title_and_link_get_an_id_each():
    entries = [f"<item><title>日記</title><link>/</link><description>{body}</description></item>" for body in "雨雪"]
    assert len({post.id for post in read(rss(*entries))}) == 2


def id_of(guid):
    return read(rss(f"<item><guid isPermaLink='false'>{guid}</guid><title>雨</title></item>"))[0].id


@pytest.mark.parametrize("guid", ["post:1", "2027-01-02T09:00:00", "http://localhost/?p=1"])
def test_an_id_that_another_site_could_have_gets_the_sites_address(guid):
    assert id_of(guid) == f"https://blog.example/#{guid}"


@pytest.mark.parametrize(
    "guid",
    [
        "https://a.example/1",
        "tag:a,2027:1",
        "yt:video:a1",
        "hatenablog://entry/1",
        "a.example:post:1",
        f"p:{'3f' * 16}",
    ],
)
def test_a_worldwide_id_is_kept_as_it_is(guid):
    assert id_of(guid) == guid


@pytest.mark.parametrize("order", [1, -1])
def test_a_photos_caption_serves_only_where_there_is_no_text(order):
    photo = "<media:title>題</media:title><media:description>写真の長い説明</media:description>"
    own = "<title>朝</title><description>雨</description>"
    feed = rss(f"<item>{''.join([own, photo][::order])}</item>", f"<item>{photo}</item>")
    feed = feed.replace("<rss ", '<rss xmlns:media="http://search.yahoo.com/mrss/" ')
    assert [(post.title, post.text) for post in read(feed)] == [("朝", "雨"), (None, "写真の長い説明")]


@pytest.mark.parametrize(
    ("label", "codec"), [("Shift_JIS", "cp932"), ("Windows-31J", "cp932"), ("EUC-JP", "euc_jis_2004")]
)
def test_old_encodings_with_a_windows_character_and_a_broken_byte(label, codec):
    feed = rss(item(1, "①雨が降る"), item(2, "抜粋% "), prolog=f'<?xml version="1.0" encoding="{label}"?>')
    assert texts(feed.encode(codec).replace(b"%", "あ".encode(codec)[:1])) == ["①雨が降る", "抜粋\ufffd"]


@pytest.mark.parametrize("served", [None, "text/xml; charset=ISO-8859-1", "text/xml; charset=Shift_JIS"])
@pytest.mark.parametrize("cut", [b"", "あ".encode()[:1]])
def test_a_wrong_label_does_not_garble_a_feed(served, cut):
    text = "朝から雨が降っていたので、一日じゅう家で本を読んでいた。"
    feed = rss(item(1, f'<meta charset="EUC-JP">{text}%'), prolog="")
    if not (cut and "Shift_JIS" in str(served)):  # damaged bytes leave only the label to go by
        assert texts(feed.encode().replace(b"%", cut), served) == [text + "\ufffd" * len(cut)]
    assert texts(rss(item(1, text)).encode("euc_jp"), served) == [text]


def test_a_feed_in_another_language_is_read_by_its_label():
    feed = rss(
        "<item><description>Café: it’s déjà vu</description></item>",
        prolog='<?xml version="1.0" encoding="ISO-8859-1"?>',
    )
    assert texts(feed.replace("庭日記", "Blog").encode("cp1252")) == ["Café: it’s déjà vu"]


@pytest.mark.parametrize(
    ("description", "text"),
    [
        ("雨 & 雪&nbsp;<br>霰", "雨 & 雪\n霰"),
        ("雨&#55357;&#56832;&#55357;", "雨😀\ufffd"),
        ("雨&#0;&#99999999999;&#x110000;", "雨\ufffd\ufffd\ufffd"),
    ],
)
def test_ill_formed_xml_costs_no_entry(description, text):
    assert texts("\n" + rss(f"<item><description>{description}</description></item>", item(2, "次"))) == [text, "次"]


@pytest.mark.parametrize("stray", ["<title_detail>x</title_detail>", "<content src='x'/>"])
def test_a_stray_element_costs_no_entry(stray):
    assert texts(rss(item(1, "雨"), item(2, "雪", stray))) == ["雨", "雪"]


def test_a_cut_feed_gives_its_whole_entries_and_says_so():
    feed = rss(item(1, "雨"), item(2, "雪が降る"))
    post, problem = read(feed[: feed.index("が降る")])
    assert (post.text, problem.cause) == ("雨", "the feed is cut short")


def test_an_entry_past_a_limit_costs_only_itself():
    problem, post = read(rss(item(1, "<div>" * 3000), item(2, "雪")))
    assert problem.cause.startswith("entry 1: the markup is nested too deeply")
    assert post.text == "雪"


def with_entities(declarations, body):
    return rss(f"<item><description>{body}</description></item>", prolog=f"<!DOCTYPE rss [\n{declarations}\n]>")


def test_a_plain_entity_is_filled_in():
    assert texts(with_entities('<!ENTITY me "庭師">', "&me;です")) == ["庭師です"]


LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("feed", "cause"),
    [
        (with_entities(LAUGHS, "&e9;"), "nested or external"),
        (with_entities('<!ENTITY e SYSTEM "notes.txt">', "&e;"), "nested or external"),
        (with_entities(f'<!ENTITY e "{"a" * 50_000}">', "&e;" * 50_000), "expansion"),
        (rss("<item " + " ".join(f'a{n}="1"' for n in range(1001)) + "/>"), "1,000 attributes"),
        (rss("<a/>" * 500_000), "500,000 tags"),
        (rss("&" * 2_000_001), "2,000,000 ampersands"),
        ("<html><body>雨</body></html>", "not an RSS, Atom or JSON feed"),
        ("", "not an RSS, Atom or JSON feed"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_refusals(feed, cause):
    with pytest.raises(InvalidPostError, match=cause):
        read(feed)
