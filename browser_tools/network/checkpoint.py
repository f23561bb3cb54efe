"""The fence for a remote browser that cannot reach the gate: it asks before each request.

The browser's own interception, unlike Playwright's routing, sees every hop of a redirect and every worker. It does
not see WebSockets, and the browser resolves names for itself; both are dealt with here too.
"""

import contextlib
import string
from typing import Any

from playwright.async_api import CDPSession, Error, ProxySettings, Response

from gofer.browser_tools.network.fence import Blocked, Fence
from gofer.browser_tools.network.gate import Report
from gofer.urls import Endpoint, IPAddress, address_of, endpoint_of

NOWHERE: ProxySettings = {"server": "http://127.0.0.1:0", "bypass": "<-loopback>"}
"""A proxy that cannot exist."""


class Checkpoint:
    def __init__(self, fence: Fence, report: Report, cdp: CDPSession) -> None:
        self._fence = fence
        self._report = report
        self._cdp = cdp
        self._contexts: set[str] = set()
        self._misled: dict[Endpoint, IPAddress] = {}
        """Where the browser's own DNS led it, when that was not where ours said."""

    async def open(self) -> None:
        self._cdp.on("Fetch.requestPaused", self._decide)
        await self._cdp.send("Fetch.enable")

    def cover(self, contexts: set[str]) -> None:
        """Only these are fenced, since the browser may have other users."""
        self._contexts |= contexts

    def proxy(self) -> ProxySettings:
        """No way out for any WebSockets but those to named hosts and those with TLS to a name.

        No private host holds a certificate for a stranger's name. Later rules override earlier ones.
        """
        by_name = [f"wss://*{last}" for last in string.ascii_lowercase]
        around = [*by_name, "<-loopback>", "http://*", "https://*", *sorted(self._fence.named | self._fence.allowed)]
        return {"server": NOWHERE["server"], "bypass": ",".join(around)}

    async def _decide(self, paused: dict[str, Any]) -> None:
        place = endpoint_of(paused["request"]["url"])
        refused = await self._refusal(place) if place else None
        answer = {"requestId": paused["requestId"]}
        with contextlib.suppress(Error):  # The request, or the browser, is gone.
            if refused and await self._is_ours(paused["frameId"]):
                await self._cdp.send("Fetch.failRequest", answer | {"errorReason": "BlockedByClient"})
            else:
                await self._cdp.send("Fetch.continueRequest", answer)

    async def _refusal(self, place: Endpoint) -> Blocked | None:
        objection = place in self._misled and self._fence.objection(place, self._misled[place])
        refused = Blocked(objection) if objection else None
        try:
            if not await self._fence.addresses(place) and not self._fence.lists(place):
                # The browser's DNS may know it, as a private host.
                refused = Blocked(
                    f"No public host named {place.host} was found; check its spelling. "
                    "If it is a private one, the user can allow it by typing it in a message."
                )
        except Blocked as error:
            refused = error
        self._report(place, refused)
        return refused

    async def _is_ours(self, frame: str) -> bool:
        """The browser may have other clients, or be somebody's everyday one. A frame with no target counts as ours."""
        try:
            target = await self._cdp.send("Target.getTargetInfo", {"targetId": frame})
        except Error:
            return True
        return target["targetInfo"].get("browserContextId") in self._contexts

    async def verify(self, response: Response) -> Blocked | None:
        """Check where an answer really came from. Its request has left by now, but nobody need see the answer."""
        place = endpoint_of(response.url)
        if not place or (response.url.startswith("https:") and not response.request.is_navigation_request()):
            return None
        server = await response.server_addr()
        address = address_of(server["ipAddress"]) if server else None
        objection = self._fence.objection(place, address) if address else None
        if not address or not objection:
            return None
        self._misled[place] = address
        return Blocked(objection)
