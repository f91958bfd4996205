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


def start_cluster(processes):
    """Three primaries, of which the first has the base's slot, and then a replica of that one."""
    buses = [str(free_port()) for _ in range(4)]
    settings = ["--cluster-enabled", "yes", "--cluster-node-timeout", "2000", *QUICK_SYNC]
    nodes = [
        RedisServer(
            processes, *settings, "--cluster-port", bus, "--cluster-config-file", bus, "--dbfilename", f"{bus}.rdb"
        )
        for bus in buses
    ]
    for node, slots in zip(nodes, [(2, 16383), (0, 0), (1, 1)], strict=False):
        node.client.execute_command("CLUSTER ADDSLOTSRANGE", *slots)
    for node in nodes[1:]:
        node.client.execute_command("CLUSTER MEET", LOOPBACK, nodes[0].port, buses[0])
    # A primary gives no vote to a replica that it has not heard of.
    ready = {"cluster_state": "ok", "cluster_known_nodes": str(len(nodes))}
    wait_until(lambda: all(ready.items() <= node.client.cluster("info").items() for node in nodes))
    nodes[3].client.execute_command("CLUSTER REPLICATE", nodes[0].client.execute_command("CLUSTER MYID"))
    return nodes


def test_a_cluster_takes_an_import_and_outlives_the_node_that_was_named(processes, redis_url):
    primary, other, _, replica = start_cluster(processes)
    Segmenter(redis=redis_url).segment(FIRST)
    export_base(redis_url, backup := io.BytesIO())
    assert import_base(other.url, io.BytesIO(backup.getvalue()), replace=False) == 1
    assert open_store(other.url, 1).stats().bytes > 0

    segmenter = Segmenter(redis=primary.url)
    assert segmenter.segment(FIRST).new_words == []
    wait_until(lambda: replica.client.info("replication")["master_link_status"] == "up")
    wait_until(lambda: replica.client.keys("*:records"))
    primary.kill()
    wait_until(lambda: learns(segmenter, SECOND))
    assert export_base(other.url, io.BytesIO()) == 2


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
