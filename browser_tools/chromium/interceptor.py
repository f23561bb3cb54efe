"""Every request that may write, paused for the whole browser.

A tab's own interception misses popups, workers and service workers. This sees them all, but has to work out
whose they are.
"""

import asyncio
import base64
import contextlib
import json
import re
from dataclasses import dataclass, field
from typing import Any, Protocol

from playwright.async_api import CDPSession, Error

from gofer.browser_tools.chromium.tasks import start_task
from gofer.urls import origin_of

_PATTERNS = [
    *({"resourceType": kind} for kind in ("Document", "XHR", "Fetch", "Ping")),
    # A picture or a script whose address may have a token.
    *(
        {"resourceType": kind, "urlPattern": f"*\\?*{part}*=*"}
        for kind in ("Image", "Script")
        for part in ("oken", "OKEN", "srf", "SRF", "once", "ONCE")
    ),
]
_WORKERS = [{"type": "shared_worker"}, {"type": "service_worker"}]
_BODY_BYTES = 100_000
_MOST_FOLLOWED = 500


@dataclass(frozen=True)
class Sender:
    """What is known of where a request comes from."""

    frames: frozenset[str] = frozenset()
    """Its frame, and the one that opened or holds that."""
    origin: str | None = None
    context: str | None = None


@dataclass(eq=False)
class Intercepted:
    """A paused request, and then what became of it."""

    id: str
    method: str
    url: str
    kind: str
    frame: str
    body: str | None
    """None if the browser does not show it, as with files."""
    status: int | None = None
    """At the end of any redirects."""
    ended: bool = False
    redirected: bool = False
    is_file: bool = False
    answer: bytes = field(default=b"", repr=False)
    wants_answer: bool = False


class Listener(Protocol):
    def claim(self, sender: Sender) -> tuple[int, float] | None:
        """How surely the request is one of its own. The highest claim gets it."""

    def wants(self, request: Intercepted) -> bool: ...

    def take(self, request: Intercepted, interceptor: "Interceptor") -> None:
        """It has to call `release`, now or later."""

    def socket_message(self, url: str, text: str) -> None: ...

    def answered(self) -> None: ...


class Interceptor:
    def __init__(self, cdp: CDPSession, shared: bool) -> None:
        """A `shared` browser may have other users, whose requests are left alone."""
        self.listeners: set[Listener] = set()
        self._cdp, self._shared = cdp, shared
        self._followed: dict[str, tuple[Intercepted, Listener]] = {}
        self._workers: dict[str, dict[str, Any]] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    async def open(self) -> None:
        self._cdp.on("Fetch.requestPaused", self._paused)
        self._cdp.on("Target.targetCreated", lambda event: start_task(self._enter(event["targetInfo"]), self._tasks))
        self._cdp.on("Target.receivedMessageFromTarget", self._worker_event)
        self._cdp.on("Target.detachedFromTarget", self._worker_ended)
        await self._cdp.send("Fetch.enable", {"patterns": _PATTERNS})
        await self._cdp.send("Target.setDiscoverTargets", {"discover": True, "filter": _WORKERS})

    def has_shared_worker(self, url: str) -> bool:
        shared = (
            each["url"].removeprefix("blob:") for each in self._workers.values() if each["type"] == "shared_worker"
        )
        return origin_of(url) in map(origin_of, shared)

    def release(self, request: Intercepted, go: bool, follower: Listener | None = None) -> None:
        """With a `follower`, the site's answer is put into `request`."""
        if not go:
            request.ended = True
            self._send("Fetch.failRequest", requestId=request.id, errorReason="Aborted")
            return
        if follower:
            self._followed[request.id] = request, follower
            if len(self._followed) > _MOST_FOLLOWED:
                del self._followed[next(iter(self._followed))]
        self._send("Fetch.continueRequest", requestId=request.id, interceptResponse=follower is not None)

    def _send(self, method: str, **arguments: object) -> None:
        start_task(self._cdp.send(method, arguments), self._tasks)

    def _paused(self, event: dict[str, Any]) -> None:
        if "responseStatusCode" in event or "responseErrorReason" in event:
            start_task(self._answered(event), self._tasks)
            return
        if "redirectedRequestId" in event:
            followed = self._followed.pop(event["redirectedRequestId"], None)
            self._followed |= {event["requestId"]: followed} if followed else {}
            self._send("Fetch.continueRequest", requestId=event["requestId"], interceptResponse=bool(followed))
            return
        sent = event["request"]
        request = Intercepted(
            event["requestId"], sent["method"], sent["url"], event["resourceType"], event["frameId"], _body_of(sent)
        )
        if not any(listener.wants(request) for listener in self.listeners):
            self.release(request, go=True)
            return
        headers = sent["headers"]
        origin = origin_of(headers.get("Origin", "")) or origin_of(headers.get("Referer", ""))
        sender = Sender(frozenset([request.frame]), origin)
        if self._owner(Sender(sender.frames)) and (owner := self._owner(sender)):
            owner.take(request, self)
        else:
            start_task(self._trace(request, origin), self._tasks)

    async def _trace(self, request: Intercepted, origin: str | None) -> None:
        target: dict[str, Any] = {}
        with contextlib.suppress(Error):  # Most frames are no target of their own.
            target = (await self._cdp.send("Target.getTargetInfo", {"targetId": request.frame}))["targetInfo"]
        sender = Sender(
            frozenset(filter(None, [request.frame, target.get("openerId"), target.get("parentFrameId")])),
            origin or origin_of(target.get("url", "")),
            target.get("browserContextId"),
        )
        owner = self._owner(sender)
        if not (owner or target or sender.origin or self._shared):
            owner = self._owner(Sender())
        if owner:
            owner.take(request, self)
        else:
            self.release(request, go=True)

    def _owner(self, sender: Sender) -> Listener | None:
        claims = {listener: claim for listener in self.listeners if (claim := listener.claim(sender))}
        return max(claims, key=claims.__getitem__, default=None)

    async def _answered(self, event: dict[str, Any]) -> None:
        key, status = event["requestId"], event.get("responseStatusCode")
        headers = {each["name"].lower(): each["value"] for each in event.get("responseHeaders", [])}
        request, follower = self._followed.get(key, (None, None))
        if request and status and 300 <= status < 400 and "location" in headers:
            request.redirected = True
        elif request and follower:
            kind = headers.get("content-type", "")
            length = headers.get("content-length", "")
            # An answer of no stated length may be a stream that never ends.
            small = int(length) < _BODY_BYTES if length.isdigit() else bool(re.search(r"[/+]json\b", kind))
            if request.wants_answer and small and request.kind != "Document":
                with contextlib.suppress(Error):
                    got = await self._cdp.send("Fetch.getResponseBody", {"requestId": key})
                    request.answer = base64.b64decode(got["body"]) if got["base64Encoded"] else got["body"].encode()
            attached = headers.get("content-disposition", "").startswith("attachment")
            request.is_file = attached or kind.startswith(("image/", "application/pdf"))
            request.status, request.ended = status, True
            self._followed.pop(key, None)
            follower.answered()
        await self._cdp.send("Fetch.continueRequest", {"requestId": key})

    async def _enter(self, target: dict[str, Any]) -> None:
        """Playwright reports the sockets of pages and of their own workers, but not those of these."""
        session = (await self._cdp.send("Target.attachToTarget", {"targetId": target["targetId"]}))["sessionId"]
        self._workers[session] = target
        command = {"id": 1, "method": "Network.enable", "params": {"maxTotalBufferSize": 1, "maxResourceBufferSize": 1}}
        await self._cdp.send("Target.sendMessageToTarget", {"sessionId": session, "message": json.dumps(command)})

    def _worker_event(self, event: dict[str, Any]) -> None:
        message, worker = json.loads(event["message"]), self._workers.get(event["sessionId"])
        if worker and message.get("method") == "Network.webSocketFrameSent":
            url = worker["url"].removeprefix("blob:")
            if owner := self._owner(Sender(origin=origin_of(url), context=worker.get("browserContextId"))):
                owner.socket_message(url, message["params"]["response"]["payloadData"])

    def _worker_ended(self, event: dict[str, Any]) -> None:
        self._workers.pop(event["sessionId"], None)


def _body_of(sent: dict[str, Any]) -> str | None:
    parts = sent.get("postDataEntries") or []
    if "postData" in sent or not sent.get("hasPostData"):
        return str(sent.get("postData", ""))
    known = b"".join(base64.b64decode(part["bytes"]) for part in parts if "bytes" in part)
    return known.decode(errors="replace") or None
