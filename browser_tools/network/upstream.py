"""How the gate connects: straight to a checked address, or through the proxy that this machine is set to use."""

import asyncio
import socket
import urllib.request
from urllib.parse import urlsplit

from aiohappyeyeballs import AddrInfoType, start_connection
from python_socks import ProxyError
from python_socks.async_.asyncio import Proxy

from gofer.errors import GoferError
from gofer.urls import Endpoint, IPAddress

Stream = tuple[asyncio.StreamReader, asyncio.StreamWriter]

_NEXT_ADDRESS_S = 0.25
_FAMILIES = {4: socket.AF_INET, 6: socket.AF_INET6}


async def connect_directly(addresses: list[IPAddress], port: int) -> Stream:
    """To the first of `addresses` that answers. No name is looked up, so no other address can be reached."""
    candidates: list[AddrInfoType] = [
        (_FAMILIES[address.version], socket.SOCK_STREAM, socket.IPPROTO_TCP, "", (str(address), port))
        for address in addresses
    ]
    return await asyncio.open_connection(sock=await start_connection(candidates, happy_eyeballs_delay=_NEXT_ADDRESS_S))


def proxy_for(place: Endpoint) -> str | None:
    proxy = urllib.request.getproxies().get("http" if place.port == 80 else "https")
    if not proxy or urllib.request.proxy_bypass(place.host):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


async def connect_through(proxy: str, place: Endpoint) -> Stream:
    try:
        connected = await Proxy.from_url(_in_full(proxy), rdns=True).connect(place.host, place.port)
    except (ProxyError, OSError, ValueError) as error:
        if isinstance(error, ProxyError) and error.error_code:
            status = f"{'HTTP' if proxy.startswith('http') else 'SOCKS'} {int(error.error_code)}"
            raise GoferError(f"This machine's proxy refused to connect to {place} ({status}).", "site") from None
        message = "This machine's proxy cannot be used; set HTTPS_PROXY and HTTP_PROXY to a working http:// one."
        raise GoferError(message, "browser") from None
    return await asyncio.open_connection(sock=connected)


def _in_full(proxy: str) -> str:
    """python-socks needs the port written out, and sends a user name only if a password follows it."""
    parts = urlsplit(proxy)
    login = f"{parts.username}:{parts.password or ''}@" if parts.username else ""
    return f"{parts.scheme}://{login}{parts.netloc.rpartition('@')[2]}{'' if parts.port else ':80'}"
