import pytest

from kugiri.demo.embedded.processes import Processes
from tests.support.dashboard import Dashboard
from tests.support.servers import RedisServer, Tansu


@pytest.fixture(scope="module")
def module_processes():
    with Processes() as processes:
        yield processes


@pytest.fixture(scope="module")
def module_broker(module_processes):
    return Tansu(module_processes).address


@pytest.fixture(scope="module")
def module_redis(module_processes):
    return RedisServer(module_processes)


@pytest.fixture(scope="module")
def shared_dashboard(module_processes, module_broker, module_redis):
    """For tests that publish nothing."""
    return Dashboard(module_processes, module_broker, module_redis.url).create_topics().start()


@pytest.fixture
def new_dashboard(processes, module_broker, module_redis):
    """Makes one that has its topics and is not started yet."""

    def make(*arguments, broker=module_broker, redis_url=module_redis.url):
        return Dashboard(processes, broker, redis_url, *arguments).create_topics()

    return make
