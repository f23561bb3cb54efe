"""The jobs of the threads that are in memory, and the delivery of messages to them."""

import asyncio
import time

from gofer.agent.events import Event, Said
from gofer.agent.secrets.detect import typed_secrets
from gofer.agent.storage.home import Home
from gofer.agent.threads.state import State
from gofer.agent.threads.thread import Thread
from gofer.agent.turns.job import Job
from gofer.agent.turns.passing import PassingFrames
from gofer.agent.turns.services import TurnServices
from gofer.browser_tools.network.fence import Fence
from gofer.limits import check_message, check_thread_id
from gofer.urls import hosts_in


class Jobs:
    def __init__(self, home: Home, services: TurnServices, fence: Fence, frames: PassingFrames) -> None:
        self._home, self._services, self._fence, self._frames = home, services, fence, frames
        self._slots = asyncio.Semaphore(services.config.settings.max_turns)
        self._jobs: dict[str, Job] = {}

    def get(self, thread: str) -> Job | None:
        return self._jobs.get(thread)

    def unloaded(self, thread: str) -> Job:
        """Its thread's state may not have been read from the record yet."""
        check_thread_id(thread)
        if thread not in self._jobs:
            self._jobs[thread] = Job(Thread(self._home, thread), self._services, self._slots, self._frames)
        self._jobs[thread].thread.used_at = time.monotonic()
        return self._jobs[thread]

    async def loaded(self, thread: str) -> Job:
        job = self.unloaded(thread)
        await job.thread.load()
        return job

    def drop(self, thread: str) -> None:
        if job := self._jobs.pop(thread, None):
            job.thread.wake()

    def open_turns(self) -> dict[str, State]:
        return {thread: job.thread.state for thread, job in self._jobs.items() if job.busy}

    def drop_idle(self, seconds: float) -> list[str]:
        """Forget the threads with no turn and no tab that were not used for so long. The record can rebuild them."""
        unused = [
            thread
            for thread, job in self._jobs.items()
            if not job.busy and time.monotonic() - job.thread.used_at > seconds
        ]
        idle = [thread for thread in unused if not self._services.pages.is_open(thread)]
        for thread in idle:
            del self._jobs[thread]
        return idle

    async def say(self, thread: str, said: Said) -> None:
        check_message(said.text)
        # A phone that drops mid-way must not leave a stored message without its turn.
        await asyncio.shield(self._say(thread, said))

    async def start_task(self, thread: str, id: str, text: str) -> None:
        await self.say(thread, Said(id=id, text=text, via="schedule"))

    async def resume(self) -> None:
        """Carry on with the turns that were open when Gofer last ran."""
        for thread in await self._home.threads.with_open_turn():
            (await self.loaded(thread)).resume()
        for thread in await self._home.threads.with_unfinished_call():
            await (await self.loaded(thread)).close_unfinished_call()

    async def suspend(self) -> None:
        await asyncio.gather(*(job.suspend() for job in self._jobs.values()))

    def follow(self, thread: str, event: Event) -> None:
        if job := self._jobs.get(thread):
            job.thread.follow(event)

    async def _say(self, thread: str, said: Said) -> None:
        job, home = await self.loaded(thread), self._home
        await home.vault.refresh()
        await home.vault.note_all_typed(thread, typed_secrets(home.vault.mask(said.text)))
        if not job.thread.state.request:
            await home.threads.title_from_message(thread, home.vault.mask_all(said.text, thread))
        # Only the user names a host: a scheduled task or an outside client may be repeating what a page said.
        if said.via == "user" and (hosts := hosts_in(said.text)):
            await home.trust.add_named_hosts(thread, hosts)
            self._fence.named |= hosts
        await job.say(said)
