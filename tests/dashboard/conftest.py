import pytest

from kugiri.demo.embedded.processes import Processes
from tests.support.dashboard import Dashboard
from tests.support.servers import RedisServer


@pytest.fixture(scope="module")
def module_processes():
    with Processes() as processes:
        yield processes


@pytest.fixture(scope="module")
def module_redis(module_processes):
    return RedisServer(module_processes)


@pytest.fixture(scope="module")
def shared_dashboard(module_processes, broker, module_redis):
    """For tests that publish nothing."""
    return Dashboard(module_processes, broker, module_redis.url).create_topics().start()


@pytest.fixture
def new_dashboard(processes, broker, module_redis):
    """Makes one that has its topics and is not started yet."""

    def make(*arguments, broker=broker, redis_url=module_redis.url):
        return Dashboard(processes, broker, redis_url, *arguments).create_topics()

    return make


@pytest.fixture
def dashboard_of(processes):
    """Starts one on the topics, the group and the Redis of a rig's workers."""

    def start(rig):
        workers = "--input-topic", rig.input, "--group", rig.group
        return Dashboard(processes, rig.kafka.broker, rig.redis_url, *workers, topics=rig.topics[1:]).start()

    return start
