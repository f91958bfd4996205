"""`kugiri watch` on a real broker."""

import http.server
import json
import signal
import subprocess
import threading

import pytest

from kugiri.demo.embedded.processes import LOOPBACK
from kugiri.kafka.messages import Outgoing
from tests.support.dashboard import BASEBALL, Topics, make_event, run_beside
from tests.support.rig import KUGIRI
from tests.support.stories import TYPHOON
from tests.support.waiting import PATIENCE, wait_until


def typhoon(name):
    return make_event(name, BASEBALL, (TYPHOON[0], ["台風"]))


@pytest.fixture
def topics(broker):
    return Topics(broker).create_topics()


def command(topics, *arguments):
    return [*KUGIRI, "watch", *arguments, "--broker", topics.kafka.broker, "--output-topic", topics.topic]


def watch_once(topics, *arguments):
    result = subprocess.run(command(topics, *arguments, "--once", "--json"), capture_output=True, timeout=PATIENCE)
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture
def webhook():
    """It answers with its `status`, and keeps the bodies that it `accepted` and `refused`."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body, status = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), server.status
            (server.accepted if status == 200 else server.refused).append(body)
            self.send_response(status)
            self.end_headers()

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer((LOOPBACK, 0), Handler) as server:
        server.status, server.accepted, server.refused = 200, [], []
        server.url = f"http://{LOOPBACK}:{server.server_port}/services/SECRET"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_it_resumes_where_it_stopped_and_another_watch_sees_everything(topics):
    topics.publish(typhoon("a"), typhoon("a"), make_event("b"), typhoon("deleted"))
    topics.send(Outgoing(topics.topic, b"junk", b"{"), Outgoing(topics.topic, b"deleted", None))
    [match] = watch_once(topics, "台風")
    assert (match["post_id"], match["text"], match["start"]) == ("a", TYPHOON[0], len(BASEBALL[0]))
    topics.publish(typhoon("c"))
    assert [match["post_id"] for match in watch_once(topics, "台風")] == ["c"]
    assert {match["post_id"] for match in watch_once(topics, "暴風")} == {"a", "c"}


def test_a_new_watch_starts_at_its_lookback_and_misses_nothing_after(apache_kafka):
    topics = Topics(apache_kafka).create_topics()
    topics.publish(typhoon("before"))
    assert watch_once(topics, "台風", "--lookback", "0") == []
    topics.publish(typhoon("after"))
    assert [match["post_id"] for match in watch_once(topics, "台風", "--lookback", "0")] == ["after"]


def test_a_failing_webhook_and_a_kill_lose_nothing(topics, webhook, processes, tmp_path):
    names = {f"post-{number}" for number in range(12)}
    topics.publish(*map(typhoon, names))
    webhook.status = 500
    with (tmp_path / "log").open("wb") as log:
        watch = processes.start(command(topics, "台風", "--webhook", webhook.url), stderr=log)
        wait_until(lambda: len(webhook.refused) >= 2, "a retry")
        watch.kill()
        webhook.status, refused = 404, len(webhook.refused)
        watch = processes.start(command(topics, "台風", "--webhook", webhook.url), stderr=log)
    wait_until(lambda: len(webhook.refused) > refused + 1, "the second watch")
    webhook.status = 200
    wait_until(lambda: {body["post_id"] for body in webhook.accepted} == names, "every match")
    assert webhook.refused[0]["id"] in {body["id"] for body in webhook.accepted}
    watch.terminate()
    assert watch.wait(20) == 0
    assert "answered 500" in (tmp_path / "log").read_text() and "SECRET" not in (tmp_path / "log").read_text()


def test_matches_go_to_a_topic_by_their_ids(topics):
    topics.publish(typhoon("a"))
    [match] = watch_once(topics, "台風", "--match-topic", f"{topics.topic}.matches")

    async def first_message():
        async with topics.kafka.consumer(f"{topics.topic}.matches") as consumer:
            return await consumer.getone()

    message = run_beside(first_message())
    assert (message.key.decode(), json.loads(message.value)) == (match["id"], match)


def test_it_waits_for_its_topic_and_outlasts_the_broker(broker_server, webhook, processes, tmp_path):
    topics = Topics(broker_server.address)
    with (tmp_path / "log").open("wb") as log:
        processes.start(command(topics, "台風", "--webhook", webhook.url), stderr=log)
    wait_until(lambda: "has no topic" in (tmp_path / "log").read_text(), "a warning")
    topics.create_topics().publish(typhoon("before"))
    wait_until(lambda: webhook.accepted, "the first match")
    broker_server.proxy.down()
    wait_until(lambda: "cannot" in (tmp_path / "log").read_text(), "the watch to miss the broker")
    broker_server.proxy.up()
    topics.publish(typhoon("after"))
    wait_until(lambda: [body["post_id"] for body in webhook.accepted] == ["before", "after"], "each match once")


def test_a_topic_that_is_made_anew_under_it_loses_nothing(apache_kafka, webhook, processes):
    topics = Topics(apache_kafka).create_topics()
    watch = processes.start(command(topics, "台風", "--webhook", webhook.url))
    topics.publish(*(typhoon(f"before-{number}") for number in range(10)))
    wait_until(lambda: len(webhook.accepted) == 10, "the first matches")
    watch.send_signal(signal.SIGSTOP)
    topics.remake_topic().publish(*(typhoon(f"after-{number}") for number in range(40)))
    watch.send_signal(signal.SIGCONT)
    wait_until(lambda: len({body["post_id"] for body in webhook.accepted}) == 50, "every match")
