"""Keeping facts, decisions and traits, and finding which older ones a new one replaces."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from gofer.agent.events import Event
from gofer.agent.memory.index.search import PERHAPS, ItemHit, ItemSearch
from gofer.agent.memory.index.vectors import Vector
from gofer.agent.memory.index.words import same_spelling, same_text, says, wording
from gofer.agent.memory.items import FACT_KINDS, Item, Viewer
from gofer.agent.memory.learning.sources import traced
from gofer.agent.memory.learning.statements import is_core
from gofer.models.contradiction import contradiction

_RIVALS = 4
_SOURCES = 8


class Facts:
    def __init__(self, search: ItemSearch) -> None:
        self._search, self._store = search, search.store
        self._keeping = asyncio.Lock()

    async def keep(
        self, item: Item, *, as_written: bool = False, outside: bool = False
    ) -> tuple[Item | None, list[Item]]:
        """Returns the stored item and those that it replaced.

        What is known already is not stored again, unless it was given to be kept `as_written` and this thread lacks it.
        """
        item = self._store.masked(item)
        if item.origin == "outside":
            item = replace(item, kind="fact", confidence=0.0)
        elif is_core(item.text):
            item = replace(item, kind="trait", core=True)
        async with self._keeping:
            vector = await self._search.embedder.embed(item.text)
            hits = await self._search.hits(Viewer(item.thread, outside), "notes", item.text, vector)
            near = [hit.item for hit in hits if hit.item.kind in FACT_KINDS and not hit.item.replaced_by]
            if known := next((old for old in near if _says_it(old, item, as_written)), None):
                return known, []
            if not (stored := await self._store.add(item)):
                return None, []
            await self._search.embed_some("notes")
            rivals = [hit for hit in hits if (hit.score >= PERHAPS or hit.shared) and _may_replace(item, hit.item)]
            return stored[0], [hit.item for hit in rivals[:_RIVALS] if await self._weigh(hit, stored[0], vector)]

    async def traced(self, item: Item, events: Sequence[Event], *, outside: bool = False) -> Item:
        """A page's claim is still marked as one when it reached the model through memory."""
        hits = await self._search.hits(Viewer(item.thread, outside), "notes", item.text, None, PERHAPS)
        return await asyncio.to_thread(traced, item, events, [hit.item for hit in hits[:_SOURCES]])

    async def _weigh(self, rival: ItemHit, new: Item, vector: Vector | None) -> bool:
        old, embedder = rival.item, self._search.embedder
        # The stored vector may include cues, which the classifier was not trained on.
        vectors = embedder.for_classifiers(await embedder.embed(old.text)), embedder.for_classifiers(vector)
        verdict = await asyncio.to_thread(contradiction, old.text, new.text, *vectors)
        if verdict == "replaces":
            await self._store.mark_replaced(old.id, new.id)
        elif verdict is None and rival.score >= PERHAPS:
            await self._store.database.execute(
                "INSERT OR IGNORE INTO memory_doubts SELECT a.id, b.id FROM memories a, memories b "
                "WHERE a.id = ? AND b.id = ?",
                [old.id, new.id],
            )
        return verdict == "replaces"


def _says_it(old: Item, new: Item, as_written: bool) -> bool:
    if old.origin == "outside" and new.origin != "outside":
        return False
    if as_written:
        return same_spelling(old.text, new.text) and old.thread == new.thread and not old.past
    if old.past != new.past:
        return False
    before, now = wording(old.text), wording(new.text)
    return says(old.text, new.text) and before.within(now) >= 0.6 and before.negated == now.negated


def _may_replace(new: Item, old: Item) -> bool:
    """A page or mail never replaces what the user said, and a fact about the past replaces nothing."""
    if old.kind not in FACT_KINDS or old.past or new.past or (new.origin == "outside" and old.origin != "outside"):
        return False
    return not same_text(new.text, old.text)
