"""Date fields that scripts draw: calendars, ranges, and dates that are typed part by part."""

import contextlib
import time as clock
from datetime import date, time

from gofer.browser_tools.page import field_replies, replies
from gofer.browser_tools.steps.context import StepContext
from gofer.browser_tools.steps.moments import Moment, moments_in, segment_keys, shows_all
from gofer.browser_tools.steps.pointer import press_on
from gofer.browser_tools.steps.targets import Patience, Target
from gofer.browser_tools.steps.widgets import calm, key
from gofer.browser_tools.tabs.document import gone_on_error
from gofer.browser_tools.values import for_input
from gofer.errors import GoferError

_TURNING_S = 40


async def pick_dates(
    context: StepContext, target: Target, field: replies.FieldFacts, moments: list[Moment], needed: bool
) -> str | None:
    """Through the field's calendar. None if it opens none."""
    partner, days = field["partner"], [each.day for each in moments]
    other = Target(target.document, **partner["target"]) if partner else target
    held = [each.day for each in moments_in(partner["value"], written=True)] if partner else []
    is_end = bool(partner and partner["starts"] and len(days) == 1)
    await target.document.call("beginRange", None)
    # A calendar for a range takes its first click as the start, whichever field opened it.
    if is_end and partner and held and not (partner["begun"] and await _is_open(target)):
        await _close(context, target)
        await _click_day(context, other, held[0], needed)
    for day in days:
        if not await _click_day(context, target, day, needed):
            return None
    if partner and not partner["starts"] and len(days) == 1 and await _is_open(target):
        ends_next = context.following and context.following.do == "fill" and moments_in(context.following.value or "")
        if ends_next or not held or held[0] < days[0]:
            return await _await_end(context, target, other)
        await _click_day(context, other, held[0], needed)
    if len(moments) == 1 and (at := moments[0].at):
        await _set_clock(target, at)
    await confirm(context, target)
    if partner and len(moments) == 2:
        await _check(context, other if partner["starts"] else target, moments[:1])
        return await _check(context, target if partner["starts"] else other, moments[1:])
    return await _check(context, target, moments)


async def _set_clock(target: Target, at: time) -> None:
    end = clock.monotonic() + _TURNING_S
    while clock.monotonic() < end and not await target.call("turnClock", at.hour, at.minute, at.second):
        pass


async def _await_end(context: StepContext, start: Target, end: Target) -> str:
    await start.call("beginRange")
    waits = f"the range is set only once its end, {context.quote(end.name)}, is filled too"
    if context.following and context.following.do != "fill":
        raise GoferError(f"The day was chosen, but {waits}.", "site")
    return f"chosen; {waits}"


async def _is_open(target: Target) -> bool:
    picker: field_replies.Picker = await target.call("pickerOf")
    return picker["open"]


async def _close(context: StepContext, target: Target) -> None:
    if await _is_open(target):
        await key(context, "Escape")
        await calm(context, target)


async def confirm(context: StepContext, target: Target) -> bool:
    """Press the open calendar's own OK, if it has one, and leave the field. False if no calendar is open."""
    picker: field_replies.Picker = await target.call("pickerOf")
    if picker["confirm"]:
        await press_on(context, Target(target.document, **picker["confirm"]), deciding=False, choosing=True)
        await calm(context, target)
    if picker["open"]:
        await target.call("leave")
        await calm(context, target)
        if await _is_open(target):
            await target.call("pressBeside")
            await calm(context, target)
    return picker["open"]


async def _click_day(context: StepContext, target: Target, day: date, needed: bool) -> bool:
    """False if the field opens no calendar."""
    if not await _is_open(target):
        await press_on(context, target, deciding=False)
        await calm(context, target)
    name, patience = context.quote(target.name), Patience(context, idle=0.5 if needed else 0.05, busy=3)
    end, turned = clock.monotonic() + _TURNING_S, False
    while True:
        state: field_replies.Calendar = await target.document.call(
            "turnCalendar", day.year, day.month, day.day, not turned
        )
        turned = turned or state["open"]
        if "day" in state:
            break
        if state.get("stuck") or clock.monotonic() > end or not (state["open"] or await patience.more(target.document)):
            if not turned:
                return False
            await _close(context, target)
            raise GoferError(f"The calendar of {name} does not go to {day:%B %Y}.", "site")
    if state["day"]["disabled"]:
        await _close(context, target)
        raise GoferError(f"The calendar of {name} does not offer {day}.", "site")
    context.progress.act()
    await press_on(context, Target(target.document, **state["day"]), deciding=False, choosing=True)
    await calm(context, target)
    return True


async def _check(context: StepContext, target: Target, moments: list[Moment]) -> str:
    shown: field_replies.ShownValue | None = await target.call("shownBy")
    if not shown:
        return "ok"
    now, wanted = context.quote(shown["value"]), " to ".join(map(str, moments))
    if shows_all(shown["value"], moments):
        return "ok" if shown["value"] == wanted else f"now {now}"
    if any(each.at for each in moments) and shows_all(shown["value"], [Moment(each.day) for each in moments]):
        raise GoferError(f"{context.quote(target.name)} took the day but not the time, and shows {now}.", "site")
    # A button that opens a calendar may leave the date to a field beside it, or say "Tomorrow".
    is_button = target.kind in ("button", "item", "words")
    if is_button and shown["changed"] and not shown["troubled"] and not await _is_open(target):
        return f"clicked {wanted} in its calendar; it shows {now}"
    raise GoferError(f"{wanted} was clicked in its calendar, but {context.quote(target.name)} shows {now}.", "site")


def _wanted(context: StepContext, target: Target, value: str) -> list[tuple[date | None, time | None]]:
    if target.kind == "time":
        with contextlib.suppress(ValueError):
            return [(None, time.fromisoformat(for_input("time", value)))]
    elif moments := moments_in(value, written=True):
        return [(each.day, each.at) for each in moments]
    spelling = {"time": "HH:MM", "date": "YYYY-MM-DD"}.get(target.kind, "YYYY-MM-DDTHH:MM")
    raise GoferError(f"{context.quote(target.name)} takes {spelling}.")


async def type_segments(context: StepContext, target: Target, value: str) -> str:
    """A range has the parts of both its ends in one row."""
    parts: list[field_replies.Segment] = await target.call("segments", None)
    wanted = _wanted(context, target, value) if value.strip() else []
    ends, name = max(1, sum(each["most"] > 100 for each in parts)), context.quote(target.name)
    if wanted and len(wanted) != ends:
        raise GoferError(f"{name} takes {'one date' if ends == 1 else 'two dates, as START/END'}.")
    size = len(parts) // ends
    typed = [each for at, end in enumerate(wanted) for each in segment_keys(parts[at * size : (at + 1) * size], *end)]
    context.progress.act()
    for at, keys in enumerate(typed or [""] * len(parts)):
        if (keys or not wanted) and not (await target.call("segments", at))[at]["focused"]:
            raise GoferError(f"{name} is read-only.", "site")
        with gone_on_error():
            await context.tab.wait(context.tab.page.keyboard.type(keys))
        for _ in range(0 if wanted else len(parts[at]["text"])):
            await key(context, "Backspace")
    await target.call("leave")
    parts = await target.call("segments", None)
    shown: field_replies.ShownValue | None = await target.call("shownBy")
    now = context.quote(shown["value"] if shown else "")
    if wanted and any(not keys and part["now"] is None for keys, part in zip(typed, parts, strict=False)):
        raise GoferError(f"{name} takes a time too, as YYYY-MM-DDTHH:MM, and holds {now}.", "site")
    took = all(map(_took, typed, parts)) if wanted else all(each["now"] is None for each in parts)
    if not took or (wanted and await target.call("isRefused")):
        raise GoferError(f"{name} rejected the value and holds {now}.", "site")
    return f"now {now}"


def _took(keys: str, part: field_replies.Segment) -> bool:
    if not keys.isdigit():
        return part["text"].upper().startswith(keys) or not part["text"].isascii()
    return int(keys) == (int(part["text"]) if part["text"].isdigit() else part["now"])
