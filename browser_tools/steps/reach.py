"""Bringing a step's target onto the page, when it is in a row that a list has not drawn."""

import contextlib
from collections.abc import Awaitable, Callable, Sequence

from gofer.browser_tools.page.list_replies import RowSearch
from gofer.browser_tools.snapshot.refs import ref_in
from gofer.browser_tools.steps.context import Done, StepContext
from gofer.browser_tools.steps.sweep import LIST_S, Sweep
from gofer.browser_tools.steps.targets import answers
from gofer.browser_tools.tabs.document import FrameDocument, Gone, Question
from gofer.browser_tools.tabs.settle import THOROUGH_MS, settle
from gofer.errors import GoferError

Run = Callable[[StepContext], Awaitable[Done]]

_GUESS_S = 10.0
"""For a name that nothing ties to the list. It is as likely a wrong guess at a button."""


def reaching(run: Run, verb: str) -> Run:
    """`run`, for a target in any row of a list. `verb` is as for `locate`."""

    async def reached(context: StepContext) -> Done:
        target = (context.step.target or "").strip().removeprefix("[").removesuffix("]")
        if (number := ref_in(target)) is not None:
            await _steady(context, number)
        if not target or number is not None or (verb in ("fill", "press") and " in " not in target):
            return await run(context)
        searched = await _search_first(context, target, verb)
        try:
            return await run(context)
        except GoferError as error:
            if context.progress.acted or context.guard.sending:
                raise
            document, place = await _place_of(context, target, verb)
            if place["fit"] != "none" or not place["key"]:
                raise
            if searched is None:
                searched = await _search(context, document, place, target, verb)
            if searched:
                raise GoferError(f"{error}\n  {searched}", error.cause) from None
        return await run(context)

    return reached


async def _steady(context: StepContext, ref: int) -> None:
    document, control = context.refs.control(ref) or (None, 0)
    if document and document.alive and document.tab is context.tab:
        with contextlib.suppress(Gone):
            await document.call("steadyRow", control)


async def _place_of(
    context: StepContext, target: str, verb: str, then: Sequence[Question] = ()
) -> tuple[FrameDocument, RowSearch]:
    found: list[tuple[FrameDocument, RowSearch]] = await answers(
        context, "searchRows", target, verb, "", thorough=False, then=then
    )
    order = ["whole", "outside", "loose", "none"]
    return min(found, key=lambda each: (order.index(each[1]["fit"]), not each[1]["expected"], not each[1]["key"]))


async def _search_first(context: StepContext, target: str, verb: str) -> str | None:
    """Where the target plainly speaks of a row, the list is searched at once. None if it was not."""
    document, place = await _place_of(context, target, verb, then=[("find", target, verb)] * (" in " not in target))
    if place["fit"] == "none" and " in " in target:
        await settle(context.tab, context.guard.acted_at, 0 if place["expected"] else THOROUGH_MS)
        document, place = await _place_of(context, target, verb)
    if place["fit"] == "loose" and place["ways"] and place["ways"]["hollow"]:
        # "Ann" must not take the row of "Ann Marie" just because her own is not drawn.
        sweep = Sweep(context, document, place["key"], _GUESS_S)
        if not await _comes_to(sweep, target, verb, ("whole",), paging=False):
            await sweep.go_back()
            await _place_of(context, target, verb)
    return await _search(context, document, place, target, verb) if place["expected"] else None


async def _search(context: StepContext, document: FrameDocument, place: RowSearch, target: str, verb: str) -> str:
    """Leaves the row in view and returns "", or says how far the list was searched in vain."""
    sweep = Sweep(context, document, place["key"], LIST_S if place["expected"] else _GUESS_S)
    hollow = bool(place["ways"] and place["ways"]["hollow"])
    # One word of a row on another page is too little to go by.
    loosely = place["expected"] or hollow or len(target.split()) > 1
    if await _comes_to(sweep, target, verb, ("whole", "loose") if loosely else ("whole",), paging=True):
        return ""
    pages = sweep.pages
    await sweep.go_back()
    # Another list may have come meanwhile, or the page that was still loading.
    if (await _place_of(context, target, verb))[1]["fit"] != "none":
        return ""
    if sweep.cut_short:
        return f"Only part of the list was searched for it, since {sweep.cut_short}."
    return f"The whole list was searched for it{' on every page' if pages > 1 else ''}."


async def _comes_to(sweep: Sweep, target: str, verb: str, fits: tuple[str, ...], paging: bool) -> bool:
    """From here on, since steps mostly go down a list; then from its start, if it did not stand there."""
    for _ in range(2):
        began = None
        async with contextlib.aclosing(sweep.onward("searchRows", target, verb, paging=paging)) as stops:
            async for place in stops:
                if place["fit"] in fits:
                    return True
                began = began or place["ways"]
        if sweep.cut_short or not began or not ((began["scrolled"] and began["hollow"]) or began.get("back")):
            break
        await sweep.rewind(paging)
    return False
