import asyncio
import gzip
import ssl
import time
from email.utils import formatdate

import pytest
import trustme
from yarl import URL

from kugiri.demo.embedded.processes import free_port
from kugiri.errors import KugiriError
from kugiri.poller.addresses import AddressGuard, is_public
from kugiri.poller.fetching import FetchError, Validators, fetch
from kugiri.posts.limits import MAX_FEED_BYTES
from tests.support.feeds import OTHER_HOST, FeedServer, drip, redirect


def get(url, known=None, seconds=20, public=()):
    return asyncio.run(fetch(URL(url), known or Validators(), seconds, AddressGuard(public.__contains__)))[0]


def test_requests_are_honest_and_conditional(server):
    first = get(server.url("/feed"))
    assert first.body == "雨".encode()
    assert get(server.url("/feed"), first.validators).body is None
    assert server.requests[1].headers["If-Modified-Since"] == "Sat, 02 Jan 2027 00:00:00 GMT"
    assert server.requests[0].headers["User-Agent"].startswith("kugiri/")


def test_a_private_feed_may_redirect_within_its_own_address(server):
    server.pages["/old"] = redirect("/feed")
    assert get(server.url("/old")).body == "雨".encode()


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
@pytest.mark.parametrize("public", [[OTHER_HOST], []])
def test_a_redirect_to_another_private_address_is_refused(server, other, host, public):
    other.pages["/feed"] = redirect(f"http://{host}:{server.server_port}/feed")
    with pytest.raises(FetchError, match="private address"):
        get(other.url("/feed"), public=public)
    assert not server.requests


def test_a_public_server_cannot_send_a_private_feed_back_home(server, other):
    server.pages["/old"], other.pages["/hop"] = redirect(other.url("/hop")), redirect(server.url("/feed"))
    with pytest.raises(FetchError, match="private address"):
        get(server.url("/old"), public=[OTHER_HOST])
    assert [request.path for request in other.requests + server.requests] == ["/hop", "/old"]


def test_a_public_redirect_is_followed_without_the_password(server, other):
    other.pages["/old"] = redirect(server.url("/feed"))
    assert get(other.url("/old").replace("//", "//me:secret@"), public=[OTHER_HOST, "127.0.0.1"])
    assert "Authorization" in other.requests[0].headers
    assert "Authorization" not in server.requests[0].headers


def test_which_addresses_are_public():
    private = "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 224.0.0.1 ::1 :: fe80::1%lo"
    private += " fd00::1 fec0::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::"
    assert not any(map(is_public, private.split()))
    assert all(map(is_public, ["93.184.215.14", "2400:4000::1", "64:ff9b::5db8:d70e"]))


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (None, "HTTP status 404"),
        (redirect("file:///feed.xml"), "not HTTP or HTTPS"),
        (redirect("/bad?token=secret"), "more than 5 redirects"),
        (lambda request: request.wfile.write(b"nonsense\r\n\r\n"), "broke off"),
        (lambda request: request.answer(200, {"Content-Length": "99"}, b"cut"), "broke off"),
        (lambda request: request.answer(200, body=b" " * (MAX_FEED_BYTES + 1)), "16 MiB"),
        (lambda r: r.answer(200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 2 * MAX_FEED_BYTES)), "16 MiB"),
    ],
)
def test_failures_name_their_cause_and_not_the_url(server, page, cause):
    server.pages["/bad?token=secret"] = page
    with pytest.raises(KugiriError, match=cause) as failure:
        get(server.url("/bad?token=secret"))
    assert "secret" not in str(failure.value)


def test_the_time_limit_covers_a_body_that_keeps_coming(server):
    server.pages["/slow"] = drip
    with pytest.raises(FetchError, match="no complete answer"):
        get(server.url("/slow"), seconds=0.3)


def test_a_dead_server():
    with pytest.raises(FetchError, match="refused"):
        get(f"http://127.0.0.1:{free_port()}/")


def test_an_untrusted_certificate_is_refused():
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with FeedServer(tls=context) as server, pytest.raises(FetchError, match="certificate is not trusted"):
        get(server.url("/feed").replace("http", "https"))


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        (lambda: "600", 600),
        (lambda: formatdate(time.time() + 600, usegmt=True), 600),
        (lambda: "1 Jan 99999999 0:0 GMT", 0),
    ],
)
def test_retry_after(server, header, seconds):
    server.pages["/busy"] = lambda request: request.answer(429, {"Retry-After": header()})
    with pytest.raises(FetchError, match="429") as failure:
        get(server.url("/busy"))
    assert failure.value.retry_after == pytest.approx(seconds, abs=30)
