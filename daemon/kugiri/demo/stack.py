"""Starts the demo's servers, worker, dashboard and poller."""

import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from typing import Self

from kugiri.demo.embedded.processes import LOOPBACK, Processes, free_port, is_listening
from kugiri.demo.embedded.servers import embedded_broker, start_redis
from kugiri.errors import KugiriError
from kugiri.kafka.clients import Kafka

START_SECONDS = 120


class Stack:
    """Use with `with`. `variables` are the KUGIRI_* settings of its commands; the shell's own are not passed on."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        self._environment = {name: value for name, value in os.environ.items() if not name.startswith("KUGIRI_")}
        self._environment |= {**variables, "KUGIRI_LOG_LEVEL": "warning", "KUGIRI_LOG_FORMAT": "console"}
        self._needed: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as opened:
            self.kafka = Kafka(broker=opened.enter_context(embedded_broker()))
            self._processes = opened.enter_context(Processes())
            self._environment["KUGIRI_BROKER"] = self.kafka.broker
            self.history = self._processes.folder / "history.sqlite3"
            self.own_redis = None
            if "KUGIRI_REDIS" not in self._environment:
                port = free_port()
                self._needed["Redis"] = start_redis(self._processes, port)
                self.own_redis = self._environment["KUGIRI_REDIS"] = f"redis://{LOOPBACK}:{port}/0"
            self._opened = opened.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def start_worker(self) -> str:
        """Gives the address of its probes."""
        port = free_port()
        self._needed["the worker"] = self._kugiri("run", "--web-port", str(port))
        return f"http://{LOOPBACK}:{port}"

    def start_dashboard(self, port: int) -> str:
        """Gives its address, once it answers."""
        self._needed["the dashboard"] = self._kugiri(
            "dashboard", "--web-port", str(port), "--history", str(self.history)
        )
        deadline = time.monotonic() + START_SECONDS
        while not is_listening(port):
            self.check()
            if time.monotonic() > deadline:
                raise KugiriError(f"the dashboard did not start in {START_SECONDS} s")
            time.sleep(0.05)
        return f"http://{LOOPBACK}:{port}/"

    def start_poller(self, feeds: Sequence[str], once: bool) -> subprocess.Popen[bytes]:
        state = str(self._processes.folder / "poll.sqlite3")  # the broker starts empty, so the poller must too
        return self._kugiri("poll", "--state", state, *["--once"] * once, "--", *feeds)

    def start_watch(self, query: str) -> None:
        """It prints its matches among the demo's own lines."""
        self._needed["the watch"] = self._kugiri("watch", "--lookback", "inf", query, stdout=None)

    def check(self) -> None:
        for name, process in self._needed.items():
            if process.poll() is not None:
                raise KugiriError(f"{name} stopped, with status {process.returncode}")

    def _kugiri(self, *arguments: str, stdout: int | None = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
        # -P: a folder named kugiri in the user's directory is not the package.
        command = [sys.executable, "-P", "-m", "kugiri", *arguments]
        return self._processes.start(command, env=self._environment, stdout=stdout)
