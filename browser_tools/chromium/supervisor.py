"""Keeping one browser running: it starts when needed, and is replaced when it dies."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from playwright.async_api import Error

from gofer.browser_tools.chromium.downloads import Downloads
from gofer.browser_tools.chromium.instance import ANSWER_S, PATIENCE_S, Instance, Source
from gofer.browser_tools.chromium.launch import reason_of
from gofer.browser_tools.chromium.site_storage import Logins
from gofer.browser_tools.network.fence import Fence
from gofer.errors import GoferError
from gofer.urls import Endpoint

log = logging.getLogger(__name__)
T = TypeVar("T")

_CHECK_EVERY_S = 1
_MOST_FAILURES = 500


class Supervisor:
    def __init__(self, source: Source, fence: Fence, logins: Logins, on_end: Callable[[str], None]) -> None:
        self.source, self.fence, self.logins = source, fence, logins
        self.failures: dict[Endpoint, GoferError] = {}
        """Why the last attempt to reach a host failed. The browser itself reports only a code."""
        self._on_end = on_end
        self._instance: Instance | None = None
        self._changing = asyncio.Lock()
        self._jobs: set[asyncio.Task[Any]] = set()
        self._monitoring: asyncio.Task[None] | None = None
        self._used_at = time.monotonic()

    @property
    def instance(self) -> Instance | None:
        return self._instance if self._instance and self._instance.alive else None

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
                instance = await self._started()
                return await instance.watched(job(instance))
            except (Error, TimeoutError) as error:
                reason = reason_of(str(error)) or "it did not answer"
                await self._wait_if_closing(error)
                await self.check()
        raise GoferError(f"The browser failed twice ({reason}); check that its machine has memory to spare.", "browser")

    async def _wait_if_closing(self, error: Exception) -> None:
        """A browser that is shutting down still answers for a while, but opens no tab."""
        end = time.monotonic() + ANSWER_S
        while isinstance(error, Error) and self.instance and time.monotonic() < end:
            await asyncio.sleep(0.05)

    async def _started(self) -> Instance:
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
                self._monitoring = asyncio.create_task(self._monitor(instance))
            return self._instance

    async def _monitor(self, instance: Instance) -> None:
        """No event comes when Playwright's own process dies or the network goes silent, so the browser is polled."""
        while instance.alive:
            await asyncio.sleep(_CHECK_EVERY_S)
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
            if self._monitoring and self._monitoring is not asyncio.current_task():
                self._monitoring.cancel()
            self._on_end(instance.ending)
            await asyncio.shield(instance.close())

    def _report(self, place: Endpoint, failure: GoferError | None) -> None:
        self.failures.pop(place, None)
        if failure:
            self.failures[place] = failure
        if len(self.failures) > _MOST_FAILURES:
            del self.failures[next(iter(self.failures))]

    async def end_if_unused(self, since: float, has_tabs: Callable[[], bool]) -> None:
        await self._save_logins(is_last=False)
        async with self._changing:
            if self._used_at <= since and not self._jobs and not has_tabs():
                await self._end()

    async def close(self) -> None:
        if self._jobs:
            _, unfinished = await asyncio.wait(self._jobs, timeout=ANSWER_S)
            for job in unfinished:
                job.cancel()
        await self._save_logins(is_last=True)
        async with self._changing:
            await self._end()

    async def _save_logins(self, is_last: bool) -> None:
        if instance := self.instance:
            await asyncio.gather(*(profile.save_all(is_last=is_last) for profile in instance.profiles.values()))
