"""The poller in this process, between servers on loopback and a list that stands for the topic."""

import asyncio
import contextlib

import pytest
from yarl import URL

from kugiri.poller.following import FeedPoller, Shared
from kugiri.poller.monitoring import PollerMetrics
from kugiri.poller.pages import PageFetcher
from kugiri.poller.settings import PollSettings
from kugiri.poller.state import State
from kugiri.poller.subscriptions import Feed
from tests.support.feeds import OTHER_HOST, FeedServer


@pytest.fixture
def server():
    with FeedServer() as server:
        server.pages["/feed"] = "雨"
        yield server


@pytest.fixture
def other():
    try:
        other = FeedServer(OTHER_HOST)
    except OSError:
        pytest.skip("this system has only one loopback address")
    with other:
        yield other


class Rounds:
    """Each call is a run of `poll --once` on one state file, and gives what it sent as (id, text)."""

    def __init__(self, path):
        self.path, self.topic = path, {}

    def __call__(self, *urls, public=(), host_pause=0, **settings):
        self._sent = []
        asyncio.run(self._run([Feed(URL(url)) for url in urls], public, host_pause, PollSettings(**settings)))
        self.topic.update(self._sent)
        return self._sent

    async def _run(self, feeds, public, host_pause, settings):
        self.turn, self.metrics = asyncio.Lock(), PollerMetrics(lambda: True)
        with contextlib.closing(State(self.path, "posts", feeds)) as state:
            pages = PageFetcher(pause=host_pause, timeout=20, rest=600)
            shared = Shared(settings, state, self, pages, self.metrics, public.__contains__)
            outcomes = await asyncio.gather(*(FeedPoller(feed, 1, shared).poll() for feed in feeds))
        self.went_well = all(went_well for went_well, _ in outcomes)

    async def send(self, posts):
        await asyncio.sleep(0)
        self._sent += [(post.id, post.text) for post in posts]
        return []


@pytest.fixture
def poll(tmp_path):
    return Rounds(tmp_path / "state")
