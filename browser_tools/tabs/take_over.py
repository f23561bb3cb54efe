"""What is pending while the user works a thread's tabs. It outlasts the phone's connection, which comes and goes."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from playwright.async_api import Download, Error, FileChooser, Page

from gofer.browser_tools.chromium.downloads import Downloads
from gofer.browser_tools.chromium.instance import VIEWPORT
from gofer.browser_tools.chromium.tasks import start_task
from gofer.errors import GoferError

Keep = Callable[[str, bytes, str], Awaitable[str]]
"""Holds a file in the thread, given its name, bytes and origin. Returns the name that it is held under."""

_MOST_NOTICES = 5
_RESIZE_S = 1


@dataclass(frozen=True)
class Notice:
    """Something that the picture of the page does not show."""

    text: str
    is_pages: bool = False
    """The words are the page's, and not Gofer's."""
    file: str | None = None


@dataclass(frozen=True)
class WantedFile:
    chooser: FileChooser
    accept: str


class TakeOver:
    def __init__(self, changed: Callable[[], None]) -> None:
        self.notices: tuple[Notice, ...] = ()
        self.wanted: WantedFile | None = None
        self.keep: Keep | None = None
        self.fitted: set[Page] = set()
        """Tabs that are laid out for a phone."""
        self.one_input = asyncio.Lock()
        """A phone that comes back must not overtake what it sent before it left."""
        self._changed = changed
        self._downloads: set[asyncio.Task[None]] = set()

    def tell(self, notice: Notice, instead_of: Notice | None = None) -> None:
        others = (each for each in self.notices if each not in (notice, instead_of))
        self.notices = (*others, notice)[-_MOST_NOTICES:]
        self._changed()

    def dismiss(self) -> None:
        self.notices = ()
        self._changed()

    def want(self, wanted: WantedFile | None) -> None:
        self.wanted = wanted
        self._changed()

    def take_download(self, download: Download, downloads: Downloads, keep: Keep) -> None:
        async def hold() -> None:
            name = download.suggested_filename
            origin = download.url if download.url.startswith("http") else download.page.url
            self.tell(begun := Notice(f"Downloading {name}…"))
            try:
                held = await keep(name, await downloads.read(download), origin[:500])
            except GoferError as error:
                self.tell(Notice(str(error)), begun)
            else:
                self.tell(Notice("Saved in this thread:", file=held), begun)

        start_task(hold(), self._downloads)

    async def unfit(self, page: Page) -> None:
        if page in self.fitted:
            self.fitted.remove(page)
            with contextlib.suppress(Error, TimeoutError):
                await asyncio.wait_for(page.set_viewport_size(VIEWPORT), _RESIZE_S)

    def end(self) -> None:
        """The tabs are gone."""
        self.notices, self.wanted, self.fitted = (), None, set()
        for download in self._downloads:
            download.cancel()
