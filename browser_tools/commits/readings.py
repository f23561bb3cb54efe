"""The page as it was at the moments that a card and a receipt need."""

import asyncio
import contextlib

from gofer.browser_tools.commits.action import Action
from gofer.browser_tools.snapshot.read import PageContent, read_tab
from gofer.browser_tools.tabs.document import Gone
from gofer.browser_tools.tabs.tab import Hung, Interrupted, Tab

_GLANCE_S = 1.0


class Readings:
    def __init__(self) -> None:
        self.last: PageContent | None = None
        self.before_action: PageContent | None = None
        """The last one that was made just before an action."""
        self.for_receipt: PageContent | None = None
        """Of the step that is running or has just ended."""
        self._untouched: PageContent | None = None
        self._opened: PageContent | None = None
        self._action: Action | None = None

    @property
    def current(self) -> PageContent | None:
        """The last one, unless its page has been left."""
        return _alive(self.last)

    @property
    def untouched(self) -> PageContent | None:
        """That page before any value was entered."""
        return _alive(self._untouched)

    @property
    def opened(self) -> PageContent | None:
        """That page before the last click."""
        return _alive(self._opened)

    def note_untouched(self) -> None:
        self._untouched = self.last

    def is_for(self, action: Action) -> bool:
        return self._action is action

    async def read_before(self, tab: Tab, action: Action) -> None:
        self.last = self.before_action = await read_tab(tab)
        self._action, self._opened = action, self.last if action.verb == "click" else self._opened

    async def glance(self, tab: Tab, action: Action) -> None:
        """For an action that gave no sign of writing, and whose request is now held. The page may not answer."""
        if not self.is_for(action):
            with contextlib.suppress(TimeoutError, Gone, Hung, Interrupted):
                async with asyncio.timeout(_GLANCE_S):
                    self.last, self._action = await read_tab(tab), action


def _alive(page: PageContent | None) -> PageContent | None:
    return page if page and page.lines and page.lines[0].document.alive else None
