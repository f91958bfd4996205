import asyncio

from kugiri.kafka.topics import ensure_topics
from tests.support.admin import Admin
from tests.support.apache_kafka import ApacheKafka, require_apache_kafka
from tests.support.rig import make_posts, wait_until


def test_brokers_die_in_turn_and_a_topic_made_meanwhile_gets_all_its_replicas(processes, make_rig, redis_url):
    require_apache_kafka()
    settings = {"default.replication.factor": 3, "min.insync.replicas": 2}
    cluster = ApacheKafka(processes, settings, brokers=3, durable=True)
    rig, admin, posts = make_rig(cluster.address, redis_url), Admin(cluster.nodes[0].address), []
    rig.listen()
    rig.start_worker().wait_ready()

    for number, node in enumerate(cluster.nodes[1:]):  # the first is the only controller
        wait_until(lambda: all(len(each.isrs) == 3 for topic in rig.topics for each in admin.partitions(topic)))
        rig.send(before := make_posts(200, f"before{number}"))
        node.kill()
        rig.send(during := make_posts(200, f"during{number}"))
        rig.wait_for_events(posts := [*posts, *before, *during])
        if number == 0:
            wait_until(lambda: admin.brokers() == 2)
            asyncio.run(ensure_topics(rig.kafka, ["made-with-one-down"]))
            wait_until(lambda: {len(each.replicas) for each in admin.partitions("made-with-one-down")} == {3})
            node.start()
    assert rig.dead == []
