"""The checks in front of every route, and the headers on every reply."""

import asyncio
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gofer.server.auth.access import Access

_LOCKED = ("/api/", "/ws/", "/mcp")
_OPEN = ("/api/pair",)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cache-Control": "no-cache",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class AuthMiddleware:
    def __init__(self, app: ASGIApp, access: Access, public_url: str | None) -> None:
        self._app, self._access, self._public_url = app, access, public_url

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, "no-store" if locked and name == "Cache-Control" else value)
            await send(message)

        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        locked = scope["type"] == "websocket" or scope["path"].startswith(_LOCKED)
        connection = HTTPConnection(scope)
        if locked and (refusal := await self._refusal(connection)):
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close", "code": 1008})
            return await refusal(scope, receive, send_with_headers)
        if scope["type"] == "websocket" and connection.state.device:
            return await self._until_revoked(connection.state.device, scope, receive, send)
        return await self._app(scope, receive, send_with_headers)

    async def _refusal(self, connection: HTTPConnection) -> JSONResponse | None:
        if not self._is_own_page(connection):
            return JSONResponse({"error": "Requests from another site's page are refused.", "cause": "channel"}, 403)
        scheme, _, token = connection.headers.get("authorization", "").partition(" ")
        cookie = connection.cookies.get(self._access.cookie)
        connection.state.device = await self._access.device_of(cookie) if cookie else None
        has_token = scheme.lower() == "bearer" and self._access.is_token(token.strip())
        if has_token or connection.state.device or connection.scope["path"] in _OPEN:
            return None
        error = "Not signed in. Pair this phone with `gofer pair`, or send GOFER_TOKEN as a bearer token."
        return JSONResponse({"error": error, "cause": "channel"}, 401, {"WWW-Authenticate": "Bearer"})

    def _is_own_page(self, connection: HTTPConnection) -> bool:
        """Another port of the same host sends the same cookies, so the whole origin must match."""
        headers = connection.headers
        if (origin := headers.get("origin")) is None:
            reads = connection.scope.get("method") in ("GET", "HEAD")
            return reads or headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        own = [headers.get("host"), headers.get("x-forwarded-host"), urlsplit(self._public_url or "").netloc]
        return origin.lower().partition("://")[2] in {host.lower() for host in own if host}

    async def _until_revoked(self, device: str, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            async with asyncio.timeout(None) as limit:
                with self._access.until_revoked(device, lambda: limit.reschedule(0)):
                    await self._app(scope, receive, send)
        except TimeoutError:
            with suppress(RuntimeError, OSError):  # It may have closed already.
                await send({"type": "websocket.close", "code": 1008, "reason": "This phone is no longer paired."})
