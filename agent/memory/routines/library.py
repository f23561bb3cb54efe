"""Routines and sign-ins: kept when a job is done, and found again by name."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from gofer.agent.events import Event, Heard, Said, Stepped, ToolCall
from gofer.agent.memory.index.store import Store
from gofer.agent.memory.index.words import URL, wording
from gofer.agent.memory.items import Item, Viewer, id_in, item_of
from gofer.agent.memory.routines.done import ACCEPTED, Done, remedy, sign_ins, steps_done
from gofer.agent.memory.routines.moves import Recipe, named, recipe_of
from gofer.agent.memory.routines.names import free_name
from gofer.agent.memory.routines.older import with_choices
from gofer.agent.memory.routines.recipes import job_recipe, mends, same_job, sign_in_recipe
from gofer.agent.memory.routines.repeats import folded
from gofer.agent.memory.routines.values import by_name, spelled, with_values
from gofer.agent.secrets.codes import UNKEPT, without_passwords, without_secret_numbers
from gofer.agent.storage.record import Record, now
from gofer.browser_tools.step import Step
from gofer.errors import GoferError
from gofer.text import one_line
from gofer.urls import host_of

REFUSED = "A form was refused: "
_JOB_EVENTS = ["said", "heard", "looked", "tool_call", "step", "approval", "decided", "sending", "receipt"]
_CURRENT = "kind = 'routine' AND replaced_by IS NULL"
_UNSEALED = "NOT EXISTS (SELECT 1 FROM threads WHERE id = memories.thread AND sealed)"


async def with_own_name(store: Store, routine: Item) -> Item:
    """Routines share no name, so that a person needs no id. A sealed thread's are known only there."""
    sql = f"SELECT name FROM memories WHERE {_CURRENT} AND id != ? AND (+thread = ? OR {_UNSEALED})"
    rows = await store.database.rows(sql, [routine.id, routine.thread])
    return replace(routine, name=free_name(routine.name, [row["name"] for row in rows]))


class Routines:
    def __init__(self, record: Record, store: Store) -> None:
        self._record, self._store = record, store

    async def all(self, viewer: Viewer) -> list[Item]:
        return await self._store.find(viewer, f"{_CURRENT} ORDER BY at DESC")

    async def named(self, viewer: Viewer, name: str) -> Item:
        """By id, by name, or by words that fit one name only."""
        routines, wanted = await self.all(viewer), wording(name)
        number = id_in(name)
        while number and (rows := await self._store.by_ids(viewer, [number])) and rows[0].replaced_by:
            number = rows[0].replaced_by  # 0.1.0 gave a routine a new id with each use.
        found = [item for item in routines if item.id == number or item.name.casefold() == name.strip().casefold()]
        found = found[:1] or [item for item in routines if wanted.within(wording(item.name)) == 1]
        if len(found) == 1:
            return found[0]
        listed = "".join(f'\n[{item.ref}] routine "{item.name}"' for item in (found or routines)[:10]) or " none."
        raise GoferError(
            f"{'Several routines fit' if found else 'No routine is named'} {name[:80]!r}. There are:{listed}"
        )

    async def sign_in(self, viewer: Viewer, site: str | None) -> list[Item]:
        """One for each account, the latest first."""
        where = "site = ? AND kind = 'sign-in' AND replaced_by IS NULL ORDER BY id DESC LIMIT 3"
        return await self._store.find(viewer, where, [site])

    async def sign_in_for(self, viewer: Viewer, routine: Item) -> Recipe | None:
        """Of the sign-ins on its site, the one whose address is most like its own: a host may have several apps."""
        start, found = recipe_of(routine).moves[0].last, map(recipe_of, await self.sign_in(viewer, routine.site))
        return max(found, key=lambda recipe: _parts_shared(start, recipe.moves[0].last), default=None)

    async def upgrade(self) -> None:
        """Give the routines that 0.1.0 stored their choices as values, and number those that share a name."""
        older = "SELECT * FROM memories WHERE kind = 'routine' AND json_extract(data, '$.version') IS NOT 2"
        for item in map(item_of, await self._store.database.rows(older)):
            types = ["step", "approval", "tool_result"]
            events = await self._record.events(item.thread or "", before=item.seq + 1, types=types, last=400)
            data = (await asyncio.to_thread(with_choices, recipe_of(item), events)).model_dump_json()
            sql = "UPDATE memories SET data = ? WHERE id = ? AND data = ?"
            await self._store.database.execute(sql, [data, item.id, item.data])
        # The name has meant the latest one, which keeps it.
        names = set[str]()
        for routine in await self._store.find(None, f"{_CURRENT} AND {_UNSEALED} ORDER BY at DESC"):
            if routine.name.casefold() in names:
                await self._store.rewrite(await with_own_name(self._store, routine))
            names.add(routine.name.casefold())

    async def learn(self, thread: str, seq: int) -> None:
        """Keep the routines and sign-ins from between the previous answer and the event `seq`."""
        ends = await self._record.events(thread, before=seq, types=["answer", "turn_ended"], last=1)
        since = ends[0].seq if ends else 0
        if not await self._record.events(thread, after=since, before=seq, types=["step"], first=1):
            return
        events = await self._record.events(thread, before=seq, types=_JOB_EVENTS, last=900)
        done = await asyncio.to_thread(lambda: [self._masked(thread, entry) for entry in folded(steps_done(events))])
        for stretch in sign_ins(done):
            if done[stretch[-1]].seq > since:
                await self._keep_sign_in(_sign_in(thread, done[stretch.start : stretch.stop]))
        if last := next((entry for entry in reversed(done) if entry.commit and entry.seq > since), None):
            await self._keep_job(thread, events, done, last, since)
        if found := remedy(done):
            await self._complete_lesson(thread, *found)

    async def before_deleting(self, thread: str) -> None:
        """A routine that this thread ran last goes back to its earlier version, and keeps its id."""
        for routine in await self._store.find(None, f"thread = ? AND +{_CURRENT}", [thread]):
            if earlier := [each for each in await self._store.versions(routine.id) if each.thread != thread]:
                await self._store.rewrite(replace(earlier[0], id=routine.id, replaced_by=None))
                await self._store.delete([earlier[0].id])

    async def _complete_lesson(self, thread: str, seq: int, remedy: str) -> None:
        where = "thread = ? AND +kind = 'lesson' AND seq < ? AND text LIKE ? ORDER BY seq DESC LIMIT 1"
        for lesson in await self._store.find(None, where, [thread, seq, f"{REFUSED}%"]):
            if not remedy:
                await self._drop_if_its_own(lesson, seq)
            elif (addition := one_line(self._store.mask(remedy), 200)) not in lesson.text:
                await self._store.rewrite(replace(lesson, text=f"{lesson.text.rstrip('.')}. {addition}"))

    async def _drop_if_its_own(self, lesson: Item, seq: int) -> None:
        """The refusal of the step `seq` was of the moment. Its receipt is the last before that step."""
        receipts = await self._record.events(lesson.thread or "", before=seq, types=["receipt"], last=1)
        if [each.seq for each in receipts] == [lesson.seq] and ACCEPTED not in lesson.text:
            await self._store.delete([lesson.id])

    def _masked(self, thread: str, entry: Done) -> Done:
        def masked(step: Step) -> Step:
            return step.model_copy(update={"value": step.value and self._store.mask(step.value, thread)})

        return replace(entry, step=masked(entry.step), body=tuple(map(masked, entry.body)))

    async def _keep_job(
        self, thread: str, events: Sequence[Event], done: Sequence[Done], last: Done, since: int
    ) -> None:
        request = self._store.mask(_request(events), thread)
        if not (recipe := await asyncio.to_thread(job_recipe, done, since, request)):
            return
        earlier = await self._store.find(Viewer(thread), f"site = ? AND {_CURRENT}", [host_of(recipe.moves[0].last)])
        call = _routine_call(events, done, since, last)
        ran = call and await self._called(thread, call)
        if call and ran and not any(_runs_steps(event) and call.seq < event.seq < last.seq for event in events):
            steps = _steps_of(call, events)
            if all(each.ok for each in steps):
                await self._keep(_routine(thread, _as_run(recipe_of(ran), call, steps), last, request), ran)
            return
        same = ran if ran and mends(recipe, recipe_of(ran)) else None
        same = same or next((old for old in earlier if same_job(recipe_of(old), recipe)), None)
        new = _routine(thread, recipe, last, request)
        await self._keep(new, same)

    async def _called(self, thread: str, call: ToolCall) -> Item | None:
        with suppress(GoferError):
            return await self.named(Viewer(thread), str(call.arguments.get("name")))
        return None

    async def _keep(self, new: Item, old: Item | None) -> None:
        """It takes over the id and name of `old`, which is kept in case its own thread is deleted."""
        if await self._store.find(None, "thread = ? AND seq = ? AND +kind = 'routine'", [new.thread, new.seq]):
            return
        sealed = await self._store.database.rows("SELECT 1 FROM threads WHERE id = ? AND sealed", [new.thread])
        if old:
            # "The same again" describes a job less well than the words that first asked for it.
            text = old.text if new.text.lower().startswith("run routine") else max(old.text, new.text, key=len)
            new = replace(new, name=old.name, text=text or new.text, sealed=old.sealed)
            new = named(new, new.name) if recipe_of(old).named else new
        if not old or (sealed and old.thread != new.thread):
            await self._store.add(new if old else await with_own_name(self._store, new))
            return
        await self._store.add(replace(old, replaced_by=old.id))
        await self._store.rewrite(replace(new, id=old.id, at=now()))

    async def _keep_sign_in(self, new: Item) -> None:
        """Replaces an earlier one for the same account."""
        where = "site = ? AND kind = 'sign-in' AND replaced_by IS NULL"
        earlier = await self._store.find(Viewer(new.thread), where, [new.site])
        if any((old.thread, old.seq) == (new.thread, new.seq) for old in earlier):
            return
        for stored in await self._store.add(new):
            for old in earlier:
                if _account(recipe_of(old)) == _account(recipe_of(new)):
                    await self._store.mark_replaced(old.id, stored.id)


def _runs_steps(event: Event) -> bool:
    return isinstance(event, ToolCall) and event.kind == "steps"


def _routine_call(events: Sequence[Event], done: Sequence[Done], since: int, last: Done) -> ToolCall | None:
    """The call of a routine with which the job that ended in `last` began."""
    began = max((entry.seq for entry in done if entry.commit and entry.seq <= since), default=0)
    calls = [each for each in events if isinstance(each, ToolCall) and each.name == "routine"]
    return next((each for each in reversed(calls) if began < each.seq < last.seq and _steps_of(each, events)), None)


def _steps_of(call: ToolCall, events: Sequence[Event]) -> list[Stepped]:
    later = takewhile(lambda each: not isinstance(each, ToolCall), (each for each in events if each.seq > call.seq))
    return [each for each in later if isinstance(each, Stepped)]


def _as_run(recipe: Recipe, call: ToolCall, steps: Sequence[Stepped]) -> Recipe:
    """A run that needed no mending changes only the values. The files are those that the steps sent."""
    values: dict[str, str] = {}
    for name, value in spelled(call.arguments.get("values")).items():
        with suppress(GoferError):  # It belongs to the sign-in.
            values |= by_name(recipe, None, {name: value})
    uploads = [move for move in recipe.moves if move.step.do == "upload" and values.get(move.field or "", move.last)]
    files = [each.step.value or "" for each in steps if each.step.do == "upload"]
    return with_values(recipe, values | {move.field or "": name for move, name in zip(uploads, files, strict=False)})


def _parts_shared(one: str, other: str) -> int:
    return len(set(enumerate(one.split("/"))) & set(enumerate(other.split("/"))))


def _account(recipe: Recipe) -> list[str]:
    values = [move.step.value or "" for move in recipe.moves if move.step.do == "fill"]
    return [value for value in values if value not in (UNKEPT, "true", "false") and "{{" not in value]


def _request(events: Sequence[Event]) -> str:
    """The message that set the job."""
    starts = {event.message for event in events if isinstance(event, Heard) and event.mode == "new_goal"}
    messages = [event for event in events if isinstance(event, Said)]
    first = [message for message in messages if message.seq in starts][-1:] or messages[:1]
    return without_secret_numbers(without_passwords(first[0].text)) if first else ""


def _sign_in(thread: str, stretch: Sequence[Done]) -> Item:
    recipe = sign_in_recipe(stretch)
    address = recipe.moves[0].last
    entered = [
        f"{move.step.target} = {'(not stored)' if move.step.value == UNKEPT else move.step.value}"
        for move in recipe.moves
        if move.step.do == "fill"
    ]
    text = f"At {address}: {', '.join(entered)}"
    return Item("sign-in", text, "gofer", thread, stretch[-1].seq, site=host_of(address), data=recipe.model_dump_json())


def _routine(thread: str, recipe: Recipe, commit: Done, request: str) -> Item:
    address = recipe.moves[0].last
    without_logins = re.sub(r" ?\([^()]*\[password\][^()]*\)", "", URL.sub(r"\1", request))
    asked = one_line(without_logins, 300)
    return Item(
        "routine",
        asked,
        "gofer",
        thread,
        commit.seq,
        site=host_of(address),
        name=recipe.called,
        data=recipe.model_dump_json(),
    )
