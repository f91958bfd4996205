"""Redis as it is run in production: with a failover, Sentinel, a cluster, or commands disabled."""

import contextlib
import io

import pytest
import redis

from kugiri import Segmenter
from kugiri.concepts.store import open_store
from kugiri.concepts.store.archive import export_base, import_base
from kugiri.demo.embedded.processes import LOOPBACK, free_port
from kugiri.demo.embedded.servers import redis_program
from kugiri.errors import StoreUnavailableError
from tests.support.proxy import Proxy
from tests.support.servers import RedisServer
from tests.support.waiting import wait_until
from tests.support.words import invented

WORDS = invented(2)
FIRST, SECOND = (f"{word}を鍋で煮る。" for word in WORDS)
QUICK_SYNC = "--repl-diskless-sync-delay", "0"


def learns(segmenter, text):
    with contextlib.suppress(StoreUnavailableError):
        return segmenter.segment(text)


def replicated(processes, *settings):
    primary = RedisServer(processes, *QUICK_SYNC, *settings)
    replica = RedisServer(processes, "--replicaof", LOOPBACK, str(primary.port), "--dbfilename", "copy.rdb", *settings)
    return primary, replica


def test_after_a_failover_the_address_is_looked_up_afresh(processes, request):
    primary, replica = replicated(processes)
    address = Proxy(port := free_port(), primary.port)  # as a DNS name does, it leaves open connections where they are
    request.addfinalizer(address.close)
    segmenter = Segmenter(redis=f"redis://{LOOPBACK}:{port}")
    segmenter.segment(FIRST)
    wait_until(lambda: replica.client.keys("*records"))
    replica.client.replicaof("NO", "ONE")
    primary.client.replicaof(LOOPBACK, replica.port)
    address.target_port = replica.port

    with pytest.raises(StoreUnavailableError, match="read-only replica"):
        segmenter.segment(SECOND)
    segmenter.segment(SECOND)
    assert open_store(replica.url, 1).holds(WORDS) == [True, True]


def test_sentinel_leads_to_the_primary_before_and_after_a_failover(processes):
    primary, replica = replicated(processes, "--requirepass", "p@ss", "--masterauth", "p@ss")
    config, port = processes.folder / "sentinel.conf", free_port()
    settings = [
        f"monitor words {LOOPBACK} {primary.port} 1",
        "auth-pass words p@ss",
        "down-after-milliseconds words 500",
    ]
    lines = [f"port {port}", f"bind {LOOPBACK}", "requirepass own", *(f"sentinel {each}" for each in settings)]
    config.write_text("\n".join([*lines, ""]))
    copy = redis.Redis(LOOPBACK, replica.port, password="p@ss")
    wait_until(lambda: copy.info("replication")["master_link_status"] == "up")
    processes.start_server([redis_program(), config, "--sentinel"], port)
    url = f"redis+sentinel://:p%40ss@{LOOPBACK}:{free_port()},{LOOPBACK}:{port}/words/1?sentinel_password=own"

    segmenter = Segmenter(redis=url)
    segmenter.segment(FIRST)
    wait_until(lambda: "db1" in copy.info("keyspace") and copy.info("keyspace")["db1"]["keys"] > 3)
    wait_until(lambda: redis.Redis(LOOPBACK, port, password="own").sentinel_slaves("words"))
    primary.kill()
    wait_until(lambda: learns(segmenter, SECOND))
    assert open_store(url, 1).holds(WORDS) == [True, True]
    with pytest.raises(StoreUnavailableError, match="no Sentinel names a primary") as refusal:
        open_store(url.replace("/words/", "/other/"), 1).stats()
    assert "p@ss" not in str(refusal.value)


def test_a_cluster_takes_an_import_and_learns_whichever_node_is_named(processes, redis_url):
    def start_node():
        bus = str(free_port())
        settings = ["--cluster-enabled", "yes", "--cluster-config-file", f"{bus}.conf", "--cluster-port", bus]
        return RedisServer(processes, *settings), bus

    (low, _), (high, bus) = start_node(), start_node()
    low.client.execute_command("CLUSTER ADDSLOTSRANGE", 0, 8191)
    high.client.execute_command("CLUSTER ADDSLOTSRANGE", 8192, 16383)
    low.client.execute_command("CLUSTER MEET", LOOPBACK, high.port, bus)
    wait_until(lambda: all(node.client.cluster("info")["cluster_state"] == "ok" for node in (low, high)))
    Segmenter(redis=redis_url).segment(FIRST)
    export_base(redis_url, backup := io.BytesIO())

    assert import_base(low.url, io.BytesIO(backup.getvalue()), replace=False) == 1
    for node, new_words in [(low, WORDS[1:]), (high, [])]:
        assert Segmenter(redis=node.url).segment(FIRST + SECOND).new_words == new_words
        assert open_store(node.url, 1).stats().bytes > 0
        assert export_base(node.url, io.BytesIO()) == 2


def test_it_needs_none_of_the_commands_that_managed_services_disable(processes):
    disabled = [
        word for name in ("MEMORY", "INFO", "CONFIG", "SCRIPT", "CLUSTER") for word in ("--rename-command", name, "")
    ]
    url = RedisServer(processes, *disabled).url
    Segmenter(redis=url).segment(FIRST)
    stats = open_store(url, 1).stats()
    assert (stats.words, stats.bytes) == (1, 0)
    export_base(url, backup := io.BytesIO())
    assert import_base(url, io.BytesIO(backup.getvalue()), replace=True) == 1
