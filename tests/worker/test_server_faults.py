"""The delivery promise when Redis or the broker fails."""

import psutil

from tests.support.rig import make_posts, wait_until


def test_redis_down_at_start_and_midway_then_full_then_emptied(make_rig, broker, redis_server):
    rig = make_rig(broker, redis_server.url)
    redis_server.kill()
    worker, done = rig.start_worker(), []

    def waits_until(cause, cure):
        posts = make_posts(10, f"round{len(done)}")
        rig.send(posts)
        worker.wait_not_ready(cause)
        assert worker.get("/healthz")[0] == 200
        assert worker.metric("kugiri_waiting", cause="redis") == 1
        assert (len(rig.records), rig.committed()) == (len(done), len(done))
        cure()
        rig.wait_for_events(posts)
        done.extend(posts)
        wait_until(lambda: rig.committed() == len(done))
        worker.wait_ready()

    waits_until("unavailable", redis_server.start)
    redis_server.kill()
    waits_until("unavailable", redis_server.start)
    redis_server.client.config_set("maxmemory", 1)
    waits_until("is full", lambda: redis_server.client.config_set("maxmemory", 0))
    assert rig.store_stats().posts == len(done)

    redis_server.client.flushall()
    rig.send(posts := make_posts(10, "after"))
    rig.wait_for_events(posts)
    assert "emptied" in worker.log
    assert (rig.store_stats().posts, rig.dead) == (10, [])

    wait_until(lambda: rig.committed() == len(done) + 10)
    redis_server.client.config_set("maxmemory", 1)  # unlike an outage, this lets the worker fetch before it is stuck
    rig.send(make_posts(10, "last"))
    wait_until(lambda: worker.metric("kugiri_pending_posts") > 0)
    redis_server.kill()
    assert worker.stop() == 0
    assert rig.committed() == len(done) + 10


def test_broker_down_at_start_and_midway(make_rig, broker_server, redis_server):
    rig, early, late = make_rig(broker_server.address, redis_server.url), make_posts(10), make_posts(1, "late")
    rig.send(early)
    broker_server.proxy.down()
    worker = rig.start_worker()
    worker.wait_not_ready(f"Kafka at {broker_server.address}")
    assert worker.get("/healthz")[0] == 200
    broker_server.proxy.up()
    rig.wait_for_events(early)

    wait_until(lambda: rig.committed() == len(early))
    redis_server.client.config_set("maxmemory", 1)  # so that the worker has an event to send when the broker has gone
    rig.send(late)
    wait_until(lambda: worker.metric("kugiri_pending_posts") == len(late))
    broker_server.proxy.down()
    redis_server.client.config_set("maxmemory", 0)
    wait_until(lambda: rig.store_stats().posts == len(early) + len(late))
    worker.wait_not_ready("Kafka at")
    assert worker.get("/healthz")[0] == 200
    broker_server.proxy.up()
    rig.wait_for_events(late)
    wait_until(lambda: rig.committed() == len(early) + len(late))
    worker.wait_ready()
    assert rig.dead == []

    broker_server.proxy.down()
    worker.wait_not_ready("Kafka at")
    assert worker.stop() == 0
    assert "Traceback" not in worker.log and "the consumer failed" not in worker.log
    broker_server.proxy.up()


def test_a_broker_that_goes_just_as_the_consumer_starts_is_waited_for(make_rig, broker_server, redis_url):
    rig, posts = make_rig(broker_server.address, redis_url), make_posts(5)
    rig.send(posts)
    worker = rig.start_worker(fault="freeze-before-consuming")
    wait_until(lambda: psutil.Process(worker.process.pid).status() == psutil.STATUS_STOPPED)
    broker_server.proxy.down()
    psutil.Process(worker.process.pid).resume()
    worker.wait_not_ready("Kafka at")
    broker_server.proxy.up()
    rig.wait_for_events(posts)
    assert "restarting" not in worker.log and "Traceback" not in worker.log


def test_a_broker_that_comes_back_empty_and_sigterm_with_it_frozen(make_rig, broker_server, redis_url):
    rig, early, late = make_rig(broker_server.address, redis_url), make_posts(20), make_posts(10, "late")
    worker = rig.start_worker()
    rig.send(early)
    wait_until(lambda: rig.committed() == len(early))
    broker_server.kill()
    worker.wait_not_ready("Kafka at")
    broker_server.start()
    rig.listen(afresh=True)
    rig.send(late)  # at offsets that the worker has already passed
    rig.wait_for_events(late)
    wait_until(lambda: rig.committed() == len(late))

    broker_server.freeze()
    worker.wait_not_ready("Kafka at")
    assert worker.stop() == 0
    broker_server.thaw()
