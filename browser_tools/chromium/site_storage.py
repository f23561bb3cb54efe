"""The saved copy of what sites keep in one profile: local storage and IndexedDB, of pages and of the frames in them."""

import asyncio
import contextlib
import hashlib
import html
import json
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol
from urllib.parse import urlsplit

import pydantic
from playwright.async_api import BrowserContext, Error, Frame

from gofer.browser_tools.page.script import standalone_script
from gofer.urls import origin_of, site_of

log = logging.getLogger(__name__)

# Each saved place costs a page load whenever the profile is opened. Frames are counted apart, since most are adverts.
MOST_SITES, MOST_EMBEDDED = 60, 20
SITE_BYTES, PROFILE_BYTES = 16 << 20, 32 << 20
"""For IndexedDB."""
_SMALL_BYTES = 256 << 10
_RESTORE_S = 15
_BLANK = '<link rel="icon" href="data:,">'

# The page's own scripts could have changed an answer, and a bad state would not load again.
_ITEMS = pydantic.TypeAdapter(tuple[str, list[dict[str, str]]])
_DATABASES = pydantic.TypeAdapter(tuple[str, list[tuple[str, str | None, str | None]]])


class Logins(Protocol):
    """Keeps texts by name: for each profile Playwright's storage state as JSON, and beside it each database."""

    async def load(self, profile: str) -> str | None: ...

    async def save(self, profile: str, state: str) -> None:
        """An empty text deletes it."""


class Place(NamedTuple):
    origin: str
    within: str | None = None
    """The origin of the page, if this is a frame of another site. The browser keeps its storage apart for each."""


def place_of(frame: Frame) -> Place | None:
    if not (origin := origin_of(frame.url)):
        return None
    if not _is_same_site(origin, frame.page.url):
        return Place(origin, within) if (within := origin_of(frame.page.url)) else None
    # The page's own site, framed by a stranger's frame, has yet another storage. That one is not saved.
    while frame.parent_frame:
        frame = frame.parent_frame
        if origin_of(frame.url) and not _is_same_site(origin, frame.url):
            return None
    return Place(origin)


def _is_same_site(one: str, other: str) -> bool:
    """As the browser sees it, for which the scheme counts and the port does not."""
    first, second = urlsplit(one), urlsplit(other)
    return first.scheme == second.scheme and (first.hostname == second.hostname or site_of(one) == site_of(other))


@dataclass
class _Kept:
    items: list[dict[str, str]] = field(default_factory=list)
    databases: dict[str, tuple[str, int]] = field(default_factory=dict)
    """Each one's digest and size. Their texts are saved apart, so that saving a cookie does not write them again."""


class SiteStorage:
    def __init__(self, profile: str, logins: Logins, saved: list[dict[str, Any]]) -> None:
        self._profile, self._logins = profile, logins
        self._kept = {
            Place(each["origin"], each.get("within")): _Kept(each["localStorage"], each.get("databases", {}))
            for each in saved
        }
        """The place that changed last comes last."""
        self._too_large: dict[Place, list[str]] = {}
        self._writing = asyncio.Lock()

    def as_saved(self) -> list[dict[str, Any]]:
        return [
            {"origin": place.origin, "localStorage": kept.items}
            | ({"within": place.within} if place.within else {})
            | ({"databases": kept.databases} if kept.databases else {})
            for place, kept in self._kept.items()
        ]

    async def restore(self, context: BrowserContext) -> None:
        if not self._kept:
            return
        async with blank_frames(context) as frame_at:
            for place, kept in self._kept.items():
                try:
                    async with asyncio.timeout(_RESTORE_S):
                        frame = await frame_at(place)
                        await _call(frame, "writeItems", kept.items)
                        for name in kept.databases:
                            if text := await self._logins.load(self._row(place, name)):
                                await _call(frame, "writeDatabase", text)
                except (Error, TimeoutError):
                    if not (context.browser and context.browser.is_connected()):
                        raise
                    log.warning("What one site had stored could not be restored")

    async def read_items(self, frame: Frame, seconds: float) -> None:
        """From a frame that is busy, leaving, or showing a dialog, what was read last stands."""
        if not (place := place_of(frame)):
            return
        with contextlib.suppress(Error, TimeoutError, pydantic.ValidationError):
            origin, items = _ITEMS.validate_python(await asyncio.wait_for(_call(frame, "readItems"), seconds))
            if origin == place.origin and items != self._kept.get(place, _Kept()).items:
                self._changed(place).items = items

    async def read_databases(self, frame: Frame, seconds: float) -> None:
        if not (place := place_of(frame)):
            return
        known = [digest for digest, _ in self._kept.get(place, _Kept()).databases.values()]
        given = {"limit": SITE_BYTES, "known": known, "tooLarge": self._too_large.get(place, [])}
        with contextlib.suppress(Error, TimeoutError, pydantic.ValidationError):
            answer = await asyncio.wait_for(_call(frame, "readDatabases", given), seconds)
            origin, found = _DATABASES.validate_python(answer)
            if origin == place.origin:
                await asyncio.shield(self._keep_databases(place, found))

    async def _keep_databases(self, place: Place, found: list[tuple[str, str | None, str | None]]) -> None:
        """The smallest first, as many as fit. A part of a database might mislead its site, so none is cut."""
        async with self._writing:
            old = self._kept.get(place, _Kept()).databases
            sized = [
                (len(text) if text else old[name][1], name, digest, text)
                for name, digest, text in found
                if digest and (text or name in old)
            ]
            new: dict[str, tuple[str, int]] = {}
            for size, name, digest, text in sorted(sized, key=lambda each: each[0]):
                if _size_of(new) + size <= SITE_BYTES:
                    new[name] = (digest, size)
                    if text:
                        await self._logins.save(self._row(place, name), text)
            if too_large := [name for name, digest, _ in found if not digest]:
                self._too_large[place] = too_large
            else:
                self._too_large.pop(place, None)
            for name in old.keys() - new.keys():
                await self._logins.save(self._row(place, name), "")
            if old.keys() != new.keys() or any(old[name][0] != digest for name, (digest, _) in new.items()):
                self._changed(place).databases = new

    async def prune(self) -> None:
        """Keep within the limits, at the cost of the places that changed longest ago."""
        self._kept = {place: kept for place, kept in self._kept.items() if kept.items or kept.databases}
        embedded = [place for place in self._kept if place.within]
        surplus = [place for place in self._kept if not place.within][:-MOST_SITES] + embedded[:-MOST_EMBEDDED]
        dropped = [(place, name) for place in surplus for name in self._kept.pop(place).databases]
        total = sum(_size_of(kept.databases) for kept in self._kept.values())
        for place, kept in self._kept.items():
            for name, (_, size) in list(kept.databases.items()):
                if total > PROFILE_BYTES and size > _SMALL_BYTES:
                    total -= kept.databases.pop(name)[1]
                    dropped.append((place, name))
        for place, name in dropped:
            await self._logins.save(self._row(place, name), "")

    def _changed(self, place: Place) -> _Kept:
        self._kept[place] = self._kept.pop(place, _Kept())
        return self._kept[place]

    def _row(self, place: Place, database: str) -> str:
        """Rows' names are not encrypted, so they do not spell the site."""
        return f"{self._profile}/{hashlib.sha256(json.dumps([*place, database]).encode()).hexdigest()}"


def _size_of(databases: dict[str, tuple[str, int]]) -> int:
    return sum(size for _, size in databases.values())


async def _call(frame: Frame, name: str, argument: object = None) -> object:
    script = standalone_script("storage.js").strip().rstrip(";")
    return await frame.evaluate(f"(given) => {script}.{name}(given)", argument)


@contextlib.asynccontextmanager
async def blank_frames(context: BrowserContext) -> AsyncIterator[Callable[[Place], Awaitable[Frame]]]:
    """A tab that shows an empty document at any place, with no request to the site."""
    bodies: dict[str | None, str] = {}

    async def frame_at(place: Place) -> Frame:
        bodies.clear()
        if place.within:
            bodies[place.within] = f'{_BLANK}<iframe src="{html.escape(place.origin)}"></iframe>'
        await page.goto(place.within or place.origin)
        if place_of(frame := page.frames[-1]) != place:
            raise Error("The browser does not show that place")
        return frame

    async with await context.new_page() as page:
        await page.route(
            "**",
            lambda route: route.fulfill(
                content_type="text/html", body=bodies.get(origin_of(route.request.url), _BLANK)
            ),
        )
        cdp = await context.new_cdp_session(page)
        await cdp.send("Network.enable")
        await cdp.send("Network.setBypassServiceWorker", {"bypass": True})
        yield frame_at
