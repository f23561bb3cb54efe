"""One named set of logins: a throwaway browser context, and the saving of what it is signed in with."""

import asyncio
import contextlib
import json
import logging
import time
from collections import deque
from typing import Any, Protocol

from playwright.async_api import BrowserContext, Error, Page

from gofer.urls import origin_of

log = logging.getLogger(__name__)

DEFAULT = "default"

_SAVE_AFTER_S = 1.0
# Reading a site that was left takes a tab of its own, which would slow a batch down; so it waits for a lull.
_LULL_S, _MOST_POSTPONEMENTS = 2.5, 30
_BUSY_PAGE_S = 0.3
_BROWSER_S = 10
# Each saved origin costs a page load whenever the profile is opened.
_MOST_ORIGINS = 60
_BLANK = '<link rel="icon" href="data:,">'
_READ_STORAGE = "() => [origin, Object.entries(localStorage).map(([name, value]) => ({name, value}))]"

Items = list[dict[str, str]]


class Logins(Protocol):
    """Keeps Playwright's storage state, as JSON."""

    async def load(self, profile: str) -> str | None: ...

    async def save(self, profile: str, state: str) -> None: ...


class Profile:
    def __init__(self, name: str, context: BrowserContext, logins: Logins, state: dict[str, Any]) -> None:
        self.name = name
        self.context = context
        self.changes: deque[tuple[str, int, float]] = deque(maxlen=200)
        """The site, session and time of the latest commits."""
        self._logins = logins
        self._saved = json.dumps(state)
        self._storage: dict[str, Items] = {each["origin"]: each["localStorage"] for each in state["origins"]}
        self._visited: set[str] = set()
        self._scripts: dict[str, asyncio.Task[object]] = {}
        self._storing = asyncio.Lock()
        self._revisiting = asyncio.Lock()
        self._touched_at, self._postponed = 0.0, 0
        self._due: asyncio.Task[None] | None = None

    async def add_script(self, script: str) -> None:
        if script not in self._scripts:
            self._scripts[script] = asyncio.create_task(self.context.add_init_script(script))
        await asyncio.shield(self._scripts[script])

    def touch(self, url: str) -> None:
        """Logins may be about to change at `url`: save them soon, off anybody's path."""
        if origin := origin_of(url):
            self._visited.add(origin)
            self._touched_at = time.monotonic()
            self._due = self._due or asyncio.create_task(self._save_soon())

    async def _save_soon(self) -> None:
        await asyncio.sleep(_SAVE_AFTER_S)
        busy = time.monotonic() - self._touched_at < _LULL_S and self._postponed < _MOST_POSTPONEMENTS
        later = busy and bool(self._left())
        self._postponed = self._postponed + 1 if later else 0
        self._due = asyncio.create_task(self._save_soon()) if later else None
        try:
            await self.save(thorough=not later)
        except Exception:
            log.exception("The logins of profile %s were not saved", self.name)

    async def save(self, *, thorough: bool = False) -> None:
        """Save cookies and the storage of open sites. `thorough` adds that of sites since left, which takes a tab."""
        try:
            async with asyncio.timeout(_BROWSER_S):
                pages = {origin: page for page in self.context.pages if (origin := origin_of(page.url))}
                await asyncio.gather(*(self._read(page, _BUSY_PAGE_S) for page in pages.values()))
                await self._store()
                if thorough:
                    await self._read_left()
        except (Error, TimeoutError):
            log.debug("The browser went away before the logins of profile %s were read", self.name)

    async def _read(self, page: Page, seconds: float) -> None:
        expected = origin_of(page.url)
        try:
            origin, items = await asyncio.wait_for(page.evaluate(_READ_STORAGE), seconds)
        except (Error, TimeoutError, TypeError, ValueError):
            return  # Busy, leaving, or showing a dialog: what was read last stands.
        if origin == expected and _well_formed(items):
            self._keep(origin, items)

    def _left(self) -> set[str]:
        return self._visited - {origin_of(page.url) for page in self.context.pages}

    async def _read_left(self) -> None:
        """Playwright's storage_state would load every site ever visited, and waits for ever on a hung tab."""
        async with self._revisiting:
            if not (left := self._left()):
                return
            async with await self.context.new_page() as page:
                await page.route("**", lambda route: route.fulfill(content_type="text/html", body=_BLANK))
                cdp = await self.context.new_cdp_session(page)
                await cdp.send("Network.enable")
                await cdp.send("Network.setBypassServiceWorker", {"bypass": True})
                for origin in left:
                    self._visited.discard(origin)
                    with contextlib.suppress(Error):
                        await page.goto(origin)
                        await self._read(page, _BROWSER_S)
            await self._store()

    def _keep(self, origin: str, items: Items) -> None:
        if self._storage.get(origin) != items:
            self._storage.pop(origin, None)
            if items:
                self._storage[origin] = items

    async def _store(self) -> None:
        async with self._storing:
            cookies = await self.context.cookies()
            origins = [{"origin": origin, "localStorage": items} for origin, items in self._storage.items()]
            state = json.dumps({"cookies": cookies, "origins": origins[-_MOST_ORIGINS:]})
            if state != self._saved:
                await self._logins.save(self.name, state)
                self._saved = state

    def abandon(self) -> None:
        if self._due:
            self._due.cancel()


def _well_formed(items: object) -> bool:
    """The page's own scripts could have changed the answer, and a bad state would not load again."""
    return isinstance(items, list) and all(
        isinstance(item, dict) and item.keys() == {"name", "value"} and all(isinstance(x, str) for x in item.values())
        for item in items
    )
