"""What an operator does to a cluster, through a client that is not ours."""

import logging

from confluent_kafka import Producer, TopicPartition
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    AdminClient,
    ConfigResource,
    NewTopic,
    ResourcePatternType,
    ResourceType,
)

from tests.support.waiting import PATIENCE, wait_until


def _client_settings(broker):
    return {"bootstrap.servers": broker, "logger": logging.getLogger("librdkafka")}


def librdkafka_producer(broker, **settings):
    """Write a dot in a setting's name as an underscore."""
    return Producer(_client_settings(broker) | {name.replace("_", "."): value for name, value in settings.items()})


def _results(futures):
    return [future.result(PATIENCE) for future in futures.values()]


class Admin:
    def __init__(self, broker):
        self._client = AdminClient(_client_settings(broker))

    def create(self, topic, partitions=1, settings=None):
        _results(self._client.create_topics([NewTopic(topic, partitions, config=settings or {})]))
        wait_until(lambda: topic in self._client.list_topics(timeout=PATIENCE).topics)

    def delete(self, topic):
        _results(self._client.delete_topics([topic]))
        wait_until(lambda: topic not in self._client.list_topics(timeout=PATIENCE).topics)

    def expire(self, topic, partition, before):
        """As retention does."""
        _results(self._client.delete_records([TopicPartition(topic, partition, before)]))

    def setting(self, topic, name):
        return _results(self._client.describe_configs([ConfigResource(ResourceType.TOPIC, topic)]))[0][name].value

    def partitions(self, topic):
        found = wait_until(lambda: self._client.list_topics(timeout=PATIENCE).topics.get(topic), "the topic")
        return list(found.partitions.values())

    def brokers(self):
        return len(self._client.list_topics(timeout=PATIENCE).brokers)

    def allow(self, user, operation, kind, name):
        resource = ResourceType[kind], name, ResourcePatternType.LITERAL
        rule = AclBinding(*resource, f"User:{user}", "*", AclOperation[operation], AclPermissionType.ALLOW)
        _results(self._client.create_acls([rule]))
