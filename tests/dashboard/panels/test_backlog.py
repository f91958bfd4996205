import asyncio
import signal

from kugiri.dashboard.panels import backlog
from kugiri.dashboard.panels.backlog import Backlog, BacklogGauge
from tests.support.rig import make_posts
from tests.support.waiting import wait_until


def test_posts_wait_for_no_cause_at_first_and_then_for_a_worker_that_hangs(
    make_rig, apache_kafka, redis_url, monkeypatch
):
    rig = make_rig(apache_kafka, redis_url)
    worker = rig.start_worker("--session-timeout", "300").wait_ready()
    gauge = BacklogGauge(rig.kafka, rig.input, rig.group, redis_url)
    assert asyncio.run(gauge.measure()) == Backlog(0, None)
    worker.process.send_signal(signal.SIGSTOP)
    rig.send(make_posts(5))
    assert asyncio.run(gauge.measure()) == Backlog(5, None)
    monkeypatch.setattr(backlog, "USUAL_WAIT_SECONDS", 0.2)
    wait_until(lambda: asyncio.run(gauge.measure()) == Backlog(5, "stalled"), "the stall")
    worker.process.send_signal(signal.SIGCONT)
    wait_until(lambda: asyncio.run(gauge.measure()) == Backlog(0, None), "the commit")
