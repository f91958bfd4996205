"""Serves /healthz, /readyz and /metrics, and nothing else, from threads that need no event loop."""

import socket
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from kugiri.errors import OptionError
from kugiri.worker.health import Health


def serve_probes(health: Health, host: str, port: int) -> int:
    """Gives the port, which the system picks if `port` is 0."""
    probes = {"/healthz": health.why_stuck, "/readyz": health.why_not_ready}

    class Handler(BaseHTTPRequestHandler):
        timeout = 10
        wbufsize = -1  # headers and body leave together, so a restart cannot come between them

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path == "/metrics":
                self._answer(HTTPStatus.OK, generate_latest(), CONTENT_TYPE_PLAIN_0_0_4)
            elif path not in probes:
                self._answer(HTTPStatus.NOT_FOUND, b"a worker serves /healthz, /readyz and /metrics\n")
            elif reasons := probes[path]():
                self._answer(HTTPStatus.SERVICE_UNAVAILABLE, "".join(f"{reason}\n" for reason in reasons).encode())
            else:
                self._answer(HTTPStatus.OK, b"ok\n")

        do_HEAD = do_GET  # noqa: N815

        def _answer(self, status: HTTPStatus, body: bytes, kind: str = "text/plain; charset=utf-8") -> None:
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        def log_message(self, *_: Any) -> None:
            """Probes come every few seconds, and would drown the log."""

    class Server(ThreadingTCPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        allow_reuse_address = daemon_threads = True
        request_queue_size = 64

        def handle_error(self, *_: Any) -> None:
            """A client that hangs up is no news."""

    try:
        server = Server((host, port), Handler)
    except OSError as error:
        raise OptionError(f"cannot listen on {host}:{port}: {error.strerror}; see --web-host and --web-port") from None
    threading.Thread(target=server.serve_forever, name="probes", daemon=True).start()
    return server.server_address[1]
