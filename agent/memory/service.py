"""Memory's parts put together. It follows the record in the background, and only its own tools wait for that."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Any

from gofer.agent.documents import Documents
from gofer.agent.events import Event
from gofer.agent.memory.background import Background
from gofer.agent.memory.editing import Editor
from gofer.agent.memory.index.embedder import Embedder
from gofer.agent.memory.index.forgotten import Forgotten
from gofer.agent.memory.index.seals import Seals
from gofer.agent.memory.index.search import ItemSearch
from gofer.agent.memory.index.store import Store
from gofer.agent.memory.items import Item, Viewer
from gofer.agent.memory.learning.facts import Facts
from gofer.agent.memory.learning.indexer import Indexer
from gofer.agent.memory.learning.learner import AskModel, Learner
from gofer.agent.memory.learning.sources import attributed
from gofer.agent.memory.reminders.schedule import Schedule
from gofer.agent.memory.retrieval.relevance import MemoryQuery, Relevance
from gofer.agent.memory.routines.library import Routines
from gofer.agent.memory.tools import MemoryTools, RunSteps
from gofer.agent.storage.erasing import rewrite_soon
from gofer.agent.storage.home import Home
from gofer.agent.tool import Tool
from gofer.errors import GoferError

log = logging.getLogger(__name__)


class Memory:
    def __init__(self, home: Home, embedding_model: str, documents: Documents, ask: AskModel) -> None:
        self.home, self._documents = home, documents
        self.embedder = Embedder(embedding_model)
        self._seals = Seals(home.database, documents)
        self.store = Store(home, self._seals)
        self.search = ItemSearch(self.store, self.embedder)
        self.schedule = Schedule(home, self.store)
        self._facts = Facts(self.search)
        self._routines = Routines(home.record, self.store)
        self._relevance = Relevance(self.search, self._routines)
        self._indexer = Indexer(home, documents, self.search, self._facts, self._routines)
        learner = Learner(home, self.search, self._facts, ask)
        forgotten = Forgotten(home, self.store)
        self.editor = Editor(self.search, self._facts, self.schedule, self._indexer, learner, forgotten)
        self.background = Background(home.record, self.search, self.schedule, self._indexer, learner, forgotten)

    @property
    def warming(self) -> bool:
        return self.embedder.state == "warming"

    def status(self) -> dict[str, Any]:
        embedder = self.embedder
        progress = embedder.progress if self.warming else None
        return {"model": embedder.name, "state": embedder.state, "note": embedder.note, "progress": progress}

    async def query_for(self, text: str) -> MemoryQuery:
        vector = await self.embedder.embed(text)
        return MemoryQuery(text, vector, self.embedder.for_classifiers(vector))

    async def relevant(
        self, thread: str, queries: Sequence[MemoryQuery], *, url: str | None, outside: bool = False
    ) -> str:
        """The prompt's memory section. A turn can do without it, so a failure is only logged."""
        await self.background.indexed(0.1)  # Another thread may have answered this very moment.
        try:
            now, zone = self.schedule.clock(), await self.home.zone()
            return "\n".join(await self._relevance.lines(Viewer(thread, outside), queries, url, now, zone))
        except (GoferError, ValueError):
            log.exception("Memory could not be read for thread %s", thread)
            return ""

    async def users_own(self, thread: str, outside: bool, value: str) -> list[str]:
        """What the user themselves had Gofer remember, as far as it may hold that mail address or number."""
        part = value.partition("@")[0] if "@" in value else value[-2:]
        kinds = "kind IN ('fact', 'decision', 'trait', 'entry')"
        where = f"origin = 'user' AND replaced_by IS NULL AND {kinds} AND instr(lower(text), ?)"
        return [item.text for item in await self.store.find(Viewer(thread, outside), where, [part.lower()])]

    async def copies_outside_text(self, thread: str, text: str, events: Sequence[Event]) -> bool:
        """Whether it may have been worded by a page, mail or file: one read in `events`, or one that memory kept."""
        item = await asyncio.to_thread(attributed, Item("task", text, "gofer", thread), events)
        return (await self._facts.traced(item, events, outside=False)).origin == "outside"

    def tools(self, act: RunSteps) -> list[Tool[Any]]:
        return MemoryTools(
            home=self.home,
            documents=self._documents,
            store=self.store,
            search=self.search,
            facts=self._facts,
            schedule=self.schedule,
            routines=self._routines,
            indexer=self._indexer,
            editor=self.editor,
            background=self.background,
            act=act,
        ).all()

    async def delete_thread(self, thread: str) -> None:
        """Nothing may write to the thread meanwhile, which would bring it back."""
        async with self.background.paused_for(thread):
            await self._routines.before_deleting(thread)
            await self.store.before_deleting(thread)
            await self.home.record.begin_deleting(thread)
        await self.home.record.finish_deleting(thread)
        self._seals.drop_cache()
        await self.search.purge()
        await rewrite_soon(self.home.database)
