"""Checking the watches that are due, and telling each one's news exactly once."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager, suppress

from gofer.agent.events import Event, Notice, Reminder, Said, Stepped, ToolCall, ToolResult, TurnEnded
from gofer.agent.judge import Judge
from gofer.agent.llm.config import Config
from gofer.agent.mail import Mailboxes
from gofer.agent.memory.reminders.schedule import StartTask
from gofer.agent.storage.home import Home
from gofer.agent.watches import result
from gofer.agent.watches.mails import MailCheck
from gofer.agent.watches.pages import PageCheck, led_away
from gofer.agent.watches.result import Checked
from gofer.agent.watches.store import Watch, WatchStore
from gofer.browser_tools.browser import Browser
from gofer.browser_tools.read_only import LedAway
from gofer.errors import GoferError
from gofer.urls import site_of

log = logging.getLogger(__name__)

_AT_ONCE = 3
_CLOCK_S = 2
"""The wall clock can jump, so it is looked at this often however far off the next check is."""
_RETRY_S = 30
# While a turn works, checks run one at a time and rest this many times as long as they take.
_REST, _LONGEST_REST_S = 15, 60
_BUSY_S = 1.5
"""A turn that has stored nothing for this long is waiting for its model, a site or the user."""


class Watches:
    def __init__(self, home: Home, config: Config, browser: Browser, mailboxes: Mailboxes) -> None:
        self.store = WatchStore(home.database)
        self._home, self._config, self._browser, self._mailboxes = home, config, browser, mailboxes
        self._checks: dict[asyncio.Task[None], Watch] = {}
        self._woken = asyncio.Event()
        self._working = asyncio.Lock()
        self._paused = Counter[str]()
        self._rested_at = self._busy_until = 0.0

    @property
    def floor_s(self) -> float:
        return self._config.settings.watch_floor_s

    def wake(self) -> None:
        self._woken.set()

    @asynccontextmanager
    async def running(self, start_task: StartTask, open_turns: Callable[[], Collection[str]]) -> AsyncIterator[None]:
        loop = asyncio.create_task(self._run(start_task, open_turns))
        try:
            with self._home.record.listening(self._follow):
                yield
        finally:
            await _cancel([loop, *self._checks])

    @asynccontextmanager
    async def paused_for(self, thread: str) -> AsyncIterator[None]:
        """Meanwhile nothing here writes to `thread`, which would bring it back if it is being deleted."""
        self._paused += Counter([thread])
        try:
            async with self._working:
                await _cancel([task for task, watch in self._checks.items() if watch.thread == thread])
            await self._home.database.settled(thread)
            yield
        finally:
            self._paused -= Counter([thread])

    async def check(self, watch: Watch, seen: str, is_last: bool = False) -> Checked:
        judge = Judge(self._home, self._config, watch.thread)
        if watch.url:
            return await PageCheck(self._home, self._browser, judge, watch).run(seen, is_last)
        return await MailCheck(self._mailboxes, judge, watch).run(seen, is_last)

    def _follow(self, thread: str, event: Event) -> None:
        if isinstance(event, TurnEnded):
            self.wake()
        elif isinstance(event, Said | ToolCall | Stepped | ToolResult):
            self._busy_until = time.monotonic() + _BUSY_S

    async def _run(self, start_task: StartTask, open_turns: Callable[[], Collection[str]]) -> None:
        while True:
            self._woken.clear()
            pause: float | None = _RETRY_S
            try:
                async with self._working:
                    for watch in await self.store.find("state = 'telling' ORDER BY id"):
                        if watch.thread not in self._paused:
                            await self._tell(watch, start_task)
                    pause = await self._start_due(bool(open_turns()) and time.monotonic() < self._busy_until)
            except Exception:  # A full disk now must not end the watches for good.
                log.exception("Watching failed; it will be tried again")
            with suppress(TimeoutError):
                async with asyncio.timeout(pause):
                    await self._woken.wait()

    async def _start_due(self, busy: bool) -> float:
        """Returns the seconds until there may be more to do. A site gets one check at a time."""
        if busy and (self._checks or time.monotonic() < self._rested_at):
            return min(_CLOCK_S, self.floor_s)
        waiting = await self.store.find("state IN ('watching', 'paused') ORDER BY due LIMIT 50")
        for watch in waiting:
            taken = {_site(each) for each in self._checks.values()}
            if watch.due > time.time():
                return min(watch.due - time.time(), _CLOCK_S)
            if (
                len(taken) < (1 if busy else _AT_ONCE)
                and _site(watch) not in taken
                and watch.thread not in self._paused
            ):
                task = asyncio.create_task(self._check_due(watch.id))
                self._checks[task] = watch
                task.add_done_callback(self._ended)
        return _CLOCK_S if waiting else _RETRY_S

    def _ended(self, task: asyncio.Task[None]) -> None:
        del self._checks[task]
        self.wake()

    async def _check_due(self, number: int) -> None:
        began = time.time()
        try:
            # Read afresh, since the list that it came from may be older than its last check.
            if (watch := await self.store.get(number)) and watch.stands and watch.due <= began:
                await self._keep(watch, await self._checked(watch, began), began)
                self._rested_at = time.monotonic() + min(_REST * (time.time() - began), _LONGEST_REST_S)
        except Exception:
            log.exception("The check of a watch could not be stored")
            await asyncio.sleep(max(self.floor_s, _CLOCK_S))  # It is still due, and its site must not be hammered.

    async def _checked(self, watch: Watch, began: float) -> Checked:
        if watch.state == "paused":  # It is due only at its end.
            return Checked(problem="It was paused.")
        try:
            await self._home.vault.refresh()
            self._config.reload()
            return await self.check(watch, await self.store.seen(watch), began >= result.ends_at(watch))
        except LedAway as error:
            return led_away(error)
        except GoferError as error:
            return Checked(problem=self._home.vault.mask_all(str(error), watch.thread))
        except Exception:
            log.exception("The check of a watch failed")
            return Checked(problem="A fault in Gofer; its log has the cause.")

    async def _keep(self, watch: Watch, checked: Checked, began: float) -> None:
        watch = result.after(watch, checked, began, time.time(), self.floor_s)
        if not await self.store.save(watch, checked.seen):
            return
        if text := result.warning(watch, checked):
            notice = Notice(kind="watch", id=f"watch-{watch.id}-warning-{watch.warnings}", text=text)
            await self._home.record.append(watch.thread, notice)
            await self.store.save(watch.model_copy(update={"warned": True, "warnings": watch.warnings + 1}))

    async def _tell(self, watch: Watch, start_task: StartTask) -> None:
        """Telling comes first and marking second. After a crash between them, the record refuses the same id again."""
        news, name, record = watch.news, f"watch-{watch.id}", self._home.record
        assert news
        told = Reminder(id=name, text=news.text, source=news.source)
        await record.append(watch.thread, told if news.met else Notice(kind="watch", id=name, text=news.text))
        if news.met and watch.then:
            # In an open turn the task would count as a hint, or as the reply to a question.
            if (info := await self._home.threads.get(watch.thread)) and info.open:
                return
            try:
                await start_task(watch.thread, name, watch.then)
            except GoferError as error:
                if error.cause == "storage":
                    raise
                text = f"This task could not be started: {watch.then}\n{error}"
                await record.append(watch.thread, Notice(kind="watch", id=f"{name}-task", text=text))
        await self.store.save(watch.model_copy(update={"state": "met" if news.met else "ended"}), seen="")


def _site(watch: Watch) -> str | None:
    return site_of(watch.url or "")


async def _cancel(tasks: list[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
