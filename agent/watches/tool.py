"""The `watch` tool. It looks once at once, so that a watch that cannot work is not set."""

import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from gofer.agent.browsing import Browsing
from gofer.agent.judge import Judge
from gofer.agent.llm.config import Config
from gofer.agent.mail.query import parse_query
from gofer.agent.memory import Memory
from gofer.agent.memory.index.words import wording
from gofer.agent.memory.reminders import times
from gofer.agent.storage.home import Home
from gofer.agent.storage.record import now
from gofer.agent.threads.state import State
from gofer.agent.tool import Context, Result, Tool
from gofer.agent.watches import editing, result
from gofer.agent.watches.result import Checked
from gofer.agent.watches.service import Watches
from gofer.agent.watches.store import Watch
from gofer.agent.watches.wish import check_wish
from gofer.browser_tools.browser import Browser
from gofer.browser_tools.commits.request import acts_by_address, has_token
from gofer.browser_tools.commits.sites import admit, destinations
from gofer.browser_tools.read_only import LedAway
from gofer.errors import GoferError
from gofer.text import counted, storable
from gofer.urls import site_of, with_scheme

CaseFor = Callable[[Watch, State], Awaitable[int | None]]
"""The case that a new watch follows up."""

MOST_WATCHES = 200
_URL_CHARS = 2000
_MOST_SITES = 4
_HELP = (
    "If the user asks: check a url, or new mail (a query), until a condition in words holds; then they are told. "
    "every: seconds. ends: ISO time. then: a task for then, in their words. stop ends one."
)
_UNITS = ((86400, "day"), (3600, "hour"), (60, "minute"), (1, "second"))


class WatchArguments(BaseModel):
    until: str
    url: str | None = None
    mail: str | None = None
    every: float | None = None
    ends: str | None = None
    then: str | None = None
    stop: bool = False


@dataclass(frozen=True)
class WatchTool:
    home: Home
    config: Config
    browser: Browser
    browsing: Browsing
    memory: Memory
    watches: Watches
    case_for: CaseFor

    def tool(self) -> Tool[Any]:
        return Tool("watch", _HELP, WatchArguments, self.run, "memory")

    async def run(self, context: Context, given: WatchArguments) -> Result:
        url, mail = (given.url or "").strip(), given.mail
        if given.stop:
            return await self._stop(context, given.until)
        if not (given.until.strip() or url or mail):
            return Result(_listed(await self._visible(context), context))
        if (url and mail) or (not url and mail is None):
            raise GoferError("Give either url or mail; no watch was set.")
        watch = await self._drafted(context, given, url)
        for other in await self.watches.store.find("thread = ?", [context.thread]):
            if _same(watch, other) and (other.stands or (context.user.state.open and other.turn == watch.turn)):
                return await self._again(other, given, context)
        if len(await self.watches.store.standing()) >= MOST_WATCHES:
            raise GoferError(f"There are {MOST_WATCHES} watches already, which is the limit. Stop some under Plans.")
        if not context.own_steps:
            judge = Judge(self.home, self.config, context.thread)
            await check_wish(self.home.record, self.memory, judge, context.user.state, watch)
        began = time.time()
        watch, checked = await self._first_check(context, await self._on_errands_sites(context, watch))
        if checked.needs_user:
            raise GoferError("No watch was set: the page asks to sign in. Sign in first, then set it.", "site")
        watch = watch.model_copy(update={"case": await self.case_for(watch, context.user.state)})
        watch = await self.watches.store.add(
            result.after(watch, checked, began, time.time(), self.watches.floor_s), checked.seen or ""
        )
        self.watches.wake()
        return Result(_report(watch, checked, given, context))

    async def _drafted(self, context: Context, given: WatchArguments, url: str) -> Watch:
        home, state = self.home, context.user.state
        mail = None if url else home.vault.mask_all(storable(given.mail or "").strip(), context.thread)
        if mail is not None:
            parse_query(mail, datetime.now(context.zone).date())
        asked = state.said_this_turn if state.open else []
        return Watch(
            thread=context.thread,
            until=editing.checked_until(home, context.thread, given.until),
            url=self._checked_address(url, context) if url else None,
            mail=mail,
            then=editing.checked_then(home, self.config, context.thread, given.then),
            every=editing.checked_every(given.every, self.watches.floor_s),
            ends=editing.checked_ends(given.ends, context.zone),
            set_at=asked[0].at if asked else now(),
            turn=state.turn,
            profile=state.profile,
            literal="judging" not in self.config.models,
        )

    def _checked_address(self, url: str, context: Context) -> str:
        state, session = context.user.state, self.browser.session(context.thread)
        url = with_scheme(storable(url), state.url or "")
        if (
            len(url) > _URL_CHARS
            or self.home.vault.mask_all(url, context.thread) != url
            or re.search(r"\{\{.*\}\}", url)
        ):
            raise GoferError(f"No watch was set: an address has at most {_URL_CHARS:,} characters, and no secret.")
        spent = session.is_spent(url) or any(s.receipt and s.receipt.spent and s.receipt.url == url for s in state.sent)
        typed = any(url in text for text in state.users_words)
        if spent or acts_by_address(url) or (has_token(url) and not typed):
            raise GoferError(
                "No watch was set: loading that address may itself do something. Give a page that only shows."
            )
        return url

    async def _on_errands_sites(self, context: Context, watch: Watch) -> Watch:
        """As for `goto`: an address can carry private text, so one that the model composed needs the errand's site."""
        if not watch.url:
            return watch
        if refusal := await self.browser.fence.refusal(watch.url):
            raise GoferError(refusal)
        host = self.browsing.host(context)
        errand = await host.errand()
        if watch.url != context.user.state.url and not await host.was_mailed(watch.url):
            for destination in destinations(watch.url):
                errand = await admit(errand, host, destination, "watch", {"Address": watch.url})
        return watch.model_copy(update={"sites": sorted({*errand.sites, site_of(watch.url) or ""} - {""})})

    async def _first_check(self, context: Context, watch: Watch) -> tuple[Watch, Checked]:
        """A site that is down may be just what the user is waiting for, so that alone does not stop a watch."""
        await self.home.threads.create(context.thread)
        for _ in range(_MOST_SITES):
            try:
                return watch, await self.watches.check(watch, "")
            except LedAway as away:
                if refusal := await self.browser.fence.refusal(away.url):
                    raise GoferError(f"No watch was set: the page leads on. {refusal}", "site") from None
                host = self.browsing.host(context)
                await admit(await host.errand(), host, away.url, "watch", {"Address": away.url})
                watch = watch.model_copy(update={"sites": [*watch.sites, site_of(away.url)]})
            except GoferError as error:
                if error.cause != "site":
                    raise
                return watch, Checked(problem=str(error))
        raise GoferError("No watch was set: the page leads from one site to the next. Give the last address.", "site")

    async def _again(self, watch: Watch, given: WatchArguments, context: Context) -> Result:
        if not watch.stands:
            return Result("That watch was set in this turn and is over already; the user is told.")
        change = editing.WatchChange(every=given.every, ends=given.ends, paused=False)
        watch = await editing.change_watch(self.home, self.config, self.watches, watch.id, change)
        return Result(f"Already set: {_line(watch, context)}")

    async def _visible(self, context: Context) -> list[Watch]:
        sealed = {info.id for info in await self.home.threads.all() if info.sealed}
        sealed -= set() if context.outside else {context.thread}
        return [watch for watch in await self.watches.store.standing() if watch.thread not in sealed]

    async def _stop(self, context: Context, words: str) -> Result:
        standing, wanted = await self._visible(context), wording(words)
        listed = [each for each in standing if words == _line(each, context).partition("\n")[0]]
        exact = listed or [each for each in standing if words.strip().casefold() in (each.until.casefold(), each.url)]
        fitting = exact or [e for e in standing if wanted.within(wording(f"{e.until} {e.url or e.mail}")) == 1]
        fitting = [each for each in fitting if each.thread == context.thread] or fitting
        if len(fitting) != 1:
            how = "Several watches fit" if fitting else "No watch fits"
            raise GoferError(f"{how} those words, so none was stopped.\n{_listed(fitting or standing, context)}")
        await self.watches.store.delete(fitting[0].id)
        return Result(f"Stopped watching {result.subject(fitting[0])}.")


def _same(one: Watch, other: Watch) -> bool:
    return all(getattr(one, name) == getattr(other, name) for name in ("until", "url", "mail", "then", "profile"))


def _report(watch: Watch, checked: Checked, given: WatchArguments, context: Context) -> str:
    if checked.met is not None:
        task = ", and the task starts by itself once this turn has ended" * bool(watch.then)
        return f"It is so already. That is told in this thread{task}."
    notes = [f"Set: {_line(watch, context)}"]
    if given.every is not None and given.every < watch.every:
        notes.append("Gofer checks no more often than that.")
    if checked.problem:
        notes.append(f"The first check came to nothing. {checked.problem}")
    if watch.literal and watch.url:
        notes.append("With no model set, it only looks for those very words on the page.")
        notes += ["They are on it now; only a line that appears or vanishes will count."] * bool(checked.stands)
    if checked.held:
        notes.append("The page tried to send requests that a watch holds back, so part of it may be missing.")
    return " ".join(notes)


def _line(watch: Watch, context: Context) -> str:
    size, unit = next((each for each in _UNITS if watch.every % each[0] == 0), _UNITS[-1])
    every = counted(max(round(watch.every / size), 1), unit).removeprefix("1 ")
    then = f" Then: {watch.then}" if watch.then else ""
    pace = "paused" if watch.state == "paused" else f"every {every}"
    return f"watching {result.subject(watch)}, {pace}, up to {times.shown(watch.ends, context.zone)}.{then}"


def _listed(watches: list[Watch], context: Context) -> str:
    return "\n".join(f"- {_line(each, context)}" for each in watches[-50:]) or "Nothing is being watched."
