"""Routines and sign-ins: kept when a job is done, and found again by name."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from gofer.agent.events import Event, Heard, Said
from gofer.agent.memory.index.store import Store
from gofer.agent.memory.index.words import URL, wording
from gofer.agent.memory.items import Item, Viewer, id_in
from gofer.agent.memory.routines.recipes import (
    Done,
    Recipe,
    job_recipe,
    named,
    recipe_of,
    remedy,
    same_job,
    sign_in_recipe,
    sign_ins,
    steps_done,
)
from gofer.agent.secrets.codes import UNKEPT, without_passwords, without_secret_numbers
from gofer.agent.storage.record import Record
from gofer.errors import GoferError
from gofer.text import one_line
from gofer.urls import host_of

REFUSED = "A form was refused: "
_JOB_EVENTS = ["said", "heard", "looked", "step", "sending", "receipt"]


class Routines:
    def __init__(self, record: Record, store: Store) -> None:
        self._record, self._store = record, store

    async def all(self, viewer: Viewer) -> list[Item]:
        return await self._store.find(viewer, "kind = 'routine' AND replaced_by IS NULL ORDER BY id DESC")

    async def named(self, viewer: Viewer, name: str) -> Item:
        """By id, by name, or by words that fit one name only."""
        routines, wanted = await self.all(viewer), wording(name)
        found = [item for item in routines if item.id == id_in(name) or item.name.casefold() == name.strip().casefold()]
        found = found[:1] or [item for item in routines if wanted.within(wording(item.name)) == 1]
        if len(found) == 1:
            return found[0]
        listed = "; ".join(f"{item.ref} {item.name}" for item in (found or routines)[:10]) or "none"
        raise GoferError(
            f"{'Several routines fit' if found else 'No routine is named'} {name[:80]!r}. There are: {listed}."
        )

    async def sign_in(self, viewer: Viewer, site: str | None) -> list[Item]:
        """One for each account, the latest first."""
        where = "site = ? AND kind = 'sign-in' AND replaced_by IS NULL ORDER BY id DESC LIMIT 3"
        return await self._store.find(viewer, where, [site])

    async def sign_in_for(self, viewer: Viewer, routine: Item) -> Recipe | None:
        """Of the sign-ins on its site, the one whose address is most like its own: a host may have several apps."""
        start, found = recipe_of(routine).moves[0].last, map(recipe_of, await self.sign_in(viewer, routine.site))
        return max(found, key=lambda recipe: _parts_shared(start, recipe.moves[0].last), default=None)

    async def learn(self, thread: str, seq: int) -> None:
        """Keep the routines and sign-ins from between the previous answer and the event `seq`."""
        ends = await self._record.events(thread, before=seq, types=["answer", "turn_ended"], last=1)
        since = ends[0].seq if ends else 0
        if not await self._record.events(thread, after=since, before=seq, types=["step"], first=1):
            return
        events = await self._record.events(thread, before=seq, types=_JOB_EVENTS, last=600)
        for item in await asyncio.to_thread(self._new_items, thread, events, since):
            await self._keep(item)
        if found := remedy(steps_done(events)):
            await self._complete_lesson(thread, *found)

    async def _complete_lesson(self, thread: str, seq: int, remedy: str) -> None:
        where = "thread = ? AND +kind = 'lesson' AND seq < ? AND text LIKE ? ORDER BY seq DESC LIMIT 1"
        for lesson in await self._store.find(None, where, [thread, seq, f"{REFUSED}%"]):
            if (addition := one_line(self._store.mask(remedy), 200)) not in lesson.text:
                await self._store.rewrite(replace(lesson, text=f"{lesson.text.rstrip('.')}. {addition}"))

    def _new_items(self, thread: str, events: Sequence[Event], since: int) -> list[Item]:
        mask = self._store.mask
        done = [
            replace(entry, step=entry.step.model_copy(update={"value": entry.step.value and mask(entry.step.value)}))
            for entry in steps_done(events)
        ]
        stretches = [done[stretch.start : stretch.stop] for stretch in sign_ins(done)]
        items = [_sign_in(thread, stretch) for stretch in stretches if stretch[-1].seq > since]
        commits = [entry for entry in done if entry.commit is not None and entry.seq > since]
        last = next((entry for entry in reversed(commits) if entry.commit), None)
        if last and (recipe := job_recipe(done, since)):
            items.append(_routine(thread, recipe, last, mask(_request(events))))
        return items

    async def _keep(self, new: Item) -> None:
        """Replaces an earlier one for the same form or account, and keeps that one's name."""
        where = "site = ? AND kind = ? AND replaced_by IS NULL"
        earlier = await self._store.find(Viewer(new.thread), where, [new.site, new.kind])
        if any((old.thread, old.seq) == (new.thread, new.seq) for old in earlier):
            return
        same = [old for old in earlier if _same(old, new)]
        if same and new.kind == "routine":
            # "The same again" describes a job less well than the words that first asked for it.
            new = replace(new, name=same[0].name, text=max(same[0].text, new.text, key=len))
            new = named(new, new.name) if recipe_of(same[0]).named else new
        elif new.kind == "routine" and (twins := sum(old.name.startswith(new.name) for old in earlier)):
            new = replace(new, name=f"{new.name} {twins + 1}")
        for stored in await self._store.add(new):
            for old in same:
                await self._store.mark_replaced(old.id, stored.id)


def _parts_shared(one: str, other: str) -> int:
    return len(set(enumerate(one.split("/"))) & set(enumerate(other.split("/"))))


def _same(old: Item, new: Item) -> bool:
    one, other = recipe_of(old), recipe_of(new)
    return _account(one) == _account(other) if new.kind == "sign-in" else same_job(one, other)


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
    page = " ".join(re.findall(r"[^\W\d_]{3,}", urlsplit(commit.before).path)[-4:])
    action = commit.step.target if commit.step.do == "click" else "Send"
    name = one_line(f"{action} ({page or host_of(address)})", 60)
    without_logins = re.sub(r" ?\([^()]*\[password\][^()]*\)", "", URL.sub(r"\1", request))
    asked = one_line(without_logins, 300)
    return Item(
        "routine", asked, "gofer", thread, commit.seq, site=host_of(address), name=name, data=recipe.model_dump_json()
    )
