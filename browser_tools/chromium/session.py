"""One thread's tabs. Whatever became of them or of the browser, `page()` gives a working one."""

from __future__ import annotations

import asyncio
import contextlib
import re
import time
import weakref
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from playwright.async_api import Dialog, Download, Error, Page, Request, Response, WebSocket

from gofer.browser_tools.chromium.instance import ANSWER_S, Instance
from gofer.browser_tools.chromium.profile import DEFAULT, Profile
from gofer.browser_tools.chromium.request_leak import free_ended_requests
from gofer.browser_tools.chromium.tasks import start_task
from gofer.browser_tools.network.fence import Blocked
from gofer.errors import GoferError
from gofer.urls import Endpoint, endpoint_of, without_fragment

if TYPE_CHECKING:
    from gofer.browser_tools.chromium.browser import Browser

MOST_TABS = 12
_MOST_NOTES = 5
_CLOSE_S = 2
_REOPEN_MS = 20_000


@dataclass
class TabRecord:
    instance: Instance
    profile: Profile
    url: str = "about:blank"
    """The last address that loaded, which an error page does not replace."""
    dialog: Dialog | None = None


class Session:
    def __init__(self, browser: Browser) -> None:
        self.fence = browser.fence
        self.profile = DEFAULT
        self.current: Page | None = None
        self.tabs: dict[Page, TabRecord] = {}
        self.used_at = time.monotonic()
        self.watchers: set[Callable[[], None]] = set()
        """Called when the current tab, its address or its dialog changes."""
        self.guarded_until = 0.0
        """Until then, what the page sends is taken for the doing of a step that was cut short, and is dropped."""
        self._browser = browser
        self._spent: set[str] = set()
        self._hooks: list[Callable[[Page], None]] = []
        self._scripts: list[str] = []
        self._notes: list[str] = []
        self._reopen: str | None = None
        self._loss: str | None = None
        self._lost: weakref.WeakSet[Page] = weakref.WeakSet()
        self._redirected: dict[Endpoint | None, GoferError | None] = {}
        self._opening = asyncio.Lock()
        self._making = asyncio.Lock()
        self._chores: set[asyncio.Task[None]] = set()

    @property
    def pages(self) -> list[Page]:
        return list(self.tabs)

    @property
    def url(self) -> str | None:
        return self.current.url if self.current else None

    def on_tab(self, hook: Callable[[Page], None]) -> None:
        """Call `hook` with each tab, popups too, as soon as it exists."""
        self._hooks.append(hook)
        for page in self.tabs:
            hook(page)

    def add_script(self, script: str) -> None:
        """Run `script` first in every document of tabs opened from now on, and of their frames and popups."""
        self._scripts.append(script)

    def reopen_at(self, url: str | None) -> None:
        if not self.current:
            self._reopen = url

    def spend(self, url: str) -> None:
        """Loading `url` was part of a commit. No fresh tab starts there: that might send it again."""
        self._spent.add(without_fragment(url))

    def is_spent(self, url: str) -> bool:
        return without_fragment(url) in self._spent

    def take_notes(self) -> list[str]:
        notes, self._notes = self._notes, []
        return notes

    def failure(self, url: str) -> GoferError | None:
        """Why the last attempt to reach the host of `url`, or the host that it redirected to, failed."""
        place = endpoint_of(url)
        return self._browser.failures.get(place) or self._redirected.get(place) if place else None

    async def was_lost(self, page: Page) -> bool:
        """Whether a tab that is gone went with its browser. A page that closes itself looks the same at first."""
        await self._browser.check()
        return page in self._lost

    async def page(self) -> Page:
        self.used_at = time.monotonic()
        if self._chores:
            await asyncio.wait(self._chores, timeout=_CLOSE_S)
        async with self._opening:
            while not self.current or self._reopen or self._loss:
                await (self._come_back(self.current) if self.current else self._browser.run(self._open))
            self.tabs[self.current].profile.touch(self.current.url)
            return self.current

    def switch(self, page: Page | None) -> None:
        if page in self.tabs:
            self.current, self.profile = page, self.tabs[page].profile.name
        elif page is None:
            self.current = None
        self._tell_watchers()

    async def use_profile(self, name: str) -> None:
        """Go to that profile's last tab, or to a new one. The other profile's tabs stay as they are."""
        name = name.strip().lower() or DEFAULT
        if not re.fullmatch(r"[\w@.+ -]{1,64}", name):
            raise GoferError("A profile's name is a short word or two, such as work.")
        if name != self.profile:
            self.profile, self._reopen, self._loss = name, None, None
            self.switch(self._last_tab())

    async def replace_tab(self) -> None:
        """Give up the current tab, and the browser too if that is what hangs."""
        if page := self.current:
            tab = self.tabs[page]
            self._drop(page)
            self.switch(None)
            self._reopen = self._loss = None
            if not await _close(page):
                await self._browser.check(ANSWER_S)
            if not tab.instance.alive:
                self._lost.add(page)
                self._reopen, self._loss = tab.url, "The browser stopped answering and was replaced"

    async def save_logins(self) -> None:
        await asyncio.gather(*(profile.save() for profile in {tab.profile for tab in self.tabs.values()}))

    async def download_bytes(self, download: Download) -> bytes:
        return await self._browser.downloads().read(download)

    async def close(self) -> None:
        """Close the tabs. The next `page()` comes back to the current address."""
        async with self._opening:
            await self.save_logins()
            pages = self.pages
            self.lose_tabs("The tab had been closed for being idle")
            await asyncio.gather(*map(_close, pages))

    def lose_tabs(self, why: str = "The browser died and was replaced") -> None:
        if self.current:
            self._reopen, self._loss = self.tabs[self.current].url, why
        self._lost.update(self.tabs)
        self.tabs.clear()
        self.switch(None)

    async def _open(self, instance: Instance) -> None:
        # This outlives a caller that was stopped, so the next caller may find its tab made already.
        async with self._making:
            if not self.current:
                profile = await instance.profile(self.profile, self._browser.logins)
                for script in self._scripts:
                    await profile.add_script(script)
                self._adopt(await profile.context.new_page(), TabRecord(instance, profile))
                self.switch(self._last_tab())

    async def _come_back(self, page: Page) -> None:
        url, loss = self._reopen, self._loss
        loaded = False
        if url and url != "about:blank" and not self.is_spent(url) and not await self.fence.refusal(url):
            with contextlib.suppress(Error):
                await page.goto(url, wait_until="domcontentloaded", timeout=_REOPEN_MS)
                loaded = True
        # Cleared only now: Stop may have come between, and a page that crashed again must not be tried for ever.
        self._reopen = self._loss = None
        if loss and url != "about:blank":
            now = "Its page was loaded afresh" if loaded and page is self.current else "This is a fresh tab"
            self._note(f"{loss}. {now}: logins and held files are kept, but what was typed in it is gone.")

    def _adopt(self, page: Page, tab: TabRecord) -> None:
        self.tabs[page] = tab
        page.on("popup", lambda popup: self._popped_up(popup, tab))
        page.on("close", lambda _: self._closed(page, tab))
        page.on("crash", self._crashed)
        page.on("framenavigated", lambda _: self._navigated(page, tab))
        page.on("dialog", lambda dialog: self._show(tab, dialog))
        page.on("dialogclosed", lambda _: self._show(tab, None))
        page.on("requestfailed", self._request_failed)
        page.on("websocket", self._socket_opened)
        free_ended_requests(page)
        if tab.instance.checkpoint:
            page.on("response", lambda response: self._chore(self._verify(page, tab, response)))
        for hook in self._hooks:
            hook(page)

    def _popped_up(self, popup: Page, opener: TabRecord) -> None:
        self._adopt(popup, TabRecord(opener.instance, opener.profile, popup.url))
        opener.profile.touch(popup.url)
        if len(self.tabs) > MOST_TABS:
            oldest = next(page for page in self.tabs if page is not self.current)
            self._drop(oldest)
            self._chore(_close(oldest))
            self._note(f"A thread keeps {MOST_TABS} tabs at most, so the oldest was closed.")
        if popup.url.startswith("chrome-error:"):
            self._chore(self._explain(popup))
        self._tell_watchers()

    async def _explain(self, popup: Page) -> None:
        """A popup's first request fails before anybody can listen to the popup."""
        cdp = await popup.context.new_cdp_session(popup)
        frame = (await cdp.send("Page.getFrameTree"))["frameTree"]["frame"]
        if failure := self.failure(frame.get("unreachableUrl", "")):
            self._note(str(failure))
        await cdp.detach()

    def _closed(self, page: Page, tab: TabRecord) -> None:
        if page is self.current:
            # A dying browser closes its tabs one by one: the first to go must not hand over to the next.
            self._chore(self._after_close(page, tab))
        else:
            self._drop(page)

    async def _after_close(self, page: Page, tab: TabRecord) -> None:
        await tab.instance.check()
        if not tab.instance.alive and page in self.tabs:
            self.lose_tabs()
        elif page is self.current and len(self.tabs) == 1:
            self._note("The last tab closed; this is a fresh one.")
        self._drop(page)

    def _crashed(self, page: Page) -> None:
        current = self.tabs[page] if page is self.current else None
        self._drop(page)
        if current:
            self.switch(None)
            self._reopen, self._loss = current.url, "The tab crashed"
        self._chore(_close(page))

    def _drop(self, page: Page) -> None:
        if self.tabs.pop(page, None) and page is self.current:
            self.switch(self._last_tab())

    def _last_tab(self) -> Page | None:
        return next((page for page, tab in reversed(self.tabs.items()) if tab.profile.name == self.profile), None)

    def _navigated(self, page: Page, tab: TabRecord) -> None:
        if page.url != tab.url and not page.url.startswith("chrome-error:"):
            tab.profile.touch(tab.url)
            tab.profile.touch(page.url)
            tab.url = page.url
        self._tell_watchers()

    def _show(self, tab: TabRecord, dialog: Dialog | None) -> None:
        tab.dialog = dialog
        self._tell_watchers()

    def _request_failed(self, request: Request) -> None:
        place = endpoint_of(request.url)
        failure = self._browser.failures.get(place) if place else None
        whole_page = request.is_navigation_request() and not request.frame.parent_frame
        # A picture or advert that is down is not worth the model's attention.
        if failure and (whole_page or isinstance(failure, Blocked)):
            self._note(str(failure))
        if whole_page:
            while request.redirected_from:
                request = request.redirected_from
            self._redirected = {endpoint_of(request.url): failure}

    def _socket_opened(self, socket: WebSocket) -> None:
        async def refused(_: str) -> None:
            if refusal := await self.fence.refusal(socket.url):
                self._note(refusal)

        socket.on("socketerror", refused)

    async def _verify(self, page: Page, tab: TabRecord, response: Response) -> None:
        if tab.instance.checkpoint and (refused := await tab.instance.checkpoint.verify(response)):
            self._note(str(refused))
            self._drop(page)
            await _close(page)

    def _chore(self, work: Coroutine[Any, Any, object]) -> None:
        """Start work that `page()` waits for."""
        start_task(work, self._chores)

    def _note(self, text: str) -> None:
        if text not in self._notes:
            self._notes = [*self._notes, text][-_MOST_NOTES:]

    def _tell_watchers(self) -> None:
        for watcher in self.watchers:
            watcher()


async def _close(page: Page) -> bool:
    """False if the browser did not do it in time."""
    try:
        with contextlib.suppress(Error):
            await asyncio.wait_for(page.close(), _CLOSE_S)
    except TimeoutError:
        return False
    return True
