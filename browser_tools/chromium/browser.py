"""The browser that all threads share. It starts when needed, and another takes its place when it dies."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Collection
from typing import Any, TypeVar

from playwright.async_api import Error

from gofer.browser_tools.chromium.downloads import Downloads
from gofer.browser_tools.chromium.instance import ANSWER_S, PATIENCE_S, Instance, Source
from gofer.browser_tools.chromium.launch import reason_of, shown
from gofer.browser_tools.chromium.profile import Logins
from gofer.browser_tools.chromium.session import Session
from gofer.browser_tools.network.checkpoint import NOWHERE
from gofer.browser_tools.network.fence import Fence
from gofer.errors import GoferError
from gofer.urls import Endpoint

__all__ = ["Browser", "Logins"]

log = logging.getLogger(__name__)

T = TypeVar("T")

_PULSE_S = 1
_MOST_FAILURES = 500


class Browser:
    def __init__(
        self, *, path: str | None, url: str | None, fence: Fence, logins: Logins, gate: str | None = None
    ) -> None:
        self.fence = fence
        self.logins = logins
        self.source = Source(path, url, gate)
        self.failures: dict[Endpoint, GoferError] = {}
        """Why the last attempt to reach a place failed. The browser itself reports only a code."""
        self._sessions: dict[str, Session] = {}
        self._instance: Instance | None = None
        self._changing = asyncio.Lock()
        self._jobs: set[asyncio.Task[Any]] = set()
        self._pulse: asyncio.Task[None] | None = None
        self._used_at = time.monotonic()

    def session(self, key: str) -> Session:
        if key not in self._sessions:
            self._sessions[key] = Session(self)
        return self._sessions[key]

    async def pdf_of(self, html: str) -> bytes:
        """Print `html` with no script and no network."""

        async def printed(instance: Instance) -> bytes:
            async with instance.scratch(java_script_enabled=False, proxy=NOWHERE) as context:
                await context.route("**", lambda route: route.abort("aborted"))
                page = await context.new_page()
                await page.set_content(html)
                margin: Any = dict.fromkeys(("top", "right", "bottom", "left"), "15mm")
                return await page.pdf(format="A4", print_background=True, margin=margin)

        return await self.run(printed)

    def downloads(self) -> Downloads:
        if not self._instance:
            raise GoferError("The browser died during the download; try it again.", "browser")
        return self._instance.downloads

    async def run(self, job: Callable[[Instance], Awaitable[T]]) -> T:
        """Do `job` in a living browser. It goes on if the caller is cancelled, so that nothing is left half made."""
        task = asyncio.create_task(self._run(job))
        self._jobs.add(task)
        task.add_done_callback(self._forget)
        return await asyncio.shield(task)

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._jobs.remove(task)
        self._used_at = time.monotonic()
        if not task.cancelled() and task.exception():
            log.debug("A job of the browser failed: %s", task.exception())

    async def _run(self, job: Callable[[Instance], Awaitable[T]]) -> T:
        for _ in range(2):
            try:
                instance = await self._living()
                return await instance.watched(job(instance))
            except (Error, TimeoutError) as error:
                reason = reason_of(str(error)) or "it did not answer"
                await self.check()
        raise GoferError(f"The browser failed twice ({reason}); check that its machine has memory to spare.", "browser")

    async def _living(self) -> Instance:
        async with self._changing:
            if self._instance and not self._instance.alive:
                await self._end()
            if not self._instance:
                instance = Instance(self.source, self.fence, self._report)
                try:
                    await asyncio.wait_for(instance.start(), PATIENCE_S)
                except BaseException:
                    await instance.close()
                    raise
                self._instance = instance
                self._pulse = asyncio.create_task(self._feel_pulse(instance))
            return self._instance

    async def _feel_pulse(self, instance: Instance) -> None:
        """Nothing tells of the death of Playwright's own process, or of a network that drops everything."""
        while instance.alive:
            await asyncio.sleep(_PULSE_S)
            await instance.check()
        await self.check()

    async def check(self, seconds: float = PATIENCE_S) -> None:
        """End the browser if it no longer answers. The next job starts another."""
        if instance := self._instance:
            await instance.check(seconds)
            async with self._changing:
                if instance is self._instance and not instance.alive:
                    await self._end()

    async def _end(self) -> None:
        if instance := self._instance:
            self._instance = None
            if self._pulse and self._pulse is not asyncio.current_task():
                self._pulse.cancel()
            for session in self._sessions.values():
                session.lose_tabs()
            await asyncio.shield(instance.close())

    def _report(self, place: Endpoint, failure: GoferError | None) -> None:
        self.failures.pop(place, None)
        if failure:
            self.failures[place] = failure
        if len(self.failures) > _MOST_FAILURES:
            del self.failures[next(iter(self.failures))]

    async def release(self, key: str) -> None:
        if session := self._sessions.pop(key, None):
            await session.close()

    async def close_idle(self, seconds: float, keep: Collection[str] = ()) -> None:
        """Close tabs unused for that long, unless watched or in `keep`; then the browser, if it has none left."""
        since = time.monotonic() - seconds
        for key, session in list(self._sessions.items()):
            if session.used_at <= since and key not in keep and not session.watchers:
                await session.close()
        await self._save_logins()
        async with self._changing:
            if self._used_at <= since and not self._jobs and not any(each.pages for each in self._sessions.values()):
                await self._end()

    async def close(self) -> None:
        if self._jobs:
            _, unfinished = await asyncio.wait(self._jobs, timeout=ANSWER_S)
            for job in unfinished:
                job.cancel()
        await self._save_logins()
        async with self._changing:
            await self._end()

    async def _save_logins(self) -> None:
        if self._instance and self._instance.alive:
            await asyncio.gather(*(profile.save(thorough=True) for profile in self._instance.profiles.values()))

    def status(self) -> dict[str, Any]:
        instance = self._instance if self._instance and self._instance.alive else None
        return {
            "running": instance is not None,
            "remote": shown(self.source.url) if self.source.url else None,
            "version": instance and instance.browser.version,
            "sandbox": instance and instance.sandboxed,
            "fence": instance and ("checkpoint" if instance.checkpoint else "gate"),
            "profiles": sorted(instance.profiles) if instance else [],
            "tabs": sum(len(session.pages) for session in self._sessions.values()),
        }
