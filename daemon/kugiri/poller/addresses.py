"""Keeps what strangers point to out of the poller's own network."""

import ipaddress
import socket
from collections.abc import Callable

from aiohttp import AddrInfoType

IsPublic = Callable[[str], bool]

NAT64 = ipaddress.IPv6Network("64:ff9b::/96")
HTTP_PORT, HTTPS_PORT = 80, 443  # these count as one server


def is_public(host: str) -> bool:
    address = ipaddress.ip_address(host)
    if isinstance(address, ipaddress.IPv6Address):
        if address in NAT64 or int(address) >> 32 in (0, 0xFFFF):  # an IPv4 address in IPv6 form
            address = ipaddress.IPv4Address(int(address) & 0xFFFFFFFF)
        elif address.is_site_local:
            return False
        else:
            address = address.sixtofour or address
    return address.is_global and not address.is_multicast


class AddressGuard:
    """Judges each address as its socket is made, after DNS, so no name or spelling can hide a private one.

    The user may name a private feed. Its redirects may stay at its own address until they have been to a public one.
    """

    def __init__(self, is_public: IsPublic = is_public) -> None:
        self.is_users_choice = True  # until the first redirect
        self.refused = False
        self._is_public = is_public
        self._named: set[str] = set()
        self._servers: set[tuple[str, int]] = set()  # the private ones that were allowed
        self.has_been_public = False

    def for_a_link(self) -> "AddressGuard":
        """A link may lead back to the private server that gave it, but to no other, not even on the same machine.

        A feed reader or a bridge in the user's own network passes strangers' links on.
        """
        guard = AddressGuard(self._is_public)
        guard.is_users_choice = False
        guard._servers = set() if self.has_been_public else set(self._servers)
        return guard

    def open_socket(self, address: AddrInfoType) -> socket.socket:
        family, kind, protocol, _, (host, port, *_) = address
        server = (host, HTTP_PORT if port == HTTPS_PORT else port)
        if self._is_public(host):
            self.has_been_public = True
            return socket.socket(family, kind, protocol)
        if self.is_users_choice:
            self._named.add(host)
        elif self.has_been_public or (host not in self._named and server not in self._servers):
            self.refused = True
            raise PermissionError("a private address")
        self._servers.add(server)
        return socket.socket(family, kind, protocol)
