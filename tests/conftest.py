"""Real servers on loopback. No test uses a default port, and no process outlives the run."""

import contextlib
import os
import shutil
from pathlib import Path

import pytest

from kugiri.demo.embedded.processes import Processes
from tests.support.apache_kafka import ApacheKafka, is_installed, require_apache_kafka
from tests.support.servers import RedisServer, Tansu

OWN_BROKER = "KUGIRI_TEST_BROKER"
OWN_SIGN_IN = {name: value for name, value in os.environ.items() if name.startswith("KUGIRI_KAFKA_")}


def pytest_collection_modifyitems(items):
    for item in items:
        if {"processes", "broker", "apache_kafka", "browser"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def _no_settings_from_the_shell():
    """A developer's KUGIRI_REDIS must not become a test's."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("KUGIRI_") and name != OWN_BROKER]:
            patch.delenv(name)
        yield


@pytest.fixture(autouse=True)
def _sign_in_to_own_broker(request, monkeypatch):
    """Only the tests that go to that broker get its TLS and SASL settings."""
    if os.environ.get(OWN_BROKER) and "make_rig" in request.fixturenames and "broker" in request.fixturenames:
        for name, value in OWN_SIGN_IN.items():
            monkeypatch.setenv(name, value)


@pytest.fixture
def processes():
    """Starts processes that end with the test."""
    with Processes() as processes:
        yield processes


@pytest.fixture(scope="session")
def _shared_processes():
    with Processes() as processes:
        yield processes


@pytest.fixture(scope="session")
def _shared_redis(_shared_processes):
    return RedisServer(_shared_processes)


@pytest.fixture
def redis_url(_shared_redis):
    """An empty Redis. To stop or reconfigure one, take `redis_server`."""
    _shared_redis.client.flushall()
    return _shared_redis.url


@pytest.fixture
def redis_server(processes):
    """A Redis of this test's own, with `url`, `client`, `kill()` and `start()`. Its data survives a kill."""
    return RedisServer(processes, durable=True)


def _start_broker(processes, **keywords):
    """Apache Kafka, as CI demands. Tansu stands in for it on a machine with only Python."""
    if is_installed() or os.environ.get("CI") == "true":
        require_apache_kafka()
        return ApacheKafka(processes, **keywords)
    return Tansu(processes, **keywords)


@pytest.fixture(scope="session")
def _shared_broker(_shared_processes):
    return _start_broker(_shared_processes)


@pytest.fixture(scope="session")
def broker(request):
    """HOST:PORT of a broker that all tests share, so give topics and groups unique names."""
    return os.environ.get(OWN_BROKER) or request.getfixturevalue("_shared_broker").address


@pytest.fixture(scope="session")
def apache_kafka(request):
    """As `broker`, for a test that needs what only Apache Kafka does. Without it the test is skipped."""
    require_apache_kafka()
    return request.getfixturevalue("_shared_broker").address


@pytest.fixture
def broker_server(processes):
    """A broker of this test's own, with `address`, `proxy.down()`, `proxy.up()`, `freeze()` and `thaw()`.

    After `kill()`, `start()` brings it back empty.
    """
    server = _start_broker(processes, relayed=True)
    yield server
    server.proxy.close()


@pytest.fixture
def make_rig(processes):
    """`make_rig(broker, redis_url)` gives a Rig. Its workers' logs are shown if the test fails."""
    from tests.support.rig import Rig

    with contextlib.ExitStack() as stack:

        def make(*arguments, **keywords):
            rig = stack.enter_context(Rig(processes, *arguments, **keywords))
            stack.callback(lambda: print(*(worker.log for worker in rig.workers), sep="\n"))
            return rig

        yield make


@pytest.fixture
def rig(make_rig, broker, redis_url):
    return make_rig(broker, redis_url)


@pytest.fixture(scope="session")
def small_model(tmp_path_factory):
    """A model folder of format 1, trained on `small_corpus`. Every later version must open it as it is."""
    folder = tmp_path_factory.mktemp("model")
    shutil.unpack_archive(Path(__file__).parent / "fixtures" / "model-format-1.zip", folder)
    return folder
