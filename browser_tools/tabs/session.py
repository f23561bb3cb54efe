"""One thread's tabs. Whatever became of them or of the browser, `page()` gives a working one."""

import asyncio
import contextlib
import re
import time
import weakref
from collections.abc import AsyncIterator, Callable, Coroutine
from typing import Any

from playwright.async_api import Dialog, Download, Error, Frame, Page, Response, WebSocket

from gofer.browser_tools.chromium.instance import ANSWER_S, Instance
from gofer.browser_tools.chromium.interceptor import Listener
from gofer.browser_tools.chromium.profile import DEFAULT, Profile
from gofer.browser_tools.chromium.request_leak import free_ended_requests
from gofer.browser_tools.chromium.supervisor import Supervisor
from gofer.browser_tools.chromium.tasks import start_task
from gofer.browser_tools.page.script import probe_script
from gofer.browser_tools.tabs.activity import Activity
from gofer.browser_tools.tabs.load_failures import LoadFailures
from gofer.browser_tools.tabs.prompts import declined_prompt
from gofer.browser_tools.tabs.tab import CLOSE_S, Tab, close_page
from gofer.browser_tools.tabs.take_over import Notice, TakeOver
from gofer.errors import GoferError
from gofer.urls import without_fragment

MOST_TABS = 12
_MOST_NOTES = 5
_REOPEN_MS = 20_000


class Session:
    def __init__(self, supervisor: Supervisor) -> None:
        self.fence = supervisor.fence
        self.activity = Activity()
        self.failures = LoadFailures(supervisor, self.note)
        self.by_hand = False
        """The user has worked the page since the last batch."""
        self.take_over = TakeOver(self._tell_watchers)
        self.profile = DEFAULT
        self.current: Page | None = None
        self.tabs: dict[Page, Tab] = {}
        self.used_at = time.monotonic()
        self.watchers: set[Callable[[], None]] = set()
        """Called when the current tab, its address or its dialog changes."""
        self.guarded_until = 0.0
        """Until then the page's writes are dropped, since a step that was cut short may have caused them."""
        self._supervisor = supervisor
        self._listener: Listener | None = None
        self._spares: list[Tab] = []
        self.just_opened: str | None = None
        """The front address that Gofer has opened by itself in this turn, until the first step."""
        self._spent: set[str] = set()
        self._notes: list[str] = []
        self._reopen: str | None = None
        self._loss: str | None = None
        self._lost: weakref.WeakSet[Page] = weakref.WeakSet()
        self._opening = asyncio.Lock()
        self._making = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def pages(self) -> list[Page]:
        return list(self.tabs)

    @property
    def url(self) -> str | None:
        return self.current.url if self.current else None

    @property
    def current_tab(self) -> Tab | None:
        return self.tabs.get(self.current) if self.current else None

    @property
    def all_tabs(self) -> list[Tab]:
        return [*self._spares, *self.tabs.values()]

    def tab_of(self, frame_id: str) -> Tab | None:
        """A frame that no tab knows, as a worker's, counts as the current tab's."""
        return next((tab for tab in self.all_tabs if frame_id in tab.frames), self.current_tab)

    def listen(self, listener: Listener) -> None:
        """It gets each request of these tabs that may write, for as long as there are any."""
        self._listener = listener
        for tab in self.tabs.values():
            tab.instance.interceptor.listeners.add(listener)

    def note_change(self, site: str) -> None:
        if tab := self.current_tab:
            tab.profile.changes.append((site, id(self), time.monotonic()))

    def was_changed_by_another(self, tab: Tab, site: str) -> bool:
        """Whether another thread has sent a commit to the site, under the same login, since the tab was loaded."""
        others = (at for where, who, at in tab.profile.changes if where == site and who != id(self))
        return any(not tab.loaded_since("", at) for at in others)

    @contextlib.asynccontextmanager
    async def spare_tab(self, beside: Tab) -> AsyncIterator[Tab]:
        page = await beside.profile.context.new_page()
        self._spares.append(spare := Tab(page, beside.instance, beside.profile, Activity(), is_spare=True))
        spare.activity.requests.follow(page)
        try:
            yield spare
        finally:
            await close_page(page)
            self._spares.remove(spare)
            self.activity.later(beside.page.bring_to_front())

    def titles(self) -> list[str]:
        return [tab.title or page.url for page, tab in self.tabs.items()]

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

    async def was_lost(self, page: Page) -> bool:
        """Whether a tab that is gone went with its browser. A page that closes itself looks the same at first."""
        await self._supervisor.check()
        return page in self._lost

    async def page(self) -> Page:
        self.used_at = time.monotonic()
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=CLOSE_S)
        if (tab := self.current_tab) and not tab.instance.alive:
            await self._supervisor.check()
        async with self._opening:
            while not self.current or self._reopen or self._loss:
                await (self._come_back(self.current) if self.current else self._supervisor.run(self._open))
            self.tabs[self.current].profile.touch(*self.current.frames)
            return self.current

    async def tab(self) -> Tab:
        """For Gofer's own work, so no longer laid out for a phone that has gone."""
        if self.current and not self.watchers:
            await self.take_over.unfit(self.current)
        return self.tabs[await self.page()]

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
            if not await close_page(page):
                await self._supervisor.check(ANSWER_S)
            if not tab.instance.alive:
                self._lost.add(page)
                self._reopen, self._loss = tab.url, tab.instance.ending

    async def save_logins(self) -> None:
        for page, tab in self.tabs.items():
            tab.profile.touch(*page.frames)
        await asyncio.gather(*(profile.save() for profile in {tab.profile for tab in self.tabs.values()}))

    async def download_bytes(self, download: Download) -> bytes:
        return await self._supervisor.downloads().read(download)

    async def close(self) -> None:
        """Close the tabs. The next `page()` comes back to the current address."""
        async with self._opening:
            await self.save_logins()
            pages = self.pages
            self.lose_tabs("The tab had been closed for being idle")
            await asyncio.gather(*map(close_page, pages))
            if self._listener and (instance := self._supervisor.instance):
                instance.interceptor.listeners.discard(self._listener)

    def lose_tabs(self, why: str) -> None:
        if self.current:
            self._reopen, self._loss = self.tabs[self.current].url, why
        self._lost.update(self.tabs)
        self.tabs.clear()
        self.take_over.end()
        self.switch(None)

    async def _open(self, instance: Instance) -> None:
        # This outlives a caller that was stopped, so the next caller may find its tab made already.
        async with self._making:
            if not self.current:
                profile = await instance.profile(self.profile, self._supervisor.logins)
                await profile.add_script(probe_script())
                self._adopt(await profile.context.new_page(), instance, profile)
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
            self.note(f"{loss}. {now}: logins and held files are kept, but what was typed in it is gone.")

    def _adopt(self, page: Page, instance: Instance, profile: Profile) -> None:
        tab = self.tabs[page] = Tab(page, instance, profile, self.activity)
        if self._listener:
            self.listen(self._listener)
        self.activity.requests.follow(page)
        page.on("download", lambda download: self._download_began(tab, download))
        page.on("popup", lambda popup: self._popped_up(popup, tab))
        page.on("close", lambda _: self._closed(page, tab))
        page.on("crash", lambda _: self._crashed(page, tab))
        page.on("framenavigated", lambda frame: self._navigated(frame, tab))
        page.on("dialog", lambda dialog: self._dialog_opened(tab, dialog))
        page.on("dialogclosed", lambda dialog: self._dialog_closed(tab, dialog))
        page.on("requestfailed", self.failures.request_failed)
        page.on("websocket", lambda socket: self._socket_opened(tab, socket))
        free_ended_requests(page)
        if tab.instance.checkpoint:
            page.on("response", lambda response: self._start(self._verify(page, tab, response)))

    def _download_began(self, tab: Tab, download: Download) -> None:
        if self.by_hand and self.take_over.keep:
            self.take_over.take_download(download, tab.instance.downloads, self.take_over.keep)
        else:
            self.activity.add_download(download)

    def _popped_up(self, popup: Page, opener: Tab) -> None:
        self._adopt(popup, opener.instance, opener.profile)
        self.activity.add_popup(popup)
        opener.profile.touch(*popup.frames)
        if len(self.tabs) > MOST_TABS:
            oldest = next(page for page in self.tabs if page is not self.current)
            self._drop(oldest)
            self._start(close_page(oldest))
            self.note(f"A thread keeps {MOST_TABS} tabs at most, so the oldest was closed.")
        if popup.url.startswith("chrome-error:"):
            self._start(self.failures.popup_failed(popup))
        self._tell_watchers()

    def _closed(self, page: Page, tab: Tab) -> None:
        self.activity.notify()
        if page is self.current:
            # A dying browser closes its tabs one by one: the first to go must not hand over to the next.
            self._start(self._after_close(page, tab))
        else:
            self._drop(page)

    async def _after_close(self, page: Page, tab: Tab) -> None:
        await tab.instance.check()
        if not tab.instance.alive and page in self.tabs:
            self.lose_tabs(tab.instance.ending)
        elif page is self.current and len(self.tabs) == 1:
            self.note("The last tab closed; this is a fresh one.")
        self._drop(page)

    def _crashed(self, page: Page, tab: Tab) -> None:
        tab.crashed, current = True, page is self.current
        self.activity.notify()
        self._drop(page)
        if current:
            self.switch(None)
            self._reopen, self._loss = tab.url, "The tab crashed"
        self._start(close_page(page))

    def _drop(self, page: Page) -> None:
        if self.tabs.pop(page, None) and page is self.current:
            self.switch(self._last_tab())

    def _last_tab(self) -> Page | None:
        return next((page for page, tab in reversed(self.tabs.items()) if tab.profile.name == self.profile), None)

    def _navigated(self, frame: Frame, tab: Tab) -> None:
        tab.profile.touch(frame)
        if not tab.page.url.startswith("chrome-error:"):
            tab.url = tab.page.url
        self._tell_watchers()

    def _dialog_opened(self, tab: Tab, dialog: Dialog) -> None:
        if dialog.type in ("confirm", "prompt"):
            tab.question = dialog
        else:
            declined = declined_prompt(dialog.message)
            if self.by_hand and dialog.type == "alert":
                self.take_over.tell(Notice(declined or dialog.message[:2000], is_pages=not declined))
            elif declined:
                self.note(declined)
            if not declined:
                self.activity.add_alert(dialog)
            self.activity.later(dialog.accept())
        self.activity.notify()
        self._tell_watchers()

    def _dialog_closed(self, tab: Tab, dialog: Dialog) -> None:
        if dialog is tab.question:
            tab.question = None
        self._tell_watchers()

    def _socket_opened(self, tab: Tab, socket: WebSocket) -> None:
        def sent(payload: str | bytes) -> None:
            text = payload.decode(errors="replace") if isinstance(payload, bytes) else payload
            if self._listener:
                self._listener.socket_message(socket.url, text)

        tab.sockets.add(socket)
        socket.on("close", tab.sockets.discard)
        socket.on("framesent", sent)
        socket.on("socketerror", lambda _: self.failures.socket_failed(socket))

    async def _verify(self, page: Page, tab: Tab, response: Response) -> None:
        if tab.instance.checkpoint and (refused := await tab.instance.checkpoint.verify(response)):
            self.note(str(refused))
            self._drop(page)
            await close_page(page)

    def _start(self, work: Coroutine[Any, Any, object]) -> None:
        """Start work that `page()` waits for."""
        start_task(work, self._tasks)

    def note(self, text: str) -> None:
        if text not in self._notes:
            self._notes = [*self._notes, text][-_MOST_NOTES:]

    def _tell_watchers(self) -> None:
        for watcher in self.watchers:
            watcher()
