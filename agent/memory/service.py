"""Memory as the engine sees it. It follows the record by itself, and only its own tools wait for that."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

from gofer.agent.documents import Documents
from gofer.agent.events import Answer, Event, TurnEnded
from gofer.agent.memory.editing import Editor
from gofer.agent.memory.index.embedder import Embedder
from gofer.agent.memory.index.seals import Seals
from gofer.agent.memory.index.search import ItemSearch
from gofer.agent.memory.index.store import Store
from gofer.agent.memory.items import Viewer
from gofer.agent.memory.learning.facts import Facts
from gofer.agent.memory.learning.indexer import Indexer
from gofer.agent.memory.learning.learner import AskModel, Learner
from gofer.agent.memory.reminders.schedule import Schedule, StartTask
from gofer.agent.memory.retrieval.relevance import Perceived, Relevance
from gofer.agent.memory.routines.library import Routines
from gofer.agent.memory.tools import RunSteps, Tools
from gofer.agent.message_mode import mode_of
from gofer.agent.settings import Settings
from gofer.agent.storage.home import Home
from gofer.agent.tool import Tool
from gofer.errors import GoferError

log = logging.getLogger(__name__)

_CLOCK_S = 2
"""The wall clock can jump, so it is looked at this often however far off the next reminder is."""
_IDLE_S = 30
_REFETCH_S = 900
_RECALL_WAITS_S = 3


class Chore:
    """Work that is done again when woken, or after the pause that it returns."""

    def __init__(self, work: Callable[[], Awaitable[float]]) -> None:
        self._work, self._woken = work, asyncio.Event()
        self.resting = asyncio.Event()

    def wake(self) -> None:
        self._woken.set()
        self.resting.clear()

    async def run(self) -> None:
        while True:
            self._woken.clear()
            try:
                pause = await self._work()
            except Exception:  # The job's outer edge: a full disk now must not end reminders for good.
                log.exception("Memory's background work failed; it will be tried again")
                pause = _IDLE_S
            if not self._woken.is_set():
                self.resting.set()
            with suppress(TimeoutError):
                async with asyncio.timeout(pause):
                    await self._woken.wait()


class Memory:
    def __init__(self, home: Home, settings: Settings, documents: Documents, ask: AskModel, say: StartTask) -> None:
        self.home, self.documents = home, documents
        self.embedder = Embedder(settings.embedding_model)
        self._seals = Seals(home.database, documents)
        self.store = Store(home, self._seals)
        self.search = ItemSearch(self.store, self.embedder)
        self.agenda = Schedule(home, self.store, say)
        self.beliefs = Facts(self.search)
        self.routines = Routines(home.record, self.store)
        self.salience = Relevance(self.search, self.routines)
        self.indexer = Indexer(home, documents, self.search, self.beliefs, self.routines)
        self._learner = Learner(home, self.search, self.beliefs, ask)
        self.ownership = Editor(self.search, self.beliefs, self.agenda, self.indexer, self._learner)
        self._indexing, self._embedding = Chore(self._index), Chore(self._embed)
        self._learning, self._timing = Chore(self._learn), Chore(self._keep_time)
        self._at_work: tuple[str, asyncio.Task[None]] | None = None
        self._deleting = asyncio.Lock()

    @property
    def warming(self) -> bool:
        return self.embedder.state == "warming"

    def status(self) -> dict[str, Any]:
        embedder = self.embedder
        progress = embedder.progress if self.warming else None
        return {"model": embedder.name, "state": embedder.state, "note": embedder.note, "progress": progress}

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        chores = (self._timing, self._indexing, self._embedding, self._learning)
        tasks = [asyncio.create_task(chore.run()) for chore in chores]
        try:
            with self.home.record.listening(self._follow):
                yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def perceive(self, text: str, *, goal: str | None, turn_open: bool) -> Perceived:
        vector = await self.embedder.embed(text)
        usable = self.embedder.for_classifiers(vector)
        mode = await asyncio.to_thread(mode_of, text, usable, goal, turn_open)
        return Perceived(mode, vector, text)

    async def salient(
        self, thread: str, perceived: Sequence[Perceived], *, url: str | None, outside: bool = False
    ) -> str:
        """A turn is better off without memory than without a prompt, so a failure here is only logged."""
        await _at_most(0.1, self._indexing.resting.wait())  # Another thread may have answered this very moment.
        try:
            now, zone = self.agenda.clock(), await self.home.zone()
            return "\n".join(await self.salience.lines(Viewer(thread, outside), perceived, url, now, zone))
        except (GoferError, ValueError):
            log.exception("Memory could not be read for thread %s", thread)
            return ""

    def tools(self, act: RunSteps) -> list[Tool[Any]]:
        return Tools(self, act).all()

    async def reflect(self, thread: str) -> None:
        await self._learner.want_reflection(thread)
        self.wake()

    async def delete_thread(self, thread: str) -> None:
        """Nothing may write to the thread meanwhile, which would bring it back."""
        async with self._deleting:
            if self._at_work and self._at_work[0] == thread:
                self._at_work[1].cancel()
                await asyncio.wait([self._at_work[1]])
            async with self.indexer.working, self.agenda.firing:
                await self.store.before_deleting(thread)
                await self.home.record.delete(thread)
        self._seals.drop_cache()
        await self.search.purge()
        await self.home.database.rebuild()

    def wake(self) -> None:
        self._timing.wake()
        self._indexing.wake()

    async def up_to_date(self) -> None:
        """All that is on record can now be found by word; by meaning too, unless there is a long way to catch up."""
        await self.indexer.catch_up()
        if self.embedder.state == "ready":
            self._embedding.wake()
            await _at_most(_RECALL_WAITS_S, self._embedding.resting.wait())

    async def settled(self) -> None:
        """Wait until the background work has nothing left to do."""
        self.wake()
        chores = (self._timing, self._indexing, self._learning, self._embedding)
        while busy := [chore for chore in chores if not chore.resting.is_set()]:
            await busy[0].resting.wait()

    def _follow(self, thread: str, event: Event) -> None:
        if isinstance(event, Answer | TurnEnded):
            self.wake()

    async def _keep_time(self) -> float:
        until_next = await self.agenda.fire_due()
        return _IDLE_S if until_next is None else max(0.0, min(until_next, _CLOCK_S))

    async def _index(self) -> float:
        await self.indexer.catch_up()
        self._learning.wake()
        self._embedding.wake()
        return _IDLE_S

    async def _embed(self) -> float:
        await self.search.purge()
        if self.embedder.state == "warming" or self.embedder.worth_another_try(_REFETCH_S):
            await self.search.warm()
        if self.embedder.state == "ready":
            await self.indexer.follow_documents()
        while await self.search.embed_some("notes") or await self.search.embed_some("passages"):
            pass
        return _IDLE_S

    async def _learn(self) -> float:
        while threads := await self._learner.waiting():
            for thread in threads:
                async with self._deleting:
                    job = asyncio.create_task(self._learner.learn(thread))
                    self._at_work = thread, job
                try:
                    await job
                except asyncio.CancelledError:
                    if (chore := asyncio.current_task()) and chore.cancelling():
                        raise
                self._embedding.wake()
        return _IDLE_S


async def _at_most(seconds: float, waiting: Awaitable[object]) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await waiting
