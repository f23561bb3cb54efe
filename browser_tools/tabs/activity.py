"""What has happened in a thread's tabs that no step has dealt with yet, and a way to wait for more."""

import asyncio
import time
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from playwright.async_api import Dialog, Download, Page

from gofer.browser_tools.chromium.tasks import start_task
from gofer.browser_tools.tabs.requests import RequestLog

_ARRIVAL_S = 10
_MOST_ALERTS = 5
_pausing = ContextVar("pausing", default=False)


class Activity:
    def __init__(self) -> None:
        self.requests = RequestLog(self.notify)
        self.popups: list[Page] = []
        self.downloads: list[Download] = []
        self.alerts: list[tuple[str, str]] = []
        """The kind and text of dialogs that were accepted at once."""
        self.notices: dict[str, int] = {}
        """What the page has told the user during this batch, with its region. Much of it is soon gone again."""
        self.announced: list[tuple[int, str]] = []
        """The same in order, with each sighting."""
        self.downloading = False
        self.uploaded: set[str] = set()
        self.last_file: str | None = None
        """The line about the last download, until another page is opened."""
        self.events = 0
        self._due = 0.0
        self._paused_at: float | None = None
        self._paused_s = 0.0
        self._next_event: asyncio.Future[None] | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def next_event(self) -> asyncio.Future[None]:
        """Done at the next event in any tab."""
        self._next_event = self._next_event or asyncio.get_running_loop().create_future()
        return self._next_event

    def notify(self) -> None:
        self.events += 1
        if waiting := self._next_event:
            self._next_event = None
            waiting.set_result(None)

    def clock(self) -> float:
        """For a step's patience. It stands still during a pause."""
        return (self._paused_at or time.monotonic()) - self._paused_s

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stall whatever works the tabs, except the caller."""
        self._paused_at, token = time.monotonic(), _pausing.set(True)
        try:
            yield
        finally:
            _pausing.reset(token)
            self._paused_s += time.monotonic() - self._paused_at
            self._paused_at = None
            self.notify()

    async def resumed(self) -> None:
        while self._paused_at and not _pausing.get():
            await asyncio.wait([self.next_event])

    @property
    def expecting(self) -> bool:
        """Whether a popup or download was announced and has yet to appear."""
        return self.clock() < self._due

    def expect_popup(self) -> None:
        # The announcement and the popup come by different routes, in either order.
        if not self.popups and not self.downloads:
            self._due = self.clock() + _ARRIVAL_S

    def expect_download(self) -> None:
        self._due = self.clock() + _ARRIVAL_S / 5

    def add_popup(self, popup: Page) -> None:
        self.popups.append(popup)
        self._due = 0.0
        self.notify()

    def add_download(self, download: Download) -> None:
        self.downloads.append(download)
        self._due = 0.0
        self.notify()

    def add_alert(self, dialog: Dialog) -> None:
        self.alerts = [*self.alerts, (dialog.type, dialog.message)][-_MOST_ALERTS:]

    def add_notices(self, news: list[tuple[int, str]]) -> None:
        self.notices.update({text: region for region, text in news})
        self.announced += news

    def later(self, command: Awaitable[object]) -> None:
        """Send a command whose answer nobody waits for."""
        start_task(command, self._tasks)
