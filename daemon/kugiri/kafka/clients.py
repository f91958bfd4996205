"""Where the broker is and how to sign in to it. Every Kafka client of ours is made here."""

import asyncio
import contextlib
import ssl
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from aiokafka import AIOKafkaConsumer
from aiokafka.conn import AIOKafkaConnection, create_conn
from aiokafka.errors import AuthenticationFailedError, KafkaConnectionError, KafkaError

from kugiri.errors import KugiriError, OptionError
from kugiri.kafka.insides import Consumer
from kugiri.kafka.metadata import read_cluster
from kugiri.kafka.oauth import ClientCredentials, TokenFile

SASL_MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER")
CONNECT_SECONDS = 5
REQUEST_SECONDS = 20
CLIENT_ERRORS = (KafkaError, OSError)  # TimeoutError and ssl.SSLError are OSErrors

CONSUMER_SETTINGS = {
    "auto_offset_reset": "earliest",
    "enable_auto_commit": False,
    "isolation_level": "read_committed",  # what an aborted transaction wrote was never sent
    "fetch_max_bytes": 4 << 20,  # a larger message still comes, alone
    "fetch_max_wait_ms": 100,  # some brokers sit this out even when a message arrives
}


class BrokerError(KugiriError):
    """The broker is down, refuses us or did not confirm. The same call may succeed later."""


@dataclass(frozen=True, kw_only=True)
class Kafka:
    broker: str = "127.0.0.1:9092"  # one or more HOST:PORT, with commas between
    tls: bool = False  # implied by any of the three files
    ca_file: str | Path | None = None
    cert_file: str | Path | None = None
    key_file: str | Path | None = None
    sasl_mechanism: str | None = None
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    # Either of the next two implies OAUTHBEARER. The endpoint takes the name and password as a client's id and secret.
    token_file: str | Path | None = None
    oauth_url: str | None = None
    oauth_scope: str | None = None

    def __post_init__(self) -> None:
        has_tokens = bool(self.token_file or self.oauth_url)
        if self.sasl_mechanism and has_tokens != (self.sasl_mechanism == "OAUTHBEARER"):
            raise OptionError("OAUTHBEARER, and no other mechanism, needs --kafka-token-file or --kafka-oauth-url")
        needs_password = self.sasl_mechanism or self.oauth_url or self.username or self.password
        if needs_password and not self.token_file and not (self.username and self.password):
            raise OptionError("SASL needs both --kafka-username and KUGIRI_KAFKA_PASSWORD")
        settings = self.settings  # so that a mistake shows at once, not at the first connection
        if settings["security_protocol"] == "SASL_PLAINTEXT" and not self.sasl_mechanism:
            raise OptionError("the password would travel in the clear: add --kafka-tls, or name --kafka-sasl-mechanism")

    @cached_property
    def addresses(self) -> list[tuple[str, int]]:
        if "@" in self.broker:  # what precedes it is a secret, and is not shown
            raise OptionError("--broker takes HOST:PORT; sign in with --kafka-username and KUGIRI_KAFKA_PASSWORD")
        return [_address(server.strip()) for server in self.broker.strip(", ").split(",")]

    @cached_property
    def settings(self) -> dict[str, Any]:
        """Keyword arguments for any aiokafka client."""
        context = self._tls_context() if self.tls or self.ca_file or self.cert_file or self.key_file else None
        tokens = self._token_provider()
        return {
            "bootstrap_servers": [
                f"[{host}]:{port}" if ":" in host else f"{host}:{port}" for host, port in self.addresses
            ],
            "client_id": "kugiri",
            "request_timeout_ms": REQUEST_SECONDS * 1000,
            "security_protocol": ("SASL_" if self.username or tokens else "") + ("SSL" if context else "PLAINTEXT"),
            "ssl_context": context,
            "sasl_mechanism": self.sasl_mechanism or ("OAUTHBEARER" if tokens else "PLAIN"),
            "sasl_oauth_token_provider": tokens,
            "sasl_plain_username": self.username,
            "sasl_plain_password": self.password,
        }

    @contextlib.contextmanager
    def explaining(self, what: str) -> Iterator[None]:
        """Turns the client's errors into a BrokerError that says what failed, and why."""
        try:
            yield
        except CLIENT_ERRORS as error:
            cause = "no answer in time" if isinstance(error, TimeoutError) else str(error) or type(error).__name__
            raise BrokerError(f"Kafka at {self.broker}: {what}: {cause}") from None

    async def connect(self, address: tuple[str, int] | None = None) -> AIOKafkaConnection:
        """To that broker, or the first server that accepts us. Unlike a client's start, a failure keeps its cause."""
        *others, last = [address] if address else self.addresses
        for other in others:
            with contextlib.suppress(*CLIENT_ERRORS):
                return await self._sign_in(other, CONNECT_SECONDS)
        with self.explaining("cannot connect"):
            return await self._sign_in(last, REQUEST_SECONDS if address else CONNECT_SECONDS)

    def consumer(self, *topics: str, **settings: Any) -> contextlib.AbstractAsyncContextManager[AIOKafkaConsumer]:
        """`async with` gives a started consumer, by default in no group and at the oldest message."""
        return self.started(Consumer, *topics, **{**CONSUMER_SETTINGS, **settings})

    @contextlib.asynccontextmanager
    async def started(self, kind: type[Any], *arguments: Any, **settings: Any) -> AsyncIterator[Any]:
        (await self.connect()).close()
        client = kind(*arguments, **{**self.settings, **settings})
        try:
            with self.explaining("cannot start a client"):
                await client.start()
            yield client
        finally:
            with contextlib.suppress(TimeoutError):  # with the broker down it can wait for ever
                await asyncio.wait_for(client.stop() if hasattr(client, "stop") else client.close(), CONNECT_SECONDS)

    async def _sign_in(self, address: tuple[str, int], seconds: float) -> AIOKafkaConnection:
        settings = {**self.settings, "request_timeout_ms": seconds * 1000}
        del settings["bootstrap_servers"]
        try:
            line = await create_conn(*address, **settings)
        except CLIENT_ERRORS:  # a certificate's error is a ValueError too
            raise
        except (ValueError, KeyError) as error:  # how aiokafka ends a SCRAM exchange that goes wrong
            raise KafkaError("the sign-in failed") from error
        if not settings["sasl_oauth_token_provider"]:
            return line
        with contextlib.suppress(KafkaConnectionError):  # aiokafka overlooks a refused token, until the next request
            if (await read_cluster(line, [])).brokers:
                return line
        line.close()
        raise AuthenticationFailedError("the broker refused the token")

    def _token_provider(self) -> TokenFile | ClientCredentials | None:
        if self.oauth_url:
            return ClientCredentials(
                self.oauth_url, self.username or "", self.password or "", self.oauth_scope, self.ca_file
            )
        return TokenFile(self.token_file) if self.token_file else None

    def _tls_context(self) -> ssl.SSLContext:
        if self.key_file and not self.cert_file:
            raise OptionError("--kafka-key-file needs --kafka-cert-file")
        files = [self.ca_file]
        try:
            context = ssl.create_default_context(cafile=self.ca_file)
            if self.cert_file:
                files = [self.cert_file, self.key_file]
                context.load_cert_chain(self.cert_file, self.key_file, password="")  # "" rather than a prompt
        except OSError as error:
            names = " and ".join(str(file) for file in files if file)
            raise OptionError(f"cannot load {names} as unencrypted PEM: {error.strerror}") from None
        return context


def _address(server: str) -> tuple[str, int]:
    with contextlib.suppress(ValueError):
        url = urlsplit("//" + server.removeprefix("kafka://"))
        if url.hostname and not url.path:
            url.hostname.encode("idna")  # refuses what the resolver would
            return url.hostname, url.port or 9092
    raise OptionError(f"--broker must be HOST:PORT, not {server!r}")
