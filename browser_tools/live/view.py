"""Watching a thread's current tab, and working it by hand. No picture, key or tap is logged or stored."""

import asyncio
import base64
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeVar

from playwright.async_api import CDPSession, Error, FileChooser, Page, ViewportSize

from gofer.browser_tools.chromium.instance import VIEWPORT
from gofer.browser_tools.host import File
from gofer.browser_tools.live.fields import FocusedField, give_files
from gofer.browser_tools.live.gestures import Address, DialogAnswer, Dismiss, Files, Fit, Input, Tap, Travel, perform
from gofer.browser_tools.live.travel import send_when_attached, unreachable_address
from gofer.browser_tools.tabs.document import Gone
from gofer.browser_tools.tabs.session import Session
from gofer.browser_tools.tabs.tab import Hung, Interrupted, Tab
from gofer.browser_tools.tabs.take_over import Notice, WantedFile
from gofer.errors import GoferError

T = TypeVar("T")

_QUALITY = 60
_INPUT_S, _FILES_S = 15, 300
_POPUP_S = 10
_FRAME_S = 1
_MOST_RESIZES = 10


@dataclass(frozen=True)
class OpenDialog:
    """An open `confirm()` or `prompt()`, which the browser draws outside the picture."""

    kind: str
    message: str
    suggested: str = ""


@dataclass(frozen=True)
class FileRequest:
    accept: str
    multiple: bool


class ThreadFiles(Protocol):
    async def held(self, name: str) -> File: ...

    async def hold(self, name: str, data: bytes, origin: str) -> str:
        """Returns the name that it is held under."""


@dataclass(frozen=True)
class View:
    jpeg: bytes | None = None
    """None while the thread has no tab."""
    width: int = VIEWPORT["width"]
    height: int = VIEWPORT["height"]
    """In CSS pixels, as the positions of input are."""
    url: str | None = None
    dialog: OpenDialog | None = None
    wants_file: FileRequest | None = None
    notices: tuple[Notice, ...] = ()
    problem: str | None = None
    """Why the page did not load. The browser's own error page blames the wrong things."""


@contextlib.asynccontextmanager
async def watching(session: Session, files: ThreadFiles) -> AsyncIterator["Live"]:
    """The browser makes frames only inside this block. Watching starts no browser; input does."""
    live = Live(session, files)
    following = asyncio.create_task(live.follow())
    try:
        yield live
    finally:
        following.cancel()
        await asyncio.wait([following])


class Live:
    def __init__(self, session: Session, files: ThreadFiles) -> None:
        self.may_return = False
        """The watcher did not mean to leave. Its page keeps its size, since resizing can lose what was typed."""
        self._session, self._take_over, self._files = session, session.take_over, files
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
        tab = self._session.tabs[page]
        self._touched_at = time.monotonic()
        if not (self._session.by_hand or isinstance(given, Fit)):
            self._session.by_hand = True
            await _forget_aims(tab)
        self._take_over.keep = self._files.hold
        if self._take_over.wanted and isinstance(given, Tap | Travel | Address):
            self._take_over.want(None)
        try:
            async with asyncio.timeout(_FILES_S if isinstance(given, Files) else _INPUT_S):
                if isinstance(given, Fit):
                    self._fit = {"width": given.width, "height": given.height} if given.width and given.height else None
                    await _until_dialog(tab, self._resize(page))
                elif isinstance(given, Dismiss):
                    self._take_over.dismiss()
                elif isinstance(given, DialogAnswer) and tab.question:
                    await (tab.question.accept(given.text) if given.accept else tab.question.dismiss())
                elif tab.question:
                    raise GoferError("The page waits for your answer to its question.")
                elif isinstance(given, Files):
                    await _until_dialog(tab, self._give(tab, given.names))
                else:
                    await tab.wire()  # It learns how the next page is loaded.
                    return await _until_dialog(tab, perform(self._session, tab, given))
        except (Error, TimeoutError, Gone, Hung, Interrupted):
            # Playwright's own words would repeat what was typed.
            if page is self._session.current and not page.is_closed():
                raise GoferError("The page did not take that; try again.", "browser") from None
        return None

    async def _give(self, tab: Tab, names: Sequence[str]) -> None:
        wanted = self._take_over.wanted
        if names and not wanted:
            raise GoferError("The page no longer asks for a file. The thread has it; tap the field again.", "site")
        if wanted and len(names) > 1 and not wanted.chooser.is_multiple():
            raise GoferError("This field takes one file.")
        files = [await self._files.held(name) for name in names]
        self._take_over.want(None)
        if wanted and files:
            await give_files(tab, wanted.chooser.element, files)

    async def _file_wanted(self, chooser: FileChooser) -> None:
        with contextlib.suppress(Error):
            if self._session.by_hand:
                self._take_over.want(WantedFile(chooser, await chooser.element.get_attribute("accept") or ""))

    async def follow(self) -> None:
        self._session.watchers.add(self._moved.set)
        try:
            while True:
                self._moved.clear()
                self._follow_popup()
                if self._session.current is not self._page:
                    await self._leave()
                    await self._enter(self._session.current)
                await self._describe()
                await self._moved.wait()
        finally:
            self._session.watchers.discard(self._moved.set)
            self._session.used_at = time.monotonic()
            await self._leave(keep_fit=self.may_return)

    def _follow_popup(self) -> None:
        """A window that opens at the user's tap, as for "Sign in with…", is where they want to be."""
        opened = [page for page in self._session.tabs if page not in self._known]
        self._known = set(self._session.tabs)
        if opened and time.monotonic() - self._touched_at < _POPUP_S:
            self._session.switch(opened[-1])

    async def _describe(self) -> None:
        if not (tab := self._session.tabs.get(self._page) if self._page else None):
            self._show(View())
            return
        failed = await unreachable_address(tab)
        wanted, asked = self._take_over.wanted, tab.question
        view = replace(
            self._view,
            url=failed or tab.url,
            dialog=OpenDialog(asked.type, asked.message[:2000], asked.default_value[:2000]) if asked else None,
            wants_file=FileRequest(wanted.accept[:500], wanted.chooser.is_multiple()) if wanted else None,
            notices=self._take_over.notices,
            problem=failed and str(self._session.failures.of(failed) or "The page did not load."),
        )
        if view != self._view:
            self._show(view)

    async def _enter(self, page: Page | None) -> None:
        self._page = page
        if page is None:
            return
        page.on("filechooser", self._file_wanted)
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
        (self._take_over.fitted.add if self._fit else self._take_over.fitted.discard)(page)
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
        async with self._casting:
            await send_when_attached(cdp, "Page.stopScreencast")
            await send_when_attached(cdp, "Page.startScreencast", {"format": "jpeg", "quality": _QUALITY})

    async def _take(self, cdp: CDPSession, page: Page, frame: dict[str, Any]) -> None:
        if cdp is self._cdp:
            width, height = (round(frame["metadata"][side]) for side in ("deviceWidth", "deviceHeight"))
            jpeg = base64.b64decode(frame["data"])
            self._show(replace(self._view, jpeg=jpeg, width=width, height=height, url=self._view.url or page.url))
            with contextlib.suppress(Error):
                await cdp.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

    async def _leave(self, keep_fit: bool = False) -> None:
        self._stop_checking()
        page, cdp, self._page, self._cdp = self._page, self._cdp, None, None
        if page:
            page.remove_listener("filechooser", self._file_wanted)
        if page and cdp:
            resizing = [self._take_over.unfit(page)] if self._fit and not keep_fit else []
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(
                    asyncio.gather(cdp.send("Page.stopScreencast"), *resizing, cdp.detach(), return_exceptions=True), 1
                )

    def _show(self, view: View) -> None:
        self._view = view
        self._fresh.set()


async def _forget_aims(tab: Tab) -> None:
    """A click that was aimed and then stopped leaves its page swallowing clicks anywhere else for a while."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_FRAME_S):
            await asyncio.gather(*(each.call("landed") for each in tab.documents.values()), return_exceptions=True)


async def _until_dialog(tab: Tab, work: Awaitable[T]) -> T | None:
    """Input that opens a dialog does not return until the dialog is answered."""
    task = asyncio.ensure_future(work)
    try:
        while not (await asyncio.wait([task], timeout=0.1))[0]:
            if tab.question:
                return None
        return task.result()
    finally:
        task.cancel()
