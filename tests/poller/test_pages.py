import time
from itertools import pairwise

import pytest

from kugiri.poller.following import PAGE_RETRY_SECONDS
from tests.support.feeds import OTHER_HOST, FeedServer, item, redirect, rss

ARTICLE = "朝から雨が降った。庭の草が伸びた。"
PAGE = f"<html><body><nav>目次</nav><article><p>{ARTICLE}</p></article></body></html>"


def headlines(*links, title="雨"):
    return rss(*(item(number, "", f"<title>{title}</title><link>{link}</link>") for number, link in enumerate(links)))


def status(code, **headers):
    return lambda request: request.answer(code, {name.replace("_", "-"): value for name, value in headers.items()})


@pytest.fixture
def texts(poll, server):
    """Polls, with --full-text, a feed whose entries have these links."""
    server.pages |= dict.fromkeys(("/1", "/2", "/3"), PAGE)

    def texts(*links, title="雨", **settings):
        server.pages["/feed"] = headlines(*links, title=title)
        return [text for _, text in reversed(poll(server.url("/feed"), full_text=True, **settings))]

    return texts


def test_each_new_entrys_page_is_fetched_once(texts, server):
    assert texts(server.url("/1")) == texts(server.url("/1"), server.url("/2")) == [ARTICLE]
    assert [len(server.requests_for(path)) for path in ("/1", "/2")] == [1, 1]


def test_a_page_is_decoded_as_a_file_is(texts, server):
    server.pages["/1"] = lambda request: request.answer(200, {"Content-Type": "text/html"}, PAGE.encode("euc_jp"))
    assert texts(server.url("/1")) == [ARTICLE]


def test_robots_txt_is_obeyed_after_a_redirect_too(texts, server):
    server.pages["/robots.txt"] = "User-agent: *\nDisallow: /\n\nUser-agent: kugiri\nDisallow: /2\n"
    server.pages["/3"] = redirect("/2")
    assert texts(*map(server.url, ("/1", "/2", "/3"))) == [ARTICLE, "雨", "雨"]
    assert [len(server.requests_for(path)) for path in ("/robots.txt", "/2")] == [1, 0]


@pytest.mark.parametrize(("robots", "host_pause"), [("", 0.1), ("User-agent: *\nCrawl-delay: 0.1", 0)])
def test_a_host_gets_a_pause_between_pages_whichever_feed_links_to_them(poll, server, robots, host_pause):
    server.pages |= {"/robots.txt": robots, "/1": PAGE, "/2": PAGE, "/3": PAGE}
    server.pages |= {"/a": headlines(server.url("/1"), server.url("/2")), "/b": headlines(server.url("/3"))}
    poll(server.url("/a"), server.url("/b"), full_text=True, host_pause=host_pause)
    times = [request.at for request in server.requests if request.path[1].isdigit()]
    assert len(times) == 3
    assert min(later - earlier for earlier, later in pairwise(times)) >= 0.099


@pytest.mark.parametrize("path", ["/1", "/robots.txt"])
def test_a_page_that_fails_for_now_follows_its_headline(texts, server, path):
    good, server.pages[path] = server.pages.get(path), status(503)
    assert (texts(server.url("/1")), texts(server.url("/1"))) == (["雨"], [])
    assert bool(server.requests_for("/1")) == (path == "/1")
    server.pages[path] = good
    assert (texts(server.url("/1")), texts(server.url("/1"))) == ([ARTICLE], [])
    assert server.requests[-1].status == 304


def test_a_page_is_given_up_after_a_day(texts, server, monkeypatch):
    server.pages["/1"] = status(500)
    texts(server.url("/1"))
    later = time.time() + PAGE_RETRY_SECONDS + 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert texts(server.url("/1")) == texts(server.url("/1")) == []
    assert (len(server.requests_for("/1")), server.requests[-1].status) == (1, 304)


def test_a_host_that_asks_for_a_rest_gets_it(texts, server):
    server.pages["/2"] = status(429, Retry_After="600")
    assert texts(server.url("/1"), server.url("/2")) == ["雨", "雨"]
    assert not server.requests_for("/1")


def test_an_edited_headline_does_not_replace_an_article_whose_page_is_down(texts, server):
    texts(server.url("/1"))
    server.pages["/1"] = status(404)
    assert texts(server.url("/1"), title="大雨") == []


@pytest.mark.parametrize(
    "page",
    [
        status(404),
        redirect("/"),
        redirect("/1"),
        lambda request: request.answer(200, {"Content-Type": "application/pdf"}, PAGE.encode()),
        "<html>" + "<div>" * 3000,
        "<html><div id='app'></div></html>",
    ],
    ids=["missing", "front page", "loop", "PDF", "too deep", "empty"],
)
def test_an_entry_without_a_usable_page_goes_out_as_the_feed_has_it(texts, server, poll, page):
    server.pages |= {"/1": page, "/": PAGE}
    assert (texts(server.url("/1")), poll.went_well) == (["雨"], True)


def test_a_page_that_several_entries_share_is_not_fetched(texts, server):
    assert texts(server.url("/1#a"), server.url("/1#b"), "mailto:a@blog.example") == ["雨"] * 3


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_link_reaches_no_other_server_on_a_private_feeds_machine(texts, server, host):
    with FeedServer() as inner:
        server.pages["/1"] = redirect(link := f"http://{host}:{inner.server_port}/1")
        assert texts(link, server.url("/1")) == ["雨", "雨"]
        assert not inner.requests


def test_a_public_feeds_link_reaches_no_private_address(poll, server, other):
    other.pages |= {"/feed": headlines(server.url("/1"), other.url("/2"), other.url("/3")), "/3": PAGE}
    other.pages["/2"] = redirect(server.url("/2"))
    sent = poll(other.url("/feed"), full_text=True, public=[OTHER_HOST])
    assert ([text for _, text in sent], server.requests) == ([ARTICLE, "雨", "雨"], [])


def test_a_public_page_cannot_send_a_private_feeds_link_back_home(texts, server, other):
    other.pages["/1"] = redirect(server.url("/1"))
    assert texts(other.url("/1"), public=[OTHER_HOST]) == ["雨"]
    assert [request.path for request in server.requests] == ["/feed"]


def test_a_feeds_password_is_not_sent_with_its_links(poll, server):
    server.pages |= {"/feed": headlines("/1").replace("https://blog.example/", "/"), "/1": PAGE}
    assert poll(server.url("/feed").replace("//", "//me:secret@"), full_text=True)[0][1] == ARTICLE
    assert ["Authorization" in request.headers for request in server.requests] == [True, False, False]
