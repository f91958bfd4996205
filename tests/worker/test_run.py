"""One real worker, a broker and Redis, with nothing going wrong."""

import json
import socket
import subprocess
from random import Random

import psutil
from aiokafka import AIOKafkaProducer

from kugiri.demo.embedded.processes import LOOPBACK
from kugiri.posts.limits import MAX_POST_CHARS
from kugiri.worker.assignment import FETCH_BYTES, RECORDS_AT_ONCE
from kugiri.worker.delivery import HELD_BYTES
from tests.support.rig import KUGIRI, NEW_WORD, TEACHING, make_posts, wait_until


def encoded(**fields):
    return json.dumps(fields).encode()


def test_each_kind_of_message_gets_its_answer_in_order(rig):
    trace = [("traceparent", b"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"), ("tracestate", b"a=b")]
    broken = (b"\xffkey", b'{"text": "\xe7\xa7\x98\xe5\xaf\x86', [("custom", b"kept"), ("empty", None)])
    rig.send_raw(  # before the group exists
        [
            (b"a", encoded(text="最初の版です。", meta={"blog": 7}), [*trace, ("authorization", b"private")]),
            (b"a", None, trace),
            (b"a", encoded(text="二番目の版です。")),
            (b"blank", encoded(text=" ")),
            broken,
            (b"textless", encoded(title="題だけ")),
            (b"", None),
        ]
    )
    worker = rig.start_worker()
    wait_until(lambda: len(rig.records) == 4)

    first, deletion, second = [record for record in rig.records if record.key == b"a"]
    event = json.loads(first.value)
    assert (event["post_id"], event["meta"], event["segments"][0]["text"]) == ("a", {"blog": 7}, "最初の版です。")
    headers = dict(first.headers)
    assert (headers["ce_id"], headers["ce_specversion"]) == (event["id"].encode(), b"1.0")
    assert headers["ce_type"] and headers["ce_source"]
    assert dict(trace).items() <= headers.items() and "authorization" not in headers
    assert (deletion.value, list(deletion.headers)) == (None, trace)
    assert json.loads(second.value)["id"] != event["id"]

    dead = {letter["kugiri_reason"]: letter for letter in rig.wait_for_dead(3)}
    assert dead.keys() == {b"invalid_json", b"missing_text", b"missing_key"}
    letter = dead[b"invalid_json"]
    assert (letter["key"], letter["value"], letter["custom"], letter["empty"]) == (*broken[:2], b"kept", None)
    assert letter["kugiri_origin_topic"] == rig.input.encode() and letter["kugiri_error"]
    assert letter["kugiri_origin_partition"].isdigit() and letter["kugiri_origin_offset"].isdigit()

    wait_until(lambda: rig.committed() == 7)
    wait_until(lambda: worker.metric("kugiri_consumer_lag") == 0)
    assert worker.metric("kugiri_posts_total") == worker.metric("kugiri_delay_seconds_count") == 3
    assert worker.metric("kugiri_tombstones_total") == 1
    assert worker.metric("kugiri_dead_letters_total", reason="missing_text") == 1
    statuses = [worker.get(path)[0] for path in ("/healthz", "/readyz", "/", "/router", "/table")]
    assert statuses == [200, 200, 404, 404, 404]
    listening = [c.laddr.ip for c in psutil.Process(worker.process.pid).net_connections() if c.status == "LISTEN"]
    assert listening == [LOOPBACK]

    assert worker.stop() == 0
    logged = json.dumps([json.loads(line) for line in worker.log.splitlines()], ensure_ascii=False)
    assert "dead letter" in logged
    assert not any(text in logged for text in ("最初", "秘密", "題だけ"))


def test_compressed_messages_and_the_largest_post(rig):
    async def send_compressed(post):
        async with rig.kafka.started(AIOKafkaProducer, compression_type=post["id"]) as producer:
            await producer.send_and_wait(rig.input, encoded(**post))

    text = "".join(post["text"] for post in make_posts(12_000))
    largest = {"id": "largest", "text": text[:MAX_POST_CHARS]}
    assert len(largest["text"]) == MAX_POST_CHARS
    compressed = [
        {"id": codec, "text": f"{codec}で送った投稿です。" * 20} for codec in ("gzip", "snappy", "lz4", "zstd")
    ]
    worker = rig.start_worker()
    rig.send([largest, {"id": "larger", "text": largest["text"] + "。"}])
    for post in compressed:
        rig.run(send_compressed(post))

    rig.wait_for_events([largest, *compressed])
    assert [(letter["key"], letter["kugiri_reason"]) for letter in rig.wait_for_dead(1)] == [(b"larger", b"too_large")]
    assert worker.get("/healthz")[0] == 200


def test_the_largest_post_of_random_kanji_stays_well_within_a_workers_gigabyte(rig):
    kanji = Random(0).choices([chr(code) for code in range(0x4E00, 0x9FA0)], k=MAX_POST_CHARS)
    worker, posts = rig.start_worker(), [{"id": "junk", "text": "".join(kanji)}]
    rig.send(posts)
    rig.wait_for_events(posts)
    assert worker.peak_memory() < 800_000_000


def test_sigterm_flushes_and_the_next_worker_knows_the_words(rig):
    posts = [{"id": "first", "text": TEACHING}, *make_posts(20)]
    worker = rig.start_worker("--max-wait", "inf")
    rig.send(posts)
    wait_until(lambda: worker.metric("kugiri_pending_posts") == len(posts))
    wait_until(lambda: worker.metric("kugiri_consumer_lag") == len(posts))
    assert (rig.records, rig.committed()) == ([], 0)  # fewer than 100 unknown words: the batch stays open

    assert worker.stop() == 0
    assert NEW_WORD in rig.wait_for_events(posts)[0]["new_words"]
    assert rig.committed() == len(posts)

    successor, later = rig.start_worker(), {"id": "later", "text": f"{NEW_WORD}に蜂蜜を塗って食べた。"}
    rig.send([later])
    assert NEW_WORD not in rig.wait_for_events([later])[0]["new_words"]
    assert len(rig.records) == len(posts) + 1  # a clean stop leaves no duplicate
    wait_until(lambda: successor.metric("kugiri_store_words") >= 1)
    assert successor.metric("kugiri_batches_total", reason="wait") == 1


def test_a_batch_closes_at_its_unknown_words_without_a_timer(rig):
    rig.start_worker("--max-wait", "inf", "--batch-words", "1")
    post = {"id": "first", "text": TEACHING}
    rig.send([post])
    assert NEW_WORD in rig.wait_for_events([post])[0]["new_words"]


def test_a_backlog_behind_an_open_batch_is_not_held_in_memory(rig):
    """Tombstones and dead letters close no batch, yet wait their turn behind one."""
    worker = rig.start_worker("--max-wait", "inf")
    size, count = 500_000, 60
    rig.send_raw([(b"key", encoded(text="短い投稿です。")), *[(b"key", b"x" * size)] * count])
    held = []
    wait_until(lambda: held.append(worker.metric("kugiri_pending_posts")) or len(rig.dead) == count)
    assert len(rig.records) == 1
    # How messages fall into fetches varies. At worst one fetch passes the limit, and the next comes with the flush.
    largest_fetch = FETCH_BYTES // size + RECORDS_AT_ONCE
    assert max(held) <= 1 + HELD_BYTES // size + 2 * largest_fetch < count / 2


def test_a_busy_port_is_named(rig):
    with socket.create_server((LOOPBACK, 0)) as taken:
        port = str(taken.getsockname()[1])
        result = subprocess.run(
            [*KUGIRI, "run", *rig.connection, "--redis", rig.redis_url, "--web-port", port],
            capture_output=True,
            text=True,
        )
    assert result.returncode == 1 and f"cannot listen on {LOOPBACK}:{port}" in result.stderr
