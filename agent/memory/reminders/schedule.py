"""Reminders and scheduled tasks: setting them, and firing each exactly once."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from gofer.agent.events import Reminder
from gofer.agent.memory.index.store import Store
from gofer.agent.memory.items import Item
from gofer.agent.memory.reminders import times
from gofer.agent.storage.home import Home
from gofer.errors import GoferError

StartTask = Callable[[str, str, str], Awaitable[object]]
"""Takes a thread, a message's id and its text."""

_LATE_AT_MOST = timedelta(days=1)
# A task waits for its thread's open turn, where it would count as a hint or as the reply to a question.
_READY = "+tense = 'planned' AND NOT (kind = 'task' AND (SELECT turn_open FROM threads WHERE threads.id = thread))"


def wall_clock() -> datetime:
    return datetime.now(UTC)


class Schedule:
    def __init__(self, home: Home, store: Store) -> None:
        self._home, self._store = home, store
        self.clock = wall_clock
        self.firing = asyncio.Lock()
        self.check_task: Callable[[str], None] = lambda text: None
        """Raises if a task with that text could not run."""

    async def timed(self, item: Item, at: str, repeat: str | None) -> Item:
        """`item` with its first due time and its rule."""
        zone, now = await self._home.zone(), self.clock()
        first = times.parse_due(at, zone)
        rule = times.as_cron(repeat, first) if repeat and repeat.lower() not in ("once", "never", "none") else None
        if rule and now - first > timedelta(minutes=1):
            first = times.next_due(rule, now, zone) or first
        if now - first > _LATE_AT_MOST:
            raise GoferError(f"{at} is in the past; it is now {times.shown(times.stored(now), zone)} ({zone.key}).")
        return replace(
            item, due=times.stored(first), local_due=times.local(first, rule, zone), repeat=rule, tense="planned"
        )

    async def moved(self, item: Item, at: str, repeat: str | None) -> Item:
        """With no `repeat`, what came weekly still does, but on the new day and at the new time."""
        if not repeat and item.repeat and item.due:
            repeat = times.name_of(item.repeat, times.parse_due(item.due, await self._home.zone())) or item.repeat
        return await self.timed(item, at, repeat)

    async def set(self, item: Item, at: str, repeat: str | None) -> Item:
        """Setting the same thing for the same time again gives the one that is there."""
        item = self._store.masked(await self.timed(item, at, repeat))
        if item.kind == "task":
            self.check_task(item.text)
        same = "thread = ? AND kind = ? AND text = ? AND due = ? AND repeat IS ?"
        found = await self._store.find(None, same, [item.thread, item.kind, item.text, item.due, item.repeat])
        return (found or await self._store.add(item))[0]

    async def fire_due(self, start_task: StartTask) -> float | None:
        """Returns the seconds until the next is due.

        Firing comes first and marking second. After a crash between them it is fired again under the same id, which
        the record stores only once.
        """
        async with self.firing:
            zone, now = await self._home.zone(), self.clock()
            await self._follow_zone(zone, now)
            for item in await self._store.find(None, f"due <= ? AND {_READY} ORDER BY due", [times.stored(now)]):
                await self._fire(item, start_task)
                await self._advance(item, zone, now)
        upcoming = await self._store.find(None, f"due IS NOT NULL AND {_READY} ORDER BY due LIMIT 1")
        return (datetime.fromisoformat(upcoming[0].due or "") - self.clock()).total_seconds() if upcoming else None

    async def _follow_zone(self, zone: ZoneInfo, now: datetime) -> None:
        """What is due already keeps its time: that is its id, under which it may have fired before a crash."""
        ahead = "SELECT id, due, local_due FROM memories WHERE due > ? AND local_due IS NOT NULL"
        for number, due, local_due in await self._store.database.rows(ahead, [times.stored(now)]):
            if (moved := times.stored(times.in_zone(local_due, zone))) != due:
                await self._store.database.execute("UPDATE memories SET due = ? WHERE id = ?", [moved, number])

    async def _fire(self, item: Item, start_task: StartTask) -> None:
        assert item.thread
        assert item.due
        occurrence = f"{item.ref}-{datetime.fromisoformat(item.due):%Y%m%dT%H%M%S}"
        if item.kind == "reminder":
            await self._home.record.append(item.thread, Reminder(id=occurrence, text=item.text))
            return
        try:
            await start_task(item.thread, occurrence, item.text)
        except GoferError as error:
            text = f"This task could not be started: {item.text}\n{error}"
            await self._home.record.append(item.thread, Reminder(id=occurrence, text=text))

    async def _advance(self, item: Item, zone: ZoneInfo, now: datetime) -> None:
        """A recurring one fires once, however many of its times were missed."""
        # Further west, the time of day that has just fired is still to come.
        after = max(now, times.in_zone(item.local_due, zone)) if item.local_due else now
        following = times.next_due(item.repeat, after, zone) if item.repeat else None
        local_due = following and times.local(following, item.repeat, zone)
        due, tense = (times.stored(following), "planned") if following else (item.due, "held")
        sql = "UPDATE memories SET due = ?, local_due = ?, tense = ? WHERE id = ? AND due = ?"
        await self._store.database.execute(sql, [due, local_due, tense, item.id, item.due])
