"""Watching a thread's current tab, and working it by hand. Nothing that passes through here is logged or stored."""

import asyncio
import base64
import contextlib
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from typing import Any

from playwright.async_api import CDPSession, Error, Page, ViewportSize
from tenacity import AsyncRetrying, retry_if_exception_message, wait_fixed

from gofer.browser_tools.chromium.instance import VIEWPORT
from gofer.browser_tools.live.gestures import DialogAnswer, Fit, FocusedField, Input, focused_field, perform
from gofer.browser_tools.tabs.session import Session
from gofer.errors import GoferError

_QUALITY = 60
_INPUT_S = 15
_POPUP_S = 10
_FRAME_S = 1
_MOST_RESIZES = 10


@dataclass(frozen=True)
class OpenDialog:
    """An open `confirm()` or `prompt()`, which the browser draws outside the picture."""

    kind: str
    message: str


@dataclass(frozen=True)
class View:
    jpeg: bytes | None = None
    """None while the thread has no tab."""
    width: int = VIEWPORT["width"]
    height: int = VIEWPORT["height"]
    """In CSS pixels, as the positions of input are."""
    url: str | None = None
    dialog: OpenDialog | None = None


@contextlib.asynccontextmanager
async def watching(session: Session) -> AsyncIterator["Live"]:
    """The browser makes frames only inside this block. Watching starts no browser; input does."""
    live = Live(session)
    following = asyncio.create_task(live.follow())
    try:
        yield live
    finally:
        following.cancel()
        await asyncio.wait([following])


class Live:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._view = View()
        self._fresh = asyncio.Event()
        self._moved = asyncio.Event()
        self._page: Page | None = None
        self._cdp: CDPSession | None = None
        self._fit: ViewportSize | None = None
        self._casting = asyncio.Lock()
        self._checking: asyncio.Task[None] | None = None
        self._known = set(session.tabs)
        self._touched_at = -_POPUP_S * 1.0

    async def next(self) -> View:
        """The newest view, once there is one that was not yet given. Those in between are dropped."""
        await self._fresh.wait()
        self._fresh.clear()
        return self._view

    async def apply(self, given: Input) -> FocusedField | None:
        """Do what the user did. Returns the field that has the focus afterwards."""
        # Or what the user submits by hand just after Stop would be dropped.
        await asyncio.sleep(self._session.guarded_until - time.monotonic())
        page = await self._session.page()
        self._touched_at = time.monotonic()
        self._session.by_hand = self._session.by_hand or not isinstance(given, Fit)
        tab = self._session.tabs[page]
        try:
            async with asyncio.timeout(_INPUT_S):
                if isinstance(given, Fit):
                    self._fit = {"width": given.width, "height": given.height} if given.width and given.height else None
                    await self._resize(page)
                elif isinstance(given, DialogAnswer) and tab.question:
                    await (tab.question.accept(given.text) if given.accept else tab.question.dismiss())
                elif not tab.question:
                    return await self._until_dialog(page, given)
        except (Error, TimeoutError):
            # Playwright's own words would repeat what was typed.
            if page is self._session.current and not page.is_closed():
                raise GoferError("The page did not take that; try again.", "browser") from None
        return None

    async def _until_dialog(self, page: Page, given: Input) -> FocusedField | None:
        """Input that opens a dialog does not return until the dialog is answered."""

        async def performed() -> FocusedField | None:
            await perform(page, given)
            return await focused_field(page)

        work = asyncio.create_task(performed())
        try:
            while not (await asyncio.wait([work], timeout=0.1))[0]:
                if self._view.dialog:
                    return None
            return work.result()
        finally:
            work.cancel()

    async def follow(self) -> None:
        self._session.watchers.add(self._moved.set)
        try:
            while True:
                self._moved.clear()
                self._follow_popup()
                if self._session.current is not self._page:
                    await self._leave()
                    await self._enter(self._session.current)
                self._describe()
                await self._moved.wait()
        finally:
            self._session.watchers.discard(self._moved.set)
            self._session.used_at = time.monotonic()
            await self._leave()

    def _follow_popup(self) -> None:
        """A window that opens at the user's tap, as for "Sign in with…", is where they want to be."""
        opened = [page for page in self._session.tabs if page not in self._known]
        self._known = set(self._session.tabs)
        if opened and time.monotonic() - self._touched_at < _POPUP_S:
            self._session.switch(opened[-1])

    def _describe(self) -> None:
        tab = self._session.tabs.get(self._page) if self._page else None
        dialog = OpenDialog(tab.question.type, tab.question.message[:2000]) if tab and tab.question else None
        view = replace(self._view, url=tab.url, dialog=dialog) if tab else View()
        if view != self._view or not tab:
            self._show(view)

    async def _enter(self, page: Page | None) -> None:
        self._page = page
        if page is None:
            return
        with contextlib.suppress(Error, TimeoutError):  # The session will tell of the tab that takes its place.
            async with asyncio.timeout(_INPUT_S):
                self._cdp = cdp = await page.context.new_cdp_session(page)
                cdp.on("Page.screencastFrame", lambda frame: self._take(cdp, page, frame))
                await self._cast(cdp)
                await page.bring_to_front()
                if self._fit:
                    await self._resize(page)

    async def _resize(self, page: Page) -> None:
        self._stop_checking()
        await page.set_viewport_size(self._fit or VIEWPORT)
        # A busy browser drops the frame of the new size, and a still page makes no other until asked afresh.
        if page is self._page and (cdp := self._cdp):
            await self._cast(cdp)
            self._stop_checking()
            self._checking = asyncio.create_task(self._check_size(page, cdp))

    async def _check_size(self, page: Page, cdp: CDPSession) -> None:
        """The window and the page in it are resized apart. On a busy browser the last frame can be from in between."""
        size = self._fit or VIEWPORT
        with contextlib.suppress(Error):
            for _ in range(_MOST_RESIZES):
                await asyncio.sleep(_FRAME_S)
                if (self._view.width, self._view.height) == (size["width"], size["height"]):
                    return
                # Setting the size that it already has does nothing.
                await page.set_viewport_size({"width": size["width"], "height": size["height"] + 1})
                await page.set_viewport_size(size)
                await self._cast(cdp)

    def _stop_checking(self) -> None:
        if self._checking:
            self._checking.cancel()

    async def _cast(self, cdp: CDPSession) -> None:
        """Start the frames afresh. The browser refuses a second start, so callers take turns."""
        # Both commands are refused for the moment in which a tab passes from one document to the next.
        changing = retry_if_exception_message(match=".*Not attached")
        async with self._casting:
            async for attempt in AsyncRetrying(retry=changing, wait=wait_fixed(0.03)):
                with attempt:
                    await cdp.send("Page.stopScreencast")
                    await cdp.send("Page.startScreencast", {"format": "jpeg", "quality": _QUALITY})

    async def _take(self, cdp: CDPSession, page: Page, frame: dict[str, Any]) -> None:
        if cdp is self._cdp:
            width, height = (round(frame["metadata"][side]) for side in ("deviceWidth", "deviceHeight"))
            self._show(
                replace(self._view, jpeg=base64.b64decode(frame["data"]), width=width, height=height, url=page.url)
            )
            with contextlib.suppress(Error):
                await cdp.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

    async def _leave(self) -> None:
        self._stop_checking()
        page, cdp, self._page, self._cdp = self._page, self._cdp, None, None
        if page and cdp:
            resizing = [page.set_viewport_size(VIEWPORT)] if self._fit else []
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(
                    asyncio.gather(cdp.send("Page.stopScreencast"), *resizing, cdp.detach(), return_exceptions=True), 1
                )

    def _show(self, view: View) -> None:
        self._view = view
        self._fresh.set()
