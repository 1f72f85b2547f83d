"""Where a webhook may point. Pure rules: nothing here looks a name up or opens a connection."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import quote, urlsplit

from common.errors import BadInput

Address = IPv4Address | IPv6Address
Networks = Sequence[IPv4Network | IPv6Network]

_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# Not public, whatever this Python's `is_global` says: protocol assignments, relays and tunnels, documentation, and
# the address at which Azure machines reach their platform.
_NOT_PUBLIC = [
    ip_network(network)
    for network in ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "2001::/23", "2002::/16", "3fff::/20")
]


@dataclass(frozen=True)
class Destination:
    tls: bool
    host: str  # in ASCII
    port: int
    target: str  # the path and query


def may_reach(address: Address, allowed: Networks) -> bool:
    """Public addresses, and the networks that the operator allows. An IPv4 address counts as itself in IPv6 dress."""
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in _NAT64):
        address = IPv4Address(int(address) & 0xFFFFFFFF)
    if any(address in network for network in allowed):
        return True
    if address.is_multicast or (address.version == 6 and address not in _GLOBAL_UNICAST):
        return False
    return address.is_global and not any(address in network for network in _NOT_PUBLIC)


def permitted(addresses: Iterable[str], allowed: Networks) -> list[str]:
    """Those of a name's addresses that may be connected to. The refusal names none: they may be the provider's."""
    if kept := [address for address in addresses if may_reach(ip_address(address), allowed)]:
        return kept
    raise BadInput("private_destination", "That address is not public, and the provider has not allowed its network.")


def destination_of(url: str, allowed: Networks) -> Destination:
    """A literal address is judged here already. A name is judged at each attempt, by what it then resolves to."""
    unreadable = BadInput("invalid_url", "Give a whole address, such as https://ci.example.com/hooks/rackproof.")
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise unreadable from None
    plain = url.isprintable() and " " not in url and re.fullmatch(r"[a-z0-9._:-]{1,253}", host)
    if parts.scheme not in ("http", "https") or not plain or port == 0:
        raise unreadable
    if parts.username is not None:
        raise BadInput("invalid_url", "Leave the user name and password out. The signature shows who is calling.")
    try:
        ip_address(host)
    except ValueError:
        pass
    else:
        permitted([host], allowed)
    tls = parts.scheme == "https"
    target = quote((parts.path or "/") + f"?{parts.query}" * bool(parts.query), safe="%/?:@!$&'()*+,;=[]")
    return Destination(tls, host, port or (443 if tls else 80), target)
