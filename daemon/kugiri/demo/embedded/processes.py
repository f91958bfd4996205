"""Child processes that cannot outlive their parent."""

import contextlib
import itertools
import random
import socket
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from kugiri.errors import KugiriError

LOOPBACK = "127.0.0.1"
# The pipe closes however its writer ends, kill -9 included. `kill 0` is the shell's own process group.
JANITOR = 'trap "" HUP INT TERM; read -r _; command -p rm -rf -- "$1"; kill -s KILL 0'
# Below those that the system hands out, so that no socket takes one between our choice and a child's start.
PORTS = range(20_000, 32_000)
_ports = itertools.cycle(random.sample(PORTS, len(PORTS)))


class Processes:
    """Children share a scratch `folder`, and a process group whose leader ends them when we close or die."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="kugiri-"))
        self._janitor = subprocess.Popen(
            ["/bin/sh", "-c", JANITOR, "kugiri-janitor", self.folder], stdin=subprocess.PIPE, process_group=0
        )
        self._children: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for child in reversed(self._children):
            child.kill()
            child.wait()
        self._janitor.communicate()

    def start(self, command: Sequence[str | Path], **settings: Any) -> subprocess.Popen[bytes]:
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, process_group=self._janitor.pid, **settings)
        self._children.append(child)
        return child

    def start_server(self, command: Sequence[str | Path], port: int, seconds: float = 30) -> subprocess.Popen[bytes]:
        """Returns once it listens."""
        with tempfile.TemporaryFile() as output:
            server = self.start(command, stdout=output, stderr=output)
            deadline = time.monotonic() + seconds
            while not is_listening(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    output.seek(0)
                    raise KugiriError(f"{command[0]} did not start: {output.read().decode(errors='replace')[-500:]}")
                time.sleep(0.02)
        return server


def free_port(preferred: int = 0) -> int:
    for port in itertools.chain([preferred] if preferred else [], itertools.islice(_ports, len(PORTS))):
        with contextlib.suppress(OSError), socket.create_server((LOOPBACK, port)):
            return port
    raise KugiriError(f"cannot listen on any port of {LOOPBACK}")


def is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((LOOPBACK, port)) == 0
