"""The mouse: click and hover, and the moves that other verbs are made of, with real input events."""

import asyncio
import contextlib
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from playwright.async_api import Mouse

from gofer.browser_tools.chromium.instance import VIEWPORT
from gofer.browser_tools.commits.action import Action
from gofer.browser_tools.commits.guard import Again
from gofer.browser_tools.page.constants import WHOLE_NAME
from gofer.browser_tools.page.replies import Cover
from gofer.browser_tools.snapshot.notation import key_of
from gofer.browser_tools.snapshot.refs import ref_in
from gofer.browser_tools.steps.context import Done, StepContext
from gofer.browser_tools.steps.targets import Patience, Target, locate, mention, search
from gofer.browser_tools.tabs.document import FrameDocument, Gone, Question, gone_on_error
from gofer.browser_tools.tabs.tab import Interrupted
from gofer.errors import GoferError

Point = tuple[float, float]
Button = Literal["left", "right", "middle"]

_NUMBER = r"[-+]?\d+(?:\.\d+)?"
POINT = rf"\(?({_NUMBER})\s*,\s*({_NUMBER})\)?"
_HELD_KEYS = {"shift": "Shift", "ctrl": "Control", "control": "Control", "alt": "Alt", "meta": "Meta", "cmd": "Meta"}
_INERT: dict[str, Any] = {"kind": "other", "method": "", "submits": False, "asks": False, "objections": ()}
_DEEPEST_MENU = 4
_MOST_LIKES = 40
_UNIT_CHARS = 7
_CORNER = (VIEWPORT["width"] - 1, VIEWPORT["height"] - 1)


async def click(context: StepContext) -> Done:
    target, how = (
        context.needs(context.step.target or context.step.value, "a target"),
        context.step.value if context.step.target else "",
    )
    if point := await _point_meant(context, target):
        return await _click_at(context, point, how or "")
    found = await revealed(context, await locate(context, target, "click"))
    context.guard.likes = await _likes(context, found)
    changes = await press_on(context, found, how=how or "")
    exact = ref_in(target) is not None or found.rank[0] <= WHOLE_NAME or key_of(found.name) in key_of(target)
    return Done("ok" if exact else f"on {context.quote(found.name)}", changes)


async def _likes(context: StepContext, target: Target) -> list[Action]:
    """The later clicks of the batch on controls of the same name in other rows, so that one card can list them."""
    first = (context.step.target or "").split()[:1]
    later = [each.target for each in context.rest if each.do == "click" and each.target]
    found: dict[str, Action] = {}
    for name in [each for each in later if each.split()[:1] == first or ref_in(each) is not None][:_MOST_LIKES]:
        if not (like := await foreseen(context, name, "click")):
            continue
        same = like.name == target.name and like.document is target.document and like.id != target.id
        intent = await like.call("intentOfControl") if same else None
        if intent and (action := Action.of("click", intent)).row and not any(each.value for each in action.form):
            found[action.row] = action
    return list(found.values())


async def foreseen(context: StepContext, name: str, verb: str) -> Target | None:
    """The target of a later step, if it is on the page already and has no twin."""
    if ref_in(name) is None:
        fitting, count = await search(context, "find", name, verb, thorough=False)
        return fitting[0] if count == 1 else None
    with contextlib.suppress(GoferError):  # Its own step will say so.
        return await locate(context, name, verb)
    return None


async def revealed(context: StepContext, target: Target) -> Target:
    """Open the menus on the way to an item of a closed one. Some open under the pointer, the rest at a click."""
    for _ in range(_DEEPEST_MENU):
        if not (opener := await target.call("openerFor") if target.opener else None):
            return target
        opening = Target(target.document, **opener)
        await move(context, await point_on(context, opening))
        if not await target.call("appears", 350 if opening.address else 0):
            await press_on(context, opening, deciding=False)
            await target.call("appears", 1000)
    raise GoferError(f"The menu that holds {context.quote(target.name)} did not open.", "site")


async def press_on(
    context: StepContext,
    target: Target,
    *,
    deciding: bool = True,
    how: str = "",
    choosing: bool = False,
    then: Sequence[Question] = (),
) -> int:
    """Click, and return how often the document had changed before.

    `deciding` is false on the way to a step's real action. With `choosing`, the target is an option, whose words
    say nothing of what the click does. `then` is as for `FrameDocument.call`.
    """
    approved = False
    for _ in range(5):
        # The guard reads the page before a button is pressed.
        is_read = target.kind == "button" and not (approved or choosing or target.document.owner)
        aim = await _aim(context, target, clicking=True, then=[("read",)] * is_read)
        if not (approved or (choosing and not aim["intent"]["submits"])):

            async def again() -> Action:
                nonlocal aim
                aim = await _aim(context, target, clicking=True)
                return Action.of("click", aim["intent"])

            approved = await _clear_click(context, Action.of("click", aim["intent"]), how, again, deciding)
        if deciding:
            context.progress.act(target.document)
        await _press_button(context, aim["point"], how, once=approved or aim["intent"]["asks"])
        landed = await target.document.call("landed", then=then)
        # An approved click is repeated only if it is known to have been swallowed.
        if landed or (landed is None and (approved or not aim["routed"])):
            return int(aim["changes"])
        await target.document.call("walk")
    raise GoferError(f"{context.quote(target.name)} keeps moving away from under the pointer.", "site")


async def _clear_click(context: StepContext, action: Action, how: str, again: Again, deciding: bool = True) -> bool:
    if "middle" in how.lower() and action.kind != "link":
        raise GoferError("A middle click can paste, so it is only for links.")
    if context.step.do == "download":
        return await context.clear(replace(action, verb="download"), again, deciding)
    if "right" in how.lower():
        action = replace(action, **_INERT)
        action = replace(action, verb="right-click", kind="opener", row=action.row or action.name)
    return await context.clear(action, again, deciding)


async def point_on(context: StepContext, target: Target) -> Point:
    point: Point = (await _aim(context, target, clicking=False))["point"]
    return point


async def _aim(context: StepContext, target: Target, clicking: bool, then: Sequence[Question] = ()) -> dict[str, Any]:
    patience, may_withdraw = Patience(context, idle=0.6, busy=4), clicking
    while True:
        document, aim = target.document, await target.call("aim", clicking, then=then)
        reached, routed = aim, False
        while "point" in reached and document.owner:
            parent, frame = document.owner
            routed = routed or parent.wire is not document.wire
            document, reached = parent, await parent.call("throughFrame", frame, reached["point"], routed)
        if "point" in reached:
            return dict(aim, point=(reached["point"]["x"], reached["point"]["y"]), routed=routed)
        if "cover" not in reached:
            raise Gone
        if not await patience.more():
            if not may_withdraw:
                raise covered(context, target, document, reached["cover"])
            # A menu or a tip may be open only because the pointer still rests where it last clicked.
            await move(context, _CORNER)
            patience, may_withdraw = Patience(context, idle=0.6, busy=1), False
        await document.call("walk")


def covered(context: StepContext, target: Target, document: FrameDocument, cover: Cover) -> GoferError:
    buttons = ", ".join(mention(context, Target(document, **each)) for each in cover["buttons"])
    remedy = f"It has {buttons}" if buttons else "Close that first; press Escape often does."
    return GoferError(
        f"{context.quote(target.name)} is covered by {context.quote(cover['text'], 200)}. {remedy}", "site"
    )


async def _press_button(context: StepContext, point: Point, how: str, once: bool) -> None:
    """With `once`, a double click is only its last press, so that a button acts one time."""
    words = set(re.findall(r"[a-z]+", how.lower()))
    keys = [key for word, key in _HELD_KEYS.items() if word in words]
    button: Button = "right" if "right" in words else "middle" if "middle" in words else "left"
    count = 3 if "triple" in words else 2 if words & {"double", "dblclick"} else 1
    page = context.tab.page
    with gone_on_error():
        try:
            for key in keys:
                await context.tab.wait(page.keyboard.down(key))
            if once and count > 1:
                await move(context, point)
                await context.tab.wait(_last_press(page.mouse, button, count))
            else:
                await context.tab.wait(page.mouse.click(*point, button=button, click_count=count))
        finally:
            for key in keys:
                context.activity.later(page.keyboard.up(key))


async def _last_press(mouse: Mouse, button: Button, count: int) -> None:
    await asyncio.gather(mouse.down(button=button, click_count=count), mouse.up(button=button, click_count=count))


async def under(context: StepContext, point: Point) -> tuple[FrameDocument, dict[str, Any]]:
    document, (x, y) = await context.tab.top(), point
    while (hit := await document.call("atPoint", x, y)) and "frame" in hit:
        document, x, y = await document.child(hit["frame"]), hit["x"], hit["y"]
    if not hit:
        raise GoferError(f"{point[0]:g},{point[1]:g} is outside the screenshot; scroll first.")
    return document, hit


async def _click_at(context: StepContext, point: Point, how: str) -> Done:
    async def again() -> Action:
        return Action.of("click", (await under(context, point))[1]["intent"])

    document, hit = await under(context, point)
    approved = await _clear_click(context, Action.of("click", hit["intent"]), how, again)
    context.progress.act(document)
    with contextlib.suppress(Gone, Interrupted):
        await _press_button(context, point, how, once=approved or hit["intent"]["asks"])
    return Done(f"on {context.quote(hit['name'])}") if hit["name"] else Done()


async def _point_meant(context: StepContext, target: str) -> Point | None:
    """None for a name. "1,250" is one if the page has a control or a figure that says so, and "1,000" always is."""
    match = re.fullmatch(POINT, target.strip())
    if not match or re.fullmatch(r"0\d+", match[2]):
        return None
    if re.fullmatch(r"[\d.]+,[\d.]+", target):
        for each in (await search(context, "find", target, "click", thorough=False))[0]:
            says_it = re.search(rf"(?<![\d.,]){re.escape(target)}(?![.,]?\d)", each.name)
            # A sentence that holds it may well be speaking of a place.
            if says_it and (each.kind != "words" or len(each.name) <= len(target) + _UNIT_CHARS):
                return None
    return float(match[1]), float(match[2])


async def place_of(context: StepContext, target: str) -> Point:
    point = await _point_meant(context, target)
    return point or await point_on(context, await revealed(context, await locate(context, target, "point")))


async def move(context: StepContext, point: Point, steps: int = 1) -> None:
    with gone_on_error():
        await context.tab.wait(context.tab.page.mouse.move(*point, steps=steps))


async def hover(context: StepContext) -> Done:
    point = await place_of(context, context.needs(context.step.target, "a target"))
    intent = (await under(context, point))[1]["intent"]
    intent.pop("becomes", None)
    await context.clear(replace(Action.of("hover over", intent), **_INERT))
    context.progress.act()
    await move(context, (point[0] - 1, point[1]))
    await move(context, point)
    return Done()


async def grab(context: StepContext, point: Point) -> None:
    await move(context, point)
    context.tab.dragging_from = point
    with gone_on_error():
        await context.tab.wait(context.tab.page.mouse.down())


async def let_go(context: StepContext) -> None:
    context.tab.dragging_from = None
    with gone_on_error():
        await context.tab.wait(context.tab.page.mouse.up())


async def undo_drag(context: StepContext) -> None:
    """A drag that Stop cut short still has the button down. It is let go where it began."""
    if start := context.tab.dragging_from:
        with contextlib.suppress(Gone):
            await move(context, start)
            await let_go(context)
