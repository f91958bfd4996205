import asyncio
import base64
import gzip
import json
import time
from urllib.parse import parse_qs, urlsplit

import pytest

from kugiri import Segmenter
from kugiri.errors import OptionError
from kugiri.methods.related import searxng, web
from tests.support.feeds import FeedServer, drip, redirect
from tests.support.topics import BASEBALL, CURRY, HARBOUR_WORDS, ORCHESTRA_WORDS, UNREPEATED, cut_sentences, joined

TWO = joined(CURRY, BASEBALL)["text"]

pytestmark = pytest.mark.slow


def parameters(request):
    return {name: value for name, (value,) in parse_qs(urlsplit(request.path).query).items()}


def results(request):
    words = HARBOUR_WORDS if parameters(request)["q"] in HARBOUR_WORDS else ORCHESTRA_WORDS
    found = [{"title": words[0], "content": "と".join(words), "url": "https://page.example/"}, {"content": None}]
    request.answer(200, body=json.dumps({"results": found, "unresponsive_engines": [["one", "timeout"]]}).encode())


def answer(*response):
    return lambda request: request.answer(*response)


class EveryPath:
    def __init__(self, page):
        self.get = lambda _: page


@pytest.fixture
def server():
    with FeedServer() as server:
        server.pages = EveryPath(results)
        yield server
    web._server.cache_clear()  # the next server may get this port


def segmenter(server, settings="rate=1000&wait=60", path=""):
    url = server.url(path).replace("//", "//me:hunter2@")
    return Segmenter(method="threshold", related=f"{url}#{settings}")


@pytest.mark.parametrize(("path", "asked"), [("", "/search"), ("/sx/", "/sx/search"), ("/search?engines=a", "/search")])
def test_results_become_related_words(server, path, asked):
    event = segmenter(server, path=path).segment(UNREPEATED)
    assert (cut_sentences(event), "warnings" in event.to_dict()) == ([6], False)
    assert {parameters(request)["q"] for request in server.requests} == {*HARBOUR_WORDS, *ORCHESTRA_WORDS}
    request = server.requests[0]
    assert urlsplit(request.path).path == asked
    assert parameters(request).items() >= {"format": "json", "language": "ja"}.items()
    assert ("engines" in parameters(request)) == ("engines" in path)
    assert request.headers["Authorization"] == "Basic " + base64.b64encode(b"me:hunter2").decode()


def test_answers_are_cached_up_to_a_bound(server, monkeypatch):
    monkeypatch.setattr(web, "CACHED_QUERIES", 12)
    one = segmenter(server)
    for text, requests in [(UNREPEATED * 2, 12), (UNREPEATED, 12), ("猫だ。", 13), (UNREPEATED, 14)]:
        one.segment(text)
        assert len(server.requests) == requests


def test_the_rate_holds_across_segmenters(server):
    first, second = (segmenter(server, "rate=20&wait=60") for _ in range(2))
    start = time.monotonic()
    first.segment(UNREPEATED), second.segment(UNREPEATED)
    assert len(server.requests) == 24
    assert time.monotonic() - start >= 23 / 20


def test_one_wait_covers_all_the_posts_at_hand(server):
    events = list(segmenter(server, "rate=0.01&wait=2").segment_many([UNREPEATED, TWO]))
    assert len(server.requests) == 1
    assert [event.warnings for event in events] == [
        [f"{count} sentences had only their own words: the web search ran out of time"]
        for count in ("11 of 12", "10 of 10")
    ]


BAD_ANSWERS = {
    "empty": (answer(200, {}, b'{"results": []}'), "found nothing"),
    "blocked": (answer(200, {}, b'{"results": [], "unresponsive_engines": [["a", "CAPTCHA"]]}'), "engines did not"),
    "no body": (answer(200), "not SearXNG's JSON"),
    "html": (answer(200, {}, b"<p>hunter2"), "not SearXNG's JSON"),
    "wrong shape": (answer(200, {}, b'{"results": [7]}'), "not SearXNG's JSON"),
    "bad bytes": (answer(200, {}, b'{"results": [{"title": "\xff"}]}'), "not SearXNG's JSON"),
    "deep": (answer(200, {}, b'{"x":' + b"[" * 100_000), "not SearXNG's JSON"),
    "huge": (answer(200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 3_000_000)), "larger than"),
    "json off": (answer(403), "search.formats"),
    "too many": (answer(429, {"Retry-After": "soon"}), "status 429"),
    "broken": (answer(500), "status 500"),
    "moved": (redirect("/elsewhere"), "status 302"),
    "hangs up": (lambda request: None, "connection to the search server failed"),
}


@pytest.mark.parametrize(("page", "cause"), BAD_ANSWERS.values(), ids=BAD_ANSWERS)
def test_a_bad_answer_falls_back_on_the_sentences_own_words(server, page, cause):
    server.pages = EveryPath(page)
    event = segmenter(server).segment(TWO)
    assert cut_sentences(event) == [5]
    (warning,) = event.warnings
    assert warning.startswith("10 of 10 sentences had only their own words")
    assert cause in warning
    assert b"hunter2" not in event.to_json()
    assert all(request.path.startswith("/search?") for request in server.requests)


@pytest.mark.parametrize(
    ("page", "settings"), [(answer(429), "wait=60"), (answer(500), "wait=60"), (drip, "wait=1&rate=1000")]
)
def test_a_failing_server_is_left_alone_and_tried_again_later(server, monkeypatch, page, settings):
    server.pages = EveryPath(page)
    one = segmenter(server, settings)
    event = one.segment(TWO)
    assert (cut_sentences(event), len(event.warnings)) == ([5], 1)
    server.pages = EveryPath(results)
    assert one.segment(UNREPEATED).warnings[0].startswith("12 of 12")
    assert not any(parameters(request)["q"] in HARBOUR_WORDS for request in server.requests)

    monotonic = time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: monotonic() + searxng.REST_SECONDS)
    one.segment(UNREPEATED)
    assert any(parameters(request)["q"] in HARBOUR_WORDS for request in server.requests)


def test_works_inside_an_event_loop(server):
    async def segment():
        return segmenter(server).segment(UNREPEATED)

    assert cut_sentences(asyncio.run(segment())) == [6]


def test_no_word_is_read_as_search_syntax():
    assert web._query(("!!g", "Yahoo!", ":en", "猫")) == "g Yahoo en 猫"


@pytest.mark.parametrize(
    "url",
    [
        "ftp://me:hunter2@127.0.0.1",
        "me:hunter2@127.0.0.1",
        "http://me:hunter2@127.0.0.1:port",
        "http://me:hunter2@",
        "http://me:hunter2@127.0.0.1#rate=0",
        "http://me:hunter2@127.0.0.1#speed=1",
        "http://me:hunter2@127.0.0.1#wait=nan",
    ],
)
def test_a_bad_url_is_refused_without_being_quoted(url):
    with pytest.raises(OptionError) as error:
        Segmenter(method="threshold", related=url)
    assert "hunter2" not in str(error.value)


def test_the_worker_goes_on_while_the_server_never_answers(server, rig):
    server.pages = EveryPath(drip)
    related = server.url("#wait=1").replace("//", "//me:hunter2@")
    rig.send(posts := [{"id": "two", "text": TWO}])
    worker = rig.start_worker("--method", "threshold", "--related", related)
    (event,) = rig.wait_for_events(posts)
    assert [boundary["sentence"] for boundary in event["boundaries"]] == [5]
    assert "did not answer in time" in event["warnings"][0]
    assert "hunter2" not in worker.log
