"""Real Apache Kafka on loopback, from the jars that .ci/install-tools fetches."""

import base64
import os
import shutil
import signal
import subprocess
import uuid
from collections.abc import Mapping
from pathlib import Path

from kugiri.demo.embedded.processes import LOOPBACK, Processes, free_port
from tests.support.proxy import Proxy
from tests.support.servers import Server
from tests.support.tools import missing_tool
from tests.support.waiting import wait_until

JARS = Path(os.environ.get("KAFKA_JARS", "/opt/kugiri-kafka"))
# A small heap and the quick compiler alone: tests wait for the start, not for throughput.
JAVA_OPTIONS = ["-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]
START_SECONDS = 120
PROTOCOLS = "CONTROLLER:PLAINTEXT,BROKERS:PLAINTEXT,OPEN:PLAINTEXT,SASL:SASL_PLAINTEXT"
# Only what makes a broker small, and quick to notice things. What it accepts and refuses stays as users have it.
QUICK = {
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.num.partitions": 1,
    "transaction.state.log.min.isr": 1,
    "log.cleaner.dedupe.buffer.size": 8 << 20,
    "log.cleaner.backoff.ms": 1000,
    "log.index.size.max.bytes": 1 << 20,
    "broker.heartbeat.interval.ms": 500,
    "broker.session.timeout.ms": 4000,
    "num.network.threads": 2,
    "num.io.threads": 2,
    "background.threads": 2,
}


def is_installed() -> bool:
    return bool(shutil.which("java")) and any(JARS.glob("kafka_*.jar"))


def require_apache_kafka() -> None:
    if not is_installed():
        missing_tool("Apache Kafka")


class ApacheKafka(Server):
    """A cluster, whose first node is also its controller. With `relayed`, that node is behind `proxy`.

    `settings` are the brokers' own. With `durable`, a node keeps its data through `kill` and `start`.
    `users` are names and SCRAM passwords: they, or any name in an unsigned OAuth token, sign in at `sasl_address`.
    """

    def __init__(
        self,
        processes: Processes,
        settings: Mapping[str, object] | None = None,
        *,
        brokers: int = 1,
        relayed: bool = False,
        durable: bool = False,
        users: Mapping[str, str] | None = None,
    ):
        controller_port = free_port()
        shared = {
            **QUICK,
            "controller.quorum.voters": f"0@{LOOPBACK}:{controller_port}",
            "controller.listener.names": "CONTROLLER",
            "inter.broker.listener.name": "BROKERS",
            "listener.security.protocol.map": PROTOCOLS,
            "offsets.topic.replication.factor": brokers,
            "transaction.state.log.replication.factor": brokers,
            **_sign_in_settings(),
            **(settings or {}),
        }
        scram = [f"--add-scram=SCRAM-SHA-512=[name={name},password={word}]" for name, word in (users or {}).items()]
        formatting = ["--cluster-id=" + base64.urlsafe_b64encode(b"k" + os.urandom(15)).decode().rstrip("="), *scram]
        self.nodes = [
            Node(processes, number, shared, formatting, controller_port, relayed and number == 0, durable)
            for number in range(brokers)
        ]
        self.proxy, self.sasl_address = self.nodes[0].proxy, self.nodes[0].sasl_address
        self.address = ",".join(node.address for node in self.nodes)
        self.start()

    @property
    def process(self):
        return self.nodes[0].process

    def start(self):
        for node in self.nodes:
            node.start()

    def kill(self):
        for node in self.nodes:
            node.kill()

    def send_signal(self, number: signal.Signals):
        for node in self.nodes:
            node.send_signal(number)


class Node(Server):
    def __init__(self, processes, number, settings, formatting, controller_port, relayed, durable):
        self._processes, self._formatting, self._durable = processes, formatting, durable
        self._port, public_port, sasl_port, brokers_port = (free_port() for _ in range(4))
        self.proxy = Proxy(public_port, self._port) if relayed else None
        self.address = f"{LOOPBACK}:{public_port if relayed else self._port}"
        self.sasl_address = f"{LOOPBACK}:{sasl_port}"
        others = f"SASL://{self.sasl_address},BROKERS://{LOOPBACK}:{brokers_port}"
        controller = f",CONTROLLER://{LOOPBACK}:{controller_port}" if number == 0 else ""
        self._data = processes.folder / f"kafka-{uuid.uuid4().hex}"
        self._file, self._log = self._data.with_suffix(".properties"), self._data.with_suffix(".log")
        own = {
            "node.id": number,
            "process.roles": "broker,controller" if controller else "broker",
            "listeners": f"OPEN://{LOOPBACK}:{self._port},{others}{controller}",
            "advertised.listeners": f"OPEN://{self.address},{others}",
            "log.dirs": self._data,
        }
        self._file.write_text("".join(f"{name}={value}\n" for name, value in {**settings, **own}.items()))

    def start(self):
        """Returns once the broker serves. It listens earlier than that, so its log is what tells."""
        if not self._durable:
            shutil.rmtree(self._data, ignore_errors=True)
        if not self._data.exists():
            command = self._java("kafka.tools.StorageTool", "format", "--config", self._file, *self._formatting)
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        with self._log.open("wb") as log:
            self.process = self._processes.start(self._java("kafka.Kafka", self._file), stdout=log, stderr=log)
        wait_until(
            lambda: self.process.poll() is not None or b"Kafka Server started" in self._log.read_bytes(),
            "Apache Kafka to start",
            START_SECONDS,
        )
        assert self.process.poll() is None, self._log.read_text()[-3000:]

    def _java(self, *arguments):
        logging = [
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info",
        ]
        return [
            "java",
            *JAVA_OPTIONS,
            *logging,
            f"-Djava.io.tmpdir={self._data.parent}",
            "-cp",
            f"{JARS}/*:{self._processes.folder}",
            *arguments,
        ]


def _sign_in_settings() -> dict[str, str]:
    modules = "org.apache.kafka.common.security"
    return {
        "sasl.enabled.mechanisms": "SCRAM-SHA-512,OAUTHBEARER",
        "listener.name.sasl.scram-sha-512.sasl.jaas.config": f"{modules}.scram.ScramLoginModule required;",
        "listener.name.sasl.oauthbearer.sasl.jaas.config": (
            f'{modules}.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";'
        ),
    }
