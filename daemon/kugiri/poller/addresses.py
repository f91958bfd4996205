"""Keeps a feed's redirects out of the poller's own network."""

import ipaddress
import socket
from collections.abc import Callable

from aiohttp import AddrInfoType

IsPublic = Callable[[str], bool]

NAT64 = ipaddress.IPv6Network("64:ff9b::/96")


def is_public(host: str) -> bool:
    address = ipaddress.ip_address(host)
    if isinstance(address, ipaddress.IPv6Address):
        if address in NAT64 or int(address) >> 32 in (0, 0xFFFF):  # IPv4, dressed as IPv6
            address = ipaddress.IPv4Address(int(address) & 0xFFFFFFFF)
        elif address.is_site_local:
            return False
        else:
            address = address.sixtofour or address
    return address.is_global and not address.is_multicast


class RedirectGuard:
    """Judges each address as its socket is made, after DNS, so no name or spelling can hide a private one.

    The user may name a private feed. Its redirects may stay at its own address until they have been to a public one.
    """

    def __init__(self, is_public: IsPublic = is_public) -> None:
        self.redirected = False
        self.refused = False
        self._is_public = is_public
        self._named: set[str] = set()
        self._has_been_public = False

    def open_socket(self, address: AddrInfoType) -> socket.socket:
        family, kind, protocol, _, (host, *_) = address
        if self._is_public(host):
            self._has_been_public = True
        elif not self.redirected:
            self._named.add(host)
        elif self._has_been_public or host not in self._named:
            self.refused = True
            raise PermissionError("a private address")
        return socket.socket(family, kind, protocol)
