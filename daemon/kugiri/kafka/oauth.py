"""Tokens for SASL/OAUTHBEARER: from a file that something else renews, or from an OAuth 2 token endpoint."""

import base64
import ipaddress
import ssl
import time
from pathlib import Path
from urllib.parse import quote_plus, urlsplit

from aiokafka.abc import AbstractTokenProvider
from aiokafka.errors import AuthenticationFailedError

from kugiri.errors import OptionError

ASK_SECONDS = 10
ASSUMED_LIFE_SECONDS = 60  # of a token whose endpoint does not say


class TokenFile(AbstractTokenProvider):  # type: ignore[misc]
    """Read for each new connection."""

    def __init__(self, path: str | Path) -> None:
        self._path = Path(path)

    async def token(self) -> str:
        try:
            return self._path.read_text(encoding="utf-8-sig").strip()
        except (OSError, UnicodeError) as error:
            cause = error.strerror if isinstance(error, OSError) else "not UTF-8 text"
            raise AuthenticationFailedError(f"cannot read the token in {self._path}: {cause}") from None


class ClientCredentials(AbstractTokenProvider):  # type: ignore[misc]
    """RFC 6749, section 4.4. A token is used for half of its life."""

    def __init__(self, url: str, client: str, secret: str, scope: str | None, ca_file: str | Path | None) -> None:
        if not _is_private_channel(url):
            raise OptionError("--kafka-oauth-url must be an https:// URL with no password in it")
        self._url, self._ca_file = url, ca_file
        pair = f"{quote_plus(client)}:{quote_plus(secret)}"
        self._headers = {"Authorization": "Basic " + base64.b64encode(pair.encode()).decode()}
        self._form = {"grant_type": "client_credentials", **({"scope": scope} if scope else {})}
        self._token, self._renew_at = "", 0.0

    async def token(self) -> str:
        if time.time() >= self._renew_at:
            self._token, life = await self._ask()
            self._renew_at = time.time() + life / 2
        return self._token

    async def _ask(self) -> tuple[str, float]:
        import aiohttp

        context = ssl.create_default_context()
        if self._ca_file:
            context.load_verify_locations(self._ca_file)
        try:
            async with (
                aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(ASK_SECONDS), headers=self._headers) as session,
                session.post(self._url, data=self._form, ssl=context, allow_redirects=False) as answer,
            ):
                if answer.status != 200:
                    raise AuthenticationFailedError(f"the token endpoint answered HTTP {answer.status}")
                fields = await answer.json(content_type=None)
                return str(fields["access_token"]), float(fields.get("expires_in", ASSUMED_LIFE_SECONDS))
        except (aiohttp.ClientError, TimeoutError) as error:
            raise AuthenticationFailedError(f"cannot reach the token endpoint: {type(error).__name__}") from None
        except (ValueError, TypeError, KeyError):
            raise AuthenticationFailedError("the token endpoint's answer holds no access_token") from None


def _is_private_channel(url: str) -> bool:
    """The secret may go over TLS, or to this machine."""
    try:
        parts = urlsplit(url)
        if "@" in parts.netloc or not parts.hostname or parts.scheme not in ("http", "https"):
            return False
        return (
            parts.scheme == "https" or parts.hostname == "localhost" or ipaddress.ip_address(parts.hostname).is_loopback
        )
    except ValueError:
        return False
