import ssl
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import redis
import trustme

from kugiri import Segmenter
from kugiri.concepts.store import Lesson, open_store
from kugiri.concepts.store.contract import PostMark
from kugiri.concepts.store.keyspace import BUCKET_ENTRIES, PREFIX
from kugiri.demo.embedded.processes import free_port
from kugiri.errors import FormatError, OptionError, StoreUnavailableError
from kugiri.options import Options
from kugiri.pipeline.pipeline import Pipeline
from tests.support.proxy import Proxy
from tests.support.topics import BASEBALL, CURRY, ELECTION
from tests.support.words import invented, post

[WORD] = invented(1)
POSTS = [post(f"{WORD}と{sentence}") for sentence in CURRY + BASEBALL + ELECTION]


def test_two_workers_learning_one_word_lose_no_evidence_and_agree(redis_url):
    workers = [Pipeline(Options(redis=redis_url)) for _ in range(2)]

    def work(worker, posts):
        for each in posts:
            worker.add([each], last=True)

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, workers, [POSTS[:10], POSTS[:4:-1]]))
    alone = Pipeline(Options())
    alone.add(POSTS, last=True)
    assert workers[0].store.stats().posts == len(POSTS)
    for worker in workers:
        np.testing.assert_allclose(worker.base.vectors([WORD]), alone.base.vectors([WORD]), atol=1e-5)


def test_a_full_redis_is_named_and_takes_no_part_of_the_lesson(redis_server):
    segmenter = Segmenter(redis=redis_server.url)
    redis_server.client.config_set("maxmemory", 1)
    with pytest.raises(StoreUnavailableError, match=r"is full: raise its maxmemory$"):
        segmenter.segment(POSTS[0])
    assert redis_server.client.keys() == []
    redis_server.client.config_set("maxmemory", 0)
    assert segmenter.segment(POSTS[0]).new_words == [WORD]


def test_an_emptied_redis_is_reported_and_learns_again(redis_server, caplog):
    segmenter = Segmenter(redis=redis_server.url)
    segmenter.segment(POSTS[0])
    redis_server.client.flushall()
    assert segmenter.near([WORD]) == [[]]
    assert "emptied" in caplog.text
    assert segmenter.segment(POSTS[0]).new_words == [WORD]
    assert segmenter.near([WORD]) != [[]]


def test_a_client_with_a_smaller_cap_does_not_empty_the_base(redis_url):
    Segmenter(redis=redis_url).segment("".join(f"{word}を煮る。" for word in invented(50, 1)))
    Segmenter(redis=redis_url, max_words=5).segment(POSTS[0])
    assert open_store(redis_url, 1).stats().words == 49


def test_a_replay_teaches_nothing_however_old_the_posts_are(redis_url, monkeypatch):
    Segmenter(redis=redis_url).segment(POSTS[0])
    a_year_on = time.time() + 365 * 86_400
    monkeypatch.setattr(time, "time", lambda: a_year_on)
    segmenter = Segmenter(redis=redis_url)
    segmenter.segment(POSTS[1])
    segmenter.segment(POSTS[0])
    assert open_store(redis_url, 1).stats().posts == 2


def test_a_map_forgets_only_the_oldest_entries_of_a_full_bucket(redis_url):
    store, digests = open_store(redis_url, 1), [b"ab" + number.to_bytes(6) for number in range(BUCKET_ENTRIES + 2)]
    store.learn(Lesson([PostMark(digest, digest, True) for digest in digests]))
    assert store.recognises(digests) == [False] * 2 + [True] * BUCKET_ENTRIES


def test_a_base_that_has_lost_a_key_starts_afresh_and_says_so(redis_url, caplog):
    segmenter = Segmenter(redis=redis_url)
    segmenter.segment(POSTS[0])
    redis.Redis.from_url(redis_url).delete(PREFIX + "taught")  # without which no deletion could be honoured
    segmenter.segment("今日は晴れた。")
    assert "evicted" in caplog.text
    assert segmenter.segment(POSTS[0]).new_words == [WORD]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda client: client.hset("kugiri:meta", "format", "3"), "has format 3"),
        (lambda client: client.hset(PREFIX + "meta", "format", "3"), "has format '3'"),
        (lambda client: client.set(PREFIX + "worth", "text"), "damaged: kugiri:{base}:worth"),
        (lambda client: client.hset(PREFIX + "records", WORD, b"too short"), "damaged"),
        (lambda client: client.append(PREFIX + "count-log", b"odd"), "damaged"),
    ],
)
def test_a_newer_or_damaged_base_is_refused_by_name(redis_url, damage, message):
    Segmenter(redis=redis_url).segment(POSTS[1])
    damage(redis.Redis.from_url(redis_url))
    with pytest.raises(FormatError, match=message):
        Segmenter(redis=redis_url).segment(POSTS[0])


@pytest.mark.parametrize(
    "url",
    [
        "http://:hunter2@127.0.0.1",
        "redis://:hunter2/x@127.0.0.1",
        "redis://:hunter2#@127.0.0.1",
        "redis://127.0.0.1?hunter2=1",
        "redis+sentinel://:hunter2@127.0.0.1",
    ],
)
def test_a_bad_url_is_refused_without_its_password(url):
    with pytest.raises(OptionError) as error:
        open_store(url, 1)
    assert "hunter2" not in str(error.value)


def test_tls_and_a_password(redis_server, tmp_path, request):
    authority, port = trustme.CA(), free_port()
    authority.cert_pem.write_to_path(trusted := tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").configure_cert(tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
    request.addfinalizer(Proxy(port, redis_server.port, tls).close)  # not every build of Redis has TLS of its own
    redis_server.client.config_set("requirepass", "open sesame")

    assert Segmenter(redis=f"rediss://:open%20sesame@127.0.0.1:{port}?ssl_ca_certs={trusted}").segment(
        POSTS[0]
    ).new_words == [WORD]
    for url, cause in [
        (f"rediss://:sesame@127.0.0.1:{port}?ssl_ca_certs={trusted}", "password"),
        (f"rediss://:sesame@127.0.0.1:{port}", "certificate"),
    ]:
        with pytest.raises(StoreUnavailableError, match=cause) as error:
            open_store(url, 1).stats()
        assert "sesame" not in str(error.value)
