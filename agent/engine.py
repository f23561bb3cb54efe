"""Gofer without its server: what can be done to a thread, and starting and stopping all that runs."""

import asyncio
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Literal
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

from gofer.agent.events import Said
from gofer.agent.housekeeping import close_idle, keep_to_disk_budget, share_one_arena, tend_disk
from gofer.agent.llm.types import Call
from gofer.agent.services import Services, build_services
from gofer.agent.settings import Settings
from gofer.agent.storage.deleted import in_doubt, keep_traces
from gofer.agent.storage.files import HeldFiles
from gofer.agent.storage.home import locked, open_home
from gofer.agent.threads.state import State
from gofer.agent.threads.thread import Thread
from gofer.agent.turns import consent
from gofer.agent.turns.jobs import Jobs
from gofer.agent.turns.passing import PassingFrames
from gofer.agent.turns.services import TurnServices
from gofer.errors import GoferError


class Engine:
    def __init__(self, services: Services) -> None:
        self.services, self.frames = services, PassingFrames()
        for_turns = TurnServices(
            services.config, services.tools, services.browsing, services.memory, services.mailboxes
        )
        self._jobs = Jobs(services.home, for_turns, services.browser.fence, self.frames)
        self._locks = WeakValueDictionary[str, asyncio.Lock]()

    async def say(
        self,
        thread: str,
        id: str,
        text: str,
        via: Literal["user", "mcp"] = "user",
        approve_all: bool = False,
        check: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        """`check` may refuse the message by raising. No other message and no deletion comes between it and storing."""
        async with self._deletion_lock(thread):
            await self.services.home.record.finish_deleting(thread)  # Else the message would go with the rest.
            if check:
                await check()
            await self._jobs.say(thread, Said(id=id, text=text, via=via, approve_all=approve_all))

    async def has_message(self, thread: str, id: str) -> bool:
        """Waits for one that is being stored."""
        async with self._deletion_lock(thread):
            return await self.services.home.threads.has_message(thread, id)

    async def call_from_outside(self, thread: str, call: Call) -> None:
        """Returns once the call has ended. Its result is in the record."""
        await (await self._jobs.loaded(thread)).call(call)

    async def stop(self, thread: str) -> None:
        if job := self._jobs.get(thread):
            await job.stop()

    async def decide(
        self, thread: str, approval: str, approve: bool, always: bool = False, reads: bool = False
    ) -> None:
        await consent.decide(await self.thread(thread), approval, approve, always, reads)

    async def delete(self, thread: str) -> None:
        services = self.services
        async with (
            self._deletion_lock(thread),
            services.watches.paused_for(thread),
            services.case_mails.paused_for(thread),
        ):
            try:
                if job := self._jobs.get(thread):
                    await job.abandon()
                await services.browsing.release(thread)
                doubt = await self.doubt_in(thread)
                with services.home.database.reserve.opened():  # Deleting is how a phone frees a full disk.
                    await keep_traces(services.home.record, thread)
                    await services.memory.delete_thread(thread)
            finally:  # An abandoned job starts no turn again.
                self._jobs.drop(thread)
            await services.home.vault.refresh()  # Drops the passwords that were typed in the thread.
            services.browser.fence.named = await services.home.trust.named_hosts()
            self.frames.send(thread, {"type": "deleted"} | ({"text": doubt} if doubt else {}))

    async def doubt_in(self, thread: str) -> str | None:
        """What someone who deletes the thread should know."""
        home = self.services.home
        hosts = dict.fromkeys(
            urlsplit(sending.url).netloc or "a site" for sending in await in_doubt(home.record, thread)
        )
        if not hosts:
            return None
        return home.vault.mask_all(
            f"Something was sent to {', '.join(hosts)} and is not confirmed. It may have gone through: "
            "check there before you send it again."
        )

    async def thread(self, thread: str) -> Thread:
        return (await self._jobs.loaded(thread)).thread

    async def state(self, thread: str) -> State:
        return (await self.thread(thread)).state

    def files(self, thread: str) -> HeldFiles:
        return self._jobs.unloaded(thread).thread.files

    def open_turns(self) -> dict[str, State]:
        return self._jobs.open_turns()

    async def resume(self) -> None:
        await self._jobs.resume()

    async def suspend(self) -> None:
        await self._jobs.suspend()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        services, jobs = self.services, self._jobs
        async with AsyncExitStack() as stack:
            stack.enter_context(services.home.record.listening(jobs.follow))
            stack.push_async_callback(services.browser.close)
            stack.push_async_callback(services.mailboxes.close)
            services.browser.fence.named = await services.home.trust.named_hosts()
            await stack.enter_async_context(services.memory.background.running(jobs.start_task))
            await stack.enter_async_context(services.watches.running(jobs.start_task, jobs.open_turns))
            await stack.enter_async_context(services.case_mails.running())
            stack.push_async_callback(jobs.suspend)
            stack.callback(asyncio.create_task(close_idle(services, jobs)).cancel)
            stack.callback(asyncio.create_task(keep_to_disk_budget(services)).cancel)
            stack.callback(asyncio.create_task(tend_disk(services.home)).cancel)
            yield

    def _deletion_lock(self, thread: str) -> asyncio.Lock:
        """Keeps a message out of a thread that is half deleted. Memory does the same for scheduled tasks."""
        return self._locks.setdefault(thread, asyncio.Lock())


@asynccontextmanager
async def open_engine(settings: Settings) -> AsyncIterator[Engine]:
    """Not yet `running`, so that listeners can be in place before a missed reminder fires."""
    share_one_arena()
    # SQLite's thread needs the interpreter several times for each statement, and a busy loop would keep it for 5 ms.
    sys.setswitchinterval(0.0005)
    with locked(settings.home):
        async with open_home(settings.home) as home:
            await home.record.big_files.tidy_at_start()
            with suppress(GoferError):  # With no room even for that, it is tried again later.
                await home.record.finish_deleting()
            yield Engine(build_services(home, settings))
