"""One named set of logins: a throwaway browser context, and the saving of what it is signed in with."""

import asyncio
import contextlib
import json
import logging
import time
from collections import deque
from typing import Any

from playwright.async_api import BrowserContext, Error, Frame

from gofer.browser_tools.chromium.site_storage import MOST_EMBEDDED, Logins, Place, SiteStorage, blank_frames, place_of

log = logging.getLogger(__name__)

DEFAULT = "default"

_SAVE_AFTER_S = 1.0
# Reading a site that was left takes a tab of its own, which would slow a batch down; so it waits for a lull.
_LULL_S, _MOST_POSTPONEMENTS = 2.5, 30
_BUSY_PAGE_S, _BUSY_FRAME_S = 0.3, 2
_BROWSER_S, _THOROUGH_S = 10, 25
# Reading a page's databases holds the page up, so it is then left alone for this many times as long.
_REST = 20
# Adverts come and go all the time.
_LEFT_FRAMES_EVERY_S = 30


class Profile:
    def __init__(self, name: str, context: BrowserContext, logins: Logins, state: dict[str, Any]) -> None:
        self.name = name
        self.context = context
        self.changes: deque[tuple[str, int, float]] = deque(maxlen=200)
        """The site, session and time of the latest commits."""
        self.storage = SiteStorage(name, logins, state["origins"])
        self._logins = logins
        self._saved = json.dumps(state)
        self._visited: dict[Place, float] = {}
        """Until it has been read after it was left. With each, the time before which its databases are not read."""
        self._stale: set[Place] = set()
        self._scripts: dict[str, asyncio.Task[object]] = {}
        self._storing = asyncio.Lock()
        self._reading = asyncio.Lock()
        self._touched_at = self._left_frames_due = 0.0
        self._saving: asyncio.Task[None] | None = None

    async def add_script(self, script: str) -> None:
        if script not in self._scripts:
            self._scripts[script] = asyncio.create_task(self.context.add_init_script(script))
        await asyncio.shield(self._scripts[script])

    def touch(self, *frames: Frame) -> None:
        """Logins may be about to change in these: save them soon, off anybody's path."""
        for place in filter(None, map(place_of, frames)):
            self._visited[place] = self._visited.pop(place, 0)
            self._stale.add(place)
        self._touched_at = time.monotonic()
        if self._visited and not self._saving:
            self._saving = asyncio.create_task(self._keep_saving())

    async def _keep_saving(self) -> None:
        postponed, began = 0, 0.0
        try:
            while self._stale or postponed or self._touched_at > began:
                await asyncio.sleep(_SAVE_AFTER_S)
                if time.monotonic() < self._touched_at + _SAVE_AFTER_S / 2:  # Most batches are over a moment later.
                    await asyncio.sleep(_SAVE_AFTER_S / 2)
                began = time.monotonic()
                busy = began - self._touched_at < _LULL_S and postponed < _MOST_POSTPONEMENTS
                postponed = postponed + 1 if busy and self._left() else 0
                await self._save_in_depth(also_left=not postponed)
        except (Error, TimeoutError):
            log.debug("The browser went away before the logins of profile %s were read", self.name)
        except Exception:
            log.exception("The logins of profile %s were not saved", self.name)
        finally:
            self._saving = None

    async def save(self) -> None:
        """Save cookies and the local storage of open pages, which is quick. The rest follows by itself."""
        with contextlib.suppress(Error, TimeoutError):
            async with asyncio.timeout(_BROWSER_S):
                pages = {place_of(page.main_frame): page.main_frame for page in self.context.pages}
                await asyncio.gather(*(self.storage.read_items(frame, _BUSY_PAGE_S) for frame in pages.values()))
                await self._store()

    async def save_all(self, *, is_last: bool = False) -> None:
        """Frames, databases and sites since left too. Unless it `is_last`, a page that needs rest gets it."""
        await self.save()
        self._stale |= self._open().keys()
        self._left_frames_due = 0
        if is_last:
            self._visited = dict.fromkeys(self._visited, 0)
        with contextlib.suppress(Error, TimeoutError):
            await self._save_in_depth(also_left=True)

    async def _save_in_depth(self, also_left: bool) -> None:
        async with asyncio.timeout(_THOROUGH_S), self._reading:
            shown, now = self._open(), time.monotonic()
            stale = {place: shown[place] for place in self._stale if place in shown}
            rested = {place: frame for place, frame in stale.items() if self._visited.get(place, 0) <= now}
            self._stale = stale.keys() - rested.keys()
            await asyncio.gather(*(self.storage.read_items(frame, _BUSY_FRAME_S) for frame in stale.values()))
            await self._store()
            await asyncio.gather(*(self._read_databases(place, frame) for place, frame in rested.items()))
            await self._store()
            if also_left and self._left():
                await self._read_left()

    async def _read_databases(self, place: Place, frame: Frame) -> None:
        began = time.monotonic()
        await self.storage.read_databases(frame, _BROWSER_S)
        self._visited[place] = began + _REST * (time.monotonic() - began)

    def _open(self) -> dict[Place, Frame]:
        frames = (frame for page in self.context.pages for frame in reversed(page.frames))
        return {place: frame for frame in frames if (place := place_of(frame))}

    def _left(self) -> list[Place]:
        shown, frames_too = self._open(), time.monotonic() >= self._left_frames_due
        return [place for place in self._visited if place not in shown and (frames_too or not place.within)]

    async def _read_left(self) -> None:
        """Playwright's storage_state would load every site ever visited, and waits for ever on a hung tab."""
        embedded = [place for place in self._left() if place.within]
        for place in embedded[:-MOST_EMBEDDED]:
            del self._visited[place]
        async with blank_frames(self.context) as frame_at:
            left = sorted(self._left(), key=lambda place: bool(place.within))
            if embedded:
                self._left_frames_due = time.monotonic() + _LEFT_FRAMES_EVERY_S
            for place in left:
                del self._visited[place]
                with contextlib.suppress(Error):
                    frame = await frame_at(place)
                    await self.storage.read_items(frame, _BROWSER_S)
                    await self.storage.read_databases(frame, _BROWSER_S)
                await self._store()

    async def _store(self) -> None:
        async with self._storing:
            cookies = await self.context.cookies()
            await self.storage.prune()
            state = json.dumps({"cookies": cookies, "origins": self.storage.as_saved()})
            if state != self._saved:
                await self._logins.save(self.name, state)
                self._saved = state

    def abandon(self) -> None:
        if self._saving:
            self._saving.cancel()
