"""A thread's tabs, and what has happened in them that no step has dealt with yet."""

import asyncio
import time
from collections.abc import Awaitable

from playwright.async_api import Dialog, Download, Page

from gofer.browser_tools.chromium.session import Session
from gofer.browser_tools.chromium.tasks import start_task
from gofer.browser_tools.commits.policy import Watch
from gofer.browser_tools.page.script import probe_script
from gofer.browser_tools.tabs.requests import RequestLog
from gofer.browser_tools.tabs.tab import Tab

_ARRIVAL_S = 10
_MOST_ALERTS = 5
_AFTERMATH_S = 1.5


class Tabs:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.traffic = RequestLog(self.stir)
        self.popups: list[Page] = []
        self.downloads: list[Download] = []
        self.alerts: list[tuple[str, str]] = []
        """The kind and text of dialogs that were accepted at once."""
        self.attended = False
        """Whether a batch is running, which can ask the user about a held request."""
        self.downloading = False
        self.uploaded: set[str] = set()
        self.last_file: str | None = None
        """The line about the last download, until another page is opened."""
        self._watch: Watch | None = None
        self._due = 0.0
        self._tabs: dict[Page, Tab] = {}
        self._stirred: asyncio.Future[None] | None = None
        self._chores: set[asyncio.Task[None]] = set()
        session.add_script(probe_script())
        session.on_tab(self._adopt)

    async def current(self) -> Tab:
        page = await self.session.page()
        self._tabs = {each: tab for each, tab in self._tabs.items() if each is page or each in self.session.pages}
        return self._tabs[page]

    def of(self, page: Page) -> Tab:
        return self._tabs[page]

    @property
    def watch(self) -> Watch | None:
        return self._watch if self.attended or time.monotonic() < self.session.guarded_until else None

    @watch.setter
    def watch(self, watch: Watch | None) -> None:
        self._watch = watch

    def titles(self) -> list[str]:
        return [self._tabs[page].title or page.url for page in self.session.pages]

    def attend(self) -> None:
        """Begin a batch. Tabs that opened since the last one are listed, but nobody asked for them."""
        self.attended, self.popups = True, []
        self._watch = self._watch or Watch()

    @property
    def committing(self) -> bool:
        """Only an approved commit runs unwatched."""
        return self.attended and not self._watch

    def leave(self, cut_short: bool) -> None:
        """End a batch. After one that was cut short, what its last action still tries to send is dropped."""
        self.attended = self.downloading = False
        self.session.guarded_until = time.monotonic() + _AFTERMATH_S if cut_short else 0.0
        self.drop_held()

    def drop_held(self) -> None:
        for tab in self._tabs.values():
            while tab.held:
                tab.release(tab.held.pop(), go=False)

    @property
    def stirred(self) -> asyncio.Future[None]:
        """Done at the next event in any tab."""
        self._stirred = self._stirred or asyncio.get_running_loop().create_future()
        return self._stirred

    def stir(self) -> None:
        if stirred := self._stirred:
            self._stirred = None
            stirred.set_result(None)

    @property
    def expecting(self) -> bool:
        """Whether a popup or download was announced and has yet to appear."""
        return time.monotonic() < self._due

    def expect_popup(self) -> None:
        # The announcement and the thing itself come by different routes, in either order.
        if not self.popups and not self.downloads:
            self._due = time.monotonic() + _ARRIVAL_S

    def expect_download(self) -> None:
        self._due = time.monotonic() + _ARRIVAL_S / 5

    def told(self, dialog: Dialog) -> None:
        self.alerts = [*self.alerts, (dialog.type, dialog.message)][-_MOST_ALERTS:]

    def later(self, work: Awaitable[object]) -> None:
        """Send a command whose answer nobody waits for."""
        start_task(work, self._chores)

    def _adopt(self, page: Page) -> None:
        self._tabs[page] = Tab(page, self)
        self.traffic.follow(page)
        page.on("popup", self._popped_up)
        page.on("download", self._downloaded)

    def _popped_up(self, popup: Page) -> None:
        self.popups.append(popup)
        self._due = 0.0
        self.stir()

    def _downloaded(self, download: Download) -> None:
        self.downloads.append(download)
        self._due = 0.0
        self.stir()
