"""Memory's four background loops: firing reminders, indexing the record, embedding, and learning from turns."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from gofer.agent.events import Answer, Event, TurnEnded
from gofer.agent.memory.index.forgotten import Forgotten
from gofer.agent.memory.index.search import ItemSearch
from gofer.agent.memory.learning.indexer import Indexer
from gofer.agent.memory.learning.learner import Learner
from gofer.agent.memory.reminders.schedule import Schedule, StartTask
from gofer.agent.storage.record import Record
from gofer.errors import GoferError

log = logging.getLogger(__name__)

_CLOCK_S = 2
"""The wall clock can jump, so it is looked at this often however far off the next reminder is."""
_IDLE_S = 30
_REFETCH_S = 900
_RECALL_WAITS_S = 3


class _Loop:
    """Repeats its work when woken, or after the pause that the work returns."""

    def __init__(self) -> None:
        self._woken, self.resting = asyncio.Event(), asyncio.Event()

    def wake(self) -> None:
        self._woken.set()
        self.resting.clear()

    async def run(self, work: Callable[[], Awaitable[float]]) -> None:
        while True:
            self._woken.clear()
            try:
                pause = await work()
            except GoferError as error:  # A full disk now must not end reminders for good.
                log.warning("Memory's background work has to wait: %s", error)
                pause = _IDLE_S
            except Exception:
                log.exception("Memory's background work failed; it will be tried again")
                pause = _IDLE_S
            if not self._woken.is_set():
                self.resting.set()
            await _at_most(pause, self._woken.wait())


class Background:
    def __init__(
        self,
        record: Record,
        search: ItemSearch,
        schedule: Schedule,
        indexer: Indexer,
        learner: Learner,
        forgotten: Forgotten,
    ) -> None:
        self._record, self._search, self._schedule = record, search, schedule
        self._indexer, self._learner, self._forgotten = indexer, learner, forgotten
        self._timing, self._indexing, self._embedding, self._learning = _Loop(), _Loop(), _Loop(), _Loop()
        self._learning_from: tuple[str, asyncio.Task[None]] | None = None
        self._pause = asyncio.Lock()

    @asynccontextmanager
    async def running(self, start_task: StartTask) -> AsyncIterator[None]:
        tasks = [
            asyncio.create_task(self._timing.run(lambda: self._fire_due(start_task))),
            asyncio.create_task(self._indexing.run(self._index)),
            asyncio.create_task(self._embedding.run(self._embed)),
            asyncio.create_task(self._learning.run(self._learn)),
        ]
        try:
            with self._record.listening(self._follow):
                yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    @asynccontextmanager
    async def paused_for(self, thread: str) -> AsyncIterator[None]:
        """Meanwhile no loop writes to `thread`."""
        async with self._pause:
            if self._learning_from and self._learning_from[0] == thread:
                self._learning_from[1].cancel()
                await asyncio.wait([self._learning_from[1]])
            async with self._indexer.working, self._schedule.firing:
                yield

    def wake(self) -> None:
        self._timing.wake()
        self._indexing.wake()

    async def reflect(self, thread: str) -> None:
        await self._learner.want_reflection(thread)
        self.wake()

    async def indexed(self, seconds: float) -> None:
        await _at_most(seconds, self._indexing.resting.wait())

    async def up_to_date(self) -> None:
        """Wait until the whole record is indexed by word, and wait a short time for its vectors."""
        await self._indexer.catch_up()
        if self._search.embedder.state == "ready":
            self._embedding.wake()
            await _at_most(_RECALL_WAITS_S, self._embedding.resting.wait())

    async def settled(self) -> None:
        """Wait until no loop has anything left to do."""
        self.wake()
        loops = (self._timing, self._indexing, self._learning, self._embedding)
        while busy := [loop for loop in loops if not loop.resting.is_set()]:
            await busy[0].resting.wait()

    def _follow(self, thread: str, event: Event) -> None:
        if isinstance(event, Answer | TurnEnded):
            self.wake()

    async def _fire_due(self, start_task: StartTask) -> float:
        until_next = await self._schedule.fire_due(start_task)
        return _IDLE_S if until_next is None else max(0.0, min(until_next, _CLOCK_S))

    async def _index(self) -> float:
        await self._indexer.catch_up()
        self._learning.wake()
        self._embedding.wake()
        return _IDLE_S

    async def _embed(self) -> float:
        search, embedder = self._search, self._search.embedder
        await self._forgotten.expire()
        await search.purge()
        if embedder.state == "warming" or embedder.should_retry(_REFETCH_S):
            await search.warm()
        if embedder.state == "ready":
            await self._indexer.follow_documents()
        while await search.embed_some("notes") or await search.embed_some("passages"):
            pass
        return _IDLE_S

    async def _learn(self) -> float:
        while threads := await self._learner.waiting():
            for thread in threads:
                async with self._pause:
                    learning = asyncio.create_task(self._learner.learn(thread))
                    self._learning_from = thread, learning
                try:
                    await learning
                except asyncio.CancelledError:
                    if (own := asyncio.current_task()) and own.cancelling():
                        raise
                self._embedding.wake()
        return _IDLE_S


async def _at_most(seconds: float, waiting: Awaitable[object]) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await waiting
