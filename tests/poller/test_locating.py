import json
import time

import pytest

from kugiri.poller.following import GONE_SECONDS
from tests.support.exports import wordpress, wordpress_item
from tests.support.feeds import OTHER_HOST, FeedServer, item, redirect, rss

RAIN = [("urn:entry:1", "雨")]


@pytest.fixture(autouse=True)
def _feed(server):
    server.pages["/feed"] = rss(item(1, "雨"))


def asked(server):
    paths = [request.path for request in server.requests]
    server.requests.clear()
    return paths


def page(*links):
    return "<!DOCTYPE html><html><head>" + "".join(links) + "</head><body>雨。</body></html>"


def advert(href, title=""):
    return f'<link rel="alternate" type="application/rss+xml" title="{title}" href="{href}">'


@pytest.mark.parametrize(("status", "later"), [(301, ["/feed"]), (308, ["/feed"]), (302, ["/old", "/feed"])])
def test_only_a_permanent_move_is_remembered(poll, server, status, later):
    server.pages["/old"] = redirect("/feed", status)
    url = server.url("/old").replace("//", "//me:secret@")
    assert (poll(url), asked(server)) == (RAIN, ["/old", "/feed"])
    assert poll(url) == []
    assert (server.requests[-1].status, "Authorization" in server.requests[-1].headers) == (304, True)
    assert asked(server) == later
    assert b"secret" not in poll.path.read_bytes()


def test_a_move_to_what_is_no_feed_or_is_undone_is_not_kept(poll, server):
    server.pages |= {"/old": redirect("/parked", 301), "/parked": "売出中"}
    assert poll(server.url("/old")) == []
    server.pages["/old"] = redirect("/feed", 301)
    assert poll(server.url("/old")) == RAIN
    server.pages |= {"/old": rss(item(2, "雪")), "/feed": None}
    assert poll(server.url("/old")) == [("urn:entry:2", "雪")]


def test_a_remembered_location_is_still_a_strangers_choice(poll, server, other):
    other.pages["/old"] = redirect(server.url("/feed"), 301)
    assert poll(other.url("/old"), public=[OTHER_HOST, "127.0.0.1"]) == RAIN
    asked(server)
    poll(other.url("/old"), public=[OTHER_HOST])  # its name now resolves to a private address
    assert (poll.went_well, asked(server)) == (False, [])


def test_a_feed_that_is_gone_is_left_alone_for_a_week(poll, server, monkeypatch):
    feed, server.pages["/feed"] = server.pages["/feed"], lambda request: request.answer(410)
    poll(server.url("/feed"))
    server.pages["/feed"] = feed
    assert (poll(server.url("/feed")), poll.went_well, asked(server)) == ([], False, ["/feed"])
    later = time.time() + GONE_SECONDS + 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert poll(server.url("/feed")) == RAIN


def test_for_how_long_a_feed_has_failed_outlasts_a_restart(poll, server, monkeypatch):
    def failing_seconds():
        poll(url := server.url("/new"))
        return poll.metrics.registry.get_sample_value(
            "kugiri_poller_feed_failing_seconds", {"feed": url, "number": "1"}
        )

    failing_seconds()
    later = time.time() + 5000
    monkeypatch.setattr(time, "time", lambda: later)
    assert failing_seconds() >= 5000
    server.pages["/new"] = rss()
    assert failing_seconds() == 0


def test_a_page_leads_to_the_feed_that_it_advertises(poll, server):
    server.pages["/blog/"] = page('<base href="/">', advert("/talk", "コメントフィード"), advert("feed"))
    assert (poll(server.url("/blog/")), asked(server)) == (RAIN, ["/blog/", "/feed"])
    assert (poll(server.url("/blog/")), asked(server)) == ([], ["/feed"])


def test_a_page_cannot_advertise_another_private_server(poll, server, caplog):
    with FeedServer() as site:
        site.pages["/"] = page(advert(server.url("/feed")))
        assert (poll(site.url("/")), asked(server)) == ([], [])
    assert "private address" in caplog.records[-1].cause


def test_a_page_in_a_feeds_place_or_without_a_feed_is_a_failure(poll, server, caplog):
    server.pages |= {"/weather": rss(), "/plain": page()}
    poll(server.url("/weather"))
    server.pages["/weather"] = page(advert("/feed"))
    assert poll(server.url("/weather"), server.url("/plain")) == []
    assert sorted(record.cause for record in caplog.records) == [
        "a web page that advertises no feed",
        "a web page, and no longer a feed",
    ]


@pytest.mark.parametrize(
    "feed",
    [
        json.dumps({"version": "https://jsonfeed.org/version/1", "items": [{"id": "1", "content_text": "雨"}]}),
        wordpress(wordpress_item(1, "雨"), wordpress_item(2, "雪", "draft")),
        "<br /><b>Warning</b>: a notice\n" + rss(item(1, "雨")),
    ],
    ids=["JSON Feed", "export", "after a warning"],
)
def test_other_things_that_a_server_gives_as_a_feed(poll, server, feed):
    server.pages["/feed"] = feed
    assert [text for _, text in poll(server.url("/feed"))] == ["雨"]
