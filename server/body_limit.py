"""Refusing a body that is past its route's limit, before it is read."""

import re

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gofer.limits import THREAD_ID

# The first that matches counts. Routes with no limit here stream their body, and have a limit of their own.
_LIMITS: dict[str, int | None] = {
    "/api/pair/?": 4_000,
    f"/api/threads/{THREAD_ID}/(live/)?files|/api/secrets/import": None,
    "/mcp.*": 16_000_000,
    # The longest message, with every character escaped, has 1.2 MB.
    "/api/.*": 2_000_000,
}
_WITHOUT_LOGIN = 4_000


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or (limit := _limit_of(scope["path"])) is None:
            return await self._app(scope, receive, send)
        error = f"That is too long: Gofer takes {limit // 1000:,} kB at most here. Attach longer text as a file."
        refusal = JSONResponse({"error": error, "cause": "input"}, 413)
        headers = Headers(scope=scope)
        if int(headers.get("content-length", 0)) > limit:
            return await refusal(scope, receive, send)
        if "transfer-encoding" not in headers:
            return await self._app(scope, receive, send)

        # A body of no stated length has to be counted.
        body, more = bytearray(), True
        while more:
            if (message := await receive())["type"] != "http.request":
                return None
            body += message.get("body", b"")
            more = message.get("more_body", False)
            if len(body) > limit:
                return await refusal(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send)


def _limit_of(path: str) -> int | None:
    return next((limit for route, limit in _LIMITS.items() if re.fullmatch(route, path)), _WITHOUT_LOGIN)
