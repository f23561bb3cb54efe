"""The limits on a watch's fields, and the user's changes to one."""

import time
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict

from gofer.agent.llm.config import Config
from gofer.agent.memory.reminders import times
from gofer.agent.plain_commands.tasks import check_task
from gofer.agent.storage.home import Home
from gofer.agent.watches.result import ends_at
from gofer.agent.watches.service import Watches
from gofer.agent.watches.store import Watch
from gofer.errors import GoferError
from gofer.text import storable

_UNTIL_CHARS, _THEN_CHARS = 300, 4000
_USUAL_DAYS, _LONGEST_S = 30, 366 * 86400


class WatchChange(BaseModel):
    """Only the fields that are given change. An empty `then` removes the task."""

    model_config = ConfigDict(extra="forbid")

    until: str | None = None
    then: str | None = None
    every: float | None = None
    ends: str | None = None
    paused: bool | None = None


def checked_until(home: Home, thread: str, until: str) -> str:
    until = " ".join(home.vault.mask_all(storable(until), thread).split())
    if not 0 < len(until) <= _UNTIL_CHARS:
        raise GoferError(f"Say what to wait for, in at most {_UNTIL_CHARS} characters.")
    return until


def checked_then(home: Home, config: Config, thread: str, then: str | None) -> str | None:
    if not (then := home.vault.mask_all(storable(then or ""), thread).strip()):
        return None
    if len(then) > _THEN_CHARS:
        raise GoferError(f"The task that follows a watch has at most {_THEN_CHARS:,} characters.")
    check_task(config, then)
    return then


def checked_every(every: float | None, floor_s: float) -> float:
    if every is not None and not 0 <= every <= _LONGEST_S:
        raise GoferError("The time between checks must be a number of seconds, up to a year.")
    return 3 * floor_s if every is None else max(every, floor_s)


def checked_ends(ends: str | None, zone: ZoneInfo) -> str:
    now = datetime.now(UTC)
    if not (ends := (ends or "").strip()):
        return times.stored(now + timedelta(days=_USUAL_DAYS))
    # A bare date includes that day.
    moment = times.parse_due(f"{ends}T23:59" if len(ends) == len("2030-01-31") else ends, zone)
    if moment <= now or moment - now > timedelta(seconds=10 * _LONGEST_S):
        raise GoferError(
            f"A watch must end within the next ten years; it is now {times.shown(times.stored(now), zone)}."
        )
    return times.stored(moment)


async def change_watch(home: Home, config: Config, watches: Watches, number: int, change: WatchChange) -> Watch:
    if not (watch := await watches.store.get(number)) or not watch.stands:
        raise GoferError("That watch is over.")
    update: dict[str, object] = {}
    if change.until is not None:
        update["until"] = checked_until(home, watch.thread, change.until)
    if change.then is not None:
        update["then"] = checked_then(home, config, watch.thread, change.then)
    if change.every is not None:
        update["every"] = checked_every(change.every, watches.floor_s)
    if change.ends is not None:
        update["ends"] = checked_ends(change.ends, await home.zone())
    if change.paused is not None:
        update["state"] = "paused" if change.paused else "watching"
    changed = watch.model_copy(update=update)
    last = datetime.fromisoformat(watch.checked_at).timestamp() if watch.checked_at else time.time()
    due = ends_at(changed) if changed.state == "paused" else min(last + watches.floor_s, ends_at(changed))
    changed = changed.model_copy(update={"due": due})
    # The page as it is has not been judged against the new condition.
    afresh = changed.url and changed.until != watch.until
    if not await watches.store.save(changed, "" if afresh else None, by_user=True):
        raise GoferError("That watch has just changed or ended; look at it again.")
    watches.wake()
    return changed
