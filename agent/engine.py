"""Gofer without its server: everything that a home offers, and the threads at work in it."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, nullcontext, suppress
from typing import Any, Literal
from weakref import WeakValueDictionary

from gofer.agent.browsing import Browsing, browser_for
from gofer.agent.documents import Documents, file_tools
from gofer.agent.events import Event, Purpose, Said, TurnEnded
from gofer.agent.housekeeping import collect_all, share_one_arena, trim_heap
from gofer.agent.llm.configured import attempts, call_model, pinned_models, try_models
from gofer.agent.llm.types import Call, Prompt
from gofer.agent.mail import Mailboxes, mail_tools
from gofer.agent.memory import Memory
from gofer.agent.secrets.detect import typed_passwords
from gofer.agent.settings import Settings, load_settings, save_settings, with_changes
from gofer.agent.storage.aging import age_out
from gofer.agent.storage.files import HeldFiles
from gofer.agent.storage.home import Home, locked, open_home
from gofer.agent.storage.logins import StoredLogins
from gofer.agent.threads.state import State
from gofer.agent.threads.thread import Thread
from gofer.agent.tool import User
from gofer.agent.turns import consent
from gofer.agent.turns.job import Job
from gofer.agent.turns.loop import Turn
from gofer.agent.turns.mcp_call import run_outside_call
from gofer.agent.turns.services import Services
from gofer.browser_tools.network.fence import hosts_in
from gofer.errors import GoferError
from gofer.limits import check_message, check_thread_id
from gofer.text import one_line

log = logging.getLogger(__name__)

PassingFrame = dict[str, Any]
FrameListener = Callable[[str, PassingFrame], None]

_LEFT_IN_A_CALL = """SELECT id FROM threads WHERE NOT turn_open
    AND (SELECT max(seq) FROM events WHERE type = 'tool_call' AND thread = threads.id)
    > coalesce((SELECT max(seq) FROM events WHERE type = 'tool_result' AND thread = threads.id), 0)"""


class Engine(Services):
    def __init__(self, home: Home, settings: Settings) -> None:
        browser = browser_for(settings, StoredLogins(home))
        documents, mailboxes = Documents(home), Mailboxes(home)
        browsing = Browsing(home, browser, documents)
        memory = Memory(home, settings, documents, self._ask, self._say_on_schedule)
        tools = [
            *browsing.tools(),
            *file_tools(documents),
            *mail_tools(mailboxes, browser.pdf_of),
            *memory.tools(browsing.act),
        ]
        by_name = {tool.name: tool for tool in tools}
        super().__init__(
            home, settings, pinned_models(settings), browser, browsing, documents, mailboxes, memory, by_name
        )
        self._jobs: dict[str, Job] = {}
        self._entrances = WeakValueDictionary[str, asyncio.Lock]()
        self._slots = asyncio.Semaphore(settings.max_turns)
        self._frame_listeners: list[FrameListener] = []
        self._config_at = self._config_time()

    async def say(
        self,
        thread: str,
        id: str,
        text: str,
        via: Literal["user", "schedule", "mcp"] = "user",
        approve_all: bool = False,
    ) -> None:
        check_message(text)
        # Memory keeps its schedule and deletions apart itself, and a deletion may be waiting for this very call.
        async with nullcontext() if via == "schedule" else self._entrance(thread):
            # A phone that drops mid-way must not leave a stored message without its turn.
            await asyncio.shield(self._say(thread, Said(id=id, text=text, via=via, approve_all=approve_all)))

    async def call_from_outside(self, thread: str, call: Call) -> None:
        """Returns once the call has ended. Its result is in the record."""
        job = await self._job(thread)
        await job.call(lambda user: run_outside_call(self, job.thread, user, call))

    async def stop(self, thread: str) -> None:
        if job := self._jobs.get(thread):
            await job.stop()

    async def decide(self, thread: str, approval: str, approve: bool, always: bool = False) -> None:
        await consent.decide(await self.thread(thread), approval, approve, always)

    async def delete(self, thread: str) -> None:
        async with self._entrance(thread):
            try:
                if job := self._jobs.get(thread):
                    await job.abandon()
                await self.browsing.release(thread)
                await self.memory.delete_thread(thread)
            finally:  # An abandoned job starts no turn again.
                if job := self._jobs.pop(thread, None):
                    job.thread.wake()
            await self.home.vault.refresh()
            await self._load_named_hosts()
            self._tell(thread, {"type": "deleted"})

    async def thread(self, thread: str) -> Thread:
        return (await self._job(thread)).thread

    async def state(self, thread: str) -> State:
        return (await self.thread(thread)).state

    def files(self, thread: str) -> HeldFiles:
        return self._unloaded_job(thread).thread.files

    def open_turns(self) -> dict[str, State]:
        return {thread: job.thread.state for thread, job in self._jobs.items() if job.busy}

    async def pin_models(self, changes: dict[str, Any]) -> None:
        """Saved only if every pinned model answers. Open turns keep theirs."""
        await try_models(with_changes(self.home.path, changes))
        save_settings(self.home.path, changes)
        self.reload_settings()

    def reload_settings(self) -> None:
        if (changed_at := self._config_time()) != self._config_at:
            self.settings = load_settings(self.home.path)
            self.models, self._config_at = pinned_models(self.settings), changed_at

    @contextmanager
    def streaming(self, listener: FrameListener) -> Iterator[None]:
        """`listener(thread, frame)` gets what is not stored: streamed text, and errors that could not be recorded."""
        self._frame_listeners.append(listener)
        try:
            yield
        finally:
            self._frame_listeners.remove(listener)

    async def resume(self) -> None:
        """Carry on with the turns that were open when Gofer last ran."""
        for (thread,) in await self.home.database.rows("SELECT id FROM threads WHERE turn_open"):
            (await self._job(thread)).resume()
        for (thread,) in await self.home.database.rows(_LEFT_IN_A_CALL):
            await (await self._job(thread)).end_left_call()

    async def suspend(self) -> None:
        await asyncio.gather(*(job.suspend() for job in self._jobs.values()))

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            stack.enter_context(self.home.record.listening(self._follow))
            stack.push_async_callback(self.browser.close)
            stack.push_async_callback(self.mailboxes.close)
            await self._load_named_hosts()
            await stack.enter_async_context(self.memory.running())
            stack.push_async_callback(self.suspend)
            stack.callback(asyncio.create_task(self._tidy()).cancel)
            stack.callback(asyncio.create_task(self._keep_to_budget()).cancel)
            yield

    def _entrance(self, thread: str) -> asyncio.Lock:
        """Keeps a message from landing in a thread that is half deleted."""
        return self._entrances.setdefault(thread, asyncio.Lock())

    async def _say(self, thread: str, said: Said) -> None:
        job, database, vault = await self._job(thread), self.home.database, self.home.vault
        await vault.refresh()
        for password in typed_passwords(vault.mask(said.text)):
            await vault.note_typed(thread, password)
        if not job.thread.state.request:
            await database.execute(
                "INSERT INTO threads (id, title) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET title = ?2 WHERE title = ''",
                [thread, one_line(vault.mask_all(said.text), 80)],
            )
        # Only the user names a host: a scheduled task or an outside client may be repeating what a page said.
        if said.via == "user" and (hosts := hosts_in(said.text)):
            rows = [(host, thread) for host in hosts]
            await database.transact(lambda c: c.executemany("INSERT OR IGNORE INTO named_hosts VALUES (?, ?)", rows))
            self.browser.fence.named |= hosts
        await job.say(said)

    async def _say_on_schedule(self, thread: str, id: str, text: str) -> None:
        await self.say(thread, id, text, via="schedule")

    async def _ask(self, thread: str, purpose: Purpose, instructions: str, text: str) -> str | None:
        if not (model := self.models.get(purpose)):
            return None
        async for attempt in attempts():
            with attempt:
                reply, event, blobs = await call_model(model, purpose, Prompt(instructions, text), lambda _: None)
        if await self.home.database.rows("SELECT 1 FROM threads WHERE id = ?", [thread]):
            await self.home.record.append(thread, event, blobs=blobs)
        return reply.text

    async def _run_turn(self, thread: Thread, user: User, reopen_page: bool) -> TurnEnded:
        self.reload_settings()
        turn = Turn(self, thread, user, lambda text: self._tell(thread.id, {"type": "delta", "text": text}))
        return await turn.run(reopen_page)

    async def _job(self, thread: str) -> Job:
        job = self._unloaded_job(thread)
        await job.thread.load()
        return job

    def _unloaded_job(self, thread: str) -> Job:
        def complain(error: GoferError) -> None:
            self._tell(thread, {"type": "error", "text": str(error), "cause": error.cause})

        check_thread_id(thread)
        if thread not in self._jobs:
            self._jobs[thread] = Job(Thread(self.home, thread), self._run_turn, self._slots, complain)
        self._jobs[thread].thread.used_at = time.monotonic()
        return self._jobs[thread]

    def _follow(self, thread: str, event: Event) -> None:
        if job := self._jobs.get(thread):
            job.thread.follow(event)

    def _tell(self, thread: str, frame: PassingFrame) -> None:
        for listener in list(self._frame_listeners):
            listener(thread, frame)

    async def _load_named_hosts(self) -> None:
        self.browser.fence.named = {host for (host,) in await self.home.database.rows("SELECT host FROM named_hosts")}

    def _config_time(self) -> int | None:
        with suppress(OSError):
            return (self.home.path / "config.toml").stat().st_mtime_ns
        return None

    async def _tidy(self) -> None:
        while True:
            await asyncio.sleep(min(self.settings.idle_s / 2, 30))
            try:
                was_running = self.browser.status()["running"]
                await self._close_idle()
                if was_running and not self.browser.status()["running"]:
                    collect_all()
                await asyncio.to_thread(trim_heap)
            except Exception:
                log.exception("Closing idle tabs failed")

    async def _close_idle(self) -> None:
        """Close idle tabs, and forget idle threads, which the record can rebuild."""
        await self.browser.close_idle(self.settings.idle_s, keep=set(self.open_turns()))
        for thread, job in list(self._jobs.items()):
            idle = time.monotonic() - job.thread.used_at > self.settings.idle_s
            if idle and not job.busy and not self.browsing.is_open(thread):
                self._jobs.pop(thread, None)
                await self.browsing.release(thread)

    async def _keep_to_budget(self) -> None:
        while True:
            try:
                await age_out(self.home.database, self.settings.disk_budget_mb * 1_000_000)
            except Exception:
                log.exception("Ageing out old pages failed")
            await asyncio.sleep(self.settings.idle_s)


@asynccontextmanager
async def open_engine(settings: Settings) -> AsyncIterator[Engine]:
    """Not yet `running`, so that listeners can be in place before a missed reminder fires."""
    share_one_arena()
    with locked(settings.home):
        async with open_home(settings.home) as home:
            yield Engine(home, settings)
