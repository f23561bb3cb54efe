"""Fields that scripts draw: lists, suggestions, calendars and sliders. They are worked as a person would."""

import re
from datetime import date

from gofer.browser_tools.page import replies
from gofer.browser_tools.snapshot.notation import key_of
from gofer.browser_tools.steps.context import StepContext
from gofer.browser_tools.steps.pointer import grab, let_go, move, point_on, press_on
from gofer.browser_tools.steps.targets import Patience, Target
from gofer.browser_tools.steps.values import holds
from gofer.browser_tools.tabs.document import gone_on_error
from gofer.browser_tools.tabs.settle import THOROUGH_MS, settle
from gofer.errors import GoferError

_MOST_TURNS = 1500
_MOST_KEYS = 400


def unclear(context: StepContext, target: Target, value: str, offered: list[str], several: bool) -> GoferError:
    name, wanted = context.quote(target.name), context.quote(value)
    if several:
        return GoferError(f"Several options of {name} fit {wanted}: {context.listed(offered)}.")
    like = [each for each in offered if key_of(each)[:2] == key_of(value)[:2]] if len(offered) > 25 else []
    others = (
        f" It offers {context.listed([*like, *(each for each in offered if each not in like)])}." if offered else ""
    )
    return GoferError(f"{name} has no option {wanted}.{others}")


def barred(context: StepContext, target: Target, option: str) -> GoferError:
    return GoferError(f"The option {context.quote(option)} of {context.quote(target.name)} is disabled.", "site")


async def _key(context: StepContext, key: str) -> None:
    with gone_on_error():
        await context.tab.wait(context.tab.page.keyboard.press(key))


async def _calm(context: StepContext, target: Target) -> None:
    await settle(context.tab, context.started, THOROUGH_MS, target.document)


async def pick(context: StepContext, target: Target, value: str, readonly: bool) -> str:
    """Open a scripted list, search or scroll it if need be, and click the option."""
    wanted = [value]
    if target.kind == "select":
        native: replies.Selection = await target.call("chooseOptions", value, True)
        if "disabled" in native:
            raise barred(context, target, native["disabled"])
        if native.get("already"):
            return f"it was {context.quote(', '.join(native['chosen']))} already"
        wanted = [each for each in native.get("chosen", wanted) if each not in native.get("held", ())]
    if await target.call("takesSeveral") and len(wanted) == 1:
        wanted = re.split(r"\s*[,;|]\s*", wanted[0])
    await target.call("beforeOpening")
    picked = [await _pick_one(context, target, each, readonly) for each in wanted]
    await settle(context.tab, context.started, 0, target.document)
    if await target.call("stillOpen"):
        await _key(context, "Escape")
    shown: replies.ShownValue | None = await target.call("shownBy")
    if shown and target.kind in ("select", "combobox") and shown["value"] == shown["before"]:
        told = key_of(f"{shown['value']} {shown['around']}")
        if key_of(value) not in told and not all(key_of(each)[:6] in told for each in picked):
            raise GoferError(
                f"{context.quote(target.name)} did not take the option and shows {context.quote(shown['value'])}.",
                "site",
            )
    return "ok" if picked == [value] else f"now {context.listed(picked)}"


async def _pick_one(context: StepContext, target: Target, value: str, readonly: bool) -> str:
    if not (await target.call("choices", value))["offered"] and not await target.call("stillOpen"):
        await press_on(context, target, deciding=False)
    patience, searched, calm = Patience(context, idle=0.6), False, False
    seen: dict[str, None] = {}
    while True:
        state: replies.Choices = await target.call("choices", value)
        seen |= dict.fromkeys(state["offered"])
        if len(state["fitting"]) == 1 and (state["whole"] or calm):
            return await _take(context, target, state)
        if state["disabled"] and calm:
            await _key(context, "Escape")
            raise barred(context, target, state["disabled"])
        if state["box"] and not searched:
            searched = True
            await _search(context, Target(target.document, state["box"], "text", ""), value)
        elif not calm:
            await _calm(context, target)
            calm = True
        elif state["fitting"] or not (
            (state["anchor"] and await target.document.call("scrollChoices", state["anchor"]))
            or await patience.more(target.document)
        ):
            break
    if seen or searched:
        await _key(context, "Escape")
    elif readonly:
        raise GoferError(f"{context.quote(target.name)} is read-only.", "site")
    offered = [each["name"] for each in state["fitting"]] or list(seen)
    raise unclear(context, target, value, offered, several=bool(state["fitting"]))


async def _search(context: StepContext, box: Target, text: str) -> None:
    """The last character is a real key, for lists that listen to nothing else."""
    keyboard = context.tab.page.keyboard
    await box.call("begin")
    with gone_on_error():
        await context.tab.wait(keyboard.insert_text(text[:-1]))
        await context.tab.wait(keyboard.type(text[-1:]))


async def _take(context: StepContext, target: Target, state: replies.Choices) -> str:
    option = Target(target.document, **state["fitting"][0])
    await context.guard.amend(context.tab, option.name)
    context.progress.act()
    await press_on(context, option, deciding=False, choosing=True)
    return option.name


async def take_suggestion(context: StepContext, target: Target, text: str, expected: bool) -> str | None:
    """After typing: choose the one suggestion that fits. None if there is no list, and the typed text stands."""
    await _calm(context, target)
    state: replies.Choices = await target.call("choices", text)
    if not state["offered"] and expected and await target.call("wantsOpening"):
        await _key(context, "ArrowDown")
        await _calm(context, target)
        state = await target.call("choices", text)
    if not state["offered"] or not (expected or state["listed"]):
        return None
    if len(state["fitting"]) == 1:
        name = await _take(context, target, state)
        return "ok" if name == text else f"chose {context.quote(name)}"
    if not state["fitting"]:
        return None
    return f"typed; its list is open, so click one of {context.listed([each['name'] for each in state['fitting']])}"


async def pick_date(context: StepContext, target: Target, day: date, needed: bool) -> str | None:
    """Through the field's calendar. None if it opens none."""
    await target.call("beforeOpening")
    await press_on(context, target, deciding=False)
    patience, last, jump = Patience(context, idle=0.5 if needed else 0.05, busy=3), None, True
    for _ in range(_MOST_TURNS):
        state: replies.Calendar = await target.document.call("turnCalendar", day.year, day.month, day.day, jump)
        if "day" in state:
            return await _take_day(context, target, Target(target.document, **state["day"]), day)
        if state["open"] and state["month"] != last:
            patience, last = Patience(context, idle=0.5, busy=3), state["month"]
        elif state["open"] and jump:
            jump = False
        elif not await patience.more(target.document):
            break
    if last is not None:
        raise GoferError(f"The calendar of {context.quote(target.name)} does not go to {day:%B %Y}.", "site")
    return None


async def _take_day(context: StepContext, target: Target, cell: Target, day: date) -> str:
    if cell.disabled:
        await _key(context, "Escape")
        raise GoferError(f"The calendar of {context.quote(target.name)} does not offer {day}.", "site")
    context.progress.act()
    await press_on(context, cell, deciding=False, choosing=True)
    await _calm(context, target)
    shown: replies.ShownValue | None = await target.call("shownBy")
    if shown and not holds(day.isoformat(), shown["value"]):
        shows = context.quote(shown["value"])
        return f"clicked {day} in its calendar; it shows {shows}, so the calendar may want confirming"
    return f"now {context.quote(shown['value'])}" if shown and shown["value"] != day.isoformat() else "ok"


async def slide(context: StepContext, target: Target, value: str) -> str:
    """Drag the handle, halving the distance, then finish with the arrow keys."""
    if not (number := re.search(r"-?\d+(?:\.\d+)?", value.replace(",", ""))):
        raise GoferError(f"{context.quote(target.name)} is a slider and takes a number.")
    wanted = float(number[0])
    start = await point_on(context, target)
    first: replies.Slider = await target.call("sliderState")
    if first["bounds"] and not first["bounds"][0] <= wanted <= first["bounds"][1]:
        raise GoferError(
            f"{context.quote(target.name)} goes from {first['bounds'][0]:g} to {first['bounds'][1]:g}.", "site"
        )
    if first["numbers"] == [wanted]:
        return "it was so already"
    which = await _drag_slider(context, target, start, first, wanted) if first["draggable"] else 0

    async def reading() -> float:
        numbers = await _slider_numbers(target)
        if which >= len(numbers):
            raise GoferError(
                f"{context.quote(target.name)} shows no value; drag it, or press arrow keys on it.", "site"
            )
        return float(numbers[which])

    context.progress.act()
    await target.call("focus")
    now, keys = await reading(), ["ArrowUp", "ArrowDown"]
    for _ in range(_MOST_KEYS):
        if now == wanted:
            return "ok"
        await _key(context, keys[now > wanted])
        before, now = now, await reading()
        if now == before and keys[0] == "ArrowUp":
            keys = ["ArrowRight", "ArrowLeft"]
        elif now == before or (now - wanted) * (before - wanted) < 0:
            break
    raise GoferError(f"{context.quote(target.name)} does not stop at {wanted:g}; it is at {now:g}.", "site")


async def _slider_numbers(target: Target) -> list[float]:
    state: replies.Slider = await target.call("sliderState")
    return state["numbers"]


async def _drag_slider(
    context: StepContext, target: Target, start: tuple[float, float], first: replies.Slider, wanted: float
) -> int:
    """Returns which of the numbers near the slider is its value."""

    async def at(offset: float) -> list[float]:
        await move(context, (start[0], start[1] + offset) if first["upright"] else (start[0] + offset, start[1]))
        return await _slider_numbers(target)

    await grab(context, start)
    near, far = first["ends"]
    await at(far / 2)
    high, low = await at(far), await at(near)
    which = next((index for index, pair in enumerate(zip(low, high, strict=False)) if pair[0] != pair[1]), None)
    if which is None:
        await at(0)
    else:
        guess = near + (far - near) * min(max((wanted - low[which]) / (high[which] - low[which]), 0), 1)
        while abs(far - near) > 0.7 and (numbers := await at(guess))[which : which + 1] not in ([wanted], []):
            near, far = (guess, far) if (numbers[which] < wanted) == (low[which] < high[which]) else (near, guess)
            guess = (near + far) / 2
    await let_go(context)
    return which or 0
