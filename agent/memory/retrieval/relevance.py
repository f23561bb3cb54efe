"""Choosing the items for a prompt: by the meaning of the messages, by site and by due time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from gofer.agent.formats.words import fold
from gofer.agent.memory.index.search import PERHAPS, RELATED, ItemHit, ItemSearch
from gofer.agent.memory.index.vectors import Vector
from gofer.agent.memory.index.words import URL
from gofer.agent.memory.items import FACT_KINDS, Item, Viewer
from gofer.agent.memory.reminders import times
from gofer.agent.memory.retrieval.lines import line, list_line
from gofer.agent.memory.routines.done import ACCEPTED
from gofer.agent.memory.routines.library import REFUSED, Routines
from gofer.agent.memory.routines.moves import recipe_of
from gofer.urls import host_of

BUDGET_CHARS = 2400
MATCHES = 8
UNRELATED = 3
"""Doubtful matches, what is merely due soon and the most defining traits share this many lines."""
DEFINING = 0.9

_LEFT_FOR_THE_SITE = 1100
"""A second routine is given whole only if this much is left for the sign-in, lessons and pages."""
_SURE = 0.5
_BEHIND_THE_BEST = 0.3
_REFUSAL_LASTS = timedelta(days=14)
_PASSING = f"origin = 'outside' AND instr(text, '{REFUSED}') = 1 AND NOT instr(text, '{ACCEPTED}') AND at < ?"
"""A refusal that found no remedy and has not come again."""
_SOON = timedelta(hours=24)


@dataclass(frozen=True)
class MemoryQuery:
    """A message, embedded once for every use."""

    text: str
    vector: Vector | None
    classifier_vector: Vector | None
    """Set only if it comes from the model that the classifiers were trained on."""


class Relevance:
    def __init__(self, search: ItemSearch, routines: Routines) -> None:
        self._search, self._store, self._routines = search, search.store, routines

    async def lines(
        self, viewer: Viewer, messages: Sequence[MemoryQuery], url: str | None, now: datetime, zone: ZoneInfo
    ) -> list[str]:
        """The most needed first. What does not fit the budget is left out whole."""
        chosen = await self.items(viewer, messages, url, now)
        kept: list[str] = []
        room, routines = BUDGET_CHARS, [item for item in chosen if item.kind == "routine"]
        for item in chosen:
            text = await self._list_of(viewer, item) if item.kind == "entry" else line(item, zone)
            spare = _LEFT_FOR_THE_SITE * (item not in routines[:1])
            if item.kind == "routine" and len(text) >= room - spare:
                text = f'[{item.ref}] routine "{item.name}": call it with no values to be told them.'
            if len(text) < room and text not in kept:
                kept.append(text)
                room -= len(text) + 1
        return kept

    async def items(
        self, viewer: Viewer, messages: Sequence[MemoryQuery], url: str | None, now: datetime
    ) -> list[Item]:
        core = await self._store.find(
            viewer, "core AND replaced_by IS NULL AND tense != 'held' ORDER BY id DESC LIMIT 4"
        )
        matches = [await self._matches(viewer, message) for message in reversed(messages[-3:])]
        hits = sorted((hit for found in matches for hit in found), key=lambda hit: -hit.score)
        related = _distinct(hit.item for hit in hits if hit.score >= RELATED)[:MATCHES]
        perhaps = [hit.item for hit in hits if hit.score < RELATED and hit.item not in related]

        named = [match[0].rstrip(".,;:") for said in messages for match in URL.finditer(said.text)]
        sites = [host_of(each) for each in (url or "", *named)]
        routines = await self._routines_for(viewer, [hit.item for hit in hits], sites)
        for routine in routines:
            sites += [routine.site, *recipe_of(routine).sites]
        know_how = [
            item
            for site in list(dict.fromkeys(filter(None, sites)))[:4]
            for item in await self._about_site(viewer, site, now)
        ]
        background = await self._facts_of_routine(viewer, routines[0]) if routines else []

        spare = [*await self._due_soon(viewer, now), *perhaps, *await self._defining_traits(viewer)]
        chosen = _distinct([*core, *related[:3], *routines, *know_how, *related[3:], *background])
        sure = [hit.item for hit in hits if hit.score >= _SURE]
        room = max(UNRELATED - sum(item not in sure for item in related), 0)
        return chosen + _distinct([*chosen, *spare])[len(chosen) :][:room]

    async def _matches(self, viewer: Viewer, message: MemoryQuery) -> list[ItemHit]:
        """A match on a replaced fact gives its successor. The old fact is added if only it matches."""
        hits = [
            hit
            for hit in await self._search.hits(viewer, "notes", message.text, message.vector, PERHAPS)
            if not (hit.item.thread == viewer.thread and hit.item.kind in FACT_KINDS and hit.item.text in message.text)
            and not (hit.item.past and hit.item.kind not in FACT_KINDS)
        ]
        scores = {hit.item.id: hit.score for hit in hits}
        floor = min(max(scores.values(), default=0) - _BEHIND_THE_BEST, RELATED)
        matches = []
        for hit in [hit for hit in hits if hit.score >= floor][: 2 * MATCHES]:
            latest = await self._latest(viewer, hit.item)
            matches.append(ItemHit(latest, max(hit.score, scores.get(latest.id, 0))))
            if latest.id not in scores:
                matches.append(hit)
        return matches

    async def _latest(self, viewer: Viewer, item: Item) -> Item:
        while item.replaced_by and (later := await self._store.by_ids(viewer, [item.replaced_by])):
            item = later[0]
        return item

    async def _routines_for(self, viewer: Viewer, matching: Sequence[Item], sites: Sequence[str | None]) -> list[Item]:
        found = [item for item in matching if item.kind == "routine"]
        for site in list(dict.fromkeys(filter(None, sites)))[:2]:
            where = "site = ? AND kind = 'routine' AND replaced_by IS NULL ORDER BY at DESC LIMIT 2"
            found += await self._store.find(viewer, where, [site])
        return _distinct(found)[:2]

    async def _about_site(self, viewer: Viewer, site: str, now: datetime) -> list[Item]:
        where = f"site = ? AND kind = 'lesson' AND tense != 'held' AND NOT ({_PASSING}) ORDER BY id DESC LIMIT 3"
        lessons = await self._store.find(viewer, where, [site, times.stored(now - _REFUSAL_LASTS)])
        return [*await self._routines.sign_in(viewer, site), *lessons]

    async def _facts_of_routine(self, viewer: Viewer, routine: Item) -> list[Item]:
        """What was found out in the thread that a routine came from: the next such job will need it too."""
        where = "thread = ? AND +kind IN ('fact', 'decision') AND replaced_by IS NULL ORDER BY seq DESC LIMIT 5"
        return [] if routine.thread == viewer.thread else await self._store.find(viewer, where, [routine.thread])

    async def _due_soon(self, viewer: Viewer, now: datetime) -> list[Item]:
        where = "due BETWEEN ? AND ? AND tense = 'planned' ORDER BY due LIMIT 2"
        return await self._store.find(viewer, where, [times.stored(now), times.stored(now + _SOON)])

    async def _defining_traits(self, viewer: Viewer) -> list[Item]:
        where = (
            "kind = 'trait' AND confidence >= ? AND NOT core AND replaced_by IS NULL AND tense = 'holds' "
            "ORDER BY confidence DESC, id DESC LIMIT 2"
        )
        return await self._store.find(viewer, where, [DEFINING])

    async def _list_of(self, viewer: Viewer, entry: Item) -> str:
        return list_line(entry.name, await self._store.find(viewer, "kind = 'entry' AND name = ?", [entry.name]))


def _distinct(items: Iterable[Item]) -> list[Item]:
    """The same thing may have been said in several threads."""
    first: dict[object, Item] = {}
    for item in items:
        first.setdefault((fold(item.text).rstrip("."), item.name, item.due), item)
    return list(first.values())
