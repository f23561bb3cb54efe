"""Indexing new events of the record. No model is used here."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from gofer.agent.documents import Documents
from gofer.agent.events import (
    Answer,
    Event,
    Noted,
    PasswordTyped,
    Question,
    Receipt,
    Said,
    Stepped,
    ToolResult,
    TurnEnded,
)
from gofer.agent.memory.index.search import ItemSearch
from gofer.agent.memory.index.words import wording
from gofer.agent.memory.items import RAW, Item
from gofer.agent.memory.learning.facts import Facts
from gofer.agent.memory.learning.passages import cut, fresh_passages, own_words
from gofer.agent.memory.learning.sources import reading_of
from gofer.agent.memory.learning.statements import statements
from gofer.agent.memory.routines.done import typed_codes
from gofer.agent.memory.routines.library import REFUSED, Routines
from gofer.agent.secrets.codes import UNKEPT, without_passwords, without_secret_numbers
from gofer.agent.secrets.mask import Mask
from gofer.agent.storage.home import Home
from gofer.errors import GoferError
from gofer.text import one_line
from gofer.urls import host_of

log = logging.getLogger(__name__)

_OF_THE_MOMENT = (401, 408, 423, 425, 429)
"""By HTTP's own definition these speak of the session, a lock or the pace, and not of what was sent."""
_DOCUMENT_PASSAGES = 24
"""A document's start is searched by meaning; the document store searches all of it by word."""


class Indexer:
    def __init__(self, home: Home, documents: Documents, search: ItemSearch, facts: Facts, routines: Routines) -> None:
        self._home, self._documents = home, documents
        self._search, self._store, self._facts, self._routines = search, search.store, facts, routines
        self.working = asyncio.Lock()
        self._upgraded = False

    async def behind(self) -> list[str]:
        rows = await self._home.database.rows(
            "SELECT id FROM threads LEFT JOIN memory_progress ON thread = id WHERE last_seq > coalesce(indexed, 0)"
        )
        return [row["id"] for row in rows]

    async def catch_up(self) -> None:
        if not self._upgraded:
            await self._routines.upgrade()
            self._upgraded = True
        for thread in await self.behind():
            await self.follow(thread)

    async def follow(self, thread: str) -> None:
        async with self.working:
            await self._home.vault.refresh()
            rows = await self._home.database.rows("SELECT indexed FROM memory_progress WHERE thread = ?", [thread])
            after = rows[0]["indexed"] if rows else 0
            newest = "thread = ? AND +kind = 'passage' ORDER BY seq DESC LIMIT 300"
            seen = {line for item in await self._store.find(None, newest, [thread]) for line in item.text.splitlines()}
            while events := await self._home.record.events(thread, after=after, first=100):
                await self._index(thread, events, seen)
                after = events[-1].seq

    async def follow_documents(self) -> None:
        """Separate from the threads, since reading a large file takes long."""
        rows = await self._home.database.rows(
            "SELECT id FROM documents WHERE id NOT IN (SELECT data FROM memories WHERE kind = 'document')"
        )
        for (number,) in rows:
            text = await self._documents.text(number)
            async with self.working:
                document = await self._documents.get(number)
                if document and not await self._store.find(None, "kind = 'document' AND data = ? LIMIT 1", [number]):
                    whole = Item("document", "", "outside", document.thread, at=document.date, source=document.name)
                    starts = ["\n".join(lines) for lines in islice(cut(text), _DOCUMENT_PASSAGES)] or [""]
                    await self._store.add(*(replace(whole, text=start, data=str(number)) for start in starts))

    async def _index(self, thread: str, events: Sequence[Event], seen: set[str]) -> None:
        """Keeping a note twice changes nothing, so only the passages need to go in together with the progress."""
        passages: list[Item] = []
        has_words = any(isinstance(event, Said | Answer | Question | Noted) for event in events)
        doubts: Mask = await self._home.record.leaving_mask(thread) if has_words else str
        for event in events:
            try:
                await self._take_notes(thread, event, doubts)
            except GoferError:
                raise
            except Exception:  # One bad event must not stop the indexing of later ones.
                log.exception("No notes were taken of event %d of thread %s", event.seq, thread)
            if raw := await self._raw_text(thread, event):
                text = raw.text if raw.origin == "outside" else await asyncio.to_thread(doubts, raw.text)
                text = await asyncio.to_thread(without_secret_numbers, self._store.mask(text))
                parts = await asyncio.to_thread(fresh_passages, text, seen)
                passages += [replace(raw, text=part) for part in parts]

        await self._store.add(*passages, indexed=(thread, events[-1].seq))
        if any(isinstance(event, PasswordTyped) for event in events):
            await self._store.mask_again(thread)

    async def _raw_text(self, thread: str, event: Event) -> Item | None:
        raw = Item("passage", "", "gofer", thread, event.seq, event.at)
        match event:
            case Said():
                return replace(raw, text=without_passwords(event.text), origin="user")
            case Answer() | Question():
                return replace(raw, text=await self._not_from_memory(thread, event.turn, event.text))
            case Noted() if notes := "\n".join([*event.notes.facts, *event.notes.decisions]):
                return replace(raw, text=await self._not_from_memory(thread, event.turn, without_passwords(notes)))
        reading = reading_of(event)
        if not reading or reading.is_file or (isinstance(event, ToolResult) and not event.read):
            return None
        return replace(raw, text=reading.text, origin="outside", source=reading.title, site=reading.site)

    async def _not_from_memory(self, thread: str, turn: int, text: str) -> str:
        results = await self._home.record.events(thread, turn=turn, types=["tool_result"], last=40)
        borrowed = [event.text for event in results if isinstance(event, ToolResult) and event.kind == "memory"]
        hits = await self._search.hits(None, "notes", text, None)
        borrowed += [hit.item.text for hit in hits[:8] if hit.item.thread != thread and hit.item.kind not in RAW]
        return await asyncio.to_thread(lambda: own_words(text, wording("\n".join(borrowed))))

    async def _take_notes(self, thread: str, event: Event, doubts: Mask) -> None:
        match event:
            case Said(via="user"):
                for statement in statements(doubts(self._store.mask(without_passwords(event.text)))):
                    await self._facts.keep(Item("fact", statement, "user", thread, event.seq, event.at))
            # Only a refusal teaches anything: a question or silence does not.
            case Receipt(undone=True, more=False, status=int(status)) if status not in _OF_THE_MOMENT:
                await self._keep_refusal(thread, event)
            case Answer() | TurnEnded():
                await self._hide_card_codes(thread, event)
                await self._routines.learn(thread, event.seq)

    async def _keep_refusal(self, thread: str, receipt: Receipt) -> None:
        """One that comes again counts from then on."""
        if not (said := one_line(without_secret_numbers(self._store.mask(receipt.text)), 300)):
            return
        site, text = host_of(receipt.url), REFUSED + said
        known = await self._store.find(None, "site = ? AND kind = 'lesson' AND instr(text, ?)", [site, text])
        if not known:
            await self._store.add(Item("lesson", text, "outside", thread, receipt.seq, receipt.at, site or "", site))
        elif known[0].at < receipt.at:
            await self._store.rewrite(replace(known[0], at=receipt.at))

    async def _hide_card_codes(self, thread: str, end: Event) -> None:
        """A bare number in the chat is known to be a code only once it has gone into a card's form."""
        steps = await self._home.record.events(thread, turn=end.turn, before=end.seq, types=["step"], last=400)
        if codes := typed_codes([each for each in steps if isinstance(each, Stepped)]):
            await self._home.vault.note_all_typed(thread, [code for code in codes if code != UNKEPT])
            await self._store.mask_again(thread)
