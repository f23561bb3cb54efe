"""Fields that scripts draw: lists, suggestions and sliders. They are worked as a person would."""

import re
from collections.abc import Iterable

from gofer.browser_tools.page import field_replies
from gofer.browser_tools.snapshot.notation import key_of
from gofer.browser_tools.steps.context import StepContext
from gofer.browser_tools.steps.pointer import grab, let_go, move, point_on, press_on
from gofer.browser_tools.steps.targets import IDLE_S, Patience, Target
from gofer.browser_tools.tabs.document import gone_on_error
from gofer.browser_tools.tabs.settle import THOROUGH_MS, settle
from gofer.errors import GoferError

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


async def key(context: StepContext, name: str) -> None:
    with gone_on_error():
        await context.tab.wait(context.tab.page.keyboard.press(name))


async def calm(context: StepContext, target: Target) -> None:
    await settle(context.tab, context.started, THOROUGH_MS, target.document)


async def pick(context: StepContext, target: Target, value: str, readonly: bool, tried: bool = False) -> str:
    """Open a scripted list, search or scroll it if need be, and click the option. Call `beforeOpening` first.

    With `tried`, the value as a whole has been searched for already.
    """
    wanted, parts, seen = [value], _parts_of(value), dict[str, None]()
    if target.kind == "select":
        native: field_replies.Selection = await target.call("chooseOptions", value, True)
        if "disabled" in native:
            raise barred(context, target, native["disabled"])
        if native.get("already"):
            return f"it was {context.quote(', '.join(native['chosen']))} already"
        wanted = [each for each in native.get("chosen", wanted) if each not in native.get("held", ())]
        wanted = parts if "chosen" not in native and await target.call("takesSeveral") else wanted
    elif len(parts) > 1:
        wanted = await _as_offered(context, target, value, parts, seen, tried)
    picked, several = list[str](), len(wanted) > 1
    for each in wanted:
        found = await _find(context, target, each, seen)
        if not isinstance(found, Target):
            raise await _not_found(context, target, each, found, seen, readonly)
        several = several or await target.call("takesSeveral")
        # A second click would take the choice back.
        held = several and target.kind != "select" and found.name in await target.call("chosenIn")
        picked.append(found.name if held else await _take(context, found))
        await settle(context.tab, context.started, 0, target.document)
    for extra in await target.call("chosenIn") if several and target.kind != "select" else ():
        if (
            extra not in picked
            and extra in seen
            and isinstance(found := await _find(context, target, extra, seen), Target)
        ):
            await press_on(context, found, deciding=False, choosing=True)
    if several:
        await context.guard.amend(context.tab, ", ".join(picked))
    await calm(context, target)
    if await target.call("stillOpen"):
        await key(context, "Escape")
    return await _check_choice(context, target, picked, seen) or (
        "ok" if picked == [value] else f"now {context.listed(picked)}"
    )


def _parts_of(value: str) -> list[str]:
    return [each for each in re.split(r"\s*[,;|]\s*", value) if each]


async def _as_offered(
    context: StepContext, target: Target, value: str, parts: list[str], seen: dict[str, None], tried: bool
) -> list[str]:
    """ "Ham, Onion" is two options and "Paris, Texas" one. Nothing is clicked until it is known which."""
    if not tried and await _find(context, target, value, seen):
        return [value]
    for each in parts:
        if not await _find(context, target, each, seen):
            return parts if await target.call("takesSeveral") else [value]
    return parts


async def _find(context: StepContext, target: Target, value: str, seen: dict[str, None]) -> Target | list[str]:
    """The one option that fits, in sight; else those that do. `seen` gains all that were offered on the way."""
    if not (await target.call("choices", value))["offered"] and not await target.call("stillOpen"):
        await press_on(context, target, deciding=False)
    await target.document.call("rewindChoices")
    patience, searched, rested = Patience(context, idle=0.6), False, False
    loose: dict[str, None] = {}
    while True:
        state: field_replies.Choices = await target.call("choices", value)
        seen |= dict.fromkeys(state["offered"])
        if len(state["fitting"]) == 1 and state["whole"]:
            return Target(target.document, **state["fitting"][0])
        if state["disabled"] and rested:
            await key(context, "Escape")
            raise barred(context, target, state["disabled"])
        if state["box"] and not searched:
            searched = True
            await _search(context, Target(target.document, state["box"], "text", ""), value)
        elif not rested:
            await calm(context, target)
            # A search may wait for a pause in the typing, on a timer that passes for a poll.
            rested, patience = True, Patience(context, idle=IDLE_S if searched else 0.6)
        else:
            # The very name may be in a part of the list that is not drawn yet.
            loose |= dict.fromkeys(each["name"] for each in state["fitting"])
            if not (state["anchor"] and await target.document.call("scrollChoices", state["anchor"])) and (
                loose or not await patience.more(target.document)
            ):
                break
    if len(loose) != 1:
        return list(loose)
    if state["fitting"]:
        return Target(target.document, **state["fitting"][0])
    return await _find(context, target, next(iter(loose)), seen) if value not in loose else []


async def _not_found(
    context: StepContext, target: Target, value: str, fitting: list[str], seen: dict[str, None], readonly: bool
) -> GoferError:
    if seen or await target.call("stillOpen"):
        await key(context, "Escape")
    elif readonly:
        return GoferError(f"{context.quote(target.name)} is read-only.", "site")
    await target.call("leave")
    return unclear(context, target, value, fitting or list(seen), several=bool(fitting))


async def _check_choice(context: StepContext, target: Target, picked: list[str], offered: Iterable[str]) -> str | None:
    """Fails unless the page shows that it took the options. Words for the report if that is not plain to see."""
    await calm(context, target)
    shown: field_replies.ShownValue | None = await target.call("shownBy")
    if not shown:
        return None
    value, keys = key_of(shown["value"]), [key_of(each) for each in picked]
    is_another = value not in keys and value in map(key_of, offered)
    if not is_another:
        if all(each in value or (value and value in each and len(keys) == 1) for each in keys):
            return None
        # A list may show its choice in short, or add it to the page.
        if shown["value"] and shown["value"] != shown["before"] and len(keys) == 1 and not shown["troubled"]:
            return f"chose {context.listed(picked)}; it shows {context.quote(shown['value'])}"
        if all(each in key_of(f"{shown['around']} {shown['fresh']}") for each in keys) and not shown["troubled"]:
            return None
        # A chip may give only the start of its option, such as the name of "Ana <ana@example.org>".
        chip = key_of(shown["fresh"])
        if len(keys) == 1 and len(chip) > 1 and keys[0].startswith(chip) and not shown["troubled"]:
            return f"chose {context.listed(picked)}; it shows {context.quote(shown['fresh'])}"
        answered = shown["changed"] or context.activity.requests.since(context.guard.acted_at)
        if target.kind in ("button", "item") and answered and not shown["troubled"]:
            return f"clicked {context.listed(picked)}; the list does not show a choice"
    name, now = context.quote(target.name), context.quote(shown["value"])
    raise GoferError(f"{name} did not take {context.listed(picked)} and shows {now}.", "site")


async def _search(context: StepContext, box: Target, text: str) -> None:
    """The last character is a real key, for lists that listen to nothing else."""
    keyboard = context.tab.page.keyboard
    await box.call("begin")
    with gone_on_error():
        await context.tab.wait(keyboard.insert_text(text[:-1]))
        await context.tab.wait(keyboard.type(text[-1:]))


async def _take(context: StepContext, option: Target) -> str:
    await context.guard.amend(context.tab, option.name)
    context.progress.act()
    await press_on(context, option, deciding=False, choosing=True)
    return option.name


async def take_suggestion(context: StepContext, target: Target, text: str, expected: bool) -> str | None:
    """After typing: choose the one suggestion that fits. None if there is no list, and the typed text stands."""
    await calm(context, target)
    state: field_replies.Choices = await target.call("choices", text)
    if not state["offered"] and expected and await target.call("wantsOpening"):
        await key(context, "ArrowDown")
        await calm(context, target)
        state = await target.call("choices", text)
    patience = Patience(context, idle=0.6, busy=4)  # On a busy machine the list may come after the page seems calm.
    while not state["offered"] and expected and await patience.more(target.document):
        state = await target.call("choices", text)
    if not state["fitting"] and expected and await _offers_parts(context, target, text):
        return await pick(context, target, text, readonly=False, tried=True)
    if not state["fitting"] or not (expected or state["listed"]):
        return None
    if len(state["fitting"]) > 1:
        names = context.listed([each["name"] for each in state["fitting"]])
        if context.following and context.following.do not in ("click", "press", "wait"):
            raise GoferError(f"Several suggestions of {context.quote(target.name)} fit; click one of {names}.")
        return f"typed; its list is open, so click one of {names}"
    option = Target(target.document, **state["fitting"][0])
    if await target.call("takesSeveral") and option.name in await target.call("chosenIn"):
        await target.call("typeInto", "", {"secret": False, "boxes": 0, "leaving": True})
        return f"it has {context.quote(option.name)} already"
    name = await _take(context, option)
    await settle(context.tab, context.started, 0, target.document)
    if target.kind == "combobox" and await target.call("stillOpen"):
        await target.call("leave")
    return await _check_choice(context, target, [name], ()) or (
        "ok" if name == text else f"chose {context.quote(name)}"
    )


async def _offers_parts(context: StepContext, target: Target, text: str) -> bool:
    """Whether "Lima, Cusco" is two choices of a field that would also keep it as one text."""
    parts = _parts_of(text)
    if len(parts) < 2 or not await target.call("takesSeveral") or (await target.call("heldNow"))["value"] != text:
        return False
    if await _find(context, target, parts[0], {}):
        return True
    await _search(context, target, text)
    return False


async def slide(context: StepContext, target: Target, value: str) -> str:
    """Drag the handle, halving the distance, then finish with the arrow keys."""
    if not (number := re.search(r"-?\d+(?:\.\d+)?", value.replace(",", ""))):
        raise GoferError(f"{context.quote(target.name)} is a slider and takes a number.")
    wanted = float(number[0])
    start = await point_on(context, target)
    first: field_replies.Slider = await target.call("sliderState")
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
        await key(context, keys[now > wanted])
        before, now = now, await reading()
        if now == before and keys[0] == "ArrowUp":
            keys = ["ArrowRight", "ArrowLeft"]
        elif now == before or (now - wanted) * (before - wanted) < 0:
            break
    raise GoferError(f"{context.quote(target.name)} does not stop at {wanted:g}; it is at {now:g}.", "site")


async def _slider_numbers(target: Target) -> list[float]:
    state: field_replies.Slider = await target.call("sliderState")
    return state["numbers"]


async def _drag_slider(
    context: StepContext, target: Target, start: tuple[float, float], first: field_replies.Slider, wanted: float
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
