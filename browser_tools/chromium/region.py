"""Giving pages the user's time zone and languages.

Playwright fixes both when a context is made, so a change would cost every open tab. These overrides can be changed.
A tab that a link opens may run its first script before they reach it, so a local browser also starts in the region.
"""

import asyncio
import itertools
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from playwright.async_api import CDPSession

from gofer.browser_tools.chromium.tasks import start_task

Route = tuple[str, ...]
"""The protocol's sessions that lead from the browser to a tab, and on to a frame in another process."""

# Such a frame waits until it is told to run, so that its first script already sees the right time.
_HOLD_FRAMES = {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": False, "filter": [{"type": "iframe"}]}
_CHANGE_S = 2


@dataclass(frozen=True)
class Region:
    """What is left out stays as on the browser's machine."""

    zone: str | None = None
    languages: tuple[str, ...] = ()


RegionSource = Callable[[], Awaitable[Region]]


async def no_region() -> Region:
    return Region()


class Regional:
    def __init__(self, cdp: CDPSession, region: Region) -> None:
        self._cdp, self._region = cdp, region
        self._contexts: set[str] = set()
        self._routes: set[Route] = set()
        self._ids = itertools.count(1)
        self._tasks: set[asyncio.Task[None]] = set()

    async def open(self) -> None:
        self._cdp.on("Target.targetCreated", self._created)
        self._cdp.on("Target.receivedMessageFromTarget", lambda event: self._received((), event))
        self._cdp.on("Target.detachedFromTarget", lambda event: self._forget((event["sessionId"],)))
        await self._cdp.send("Target.setDiscoverTargets", {"discover": True, "filter": [{"type": "page"}]})

    def cover(self, contexts: set[str]) -> None:
        """Only the tabs of these are touched, since a remote browser may have other users."""
        self._contexts |= contexts

    async def change(self, region: Region) -> None:
        if region != self._region:
            self._region = region
            for route in self._routes:
                self._override(route)
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=_CHANGE_S)

    def _created(self, event: dict[str, Any]) -> None:
        if event["targetInfo"].get("browserContextId") in self._contexts:
            start_task(self._attach(event["targetInfo"]["targetId"]), self._tasks)

    async def _attach(self, target: str) -> None:
        self._enter(((await self._cdp.send("Target.attachToTarget", {"targetId": target}))["sessionId"],))

    def _enter(self, route: Route) -> None:
        self._routes.add(route)
        self._override(route)
        self._send(route, "Target.setAutoAttach", _HOLD_FRAMES)

    def _override(self, route: Route) -> None:
        if zone := self._region.zone:
            self._send(route, "Emulation.setTimezoneOverride", {"timezoneId": zone})
        if languages := self._region.languages:
            # An empty user agent is the browser's own.
            self._send(
                route, "Emulation.setUserAgentOverride", {"userAgent": "", "acceptLanguage": ",".join(languages)}
            )
            self._send(route, "Emulation.setLocaleOverride", {"locale": languages[0]})

    def _received(self, parent: Route, event: dict[str, Any]) -> None:
        route, message = (*parent, event["sessionId"]), json.loads(event["message"])
        match message.get("method"), message.get("params"):
            case "Target.receivedMessageFromTarget", inner:
                self._received(route, inner)
            case "Target.attachedToTarget", {"sessionId": frame}:
                self._enter((*route, frame))
                self._send((*route, frame), "Runtime.runIfWaitingForDebugger", {})
            case "Target.detachedFromTarget", {"sessionId": frame}:
                self._forget((*route, frame))

    def _forget(self, gone: Route) -> None:
        self._routes = {route for route in self._routes if route[: len(gone)] != gone}

    def _send(self, route: Route, method: str, arguments: dict[str, Any]) -> None:
        for session in reversed(route):
            message = json.dumps({"id": next(self._ids), "method": method, "params": arguments})
            method, arguments = "Target.sendMessageToTarget", {"sessionId": session, "message": message}
        start_task(self._cdp.send(method, arguments), self._tasks)
