"""`scroll`: move a pane by an exact amount, and turn the wheel over it for the scripts that listen to that."""

import re

from gofer.browser_tools.page import replies
from gofer.browser_tools.steps.context import Done, StepContext
from gofer.browser_tools.steps.pointer import move, point_on
from gofer.browser_tools.steps.targets import locate
from gofer.browser_tools.tabs.document import FrameDocument, gone_on_error

_FAR = 10**7
_MOST_TURNS = 60


async def scroll(context: StepContext) -> Done:
    named, how = context.step.target, (context.step.value or "").strip().lower()
    if named and not how and named.lower() in ("up", "down", "left", "right", "top", "bottom"):
        how = named.lower()
        named = None
    target = await locate(context, named, "point") if named else None
    context.progress.act()
    if target and not how:
        await point_on(context, target)
        return Done("in view")
    way = -1 if re.search(r"up|top|left|start|^-", how) else 1
    pixels = _FAR if re.search(r"top|bottom|end|start", how) else int(next(iter(re.findall(r"\d{1,7}", how)), 0))
    document = target.document if target else await context.tab.top()
    sideways = bool(re.search("left|right", how))
    pane: replies.Scrolled = await document.call(
        "scrollPane", target and target.id, sideways, 0 if pixels else way, way * pixels
    )
    # A pane that the browser scrolls has moved already. One that a script moves has yet to be told how far.
    turn = way * (min(pixels or _FAR, pane["screen"]) if pane["scripted"] else 1)
    turns = min(-(-pixels // pane["screen"]) or 1, _MOST_TURNS) if pane["scripted"] else 1
    answered = await _turn_wheel(context, document, pane["point"], (turn, 0) if sideways else (0, turn), turns)
    if pane["moved"]:
        return Done(f"now {pane['percent']}% along")
    return Done() if answered and pane["scripted"] else Done("nothing moved: it is at that end already")


async def _turn_wheel(
    context: StepContext, document: FrameDocument, point: replies.Point | None, by: tuple[int, int], turns: int
) -> bool:
    """True if the page answered. It stops once the page no longer does."""
    inner = document
    while point and inner.owner:
        inner, frame = inner.owner
        point = (await inner.call("throughFrame", frame, point, True)).get("point")
    if not point:
        return False
    await move(context, (point["x"], point["y"]))
    for done in range(turns):
        await document.call("beforeWheel")
        with gone_on_error():
            await context.tab.wait(context.tab.page.mouse.wheel(*by))
        if not await document.call("afterWheel"):
            return done > 0
    return True
