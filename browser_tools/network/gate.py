"""A SOCKS5 proxy inside Gofer: the browser's only way out.

Every connection of every frame, worker and redirect comes through here by name. The gate resolves the name and
connects to the same address that the fence checked, so a second DNS answer changes nothing.
"""

import asyncio
import contextlib
import os
import secrets
from collections.abc import Callable

from gofer.browser_tools.network.fence import Fence, is_public
from gofer.browser_tools.network.upstream import Stream, connect_directly, connect_through, proxy_for
from gofer.errors import GoferError
from gofer.urls import Endpoint, bracketed, canonical

_CONNECT_S = 20
_CHUNK = 1 << 18
_NO_LOGIN = b"\x05\x00"
_GRANTED = b"\x05\x00\x00\x01" + bytes(6)
_DENIED = b"\x05\x02\x00\x01" + bytes(6)

Report = Callable[[Endpoint, GoferError | None], None]
"""Told of each attempt to reach a place: why it failed, or None."""


class Gate:
    def __init__(self, fence: Fence, report: Report) -> None:
        self.knock = f"{secrets.token_hex(16)}.invalid"
        """Chromium cannot sign in to a SOCKS proxy. Asking for this host admits the machine that asks."""
        self.admitted: set[str] = set()
        self._fence = fence
        self._report = report
        self._server: asyncio.Server | None = None
        self._connections: set[asyncio.Task[None]] = set()

    async def open(self, at: Endpoint | None = None) -> str:
        """Listen on loopback, or for browsers that know this machine as `at`. Returns the proxy's address."""
        if at:
            try:
                self._server = await self._listen(None, at.port)
            except OSError:  # As when a command runs beside the server, which has the port.
                self._server = await self._listen("0.0.0.0", 0)
        else:
            self._server = await self._listen("127.0.0.1", 0)
        return f"socks5://{bracketed(at.host) if at else '127.0.0.1'}:{self._server.sockets[0].getsockname()[1]}"

    async def _listen(self, host: str | None, port: int) -> asyncio.Server:
        return await asyncio.start_server(self._accept, host, port, limit=_CHUNK)

    async def close(self) -> None:
        if self._server:
            self._server.close()
            self._server = None
        for task in self._connections:
            task.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._serve(reader, writer))
        self._connections.add(task)
        task.add_done_callback(self._connections.discard)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, asyncio.IncompleteReadError):
            async with asyncio.timeout(_CONNECT_S):
                place = await _read_request(reader, writer)
            peer = writer.get_extra_info("peername")[0]
            if place.host == self.knock:
                self.admitted.add(peer)
            if place.host == self.knock or peer not in self.admitted:
                writer.write(_DENIED)
                return
            try:
                site_reader, site_writer = await self._reach(place)
            except GoferError as error:
                self._report(place, error)
                writer.write(_DENIED)
                return
            self._report(place, None)
            with contextlib.closing(site_writer):
                writer.write(_GRANTED)
                await asyncio.gather(_copy(reader, site_writer), _copy(site_reader, writer))

    async def _reach(self, place: Endpoint) -> Stream:
        addresses = await self._fence.addresses(place)
        # A name that only the proxy can resolve is usual behind one; a single label never is public.
        proxy = proxy_for(place) if all(map(is_public, addresses)) and "." in place.host else None
        if not addresses and not proxy:
            raise GoferError(f"No host named {place.host} was found; check its spelling and the network.", "site")
        try:
            async with asyncio.timeout(_CONNECT_S):
                return await (connect_through(proxy, place) if proxy else connect_directly(addresses, place.port))
        except OSError as error:
            message = f"{place} cannot be reached ({_reason(error)}); check the address, or try later."
            raise GoferError(message, "site") from None


def _reason(error: OSError) -> str:
    if error.errno:
        return os.strerror(error.errno).lower()
    # There is no one error number when several addresses failed in different ways.
    return f"no answer in {_CONNECT_S} s" if isinstance(error, TimeoutError) else "none of its addresses accepts"


async def _read_request(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> Endpoint:
    version, methods = await reader.readexactly(2)
    if version != 5:
        raise ConnectionError("not SOCKS5")
    await reader.readexactly(methods)
    writer.write(_NO_LOGIN)
    # Chromium sends CONNECT only, and even an address as a name.
    *kind, length = await reader.readexactly(5)
    if kind != [5, 1, 0, 3]:
        raise ConnectionError("not a CONNECT by name")
    rest = await reader.readexactly(length + 2)
    return Endpoint(canonical(rest[:-2].decode("latin-1")), int.from_bytes(rest[-2:]))


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.closing(writer), contextlib.suppress(OSError):
        while data := await reader.read(_CHUNK):
            writer.write(data)
            await writer.drain()
