"""Memory's tools. The list never changes, so that providers can cache it; routines share one tool."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict

from gofer.agent.documents import Documents
from gofer.agent.events import FROM_PHONE, Event, TurnEnded
from gofer.agent.formats.words import fold
from gofer.agent.memory.background import Background
from gofer.agent.memory.editing import TEXT_CHARS, Editor, list_name
from gofer.agent.memory.index.search import ItemSearch
from gofer.agent.memory.index.store import Store
from gofer.agent.memory.index.words import all_words, same_text
from gofer.agent.memory.items import RAW, Item, Viewer, id_in
from gofer.agent.memory.learning.facts import Facts
from gofer.agent.memory.learning.indexer import Indexer
from gofer.agent.memory.learning.sources import attributed, in_users_words
from gofer.agent.memory.reminders.schedule import Schedule
from gofer.agent.memory.retrieval.lines import line, list_line
from gofer.agent.memory.retrieval.recall import recall
from gofer.agent.memory.routines.library import Routines
from gofer.agent.memory.routines.moves import recipe_of
from gofer.agent.memory.routines.replay import replay
from gofer.agent.memory.routines.values import spelled, values_for
from gofer.agent.secrets.codes import UNKEPT, without_passwords
from gofer.agent.storage.home import Home
from gofer.agent.tool import Context, Result, Tool
from gofer.browser_tools.step import Step
from gofer.errors import GoferError
from gofer.text import one_line, storable

RunSteps = Callable[[Context, list[Step]], Awaitable[Result]]
Texts = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value or [])]

_BUILT_IN = {
    "goals": "kind = 'goal' AND tense != 'held' ORDER BY id",
    "reminders": "due IS NOT NULL AND +tense = 'planned' ORDER BY due",
    "routines": "kind = 'routine' AND replaced_by IS NULL ORDER BY at DESC",
}
_SHOWN = 50
_AT_ONCE = 200


class ToolArguments(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Recall(ToolArguments):
    query: str


class Remember(ToolArguments):
    text: str


class Forget(ToolArguments):
    what: str
    undo: bool | None = None


class Remind(ToolArguments):
    text: str
    at: str
    repeat: str | None = None
    run: bool | None = None


class Listing(ToolArguments):
    name: str | None = None
    add: Texts = []
    remove: Texts = []


class Routine(ToolArguments):
    name: str
    values: dict[str, Any] | None = None
    reuse: bool | None = None


@dataclass(frozen=True)
class MemoryTools:
    home: Home
    documents: Documents
    store: Store
    search: ItemSearch
    facts: Facts
    schedule: Schedule
    routines: Routines
    indexer: Indexer
    editor: Editor
    background: Background
    act: RunSteps

    def all(self) -> list[Tool[Any]]:
        return [
            Tool("recall", "Search memory, old threads and documents.", Recall, self.recall, "memory", read_only=True),
            Tool(
                "remember", "Keep a lasting fact, as one sentence that stands alone.", Remember, self.remember, "memory"
            ),
            Tool("forget", "Drop a memory or reminder, by id, if the user asks.", Forget, self.forget, "memory"),
            Tool(
                "remind",
                "Remind the user at an ISO time (their zone). repeat: daily, weekly, monthly or cron. "
                "run: do text as a task then.",
                Remind,
                self.remind,
                "memory",
            ),
            Tool(
                "list", "Show or change a list. Built in: goals, reminders, routines.", Listing, self.listing, "memory"
            ),
            Tool(
                "routine",
                'Do a saved job in one call. values: every field, "" skips. reuse: omitted ones are last time\'s.',
                Routine,
                self.routine,
                "steps",
            ),
            Tool("reflect", "Draw lessons from this thread, if the user asks.", ToolArguments, self.reflect, "memory"),
        ]

    async def recall(self, context: Context, given: Recall) -> Result:
        if not given.query.strip():
            raise GoferError("Give recall some words to search for.")
        await self.background.up_to_date()
        query = storable(given.query[:2000])
        return await recall(self.search, self.documents, _viewer(context), query, context.zone)

    async def remember(self, context: Context, given: Remember) -> Result:
        text = (await self.home.record.leaving_mask(context.thread))(given.text)
        item, _ = await self._with_origin(context, Item("fact", text, "gofer", context.thread))
        kept, replaced = await self.facts.keep(item, as_written=True, outside=context.outside)
        self.background.wake()
        if not kept:
            raise GoferError("This thread was deleted, so nothing was kept.")
        notes = [f"Remembered as {kept.ref}."]
        notes += [f"Now marked as past: [{old.ref}] {one_line(old.text, 200)}" for old in replaced]
        if kept.origin == "outside":
            notes.append("It is marked as the claim of what was read, not as the user's word.")
        if UNKEPT in kept.text:
            notes.append("The password was left out: passwords belong in Gofer's vault.")
        return Result(" ".join(notes))

    async def forget(self, context: Context, given: Forget) -> Result:
        await self.indexer.catch_up()
        if given.undo:
            return await self._bring_back(context, given.what)
        if (number := id_in(given.what)) is not None and given.what.strip(" [").startswith("m"):
            candidates = await self.store.by_ids(_viewer(context), [number])
        else:
            candidates = [hit.item for hit in await self.search.hits(_viewer(context), "notes", given.what, None)]
        if not (item := _single_match(given.what, candidates, context)):
            return Result("Memory has no such item; nothing changed.")
        await self.editor.forget(item)
        return Result(f"Forgot {item.ref}.")

    async def _bring_back(self, context: Context, what: str) -> Result:
        """With no words, the last thing that was forgotten."""
        gone = await self.editor.forgotten.latest(_viewer(context))
        if not (item := _single_match(what, gone, context) if what.strip() else next(iter(gone), None)):
            return Result("Nothing like that was forgotten lately; nothing changed.")
        await self.editor.restore(item.id)
        self.background.wake()
        shown = await self.store.by_ids(_viewer(context), [item.id])
        return Result(f"Brought back: {line(shown[0], context.zone) if shown else item.ref}")

    async def remind(self, context: Context, given: Remind) -> Result:
        item, events = await self._with_origin(
            context, Item("task" if given.run else "reminder", given.text, "gofer", context.thread)
        )
        # A task comes back as the user's own message, so its text must not come from a page.
        if given.run and item.origin == "outside" and not in_users_words(item.text, events):
            raise GoferError("A scheduled task must be in the user's own words. Use those, or set a plain reminder.")
        item = await self.schedule.set(item, given.at, given.repeat)
        self.background.wake()
        return Result(f"Set ({context.zone.key}): {line(item, context.zone)}")

    async def listing(self, context: Context, given: Listing) -> Result:
        name = list_name(given.name or "")
        name = f"{name}s" if f"{name}s" in _BUILT_IN else name
        if given.add and name in ("", "reminders", "routines"):
            raise GoferError(
                "Name a list to add to. Reminders are set with remind, and routines come from finished jobs."
            )
        if len(given.add) + len(given.remove) > _AT_ONCE:
            raise GoferError(f"At most {_AT_ONCE} entries can change in one call; nothing changed.")
        before = await self._listed(context, name)
        unwanted = [(text, _single_match(text, before, context)) for text in given.remove]
        new = Item("goal", "", "gofer", context.thread, tense="planned")
        new = new if name == "goals" else Item("entry", "", "gofer", context.thread, name=name)
        there = {fold(item.text) for item in before if all(item != gone for _, gone in unwanted)}
        texts = {fold(text): text for text in given.add if fold(text) not in there}
        wanted = [(await self._with_origin(context, replace(new, text=text)))[0] for text in texts.values()]
        for _, item in unwanted:
            if item:
                await self.editor.forget(item)
        await self.store.add(*wanted)
        self.background.wake()
        absent = [f"{one_line(text, 80)!r} was not there." for text, item in unwanted if not item]
        return Result("\n".join([*absent, *_shown(await self._listed(context, name), context)]))

    async def routine(self, context: Context, given: Routine) -> Result:
        await self.indexer.catch_up()
        routine = await self.routines.named(_viewer(context), given.name)
        recipe, sign_in = recipe_of(routine), await self.routines.sign_in_for(_viewer(context), routine)
        attached = await self._attached(context)
        values = values_for(recipe, sign_in, spelled(given.values), bool(given.reuse), attached)
        secrets = self.home.vault.of_origin(sign_in.form or sign_in.moves[0].last) if sign_in else []
        return await replay(
            lambda steps: self.act(context, steps), recipe, sign_in, values, secrets, context.user.state
        )

    async def _attached(self, context: Context) -> list[str]:
        """The files that the user has attached in this thread since its last job was done."""
        ends = await self.home.record.events(context.thread, types=["turn_ended"], last=20)
        since = max((each.seq for each in ends if isinstance(each, TurnEnded) and each.filed), default=0)
        return [file.name for file in await context.files.all() if file.origin == FROM_PHONE and file.seq > since]

    async def reflect(self, context: Context, given: ToolArguments) -> Result:
        await self.background.reflect(context.thread)
        return Result("The lessons will be shown in this thread once the turn has ended.")

    async def _listed(self, context: Context, name: str) -> list[Item]:
        if name in _BUILT_IN:
            return await self.store.find(_viewer(context), _BUILT_IN[name])
        where = "kind = 'entry' AND ? IN ('', name) ORDER BY name, id"
        entries = await self.store.find(_viewer(context), where, [name])
        return entries if name else [item for each in _BUILT_IN for item in await self._listed(context, each)] + entries

    async def _with_origin(self, context: Context, item: Item) -> tuple[Item, list[Event]]:
        """`item` as it may be stored, with its origin."""
        if not item.text.strip():
            raise GoferError("The text is empty; nothing was kept.")
        if len(item.text) > TEXT_CHARS:
            raise GoferError(f"That is over the limit of {TEXT_CHARS:,} characters for one memory; nothing was kept.")
        home = self.home
        if not (events := await home.record.events(context.thread, types=["said"], last=20)):
            await home.threads.create(context.thread)
        events += await home.record.events(
            context.thread, types=["tool_call", "tool_result", "looked", "receipt"], last=40
        )
        steps = await home.record.events(context.thread, types=["step"], last=100)
        item = replace(item, text=without_passwords(storable(item.text).strip()))
        item = await asyncio.to_thread(attributed, item, [*steps, *events], outside=context.outside)
        return await self.facts.traced(item, events, outside=context.outside), events


def _viewer(context: Context) -> Viewer:
    return Viewer(context.thread, context.outside)


def _single_match(what: str, items: Sequence[Item], context: Context) -> Item | None:
    """By id, else by its whole text, else by some of its words, if that fits one item only."""
    wanted = set(all_words(what))
    exact = [item for item in items if item.ref == what.strip(" []") or fold(item.text) == fold(what)]
    fitting = exact or [
        item for item in items if item.kind not in RAW and wanted and wanted <= set(all_words(item.searchable))
    ]
    if all(same_text(item.searchable, fitting[0].searchable) and not item.due for item in fitting[1:]):
        return fitting[0] if fitting else None
    listed = "\n".join(line(item, context.zone, 150) for item in fitting[:10])
    raise GoferError(f"Several items fit {what[:80]!r}; nothing changed. Give the id of one:\n{listed}")


def _shown(items: Sequence[Item], context: Context) -> list[str]:
    others = [item for item in items if item.kind != "entry"]
    entries = groupby((item for item in items if item.kind == "entry"), key=lambda item: item.name)
    lines = [line(item, context.zone) for item in others[:_SHOWN]]
    lines += [f"… and {len(others) - _SHOWN} more, which recall finds."] if len(others) > _SHOWN else []
    return lines + [list_line(name, list(group), 6000) for name, group in entries] or ["There is nothing on it."]
