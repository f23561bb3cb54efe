"""How the gate connects: straight to a checked address, or through the proxy that this machine is set to use."""

import asyncio
import base64
import contextlib
import socket
import urllib.request
from urllib.parse import unquote, urlsplit

from gofer.errors import GoferError
from gofer.urls import Endpoint, IPAddress

Stream = tuple[asyncio.StreamReader, asyncio.StreamWriter]

_NEXT_ADDRESS_S = 0.25


async def first_to_answer(addresses: list[IPAddress], port: int) -> Stream:
    """Start on the next address when one fails or is slow, as browsers do: many networks have IPv6 in name only."""
    first = [address for address in addresses if address.version == addresses[0].version]
    waiting = [first[0], *(address for address in addresses if address not in first), *first[1:]]
    trying: set[asyncio.Task[Stream]] = set()
    try:
        while True:
            if waiting:
                connecting = asyncio.open_connection(str(waiting.pop(0)), port, flags=socket.AI_NUMERICHOST)
                trying.add(asyncio.create_task(connecting))
            patience = _NEXT_ADDRESS_S if waiting else None
            done, _ = await asyncio.wait(trying, timeout=patience, return_when=asyncio.FIRST_COMPLETED)
            for attempt in done:
                trying.remove(attempt)
                if not attempt.exception() or not (trying or waiting):
                    return attempt.result()
    finally:
        for attempt in trying:
            if not attempt.cancel() and not attempt.exception():
                attempt.result()[1].close()


def proxy_for(place: Endpoint) -> str | None:
    proxy = urllib.request.getproxies().get("http" if place.port == 80 else "https")
    if not proxy or urllib.request.proxy_bypass(place.host):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


async def through_proxy(proxy: str, place: Endpoint) -> Stream:
    with contextlib.ExitStack() as unless_granted:
        try:
            parts = urlsplit(proxy)
            if parts.scheme != "http":
                raise ValueError
            reader, writer = await asyncio.open_connection(parts.hostname, parts.port or 80)
            unless_granted.callback(writer.close)
            login = base64.b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode()).decode()
            signed = f"Proxy-Authorization: Basic {login}\r\n" if parts.username else ""
            writer.write(f"CONNECT {place} HTTP/1.1\r\nHost: {place}\r\n{signed}\r\n".encode())
            status = int((await reader.readuntil(b"\r\n\r\n"))[9:12])
        except (OSError, ValueError, EOFError, asyncio.LimitOverrunError):
            message = "This machine's proxy cannot be used; set HTTPS_PROXY and HTTP_PROXY to a working http:// one."
            raise GoferError(message, "browser") from None
        if status != 200:
            raise GoferError(f"This machine's proxy refused to connect to {place} (HTTP {status}).", "site")
        unless_granted.pop_all()
        return reader, writer
