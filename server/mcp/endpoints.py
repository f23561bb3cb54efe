"""Where MCP is served: streamable HTTP at /mcp, and the lines of `gofer mcp` over a socket at /mcp/stdio."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any

from starlette.responses import Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from gofer.server.mcp.calls import DEFAULT_THREAD, ClientCalls

if TYPE_CHECKING:
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

    from gofer.server.mcp.protocol import Handlers

_SESSION_IDLE_S = 24 * 3600
"""Not every client starts a new session by itself when its old one has lapsed."""


class Endpoints:
    """The SDK takes a second to import, so nothing of it is loaded until the first client comes."""

    def __init__(self, calls: ClientCalls) -> None:
        self._calls, self._wanted = calls, asyncio.Event()
        self._loaded: asyncio.Future[tuple[Handlers, StreamableHTTPSessionManager]] = asyncio.Future()

    def routes(self) -> list[BaseRoute]:
        return [Route("/mcp", self), Route("/mcp/", self), WebSocketRoute("/mcp/stdio", self._lines)]

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with asyncio.TaskGroup() as tasks:
            serving = tasks.create_task(self._serve())
            yield
            serving.cancel()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] == "GET":  # Gofer sends nothing unasked, and an open stream would hold up its exit.
            return await Response(status_code=405, headers={"Allow": "POST, DELETE"})(scope, receive, send)
        _, sessions = await self._ready()
        return await sessions.handle_request(scope, receive, send)

    async def _lines(self, socket: WebSocket) -> None:
        handlers, _ = await self._ready()
        from mcp.server.stdio import stdio_server

        await socket.accept()
        server = handlers.server(socket.query_params.get("thread") or DEFAULT_THREAD)
        lines: Any = _Lines(socket)
        async with stdio_server(lines, lines) as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    async def _ready(self) -> "tuple[Handlers, StreamableHTTPSessionManager]":
        self._wanted.set()
        return await asyncio.shield(self._loaded)

    async def _serve(self) -> None:
        await self._wanted.wait()
        await asyncio.to_thread(import_module, "gofer.server.mcp.protocol")
        from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

        from gofer.server.mcp.protocol import Handlers

        handlers = Handlers(self._calls)
        sessions = StreamableHTTPSessionManager(handlers.server(), session_idle_timeout=_SESSION_IDLE_S)
        async with sessions.run():
            self._loaded.set_result((handlers, sessions))
            await asyncio.Event().wait()


class _Lines:
    """A socket as the two files that the SDK's stdio transport reads and writes."""

    def __init__(self, socket: WebSocket) -> None:
        self._socket = socket

    def __aiter__(self) -> AsyncIterator[str]:
        return self._socket.iter_text()

    async def write(self, line: str) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # The reading side sees the disconnect too, and ends.
            await self._socket.send_text(line)

    async def flush(self) -> None:
        pass
