"""Where a server can be reached, and how Gofer's own commands find it."""

import asyncio
import errno
import ipaddress
import json
import socket
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from gofer.agent.storage.record import now
from gofer.errors import GoferError

_EVERYWHERE = ("0.0.0.0", "::", "")


@dataclass
class ServerAddress:
    host: str
    port: int
    public_url: str | None = None
    offer: str | None = None
    """A first command for a newcomer."""
    temporary: bool = False
    """Started by a command that found no server, for as long as that command runs."""
    started_at: str = field(default_factory=now)
    leaving: asyncio.Event = field(default_factory=asyncio.Event)
    restarting: bool = False

    @property
    def local_url(self) -> str:
        return _url("127.0.0.1" if self.host in _EVERYWHERE else self.host, self.port)

    @property
    def phone_url(self) -> str:
        if self.public_url:
            return self.public_url.rstrip("/")
        address = _network_address() if self.host in _EVERYWHERE else None
        return _url(address, self.port) if address else self.local_url


@dataclass(frozen=True)
class Contact:
    """The content of `server.json` in the home folder: how to reach the running server."""

    url: str
    token: str


def write_contact(home: Path, contact: Contact) -> None:
    draft = home / "server.json.new"
    draft.touch(mode=0o600)
    draft.write_text(json.dumps(vars(contact)))
    draft.replace(home / "server.json")


def read_contact(home: Path) -> Contact | None:
    try:
        return Contact(**json.loads((home / "server.json").read_text()))
    except (OSError, ValueError, TypeError):
        return None


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024, dualstack_ipv6=host == "::")
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise GoferError(
                f"Port {port} is in use; stop what holds it, or choose another with --port.", "channel"
            ) from None
        raise GoferError(
            f"Gofer cannot listen on {host} port {port} ({error}); change --host or --port.", "channel"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Connections inherit it.
    return listener


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _network_address() -> str | None:
    """This machine's address on the home network, rather than on a container bridge or a tunnel."""
    up = {name for name, link in psutil.net_if_stats().items() if link.isup}
    found = [
        (name.startswith(("docker", "br", "veth", "vir", "vm", "tun", "utun", "wg", "tailscale")), each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in up and each.family == socket.AF_INET
        if not ((address := ipaddress.ip_address(each.address)).is_loopback or address.is_link_local)
    ]
    return min(found, key=lambda entry: (entry[0], not entry[1].startswith("192.168.")))[1] if found else None
