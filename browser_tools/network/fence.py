"""The rule on where the browser may go. gate.py applies it; where that is out of reach, checkpoint.py does."""

import asyncio
import ipaddress
import re
import socket
import time
from collections.abc import Awaitable, Callable, Iterable

from gofer.errors import GoferError
from gofer.urls import Endpoint, IPAddress, address_of, bracketed, endpoint_of, entry, hosts_in

__all__ = ["Blocked", "Fence", "hosts_in"]

Resolver = Callable[[str], Awaitable[list[IPAddress]]]

_REMEMBER_DNS_S = 30
_REMEMBER_MOST = 1000
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
# Where clouds hand out a machine's credentials outside the link-local range.
_METADATA = {ipaddress.ip_address(text) for text in ("fd00:ec2::254", "100.100.100.200", "168.63.129.16")}


class Blocked(GoferError):
    """The fence's own refusal, as opposed to a host that cannot be reached."""


async def resolve(host: str) -> list[IPAddress]:
    if host == "localhost" or host.endswith(".localhost"):
        return [ipaddress.ip_address("127.0.0.1"), ipaddress.ip_address("::1")]
    try:
        answers = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return [address for answer in answers if (address := address_of(str(answer[4][0])))]


class Fence:
    def __init__(
        self, allowed: Iterable[str] = (), own_ports: Iterable[int] = (), resolver: Resolver = resolve
    ) -> None:
        self.allowed = {_allowed_entry(text) for text in allowed}
        self.own_ports = set(own_ports)
        self.named: set[str] = set()
        """What `hosts_in` found in the user's own messages."""
        self._resolver = resolver
        self._answers: dict[str, tuple[float, list[IPAddress]]] = {}
        self._seen_public: set[str] = set()

    def lists(self, place: Endpoint) -> bool:
        return _lists(self.named, place) or _lists(self.allowed, place)

    async def refusal(self, url: str) -> str | None:
        """Why `url` may not be opened, with the remedy; None if it may."""
        if url == "about:blank":
            return None
        place = endpoint_of(url)
        if place is None:
            return f"Gofer opens only http:// and https:// addresses, and {url[:80]!r} is not one."
        try:
            await self.addresses(place)
        except Blocked as refused:
            return str(refused)
        return None

    async def addresses(self, place: Endpoint) -> list[IPAddress]:
        """Those addresses of `place` that may be connected to: none if DNS knows none, `Blocked` if none may."""
        literal = address_of(place.host)
        addresses = [literal] if literal else await self._look_up(place.host)
        if _lists(self.named, place) and any(is_public(address) for address in addresses):
            self._seen_public.add(place.host)
        objections = [self.objection(place, address) for address in addresses]
        if addresses and all(objections):
            raise Blocked(str(objections[0]))
        return [address for address, objection in zip(addresses, objections, strict=True) if not objection]

    def objection(self, place: Endpoint, address: IPAddress) -> str | None:
        """The rule itself: why `place` may not be reached at `address`."""
        if _is_forbidden(address):
            return f"Gofer never opens {place}: {address} is a link-local or reserved address. No setting allows it."
        if place.port in self.own_ports and _is_this_machine(address):
            return f"Gofer never opens {place}: that is its own port. No setting allows it."
        if is_public(address) or _lists(self.allowed, place):
            return None
        if not _lists(self.named, place):
            return (
                f"Gofer did not open {place}: it is a private address that the user has not named. "
                f"The user can allow it by typing {place} in a message, or with the setting GOFER_ALLOW_HOSTS."
            )
        if place.host in self._seen_public:
            return (
                f"Gofer did not open {place}: it was a public host and now points to the private address {address}. "
                "If that is as it should be, the user can add it to the setting GOFER_ALLOW_HOSTS."
            )
        return None

    async def _look_up(self, host: str) -> list[IPAddress]:
        until, addresses = self._answers.get(host, (0.0, []))
        if not addresses or until < time.monotonic():
            addresses = list(dict.fromkeys(await self._resolver(host)))
            if len(self._answers) >= _REMEMBER_MOST:
                self._answers.clear()
            self._answers[host] = (time.monotonic() + _REMEMBER_DNS_S, addresses)
        return addresses


def _allowed_entry(text: str) -> str:
    host = re.sub(r"^[a-z]+://|/$", "", text.strip().lower())
    if address_of(host):
        return entry(host, None)
    match = re.fullmatch(r"(\[[0-9a-f:.]+\]|[\w.-]+)(?::([0-9]{1,5}))?(/\D.*)?", host)
    if not match:
        raise GoferError(f"GOFER_ALLOW_HOSTS has {text!r}, which is no host; write nas.local or 192.168.1.5:8080.")
    return entry(match[1], match[2])


def _lists(entries: set[str], place: Endpoint) -> bool:
    return bracketed(place.host) in entries or str(place) in entries


def _unwrapped(address: IPAddress) -> IPAddress:
    """The IPv4 address that a translator or tunnel would deliver to."""
    if isinstance(address, ipaddress.IPv6Address):
        if address in _NAT64:
            return ipaddress.IPv4Address(int(address) & 0xFFFFFFFF)
        return address.ipv4_mapped or address.sixtofour or address
    return address


def is_public(address: IPAddress) -> bool:
    address = _unwrapped(address)
    return address.is_global and not (isinstance(address, ipaddress.IPv6Address) and address.is_site_local)


def _is_forbidden(address: IPAddress) -> bool:
    address = _unwrapped(address)
    reserved = address.is_reserved and not address.is_loopback
    return address.is_link_local or address.is_multicast or reserved or address in _METADATA


def _is_this_machine(address: IPAddress) -> bool:
    if address.is_loopback or address.is_unspecified:
        return True
    try:
        with socket.socket(socket.AF_INET if address.version == 4 else socket.AF_INET6, socket.SOCK_DGRAM) as probe:
            probe.bind((str(address), 0))
    except OSError:
        return False
    return True
