"""Apache Kafka with SCRAM, OAuth, ACLs and a policy on topics."""

import asyncio
import base64
import contextlib
import json
import subprocess
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from kugiri.demo.embedded.processes import LOOPBACK, Processes
from kugiri.kafka.clients import BrokerError, Kafka
from kugiri.kafka.topics import MissingTopicError, ensure_topics
from tests.support.admin import Admin
from tests.support.apache_kafka import JARS, ApacheKafka, require_apache_kafka
from tests.support.rig import make_posts
from tests.support.tools import find_tool
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow
PASSWORD = "correct-horse"


@pytest.fixture(scope="module")
def cluster():
    """Anyone may do anything at `address`. At `sasl_address` the ACLs apply, but not to the user `trusted`."""
    require_apache_kafka()
    settings = {
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS;User:trusted",
        "create.topic.policy.class.name": "SmallMessagesPolicy",
    }
    with Processes() as processes:
        policy = Path(__file__).parents[1] / "support/SmallMessagesPolicy.java"
        subprocess.run(
            [find_tool("javac"), "-proc:none", "-cp", f"{JARS}/*", "-d", processes.folder, policy], check=True
        )
        yield ApacheKafka(processes, settings, users={"worker": PASSWORD})


def token(life=600):
    """An unsigned JSON Web Token, which the test's broker accepts."""
    parts = {"alg": "none"}, {"sub": "trusted", "iat": time.time() - 1000, "exp": time.time() + life}
    return ".".join(base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts) + "."


def test_a_topic_gets_the_largest_messages_that_the_policy_allows(cluster, caplog):
    asyncio.run(ensure_topics(Kafka(broker=cluster.address), [topic := uuid.uuid4().hex]))
    assert Admin(cluster.address).setting(topic, "max.message.bytes") == str(4 << 20)
    assert "only smaller messages" in caplog.text


def test_each_missing_acl_is_named_and_the_documented_ones_are_enough(cluster, make_rig, redis_url):
    rig, admin, posts = make_rig(cluster.address, redis_url), Admin(cluster.address), make_posts(5)
    rig.send(posts)
    sign_in = [
        "--broker",
        cluster.sasl_address,
        "--kafka-sasl-mechanism",
        "SCRAM-SHA-512",
        "--kafka-username",
        "worker",
    ]

    def start():
        return rig.start_worker(*sign_in, environment={"KUGIRI_KAFKA_PASSWORD": PASSWORD})

    for complaint, rules in [
        ("no ACL that lets us use these topics", [("DESCRIBE", "TOPIC", topic) for topic in rig.topics]),
        (f"refuses the group {rig.group}", [("READ", "GROUP", rig.group)]),
        (f"no ACL that lets us read the topic {rig.input}", [("READ", "TOPIC", rig.input)]),
    ]:
        assert (worker := start()).process.wait(90) == 1
        assert complaint in worker.log
        for rule in rules:
            admin.allow("worker", *rule)
    (worker := start()).wait_not_ready(f"cannot write to {rig.output}")
    admin.allow("worker", "WRITE", "TOPIC", rig.output)
    rig.wait_for_events(posts)
    assert PASSWORD not in worker.log


def test_a_user_who_may_not_read_the_brokers_settings_can_still_create_topics(cluster):
    kafka = Kafka(broker=cluster.sasl_address, sasl_mechanism="SCRAM-SHA-512", username="worker", password=PASSWORD)
    admin, topic = Admin(cluster.address), uuid.uuid4().hex
    admin.allow("worker", "DESCRIBE", "TOPIC", topic)
    with pytest.raises(MissingTopicError, match="TopicAuthorizationFailedError"):
        asyncio.run(ensure_topics(kafka, [topic]))
    admin.allow("worker", "CREATE", "TOPIC", topic)

    def create():
        with contextlib.suppress(MissingTopicError):  # the broker applies a new ACL a moment later
            return asyncio.run(ensure_topics(kafka, [topic], 2))

    assert len(wait_until(create)[topic].leaders) == 2


def test_a_wrong_password_is_named(cluster):
    kafka = Kafka(broker=cluster.sasl_address, sasl_mechanism="SCRAM-SHA-512", username="worker", password="wrong")
    with pytest.raises(BrokerError, match="Authentication"):
        asyncio.run(ensure_topics(kafka, ["posts"]))


def test_a_worker_waits_until_its_token_file_is_renewed(cluster, make_rig, redis_url, tmp_path):
    rig, posts = make_rig(cluster.address, redis_url), make_posts(5)
    (path := tmp_path / "token").write_text(expired := token(life=-500))
    sign_in = ["--broker", cluster.sasl_address, "--kafka-sasl-mechanism", "OAUTHBEARER", "--kafka-token-file", path]
    worker = rig.start_worker(*sign_in, "--log-level", "debug")
    worker.wait_not_ready("refused the token")
    path.write_text(token() + "\n")
    rig.send(posts)
    rig.wait_for_events(posts)
    assert expired not in worker.log


def test_tokens_are_fetched_with_the_clients_credentials_and_used_again(cluster, request):
    forms = []

    class Endpoint(BaseHTTPRequestHandler):
        def do_POST(self):
            forms.append(self.rfile.read(int(self.headers["Content-Length"])))
            known = self.headers["Authorization"] == "Basic " + base64.b64encode(b"client:correct-horse").decode()
            self.send_response(200 if known else 401)
            self.end_headers()
            self.wfile.write(json.dumps({"access_token": token(), "expires_in": 600} if known else {}).encode())

    server = HTTPServer((LOOPBACK, 0), Endpoint)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    request.addfinalizer(server.shutdown)
    url = f"http://{LOOPBACK}:{server.server_port}/token"
    settings = {"broker": cluster.sasl_address, "oauth_url": url, "oauth_scope": "kafka", "username": "client"}
    settings["sasl_mechanism"] = "OAUTHBEARER"

    asyncio.run(ensure_topics(Kafka(**settings, password=PASSWORD), [uuid.uuid4().hex]))
    assert forms == [b"grant_type=client_credentials&scope=kafka"]
    with pytest.raises(BrokerError, match="token endpoint answered HTTP 401"):
        asyncio.run(ensure_topics(Kafka(**settings, password="wrong"), ["posts"]))
