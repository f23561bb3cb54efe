"""The background model calls after a turn: to extract facts and lessons, judge conflicts and write search cues."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Literal

from gofer.agent.events import Event, Looked, Notice, ToolResult
from gofer.agent.memory.card_codes import without_named_codes
from gofer.agent.memory.index.search import ItemSearch
from gofer.agent.memory.items import Item, Viewer
from gofer.agent.memory.learning import cues, extraction
from gofer.agent.memory.learning.extraction import Learnt
from gofer.agent.memory.learning.facts import Facts
from gofer.agent.memory.routines.library import with_own_name
from gofer.agent.memory.routines.moves import named, recipe_of
from gofer.agent.secrets.codes import without_secret_numbers
from gofer.agent.storage.home import Home
from gofer.errors import GoferError
from gofer.text import one_line

log = logging.getLogger(__name__)

BackgroundPurpose = Literal["reflecting", "judging"]
AskModel = Callable[[str, BackgroundPurpose, str, str], Awaitable[str | None]]

_PATIENCE_S = 600
_PAIRS = 12
_TYPES = ["said", "noted", "tool_call", "step", "tool_result", "looked", "receipt", "question", "answer", "turn_ended"]


class Learner:
    def __init__(self, home: Home, search: ItemSearch, facts: Facts, ask: AskModel) -> None:
        self._home, self._search, self._facts, self._ask = home, search, facts, ask
        self._store, self._database = search.store, home.database

    async def waiting(self) -> list[str]:
        """The threads with an ended turn not yet learnt from, a reflection asked for, or a pair in doubt."""
        rows = await self._database.rows(
            "SELECT thread FROM memory_progress p JOIN threads t ON t.id = thread WHERE EXISTS ("
            "SELECT 1 FROM events WHERE type = 'turn_ended' AND thread = p.thread AND seq > learnt AND seq <= indexed"
            ") OR NOT turn_open AND ("
            "reflect OR thread IN (SELECT thread FROM memory_doubts CROSS JOIN memories ON id = new))"
        )
        return [row["thread"] for row in rows]

    async def want_reflection(self, thread: str) -> None:
        await self._database.execute(
            "INSERT INTO memory_progress (thread, reflect) SELECT id, 1 FROM threads WHERE id = ? "
            "ON CONFLICT DO UPDATE SET reflect = 1",
            [thread],
        )

    async def skip_turn(self, thread: str, seq: int) -> None:
        """Learn nothing more from the turn of event `seq`: it would bring back what was just removed or changed."""
        await self._database.execute(
            "UPDATE memory_progress SET passed = max(passed, ?2) WHERE thread = ?1", [thread, max(seq, 1)]
        )

    async def learn(self, thread: str) -> None:
        """Progress is stored after the call, so one that a restart cut short is made again."""
        if not (rows := await self._progress(thread)):
            return
        progress = rows[0]
        after, reflect = progress["learnt"], bool(progress["reflect"]) and not progress["turn_open"]
        ends = await self._home.record.events(
            thread, after=after, before=progress["indexed"] + 1, types=["turn_ended"], first=1
        )
        try:
            if ends:
                await self._learn_from_turn(thread, after, ends[0].seq, sealed=progress["sealed"])
            elif reflect:
                await self._reflect_on_demand(thread)
        except Exception:  # One turn that cannot be learnt from must not hold up the next.
            log.exception("Learning from thread %s failed", thread)
        await self._database.execute(
            "UPDATE memory_progress SET learnt = ?, reflect = reflect AND NOT ? WHERE thread = ?",
            [ends[0].seq if ends else after, reflect and not ends, thread],
        )
        await self._judge(thread)
        if ends and not progress["sealed"]:
            await self._add_cues(thread)

    async def _progress(self, thread: str) -> list[dict[str, int]]:
        sql = "SELECT p.*, sealed, turn_open FROM memory_progress p JOIN threads ON id = thread WHERE thread = ?"
        return [dict(row) for row in await self._database.rows(sql, [thread])]

    async def _learn_from_turn(self, thread: str, after: int, end: int, *, sealed: int) -> None:
        async def is_skipped() -> bool:
            return any(progress["passed"] > after for progress in await self._progress(thread))

        if sealed or await is_skipped():
            return
        events = await self._home.record.events(thread, after=after, before=end + 1, types=_TYPES)
        reflect, learnt = extraction.needs_reflection(events), None
        # What the user gave in an earlier turn is theirs, though a page of this one shows it.
        earlier = await self._home.record.events(thread, before=after + 1, types=["said"], last=20)
        if reflect or await asyncio.to_thread(extraction.has_something_to_learn, events):
            learnt = await self._extract(thread, events, earlier, lessons=reflect)
        if await is_skipped():
            return
        facts = learnt.facts if learnt else await asyncio.to_thread(extraction.noted_facts, thread, [*earlier, *events])
        mask = await self._home.record.leaving_mask(thread)
        for fact in facts:
            await self._facts.keep(await self._facts.traced(replace(fact, text=mask(fact.text)), events))
        await self._keep_lessons(learnt.lessons if learnt and reflect else [])

    async def _reflect_on_demand(self, thread: str) -> None:
        events = await self._home.record.events(thread, types=_TYPES, last=400)
        learnt = await self._extract(thread, events, [], lessons=True) if events else None
        if learnt:
            await self._keep_lessons(learnt.lessons)
            text = "\n".join(self._store.mask(lesson.text) for lesson in learnt.lessons) or "Nothing new to learn here."
        else:
            text = "Reflection gave no result: it needs a model, and a usable reply from it."
        await self._home.record.append(thread, Notice(text=text, kind="reflection"))

    async def _extract(
        self, thread: str, events: Sequence[Event], earlier: Sequence[Event], *, lessons: bool
    ) -> Learnt | None:
        where = "thread = ? AND +kind NOT IN ('passage', 'document', 'sign-in') ORDER BY seq DESC LIMIT 20"
        own = await self._store.find(None, where, [thread])
        unnamed = [
            item
            for item in own
            if item.kind == "routine"
            and item.seq > events[0].seq
            and not recipe_of(item).named
            and not item.replaced_by
        ]
        # Masking comes before cutting: half a secret is no longer recognised.
        gists = [await self._with_gist(event) for event in events]
        masked = await asyncio.to_thread(lambda: [self._masked(event) for event in gists])
        known = [item for item in own if item.kind != "routine"]
        text = await asyncio.to_thread(extraction.log_of, masked, known, await self._home.zone())
        text = without_named_codes((await self._home.record.leaving_mask(thread))(self._store.mask(text, thread)))
        reply = await self._ask_model(
            thread, "reflecting", extraction.instructions(lessons=lessons, routine=bool(unnamed)), text
        )
        if reply is None:
            return None
        learnt = await asyncio.to_thread(extraction.learnt_from, reply, thread, [*earlier, *masked], text)
        if learnt is None:
            log.warning("Nothing was learnt from thread %s: the model's reply was not the JSON asked for", thread)
        elif unnamed:
            await self._settle_routine(unnamed[0].id, learnt)
        return learnt

    async def _settle_routine(self, number: int, learnt: Learnt) -> None:
        """One that the user has named or done again meanwhile is no one-off."""
        for routine in await self._store.by_ids(None, [number]):
            if recipe_of(routine).named:
                continue
            if learnt.one_off and not await self._store.versions(number):
                await self._store.delete([number])
            elif learnt.routine:
                await self._store.rewrite(await with_own_name(self._store, named(routine, learnt.routine)))

    async def _with_gist(self, event: Event) -> Event:
        """A page's first lines are its menus, so its gist is used instead."""
        is_reread = isinstance(event, ToolResult) and event.reread
        if isinstance(event, ToolResult | Looked) and event.read and event.read.gist and not is_reread:
            gist = await self._home.record.text(event.read.gist)
            return event.model_copy(update={"text": event.text[: event.read.start] + gist})
        return event

    def _masked(self, event: Event) -> Event:
        text = getattr(event, "text", None)
        return event.model_copy(update={"text": without_secret_numbers(self._store.mask(text))}) if text else event

    async def _keep_lessons(self, lessons: Sequence[Item]) -> None:
        for lesson in lessons:
            if not await self._store.find(
                None, "kind = 'lesson' AND site IS ? AND text = ?", [lesson.site, lesson.text]
            ):
                await self._store.add(lesson)

    async def _judge(self, thread: str) -> None:
        """With no verdict both facts stay, each with its date."""
        rows = await self._database.rows(
            "SELECT old, new, a.text, b.text FROM memory_doubts JOIN memories a ON a.id = old "
            "JOIN memories b ON b.id = new JOIN threads t ON t.id = b.thread WHERE b.thread = ? AND NOT turn_open",
            [thread],
        )
        open_items = await self._store.by_ids(Viewer(thread), [row["old"] for row in rows])
        pairs = [row for row in rows if any(item.id == row["old"] and not item.past for item in open_items)][-_PAIRS:]
        text = "\n".join(
            f"{number}. old: {one_line(old, 300)}\n   new: {one_line(new, 300)}"
            for number, (_, _, old, new) in enumerate(pairs, 1)
        )
        reply = await self._ask_model(thread, "judging", extraction.JUDGING, text) if pairs else None
        verdicts = extraction.json_in(reply or "") or {}
        for number, pair in enumerate(pairs, 1):
            if verdicts.get(str(number)) == "replaces":
                await self._store.mark_replaced(pair["old"], pair["new"])
        if rows:
            sql, settled = "DELETE FROM memory_doubts WHERE old = ? AND new = ?", [tuple(row)[:2] for row in rows]
            await self._database.execute_many(sql, settled)

    async def _add_cues(self, thread: str) -> None:
        """If the call fails, it is tried again after the thread's next turn.

        Facts added on the phone have no thread, and are included after any thread's turn.
        """
        where = (
            "(thread = ? OR thread IS NULL) AND +kind IN ('fact', 'decision', 'trait') AND cues IS NULL "
            "AND NOT core AND replaced_by IS NULL ORDER BY id DESC LIMIT ?"
        )
        items = await self._store.find(Viewer(None), where, [thread, cues.AT_ONCE])
        reply = await self._ask_model(thread, "reflecting", cues.INSTRUCTIONS, cues.numbered(items)) if items else None
        if reply is not None:
            given = zip(items, cues.cues_in(reply, len(items)), strict=True)
            await self._search.add_cues([replace(item, cues=words) for item, words in given])

    async def _ask_model(self, thread: str, purpose: BackgroundPurpose, instructions: str, text: str) -> str | None:
        """None if the call fails. It is not retried here, since it may have been paid for."""
        try:
            async with asyncio.timeout(_PATIENCE_S):
                return await self._ask(thread, purpose, instructions, text)
        except (GoferError, TimeoutError) as error:
            log.warning("The %s call for thread %s failed: %s", purpose, thread, error or "no reply")
            return None
