"""One check of a watched page. The judge is asked only about a change that could matter."""

import asyncio
import time
from dataclasses import dataclass, replace
from functools import partial
from urllib.parse import urlsplit

from pydantic import BaseModel

from gofer.agent.judge import Judge
from gofer.agent.secret_host import stored_login
from gofer.agent.storage.home import Home
from gofer.agent.threads.state import State
from gofer.agent.watches.changes import Change, Reading, changes, reading_of
from gofer.agent.watches.holds import Shown, Verdict, judged, searched
from gofer.agent.watches.result import NO_VERDICT, Checked
from gofer.agent.watches.store import Watch
from gofer.browser_tools.browser import Browser
from gofer.browser_tools.commits.words import speaks_of_sign_in
from gofer.browser_tools.read_only import LedAway, ShownPage, read_page
from gofer.text import digest, one_line, storable
from gofer.urls import host_of, origin_of, site_of

SIGNED_OUT = "The site asks to sign in. Have Gofer sign in there, in any thread, and the watch goes on."
_GONE = (404, 410)
_RESTS_AFTER = _RESTLESS_AFTER = 3
_MOST_KEPT = 200
_MOST_ENDPOINTS, _ENDPOINTS_AT_ONCE = 20, 4


class Seen(BaseModel):
    reading: Reading | None = None
    """The page as it was at the last verdict. It stays while there is none, so no change is lost."""
    path: str = ""
    has_password: bool = False
    focus: list[str] = []
    restless: list[str] = []
    """The places that differed between two loads in a row."""
    resting: dict[str, int] = {}
    """For how many checks each text in such a place has stood."""
    passed: list[str] = []
    """The texts that have come and gone there."""
    unrelated: list[str] = []
    """The places whose change the judge found to be beside the point."""
    streaks: dict[str, int] = {}
    """For how many checks in a row each place has changed to no effect."""
    rotating: str = ""
    rotations: list[str] = []
    """The places that alone have changed of late, and what the judge has seen in them."""
    wall: Reading | None = None
    """The sign-in or error page that last stood in the way, and is not judged again."""
    endpoints: dict[str, bool] = {}
    """Of the requests that were held back, whether the judge found that each only reads."""


@dataclass(frozen=True)
class PageCheck:
    home: Home
    browser: Browser
    judge: Judge
    watch: Watch

    async def run(self, stored: str, is_last: bool = False) -> Checked:
        """The last check dismisses no difference, since the user is then told that the condition was never met."""
        seen = Seen.model_validate_json(stored or "{}")
        page, reading = await self._load(seen)
        if failed := _failure(page):
            return failed
        if seen.wall and not await self._changes(seen.wall, reading):
            return self._walled(page)
        found = await self._matter(seen, reading) if seen.reading else []
        if (found or not seen.reading) and await self._finds_reading_endpoint(seen, page):
            page, reading = await self._load(seen)
            found = await self._matter(seen, reading) if seen.reading else []
        if not (page.lines or self._is_wall(seen, page)):
            return Checked(problem="The page shows nothing.", held=bool(page.held), seen=_changed(seen, stored))
        if found and not any(each.pointed for each in found) and not self._is_wall(seen, page) and not is_last:
            found = [] if _came_round(seen, found) else await self._without_restless(seen, reading, found)
        if found or not seen.reading or (is_last and seen.reading.lines != reading.lines):
            checked = await self._decide(seen, page, reading, found)
        else:
            checked, seen.streaks = Checked(), {}
        return replace(checked, seen=_changed(seen, stored))

    async def _load(self, seen: Seen) -> tuple[ShownPage, Reading]:
        watch = self.watch
        assert watch.url
        reads = {*await self.home.trust.reading_endpoints(), *(key for key, only in seen.endpoints.items() if only)}
        load = partial(
            read_page, self.browser, watch.url, watch.profile, lambda url: site_of(url) in watch.sites, reads
        )
        page, refused = await load(), list[tuple[str, str]]()
        # The browser forgets an HTTP login when it closes. Those that failed are not tried at every check.
        while page.status == 401 and watch.problem != SIGNED_OUT and (origin := origin_of(page.url)):
            if not (login := await stored_login(self.home.vault, origin, refused)):
                break
            page, refused = await load((origin, *login)), [*refused, login]
        lines = [replace(line, text=self._mask(line.text)) for line in page.lines]
        return page, reading_of(lines, watch.until, time.time())

    def _mask(self, text: str) -> str:
        return self.home.vault.mask_all(storable(text), self.watch.thread, [self.watch.url or ""])

    async def _changes(self, old: Reading, new: Reading, focus: tuple[str, ...] = ()) -> list[Change]:
        return await asyncio.to_thread(changes, old, new, self.watch.until, focus)

    async def _matter(self, seen: Seen, reading: Reading) -> list[Change]:
        """What was taken for noise counts after all once it has come to rest, as a status that changed twice would."""
        assert seen.reading
        found = await self._changes(seen.reading, reading, tuple(seen.focus))
        found = [each for each in found if each.pointed or each.place not in seen.unrelated]
        restless = {_mark(each) for each in found if not each.pointed and each.place in seen.restless}
        seen.passed = [*seen.passed, *(mark for mark in seen.resting if mark not in restless)][-_MOST_KEPT:]
        seen.resting = {mark: seen.resting.get(mark, 0) + 1 for mark in restless if mark not in seen.passed}
        rested = {mark for mark, checks in seen.resting.items() if checks > _RESTS_AFTER}
        return [
            replace(each, pointed=True) if _mark(each) in rested else each
            for each in found
            if _mark(each) in rested or _mark(each) not in restless
        ]

    async def _without_restless(self, seen: Seen, reading: Reading, found: list[Change]) -> list[Change]:
        """What is different again a moment later changes by itself."""
        _, again = await self._load(seen)
        places = {each.place for each in await self._changes(reading, again)} & {each.place for each in found}
        seen.restless = [*seen.restless, *places][-_MOST_KEPT:]
        return [each for each in found if each.place not in places]

    async def _finds_reading_endpoint(self, seen: Seen, page: ShownPage) -> bool:
        """Some pages fetch their content by POST. Each such request stays held back unless the judge clears it."""
        room = min(_ENDPOINTS_AT_ONCE, _MOST_ENDPOINTS - len(seen.endpoints)) * self.judge.is_set
        unknown = [endpoint for endpoint in page.held if endpoint not in seen.endpoints][:room]
        for endpoint in unknown:
            write = page.held[endpoint]
            seen.endpoints[endpoint] = bool(await self.judge.only_reading(State(unjudged={write.key: write})))
        return any(seen.endpoints[endpoint] for endpoint in unknown)

    async def _decide(self, seen: Seen, page: ShownPage, reading: Reading, found: list[Change]) -> Checked:
        verdict = await self._verdict(seen, page, reading, found)
        is_wall = self._is_wall(seen, page)
        # Words vanish from a sign-in page too, and a search for words cannot tell the two apart.
        if verdict and verdict.met and not (is_wall and self.watch.literal):
            said = one_line(" ".join(verdict.lines), 300)
            return Checked(met=f"{host_of(page.url)} says: “{said}”" if said else "", source=self.watch.url or "")
        if is_wall or (verdict and verdict.signed_out):
            seen.wall = reading if verdict else None
            return self._walled(page)
        if not verdict:
            return Checked(problem=NO_VERDICT)
        if verdict.unrelated:
            seen.unrelated = [*seen.unrelated, *(each.place for each in found if not each.pointed)][-_MOST_KEPT:]
        texts = {line.text for line in reading.lines}
        quoted = [] if verdict.unrelated and seen.focus else verdict.lines
        seen.focus = [line for line in quoted or seen.focus if line in texts]
        _learn_noise(seen, found)
        seen.reading, seen.wall, seen.resting = reading, None, {}
        seen.path, seen.has_password = urlsplit(page.url).path, page.asks_for_password
        return Checked(stands=list(verdict.lines), held=not all(seen.endpoints.get(each) for each in page.held))

    async def _verdict(self, seen: Seen, page: ShownPage, reading: Reading, found: list[Change]) -> Verdict | None:
        lines, before = (
            [line.text for line in reading.lines],
            [line.text for line in getattr(seen.reading, "lines", ())],
        )
        new = {at for each in found for at in each.new}
        # Whatever a site shows once it answers at last is new.
        if (seen.reading and not found) or (not seen.reading and self.watch.failures):
            new = {at for at, line in enumerate(lines) if line not in before}
        if page.status in _GONE:
            new, lines = new | {len(lines)} if new else new, [*lines, "The page does not exist."]
        gone = [before[at] for at in dict.fromkeys(at for each in found for at in each.old)]
        shown = Shown(f"{host_of(page.url)} {self._mask(page.title)}", lines, new, gone)
        if self.watch.literal:
            return searched(self.watch.until, shown)
        return await judged(self.judge, self.watch.until, shown, seen.focus)

    def _is_wall(self, seen: Seen, page: ShownPage) -> bool:
        path = urlsplit(page.url).path
        moved = path.rstrip("/") != (seen.path or urlsplit(self.watch.url or "").path).rstrip("/")
        new_password = page.asks_for_password and (moved or bool(seen.reading and not seen.has_password))
        return (page.status or 0) >= 400 or new_password or (moved and speaks_of_sign_in(path))

    def _walled(self, page: ShownPage) -> Checked:
        if page.status in _GONE:
            return Checked(problem="The page does not exist.")
        if page.status == 403 and not page.asks_for_password:
            return Checked(problem="The site refuses to show the page. Gofer may have to sign in again.")
        return Checked(problem=SIGNED_OUT, needs_user=True)


def led_away(error: LedAway) -> Checked:
    return Checked(problem=f"{error} If that is its sign-in, have Gofer sign in again.", needs_user=True)


def _changed(seen: Seen, stored: str) -> str | None:
    return None if (now := seen.model_dump_json(exclude_defaults=True)) == stored else now


def _failure(page: ShownPage) -> Checked | None:
    """What stands in for the page must not be taken for it, or the watch would wait in silence for ever."""
    status = page.status or 0
    if page.is_challenge:
        return Checked(problem="The site shows a check for robots instead of the page.", too_often=True)
    if status >= 400 and status not in (401, 403, *_GONE):
        return Checked(problem=f"The site answers with error {status}.", too_often=status == 429)
    return None


def _came_round(seen: Seen, found: list[Change]) -> bool:
    """Whether the judge has seen the page just so, as when a few offers take turns."""
    return seen.rotating == _places(found) and digest(*map(_mark, found)) in seen.rotations


def _learn_noise(seen: Seen, found: list[Change]) -> None:
    """From a change that was judged and did not meet the condition."""
    earlier = seen.rotations if seen.rotating == _places(found) else []
    seen.rotating, seen.rotations = _places(found), [*earlier, digest(*map(_mark, found))][-_MOST_KEPT:]
    # Only once the judge has shown that the matter stands elsewhere on the page.
    idle = [each.place for each in found if seen.focus and not each.pointed][:_MOST_KEPT]
    seen.streaks = {place: seen.streaks.get(place, 0) + 1 for place in idle}
    restless = [place for place, checks in seen.streaks.items() if checks == _RESTLESS_AFTER]
    seen.restless = [*seen.restless, *restless][-_MOST_KEPT:]


def _places(found: list[Change]) -> str:
    return digest(*(each.place for each in found))


def _mark(change: Change) -> str:
    return digest(change.place, change.now)
