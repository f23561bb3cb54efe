"""From a step's target to one control, in whichever frame. It waits for one to come, and never guesses."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from gofer.browser_tools.page import replies
from gofer.browser_tools.page.constants import WHOLE_NAME
from gofer.browser_tools.snapshot.read import asked, frames_to_enter, in_frame, read_tab
from gofer.browser_tools.snapshot.refs import ref_in
from gofer.browser_tools.steps.context import StepContext
from gofer.browser_tools.steps.used import used_control
from gofer.browser_tools.tabs.document import FrameDocument, Gone, Question
from gofer.browser_tools.tabs.settle import THOROUGH_MS, settle
from gofer.errors import GoferError

IDLE_S = 1.2
"""How long a page that shows no sign of work is watched for something to come."""
BUSY_S = 8.0

_LOADING_S = 20.0
_LISTED = 12


@dataclass(frozen=True)
class Target:
    document: FrameDocument
    id: int
    kind: str
    name: str
    rank: list[float] = field(default_factory=lambda: [0])
    disabled: bool = False
    address: str = ""
    around: str = ""
    """What tells it from others of its name."""
    twinned: bool = False
    opener: int | None = None
    """Set for an item of a closed menu."""
    question: str | None = None
    """Set if it was found by the text that introduces it."""
    field: replies.FieldFacts | None = None
    """Set if `inspect` came with the finding."""

    async def call(self, name: str, *arguments: object, then: Sequence[Question] = ()) -> Any:
        return await self.document.call(name, self.id, *arguments, then=then)


def next_finding(context: StepContext) -> list[Question]:
    """What the next step will first ask of the page, if it fills a field by its name."""
    step, document = context.following, context.progress.document
    name = (step.target or "").strip() if step and step.do == "fill" else ""
    is_plain = name and ref_in(name) is None and " in " not in name and not (document and document.owner)
    return [("find", _bare(name), "fill")] if is_plain else []


def _bare(target: str) -> str:
    return target[1:-1] if target[0] + target[-1] in ("[]", '""') and len(target) > 2 else target


async def locate(context: StepContext, target: str, verb: str) -> Target:
    """`verb` decides which controls are preferred; "point" is for the verbs that only need a place."""
    found = await _located(context, target, verb)
    if verb == context.step.do and verb in ("click", "fill") and not context.progress.control:
        if not (found.field or found.opener or found.kind in ("frame", "shape", "link", "button", "item", "words")):
            found = replace(found, field=await found.call("inspect"))
        await _note_control(context, found)
    return found


async def _note_control(context: StepContext, target: Target) -> None:
    if target.kind in ("frame", "shape") or target.opener:
        return
    intent: replies.Intent | None
    if target.field:
        intent, options = target.field["intent"], target.field["options"]
    else:
        then = [("untouchedFields", target.id)] * (target.kind == "button")
        intent, options = await target.call("intentOfControl", then=then), []
    if intent:
        untouched = await target.call("untouchedFields") if target.kind == "button" and intent["fields"] else []
        context.progress.control = used_control(target.kind, target.name, intent, options, untouched, context.host.mask)


async def _located(context: StepContext, target: str, verb: str) -> Target:
    if (number := ref_in(target)) is not None:
        return await _by_ref(context, target, number, verb)
    name, patience, settled = _bare(target), Patience(context, loading=_LOADING_S), False
    while True:
        found, count = await search(context, "find", name, verb, thorough=settled)
        sure = count == 1 and not (found[0].disabled and verb != "point")
        if sure and (settled or found[0].rank[0] <= WHOLE_NAME):
            return found[0]
        if not settled:
            # A loose fit or a twin may be what is left of the last page, with the right one about to come.
            await settle(context.tab, context.guard.acted_at, THOROUGH_MS if found else 0)
            settled = True
        elif count > 1:
            if verb == "fill" and count == len(found) and (only := await _only_taker(found, context.step.value)):
                return only
            raise GoferError(
                f"{count} controls fit {context.quote(name)}; use the ref of one:{_list(context, found, count)}"
            )
        elif not await patience.more():
            raise _disabled(context, found[0]) if found else await _missing(context, name, verb)


async def _only_taker(found: list[Target], value: str | None) -> Target | None:
    """Of fields with like names, a list that lacks the value is not the one that is meant."""
    takers = [
        each
        for each in found
        if each.kind != "select" or "chosen" in await each.call("chooseOptions", value or "", True)
    ]
    return takers[0] if value and len(takers) == 1 and takers[0].kind in ("text", "textarea", "editor") else None


class Patience:
    """Goes on for a moment while the page is idle, and for longer while it is at work."""

    def __init__(self, context: StepContext, idle: float = IDLE_S, busy: float = BUSY_S, loading: float = 0) -> None:
        """`loading` is how long it goes on while the page shows a spinner, the only sign of a worker's work."""
        self._context, self._idle = context, idle
        self._active = context.activity.clock()  # It stands still while the judge or the user is asked.
        self._end, self._loading_end = self._active + busy, self._active + loading

    async def more(self, document: FrameDocument | None = None) -> bool:
        context, now = self._context, self._context.activity.clock()
        if now > min(self._end, self._active + self._idle):
            if now >= self._loading_end or not (await read_tab(context.tab)).loading:
                return False
            self._active, self._end = now, self._loading_end
        try:
            change: replies.Change = await (document or await context.tab.top()).call("change", 150)
        except Gone:
            context.tab.check()
            if document:
                raise
            change = {"expecting": True}
        if (
            change["expecting"]
            or context.tab.navigating
            or any(each.open for each in context.activity.requests.since(context.guard.acted_at))
        ):
            self._active = context.activity.clock()
        return True


async def answers(
    context: StepContext, name: str, *arguments: object, thorough: bool = True, then: Sequence[Question] = ()
) -> list[tuple[FrameDocument, Any]]:
    """The answer of each visible frame to one question. `then` is as for `FrameDocument.call`."""

    async def ask(document: FrameDocument, depth: int) -> list[tuple[FrameDocument, Any]]:
        answer: replies.FrameState = await asked(
            document, name, *arguments, thorough=thorough, then=() if depth else then
        )
        context.activity.add_notices(answer["news"])
        frames = frames_to_enter(answer["frames"], depth)
        inner = await asyncio.gather(*(ask_frame(document, each, depth) for each in frames))
        return [(document, answer), *(each for found in inner for each in found)]

    async def ask_frame(document: FrameDocument, number: int, depth: int) -> list[tuple[FrameDocument, Any]]:
        async with in_frame(document, number):
            return await ask(await document.child(number), depth + 1)
        return []

    found = await ask(await context.tab.top(), 0)
    context.tab.check()
    return found


async def search(
    context: StepContext, name: str, *arguments: object, thorough: bool = True
) -> tuple[list[Target], int]:
    """The best fits in all frames, and how many there are."""
    frames: list[tuple[FrameDocument, replies.Found]] = await answers(context, name, *arguments, thorough=thorough)
    ranked = [
        ([Target(document, **each) for each in answer["found"]], answer.get("count", len(answer["found"])))
        for document, answer in frames
        if answer["found"]
    ]
    best = [(found, count) for found, count in ranked if found[0].rank == min(each[0].rank for each, _ in ranked)]
    targets = [target for found, _ in best for target in found]
    if targets and targets[0].address and all(target.address == targets[0].address for target in targets):
        return targets[:1], 1
    return targets, sum(count for _, count in best)


async def _by_ref(context: StepContext, ref: str, number: int, verb: str) -> Target:
    document, control = context.refs.control(number) or (None, 0)
    stale = GoferError(f"@{number} is not on the page any more; use a ref from the page as it is now, or a name.")
    if not document or not document.alive or document.tab is not context.tab:
        raise stale
    patience = Patience(context)
    while True:
        try:
            answer: replies.Found = await document.call("findAgain", control, verb)
        except Gone:
            raise stale from None
        context.activity.add_notices(answer["news"])
        if not answer["found"]:
            raise stale
        target = Target(document, **answer["found"][0])
        around = " ".join(context.host.mask(target.around).split()[:6])
        context.progress.names[ref] = (f"{target.name} in {around}" if target.twinned else target.name) or ref
        if not target.disabled or verb == "point":
            return target
        if not await patience.more():
            raise _disabled(context, target)


def _disabled(context: StepContext, target: Target) -> GoferError:
    return GoferError(f"{context.quote(target.name)} is disabled; the page wants something else done first.", "site")


async def _missing(context: StepContext, name: str, verb: str) -> GoferError:
    if context.tab.page.url.startswith("chrome-error:"):
        return context.session.failures.of(context.tab.asked_for) or GoferError("The page did not load.", "site")
    found: list[tuple[FrameDocument, replies.Found]] = await answers(context, "alternatives", name, verb)
    others = sorted(
        (Target(document, **each) for document, answer in found for each in answer["found"]), key=lambda each: each.rank
    )
    what = {"fill": "No field", "upload": "No file field or button"}.get(verb, "No control or text")
    hint = f" To use a ref, write @{name}." if name.isdigit() else ""
    nearest = f" The nearest: {', '.join(mention(context, each) for each in others[:8])}" if others else ""
    return GoferError(f"{what} on the page is called {context.quote(name)}.{hint}{nearest}")


def mention(context: StepContext, target: Target) -> str:
    kind = "text" if target.kind == "words" else target.kind
    return f"[{context.refs.of(target.document, target.id)} {kind} {context.quote(target.name, 80)}]"


def _list(context: StepContext, found: list[Target], count: int) -> str:
    lines = [
        f"\n  {mention(context, each)}" + (f" in {context.quote(each.around, 100)}" * bool(each.around))
        for each in found[:_LISTED]
    ]
    return "".join(lines) + f"\n  and {count - len(lines)} more: narrow it as NAME in NEARBY TEXT" * (
        count > len(lines)
    )


def several(context: StepContext, found: list[Target], what: str) -> GoferError:
    return GoferError(f"The page has {len(found)} {what}; give one as the target:{_list(context, found, len(found))}")
