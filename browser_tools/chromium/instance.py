"""One run of one browser, local or remote, from its start to its end."""

import asyncio
import contextlib
import json
import logging
import os
import signal
from collections.abc import AsyncIterator, Awaitable
from dataclasses import dataclass
from typing import Any, TypeVar

from playwright.async_api import (
    Browser,
    BrowserContext,
    CDPSession,
    Error,
    ViewportSize,
)

from gofer.browser_tools.chromium.downloads import Downloads
from gofer.browser_tools.chromium.interceptor import Interceptor
from gofer.browser_tools.chromium.launch import Launched, Window, connect, launch, speaks_cdp
from gofer.browser_tools.chromium.playwright_process import PlaywrightProcess
from gofer.browser_tools.chromium.profile import Profile
from gofer.browser_tools.chromium.region import Regional, RegionSource
from gofer.browser_tools.chromium.site_storage import Logins
from gofer.browser_tools.chromium.uploads import Uploads
from gofer.browser_tools.network.checkpoint import Checkpoint
from gofer.browser_tools.network.fence import Fence
from gofer.browser_tools.network.gate import Gate, Report
from gofer.errors import GoferError
from gofer.urls import Endpoint, address_of, endpoint_of

log = logging.getLogger(__name__)

T = TypeVar("T")

VIEWPORT: ViewportSize = {"width": 1280, "height": 900}
ANSWER_S = 5
"""How long a browser that seems hung may take to answer a request that needs no page."""
PATIENCE_S = 60
"""How long any other browser may take. It is long, since giving a browser up loses every tab."""
_PLAYWRIGHT_S = 15

# A remote browser was started without our flags, so its UDP would go around the fence.
_NO_UDP = "for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection', 'WebTransport']) delete globalThis[name]"


@dataclass(frozen=True)
class Source:
    """Where browsers come from."""

    path: str | None
    url: str | None
    gate: str | None
    """The host and port at which a remote browser reaches the gate, or "off"."""
    window: Window
    region: RegionSource


class Instance:
    browser: Browser
    cdp: CDPSession
    interceptor: Interceptor
    regional: Regional
    uploads: Uploads

    def __init__(self, source: Source, fence: Fence, report: Report) -> None:
        self.profiles: dict[str, Profile] = {}
        self.checkpoint: Checkpoint | None = None
        self.launched: Launched | None = None
        """None for a remote browser."""
        self.downloads = Downloads(streamed=bool(source.url and not speaks_cdp(source.url)))
        self._source = source
        self._fence = fence
        self._report = report
        self._gate = Gate(fence, report)
        self._gate_url = ""
        self._pid: int | None = None
        self._given_up = self._was_silent = False
        self._process = PlaywrightProcess()
        self._profile_lock = asyncio.Lock()
        self._cleanup = contextlib.AsyncExitStack()

    async def start(self) -> None:
        source, region = self._source, await self._source.region()
        self._cleanup.push_async_callback(self._process.stop)
        self._cleanup.push_async_callback(self._gate.close)
        starting = asyncio.create_task(self._process.start())
        try:
            if source.url:
                self.browser = await connect(await starting, source.url)
            else:
                self.launched = await launch(starting, source.path, source.window, region, self._cleanup)
                self.browser = self.launched.browser
        except Exception:
            await starting  # It cannot be stopped half started, and its own failure would be the cause.
            raise
        finally:
            starting.cancel()
        self._cleanup.push_async_callback(self._end_browser)
        self.cdp = await self.browser.new_browser_cdp_session()
        await self.downloads.follow(self.cdp)
        self.uploads = Uploads(self.cdp, self.scratch, is_local=not self._source.url)
        self._cleanup.push_async_callback(self.uploads.close)
        self.regional = Regional(await self.browser.new_browser_cdp_session(), region)
        await self.regional.open()
        self.interceptor = Interceptor(await self.browser.new_browser_cdp_session(), shared=bool(self._source.url))
        await self.interceptor.open()
        if self._source.url:
            await self._fence_remote(self._source.url)
        else:
            self._gate.admitted.add("127.0.0.1")
            self._gate_url = await self._gate.open()
            processes = (await self.cdp.send("SystemInfo.getProcessInfo"))["processInfo"]
            self._pid = next(process["id"] for process in processes if process["type"] == "browser")
            self.downloads.browser_pid = self._pid

    async def _fence_remote(self, url: str) -> None:
        at = _gate_endpoint(self._source.gate) if self._source.gate not in (None, "off") else None
        # A browser behind a loopback address may be on this machine, or at the far end of a tunnel.
        if at or (_is_loopback(url) and self._source.gate is None):
            self._gate_url = await self._gate.open(at)
            async with self.scratch() as context:
                with contextlib.suppress(Error):
                    await (await context.new_page()).goto(f"http://{self._gate.knock}/")
        if self._gate.admitted:
            return
        if at:
            message = (
                f"The remote browser cannot reach Gofer at {self._gate_url}; correct GOFER_BROWSER_GATE or unset it."
            )
            raise GoferError(message, "browser")
        await self._gate.close()
        self.checkpoint = Checkpoint(self._fence, self._report, self.cdp)
        await self.checkpoint.open()

    @property
    def alive(self) -> bool:
        return not (self._given_up or self._process.has_ended) and self.browser.is_connected()

    @property
    def ending(self) -> str:
        """What became of it, for those who lost their tabs with it."""
        if self._process.has_ended:
            how = "froze" if self._process.froze else "died"
            return f"Playwright, the program through which Gofer works the browser, {how}, and both were replaced"
        return f"The browser {'stopped answering' if self._was_silent else 'died'} and was replaced"

    async def check(self, seconds: float = PATIENCE_S) -> None:
        """Give the browser up if it does not answer, and sooner if it is Playwright that does not."""
        if not self.alive:
            return
        asking = asyncio.create_task(asyncio.wait_for(self.cdp.send("Browser.getVersion"), seconds))
        try:
            if not (await asyncio.wait([asking], timeout=min(seconds / 2, 1)))[0]:
                await self._process.end_if_frozen(min(seconds, _PLAYWRIGHT_S))
            await asking
        except (Error, TimeoutError) as error:
            self._given_up, self._was_silent = True, isinstance(error, TimeoutError)
        finally:
            if not asking.cancel() and not asking.cancelled():
                asking.exception()

    async def watched(self, work: Awaitable[T]) -> T:
        """Wait for `work` up to PATIENCE_S, but stop as soon as the browser is found to be hung."""
        task = asyncio.ensure_future(work)
        try:
            async with asyncio.timeout(PATIENCE_S):
                while not (await asyncio.wait([task], timeout=ANSWER_S))[0]:
                    await self.check(2 * ANSWER_S)
                    if not self.alive:
                        raise TimeoutError
            return task.result()
        finally:
            task.cancel()

    async def profile(self, name: str, logins: Logins) -> Profile:
        async with self._profile_lock:
            if name not in self.profiles:
                state = _parse_state(await logins.load(name))
                context = await self._context_with_cookies(state["cookies"])
                profile = Profile(name, context, logins, state)
                await profile.storage.restore(context)
                self.profiles[name] = profile
            return self.profiles[name]

    async def _context_with_cookies(self, cookies: list[Any]) -> BrowserContext:
        context = await self._context()
        try:
            await context.add_cookies(cookies)
        except Error:
            log.warning("Some saved logins could not be restored")
            for cookie in cookies:  # So that one which the browser rejects does not lose the others.
                with contextlib.suppress(Error):
                    await context.add_cookies([cookie])
        if self._source.url:
            await context.add_init_script(_NO_UDP)
        return context

    @contextlib.asynccontextmanager
    async def scratch(self, **options: Any) -> AsyncIterator[BrowserContext]:
        """A fenced context with no logins, for one job."""
        context = await self._context(**options)
        try:
            yield context
        finally:
            with contextlib.suppress(Error, TimeoutError):
                await asyncio.wait_for(context.close(), ANSWER_S)

    async def _context(self, **options: Any) -> BrowserContext:
        if self.checkpoint:
            options.setdefault("proxy", self.checkpoint.proxy())
        # Without "<-loopback>", Chromium goes around a proxy for loopback and link-local addresses.
        options.setdefault("proxy", {"server": self._gate_url, "bypass": "<-loopback>"})
        before = await self._context_ids()
        context = await self.browser.new_context(viewport=VIEWPORT, **options)
        made = await self._context_ids() - before  # Playwright does not tell a context's id.
        self.regional.cover(made)
        if self.checkpoint:
            self.checkpoint.cover(made)
        return context

    async def _context_ids(self) -> set[str]:
        return set((await self.cdp.send("Target.getBrowserContexts"))["browserContextIds"])

    async def close(self) -> None:
        for profile in self.profiles.values():
            profile.abandon()
        await self._cleanup.aclose()

    async def _end_browser(self) -> None:
        if self.alive:
            with contextlib.suppress(Error, TimeoutError):
                await asyncio.wait_for(self.browser.close(), ANSWER_S)
        if self._pid and self.browser.is_connected():
            with contextlib.suppress(OSError):
                os.kill(self._pid, getattr(signal, "SIGKILL", signal.SIGTERM))


def _gate_endpoint(setting: str | None) -> Endpoint:
    place = endpoint_of(f"http://{setting}")
    if not place or not str(setting).endswith(f":{place.port}"):
        raise GoferError(
            "GOFER_BROWSER_GATE must be `off`, or where browsers reach Gofer, as in gofer:8766.", "browser"
        )
    return place


def _is_loopback(url: str) -> bool:
    host = place.host if (place := endpoint_of(url)) else ""
    address = address_of(host)
    return address.is_loopback if address else host == "localhost"


def _parse_state(state: str | None) -> dict[str, Any]:
    empty: dict[str, Any] = {"cookies": [], "origins": []}
    return empty | json.loads(state) if state else empty
