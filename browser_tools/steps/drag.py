"""`drag`: carry a thing to a target or along a path, and see where it ended up."""

import contextlib
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from gofer.browser_tools.commits.action import Action, Field
from gofer.browser_tools.page import replies
from gofer.browser_tools.steps.context import Done, StepContext
from gofer.browser_tools.steps.pointer import POINT, Point, grab, let_go, move, place_of, point_on, under
from gofer.browser_tools.steps.targets import Patience, Target, locate
from gofer.browser_tools.tabs.settle import THOROUGH_MS, settle
from gofer.errors import GoferError


async def drag(context: StepContext) -> Done:
    source, to = context.needs(context.step.target, "a target"), (context.step.value or "").strip()
    if not to:
        return Done(f"selected {context.quote(await (await locate(context, source, 'point')).call('selectText'))}")
    goal = None if re.fullmatch(rf"(?:{POINT}[\s;]*)+", to) else await locate(context, to, "point")
    if goal:
        await goal.call("dropPlace")
    start = await place_of(context, source)
    document, hit = await under(context, start)
    if goal and goal.document is document and not document.owner:
        return await _drag_within(context, start, hit, goal)
    path = [await _drop_point(context, goal, start)] if goal else _path(start, re.findall(POINT, to))
    pages = {hit["intent"]["page"]}
    with contextlib.suppress(GoferError):  # It ends outside the page.
        pages.add((await under(context, path[-1]))[1]["intent"]["page"])
    await _clear(context, hit, pages, goal)
    await _lift(context, start, path[0])
    await _carry(context, start, path)
    return Done()


async def _drag_within(context: StepContext, start: Point, hit: dict[str, Any], goal: Target) -> Done:
    """The goal is brought into view only once the thing is in hand, since the two may not fit on one screen."""
    toward = await goal.call("beforeDrag", *start)
    pages = {hit["intent"]["page"]}
    with contextlib.suppress(GoferError):  # A frame may lie over the goal.
        pages.add((await under(context, (toward["x"], toward["y"])))[1]["intent"]["page"])
    await _clear(context, hit, pages, goal)
    await _lift(context, start, (toward["x"], toward["y"]))
    end = await _drop_point(context, goal, start)
    if (await under(context, end))[1]["intent"]["page"] not in pages:
        raise GoferError(f"A frame lies over {context.quote(goal.name)}; scroll to it, and drag again.", "site")
    await _carry(context, start, [end])
    return await _landed(context, goal)


async def _clear(context: StepContext, hit: dict[str, Any], pages: set[str], goal: Target | None) -> None:
    if context.holds_secret(hit["exposed"], copying=True):
        raise GoferError("Text that holds a secret is not dragged.")
    # Dropping text is a way to type it.
    for page in pages if len(pages) > 1 else ():
        await context.admit(page, "drop text on", {})
    # A press and release on one control is a click on it.
    action = Action.of("drag", hit["intent"])
    onto = [Field("Dropped on", goal.name, kind="select", entered=True, acted_on=True, old="")] if goal else []
    await context.clear(replace(action, fields=[*action.fields, *onto]))


async def _landed(context: StepContext, goal: Target) -> Done:
    await settle(context.tab, context.guard.acted_at, THOROUGH_MS, goal.document)
    name, patience = context.quote(goal.name), Patience(context, idle=0.3, busy=3)
    while True:
        drop: replies.Drop = await goal.document.call("afterDrop")
        if drop["column"] is None and not drop["stayed"]:
            return Done()
        answered = drop["changed"] or context.activity.requests.since(context.guard.acted_at)
        if drop["column"] is None and answered:
            return Done(f"dropped on {name}; it is also still where it was")
        if not await patience.more(goal.document):
            break
    if drop["stayed"]:
        raise GoferError(f"It was dropped on {name}, but is still where it was.", "site")
    raise GoferError(f"It landed in the column {context.quote(drop['column'] or '')}, not at {name}.", "site")


async def _drop_point(context: StepContext, goal: Target, start: Point) -> Point:
    middle: replies.Middle = await goal.call("dropPlace")
    end = await point_on(context, goal) if goal.document.owner else (middle["x"], middle["y"])
    # Lists that reorder take a drop just past an item's middle as a drop in its place.
    return _towards(end, start, -min(3, middle["size"] / 8))


def _path(start: Point, pairs: Sequence[tuple[str, str]]) -> list[Point]:
    """A pair with a sign is a move from the point before it."""
    path = [start]
    for x, y in pairs:
        origin = path[-1] if x[0] in "+-" or y[0] in "+-" else (0, 0)
        path.append((origin[0] + float(x), origin[1] + float(y)))
    return path[1:]


def _towards(start: Point, end: Point, distance: float) -> Point:
    share = distance / (math.dist(start, end) or 1)
    return (start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share)


async def _lift(context: StepContext, start: Point, toward: Point) -> None:
    """Scripts begin a drag only after a few pixels."""
    await grab(context, start)
    await move(context, _towards(start, toward, min(6, math.dist(start, toward))), steps=2)
    await (await context.tab.top()).call("rest", 30)


async def _carry(context: StepContext, start: Point, path: Sequence[Point]) -> None:
    """Scripts look at where a drag is only at intervals."""
    for begin, end in zip([start, *path], path, strict=False):
        await move(context, end, steps=max(1, min(14, int(math.dist(begin, end) / 8))))
    await (await context.tab.top()).call("rest", 70)
    await move(context, path[-1])
    context.progress.act()
    await let_go(context)
