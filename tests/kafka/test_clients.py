"""Addresses, TLS and SASL. The servers are a real broker and Redis; the broker's TLS and SASL are a proxy's."""

import asyncio
import ssl

import pytest
import trustme

from kugiri.demo.embedded.processes import LOOPBACK, free_port
from kugiri.errors import OptionError
from kugiri.kafka.clients import BrokerError, Kafka
from kugiri.kafka.topics import ensure_topics
from tests.support.rig import make_posts
from tests.support.sasl import plain_gate
from tests.support.servers import RedisServer, Tansu

PASSWORD = "correct-horse"


@pytest.fixture
def secured(processes, tmp_path):
    """A broker that wants a client certificate and a password, and the files to reach it with."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(LOOPBACK).configure_cert(context)
    authority.configure_trust(context)
    context.verify_mode = ssl.CERT_REQUIRED
    files = {"ca_file": tmp_path / "ca.pem", "cert_file": tmp_path / "client.pem"}
    authority.cert_pem.write_to_path(files["ca_file"])
    authority.issue_cert("client").private_key_and_cert_chain_pem.write_to_path(files["cert_file"])
    broker = Tansu(processes, tls=context)
    broker.proxy.gate = plain_gate("kugiri", PASSWORD)
    yield broker.address, files
    broker.proxy.close()


def test_a_worker_signs_in_with_secrets_from_files_and_logs_none(secured, make_rig, processes, tmp_path, monkeypatch):
    address, files = secured
    redis = RedisServer(processes, "--requirepass", PASSWORD)
    (tmp_path / "password").write_text(PASSWORD + "\n")
    monkeypatch.setenv("KUGIRI_KAFKA_PASSWORD_FILE", str(tmp_path / "password"))
    monkeypatch.setenv("KUGIRI_KAFKA_USERNAME", "kugiri")
    tls = ["--kafka-ca-file", str(files["ca_file"]), "--kafka-cert-file", str(files["cert_file"])]
    rig = make_rig(address, redis.url.replace("//", f"//:{PASSWORD}@"), *tls)

    wrong = {"KUGIRI_KAFKA_PASSWORD": "wrong-horse", "KUGIRI_REDIS": redis.url.replace("//", "//:wrong-horse@")}
    refused = rig.start_worker("--log-level", "debug", environment=wrong)
    accepted, posts = rig.start_worker("--log-level", "debug"), make_posts(3)
    rig.send(posts)
    rig.wait_for_events(posts)
    refused.wait_not_ready("SaslAuthenticationFailed")
    refused.wait_not_ready("refused the password")
    for worker in (accepted, refused):
        assert "horse" not in worker.log + worker.get("/readyz")[1] + worker.get("/metrics")[1]
        assert worker.stop() == 0


def test_an_untrusted_broker_gets_no_password(secured):
    address, files = secured
    kafka = Kafka(broker=address, cert_file=files["cert_file"], username="kugiri", password=PASSWORD)
    with pytest.raises(BrokerError, match="certificate verify failed"):
        asyncio.run(ensure_topics(kafka, ["posts"]))


def test_a_dead_server_in_the_list_is_passed_over(broker_server):
    kafka = Kafka(broker=f"{LOOPBACK}:{free_port()}, kafka://{broker_server.address}")
    asyncio.run(ensure_topics(kafka, ["posts"]))
    assert kafka.settings["bootstrap_servers"][1] == broker_server.address


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"broker": ""}, "HOST:PORT"),
        ({"broker": "kafka:port"}, "HOST:PORT"),
        ({"broker": "http://kafka:9092/"}, "HOST:PORT"),
        ({"broker": f"kugiri:{PASSWORD}@kafka:9092"}, "sign in with"),
        ({"broker": f"kugiri:{PASSWORD},more@kafka:9092"}, "sign in with"),
        ({"username": "kugiri"}, "both"),
        ({"username": "kugiri", "password": PASSWORD}, "in the clear"),
        ({"sasl_mechanism": "OAUTHBEARER"}, "--kafka-token-file"),
        ({"oauth_url": "https://login.example/token"}, "both"),
        ({"oauth_url": "http://login.example/token", "username": "kugiri", "password": PASSWORD}, "https://"),
        ({"ca_file": "absent.pem"}, "absent.pem"),
        ({"key_file": "client.key"}, "--kafka-cert-file"),
    ],
)
def test_a_wrong_setting_is_named_without_its_secret(settings, message):
    with pytest.raises(OptionError, match=message) as refusal:
        Kafka(**settings)
    assert PASSWORD not in str(refusal.value)
