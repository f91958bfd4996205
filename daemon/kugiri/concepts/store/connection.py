"""A connection to one Redis, a Sentinel's primary or a Redis Cluster, and its errors in words that hold no secret."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import SplitResult, urlsplit

import hiredis
import redis
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.exceptions import RedisClusterException
from redis.retry import Retry

from kugiri.errors import FormatError, OptionError, StoreUnavailableError

TIMEOUT_SECONDS = 10
SENTINEL_PORT = 26379


class RedisConnection:
    """It connects when first used, and afresh after any failure, since the primary may be elsewhere by then."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._client: Any = None
        self._line: Any = None  # one of the client's connections, kept for `call`
        self._settings: dict[str, Any] = {
            "protocol": 2,
            "socket_timeout": TIMEOUT_SECONDS,
            "socket_connect_timeout": TIMEOUT_SECONDS / 2,
            "retry": Retry(NoBackoff(), 1),  # a connection that a restarted server closed
        }
        try:
            self._parts = parts = urlsplit(url)
            if "@" in parts.path + parts.fragment or ("@" in parts.query and "@" not in parts.netloc):
                raise ValueError  # part of a password would be taken for the host, and shown
            self._plain_client().connection_pool.make_connection()
        except (ValueError, TypeError, redis.RedisError):
            raise OptionError(
                "the Redis URL must look like redis://[:PASSWORD@]HOST:PORT/DB, or rediss:// for TLS, or "
                "redis+sentinel://[:PASSWORD@]HOST:PORT,HOST:PORT/NAME/DB, with only redis-py's options after a ?, "
                "and with / ? # @ in a password percent-encoded"
            ) from None
        self.name = f"Redis at {parts.netloc.rpartition('@')[2] or parts.path}"

    @contextmanager
    def client(self) -> Iterator[Any]:
        """Gives a redis-py client, and turns its errors into ours."""
        try:
            self._client = self._client or self._connect()
            yield self._client
        except (redis.RedisError, RedisClusterException, OSError) as error:
            if self._client and not self._is_cluster:  # whose client knows other nodes, should the named one be dead
                self._client.close()
                self._client = self._line = None
            raise self._explained(error) from None

    def call(self, *command: Any) -> Any:
        """Inside `client`, as its execute_command, whose own work costs more than a post's share of the script."""
        if self._is_cluster:
            return self._client.execute_command(*command)
        self._line = self._line or self._client.connection_pool.get_connection()
        packed = hiredis.pack_command(command)
        try:
            return self._exchange(packed)
        except redis.ConnectionError:  # a restarted server has closed it
            return self._exchange(packed)

    def evicting_policy(self) -> str | None:
        """The maxmemory-policy, if it lets Redis drop keys that have no expiry, such as ours."""
        memory = self.memory()
        policy = str(memory.get("maxmemory_policy"))
        return policy if memory.get("maxmemory") and policy.startswith("allkeys") else None

    def memory(self) -> dict[str, Any]:
        """INFO's section of that name, or nothing where INFO is disabled. A cluster's nodes are taken to be alike."""
        with self.client() as client, suppress(redis.ResponseError):
            return dict(client.info("memory"))
        return {}

    @property
    def _is_cluster(self) -> bool:
        return isinstance(self._client, redis.RedisCluster)

    def _exchange(self, packed: bytes) -> Any:
        try:
            self._line.send_packed_command([packed])
            return self._line.read_response()
        except BaseException:
            self._line.disconnect()  # or its answer could be taken for the next command's
            raise

    def _connect(self) -> Any:
        client = self._plain_client()
        if self._parts.scheme.endswith("+sentinel"):
            return client
        try:
            client.execute_command("CLUSTER SLOTS")  # only a cluster's node answers
        except redis.ResponseError:
            return client
        client.close()
        return redis.RedisCluster.from_url(self._url, **self._settings)

    def _plain_client(self) -> Any:
        if self._parts.scheme.endswith("+sentinel"):
            return _primary(self._parts, self._settings)
        return redis.Redis.from_url(self._url, **self._settings)

    def _explained(self, error: Exception) -> Exception:
        cause = str(error).rpartition("caused error: ")[2]  # a pipeline's error quotes its command first
        if isinstance(error, redis.AuthenticationError):
            return StoreUnavailableError(f"{self.name} refused the password, or needs one")
        if isinstance(error, redis.sentinel.MasterNotFoundError):  # its own text describes the clients
            return StoreUnavailableError(f"{self.name} is unavailable: no Sentinel names a primary of that name")
        if "WRONGTYPE" in cause:
            return FormatError(f"the concept base in {self.name} is damaged: a key has the wrong type")
        if "maxmemory" in cause:
            return StoreUnavailableError(f"{self.name} is full: raise its maxmemory")
        if "read only replica" in cause:
            return StoreUnavailableError(f"{self.name} is a read-only replica: waiting for it to lead to the primary")
        return StoreUnavailableError(f"{self.name} is unavailable: {cause}")


def _primary(url: SplitResult, settings: dict[str, Any]) -> Any:
    """The URL's password is the primary's. The Sentinels' own goes in the option `sentinel_password`."""
    sign_in, _, hosts = url.netloc.rpartition("@")
    name, _, database = url.path.strip("/").partition("/")
    sentinels = [
        (each.hostname or "", each.port or SENTINEL_PORT) for each in (urlsplit(f"//{h}") for h in hosts.split(","))
    ]
    if not name or url.scheme not in ("redis+sentinel", "rediss+sentinel"):
        raise ValueError
    given: dict[str, Any] = dict(parse_url(f"redis://{sign_in}@primary/{database}?{url.query}"))  # type: ignore[no-untyped-call]
    del given["host"]
    own = {field: given.pop(f"sentinel_{field}", None) for field in ("username", "password")}
    shared = {**settings, **({"ssl": True} if url.scheme.startswith("rediss") else {})}
    shared |= {option: value for option, value in given.items() if option.startswith(("ssl_", "socket_"))}
    sentinel = redis.Sentinel(sentinels, sentinel_kwargs={**shared, **own})
    return sentinel.master_for(name, **{**shared, **given})
