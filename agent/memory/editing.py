"""What the user may do with memory: see it, add to it, correct it, seal it, forget it and export it."""

import asyncio
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from gofer.agent.memory.card_codes import without_card_codes
from gofer.agent.memory.index.forgotten import Forgotten
from gofer.agent.memory.index.seals import repeats, sealed_text_of
from gofer.agent.memory.index.search import ItemSearch
from gofer.agent.memory.index.words import all_words, same_text, says, terms, wording
from gofer.agent.memory.items import FACT_KINDS, RAW, Item, Kind, item_of
from gofer.agent.memory.learning.facts import Facts
from gofer.agent.memory.learning.indexer import Indexer
from gofer.agent.memory.learning.learner import Learner
from gofer.agent.memory.reminders import times
from gofer.agent.memory.reminders.schedule import Schedule
from gofer.agent.memory.retrieval.recall import matching
from gofer.agent.memory.routines.library import with_own_name
from gofer.agent.memory.routines.moves import named, recipe_of
from gofer.agent.secrets.codes import without_passwords
from gofer.agent.threads.plain import without_mail_ids
from gofer.errors import GoferError

TEXT_CHARS = 10_000


class Addition(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    kind: Literal["fact", "trait", "goal", "entry"] = "fact"
    text: str = Field(min_length=1, max_length=TEXT_CHARS)
    name: str = Field("", max_length=60)


class Correction(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    text: str | None = Field(None, min_length=1, max_length=TEXT_CHARS)
    name: str | None = Field(None, min_length=1, max_length=60)
    sealed: bool | None = None
    core: bool | None = None
    past: bool | None = None
    due: str | None = None
    repeat: str | None = None
    """As for `remind`; `once` ends the repeating."""


def list_name(name: str) -> str:
    """ "My Shopping list" and "shopping" are one list."""
    return " ".join(name.casefold().split()).removeprefix("my ").removeprefix("the ").removesuffix(" list")[:60]


class Editor:
    def __init__(
        self,
        search: ItemSearch,
        facts: Facts,
        schedule: Schedule,
        indexer: Indexer,
        learner: Learner,
        forgotten: Forgotten,
    ) -> None:
        self.forgotten = forgotten
        self._search, self._store = search, search.store
        self._facts, self._schedule, self._indexer, self._learner = facts, schedule, indexer, learner

    async def browse(self, kinds: Sequence[Kind], query: str, before: int | None, limit: int) -> list[Item]:
        """Newest first, or with a query best first. No kinds means all but raw text."""
        await self._indexer.catch_up()
        if query.strip():
            shelf: Literal["notes", "passages"] = "passages" if set(kinds) & set(RAW) else "notes"
            hits = await matching(self._search, None, shelf, query, await self._search.embedder.embed(query))
            return [hit.item for hit in hits if not kinds or hit.item.kind in kinds][:limit]
        among = f"+kind {'IN' if kinds else 'NOT IN'} ({', '.join('?' * len(kinds or RAW))})"
        where = f"{among} AND id < ? AND (data = '' OR replaced_by IS NULL) ORDER BY id DESC LIMIT ?"
        return await self._store.find(None, where, [*(kinds or RAW), before or 2**62, limit])

    async def described(self, items: Sequence[Item]) -> list[dict[str, Any]]:
        sealed = {row["id"] for row in await self._store.database.rows("SELECT id FROM threads WHERE sealed")}
        return [
            asdict(item)
            | {"source": without_mail_ids(item.source), "past": item.past, "thread_sealed": item.thread in sealed}
            | {"repeats": item.repeat and times.in_words(item.repeat)}
            | {"data": recipe_of(item).model_dump() if item.kind in ("routine", "sign-in") else None}
            | {"fields": recipe_of(item).fields if item.kind == "routine" else {}}
            | {"options": recipe_of(item).options if item.kind == "routine" else {}}
            | {"untouched": recipe_of(item).untouched if item.kind == "routine" else {}}
            for item in items
        ]

    async def export(self) -> list[dict[str, Any]]:
        """Raw text is left to the export of threads."""
        await self._indexer.catch_up()
        return await self.described(await self._store.find(None, "kind NOT IN (?, ?) ORDER BY id", RAW))

    async def holding_card_codes(self) -> list[Item]:
        """The routines and lessons in which 0.1.0 stored a card's security code, which no reader is shown."""
        rows = await self._store.database.rows("SELECT * FROM memories WHERE kind IN ('routine', 'lesson', 'sign-in')")
        return [item for item in map(item_of, rows) if without_card_codes(item) != item]

    async def remove_card_codes(self) -> None:
        """Also from whatever else memory has of their threads."""
        async with self._indexer.working:
            for thread in {item.thread for item in await self.holding_card_codes()}:
                await self._store.mask_again(thread or "")
        await self._search.purge()

    async def plans_of(self, thread: str) -> list[Item]:
        """The pending plans that would be deleted with the thread."""
        where = "thread = ? AND kind IN ('reminder', 'task', 'goal', 'entry', 'routine')"
        return [item for item in await self._store.find(None, where, [thread]) if not item.past]

    async def add(self, addition: Addition) -> Item:
        item = Item(addition.kind, without_passwords(addition.text), "user", None, confidence=1.0)
        if item.kind in FACT_KINDS:
            return (await self._facts.keep(item, as_written=True))[0] or item
        if item.kind == "entry" and not list_name(addition.name):
            raise GoferError("An entry needs the name of its list.")
        item = replace(item, name=list_name(addition.name)) if item.kind == "entry" else replace(item, tense="planned")
        return (await self._store.add(item))[0]

    async def correct(self, number: int, change: Correction) -> Item:
        """A fact's old text is removed as in `forget`, so that `recall` finds only the new text."""
        await self._indexer.catch_up()
        async with self._indexer.working, self._schedule.firing:
            if not (found := await self._store.by_ids(None, [number])):
                raise GoferError("That item is no longer in memory.")
            item = await self._changed(found[0], change)
            await self._store.rewrite(item)
            if item.kind in FACT_KINDS and item.text != found[0].text:
                await self._retire_old_words(found[0], item)
        await self._settle([item] if item.text != found[0].text else [])
        return self._store.masked(item)

    async def _retire_old_words(self, old: Item, new: Item) -> None:
        """Copies go. Another wording of the same thing may be a different fact, so it only becomes past."""
        dropped = set(all_words(old.text)) - set(all_words(new.text))
        others = [fact for fact in await self._facts_like(old) if fact.id != new.id]
        copies = [fact for fact in others if same_text(fact.text, old.text)]
        staying = [new, *(fact for fact in others if fact not in copies)]
        passages = [
            raw
            for raw in await self._repeating_passages(old, staying)
            if dropped & set(all_words(raw.text)) or not (dropped or says(raw.text, new.text))
        ]
        # In its own thread, an answer may give the old value with only the word beside it: "Noted: bay 17."
        pairs = {pair for pair in pairwise(all_words(old.text)) if dropped & set(pair)}
        for fact in (old, *copies):
            near = "thread = ? AND seq >= ? AND +kind = 'passage' AND origin = 'gofer' ORDER BY seq LIMIT 3"
            answers = await self._store.find(None, near, [fact.thread, fact.seq])
            passages += [raw for raw in answers if pairs & set(pairwise(all_words(raw.text)))]
        await self._store.delete([each.id for each in (*copies, *passages)])
        for fact in others:
            if dropped and fact.thread == old.thread and says(fact.text, old.text):
                await self._store.mark_replaced(fact.id, new.id)

    async def _changed(self, item: Item, change: Correction) -> Item:
        # Saving a page's claim as it stands does not make it the user's word.
        if change.text and change.text.split() != item.text.split():
            item = replace(item, text=without_passwords(change.text), origin="user", source="", cues=None)
        if change.name and item.kind == "entry":
            item = replace(item, name=list_name(change.name))
        if change.name and item.kind == "routine":
            item = await with_own_name(self._store, named(item, change.name))
        if change.sealed is not None:
            item = replace(item, sealed=change.sealed)
        if change.core is not None and item.kind in FACT_KINDS:
            item = replace(item, core=change.core)
        if change.past is not None and not item.due:
            item = replace(item, tense="held") if change.past else replace(item, tense="holds", replaced_by=None)
        if change.text and item.kind == "task":
            self._schedule.check_task(item.text)
        if (change.due or change.repeat) and item.due:
            item = await self._schedule.moved(item, change.due or item.due, change.repeat)
        return item

    async def forget(self, item: Item) -> None:
        """Also takes its copies and the passages that repeat it, until `restore`. The record is not changed."""
        await self._indexer.catch_up()
        async with self._indexer.working, self._schedule.firing:
            others = await self._going_with(item)
            await self.forgotten.put(item, others)
        await self._settle([each for each in (item, *others) if each.kind in FACT_KINDS])

    async def restore(self, number: int) -> Item:
        """Undo `forget`. Doing it twice is harmless."""
        async with self._indexer.working, self._schedule.firing:
            await self.forgotten.restore(number)
        if not (found := await self._store.by_ids(None, [number])):
            raise GoferError("That can no longer be brought back.")
        if found[0].kind == "routine" and (own := await with_own_name(self._store, found[0])) != found[0]:
            await self._store.rewrite(own)
            return own
        return found[0]

    async def _going_with(self, item: Item) -> list[Item]:
        """The earlier versions of a routine go too, or they would take its place."""
        if item.kind not in FACT_KINDS:
            return await self._store.versions(item.id)
        alike = await self._facts_like(item)
        copies = [fact for fact in alike if same_text(fact.text, item.text)]
        return [*copies, *await self._repeating_passages(item, [fact for fact in alike if fact not in copies])]

    async def _facts_like(self, item: Item) -> list[Item]:
        hits = await self._search.hits(None, "notes", item.text, None)
        return [hit.item for hit in hits if hit.item.kind in FACT_KINDS]

    async def _repeating_passages(self, item: Item, staying: Sequence[Item]) -> list[Item]:
        """Not those that only resemble it because they state one of the facts that are `staying`."""
        secret = sealed_text_of(item)

        def tells_it(raw: Item) -> bool:
            if raw.kind != "passage" or not repeats(raw, wording(raw.text), secret):
                return False
            return says(raw.text, item.text) or not any(says(raw.text, fact.text) for fact in staying)

        sharing = await self._store.with_terms("passages", terms(item.text)[:40])
        passages = await self._store.by_ids(None, {number for numbers in sharing.values() for number in numbers})
        return await asyncio.to_thread(lambda: list(filter(tells_it, passages)))

    async def _settle(self, changed: Sequence[Item]) -> None:
        for item in changed:
            if item.thread:
                await self._learner.skip_turn(item.thread, item.seq)
        await self._search.purge()
