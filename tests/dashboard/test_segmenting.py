import asyncio
import contextlib
import http.client
import json
import threading

import pytest
from aiohttp.test_utils import TestClient, TestServer

from kugiri import History, Segmenter
from kugiri.dashboard.app import make_app
from kugiri.dashboard.follower import Follower
from kugiri.dashboard.recorder import Recorder
from kugiri.dashboard.segmenting import MAX_WAITING_REQUESTS, Segmenting
from kugiri.options import CHOICES, Options
from kugiri.posts.limits import MAX_MESSAGE_BYTES, MAX_POST_CHARS

DINNER = "夕飯に肉じゃがを作った🍲。じゃがいもと玉ねぎを鍋で煮込む。醤油と砂糖で味を付けた。ご飯によく合う料理だ。"
BASEBALL = "野球の試合を球場で見た。先発の投手が三振を奪った。九回に打者が本塁打を放った。チームは逆転で勝った。"
POST = {"id": 7, "text": DINNER + BASEBALL, "meta": {"blog": 1}}
NOVEL = "夕飯にモグリャンコを作った。モグリャンコは野菜を鍋で煮込む料理だ。醤油でモグリャンコに味を付ける。"


def test_it_gives_the_event_that_the_library_gives(shared_dashboard):
    status, event, _ = shared_dashboard.request("/segment", POST)
    expected = Segmenter(teach=False).segment(POST).to_dict()
    assert status == 200
    assert event | {"processed_at": None} == expected | {"processed_at": None}


@pytest.mark.parametrize("method", CHOICES["method"])
def test_any_method_can_be_asked_for(shared_dashboard, method):
    event = shared_dashboard.request(f"/segment?method={method}&segments=2", POST)[1]
    assert (event["method"], len(event["segments"])) == (method, 2)
    assert "".join(segment["text"] for segment in event["segments"]) == POST["text"]


def test_options_apply_to_their_request_alone(shared_dashboard):
    lean = shared_dashboard.request("/segment?segment-text=false&segment_vectors=1", POST)[1]["segments"][0]
    usual = shared_dashboard.request("/segment", POST)[1]["segments"][0]
    assert {*lean} - {*usual} == {"vector"} and {*usual} - {*lean} == {"text"}


def test_it_reads_the_shared_base_and_never_teaches_it(new_dashboard, redis_server):
    dashboard = new_dashboard(redis_url=redis_server.url).start()
    for _ in range(2):
        assert "モグリャンコ" in dashboard.request("/segment", {"text": NOVEL})[1]["new_words"]
    assert redis_server.client.dbsize() == 0

    taught = Segmenter(redis=redis_server.url).segment(NOVEL)
    dashboard.publish(taught)
    learned = dashboard.answer_when("status", lambda status: status["learned"]["value"])["learned"]["value"]
    assert len(next(each["near"] for each in learned if each["word"] == "モグリャンコ")) == 4
    assert "モグリャンコ" not in dashboard.request("/segment", {"text": NOVEL})[1]["new_words"]

    redis_server.kill()
    status, answer, _ = dashboard.request("/segment", {"text": "ズンドコベロンチョを見た。"})
    assert status == 503 and "Redis" in answer["error"]


@pytest.mark.parametrize(
    ("query", "body", "status", "cause"),
    [
        ("", b"", 400, "JSON"),
        ("", b'{"text": ', 400, "JSON"),
        ("", b"[]", 400, "object"),
        ("", {"title": "題"}, 400, "`text`"),
        ("", {"text": 7}, 400, "string"),
        ("", {"text": "a" * (MAX_POST_CHARS + 1)}, 413, "500,000"),
        ("?method=best", POST, 400, "variation"),
        ("?segments=0", POST, 400, "1 or more"),
        ("?segments=two", POST, 400, "whole number"),
        ("?segment_text=perhaps", POST, 400, "true or false"),
        ("?model=elsewhere", POST, 400, "'model' is no option"),
        ("?related=elsewhere", POST, 400, "'related' is no option"),
        ("?redis=elsewhere", POST, 400, "'redis' is no option"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_request_is_refused_with_its_cause(shared_dashboard, query, body, status, cause):
    given, answer, _ = shared_dashboard.request(f"/segment{query}", body)
    assert given == status and cause in answer["error"]


def test_too_large_a_body_is_refused_before_it_is_sent(shared_dashboard):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", shared_dashboard.port, timeout=20)) as connection:
        connection.request("POST", "/segment", headers={"Content-Length": str(MAX_MESSAGE_BYTES + 1)})
        response = connection.getresponse()
        assert (response.status, json.load(response)["reason"]) == (413, "too_large")


def test_too_large_a_body_is_refused_when_it_gives_no_length(shared_dashboard):
    status, answer, _ = shared_dashboard.request("/segment", iter([b" " * (MAX_MESSAGE_BYTES + 1)]))
    assert (status, answer["reason"]) == (413, "too_large")


def test_while_the_segmenter_is_busy_pages_are_served_and_the_queue_is_bounded(monkeypatch):
    release, segment = threading.Event(), Segmenter.segment
    monkeypatch.setattr(Segmenter, "segment", lambda *arguments: release.wait(60) and segment(*arguments))

    async def overload(segmenting):
        recorder = Recorder(History(), "segments")
        app = make_app(recorder, Follower(None, recorder, None), {}, segmenting, None)
        async with TestClient(TestServer(app)) as client:
            calls = [asyncio.ensure_future(client.post("/segment", json=POST)) for _ in range(MAX_WAITING_REQUESTS + 1)]
            (refused,), waiting = await asyncio.wait(calls, return_when=asyncio.FIRST_COMPLETED)
            assert (refused.result().status, refused.result().headers["Retry-After"]) == (429, "1")
            assert (await client.get("/api/status")).status == 200
            assert not any(call.done() for call in waiting)
            release.set()
            assert {response.status for response in await asyncio.gather(*waiting)} == {200}
            assert (await client.post("/segment", json=POST)).status == 200

    with contextlib.closing(Segmenting(Options())) as segmenting:
        asyncio.run(overload(segmenting))
