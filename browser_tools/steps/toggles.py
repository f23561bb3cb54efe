"""Boxes, switches and groups of radio buttons."""

import json
from dataclasses import replace
from itertools import takewhile

from gofer.browser_tools.host import BOX_CHARS
from gofer.browser_tools.page import field_replies, replies
from gofer.browser_tools.snapshot.notation import key_of
from gofer.browser_tools.steps import widgets
from gofer.browser_tools.steps.context import Done, StepContext
from gofer.browser_tools.steps.pointer import foreseen, press_on
from gofer.browser_tools.steps.targets import Patience, Target, next_finding
from gofer.browser_tools.tabs.settle import QUICK_MS, settling
from gofer.browser_tools.values import truth_of
from gofer.errors import GoferError


async def toggle(context: StepContext, target: Target, field: replies.FieldFacts, value: str) -> Done:
    if field["sides"]:
        return await choose_side(context, target, field["sides"], value)
    truth, chosen = truth_of(value), [target]
    group: field_replies.Members = {"exact": False, "chosen": [], "offered": []}
    if target.kind == "radio" or (target.kind == "checkbox" and (target.question or truth is None)):
        group = await target.call("members", value)
    # "Yes" may be the state of a box, or one answer to a question.
    asked = bool(target.question) or (target.kind == "radio" and value.strip().lower() not in ("true", "false"))
    if group["chosen"] and (truth is None or (asked and group["exact"])):
        truth, chosen = True, [Target(target.document, **each) for each in group["chosen"]]
    elif target.question and len(group["offered"]) > 1:
        answers = [name for name in group["offered"] if truth is not None and truth_of(name) is truth]
        if len(answers) != 1:
            raise widgets.unclear(
                context, replace(target, name=target.question), value, group["offered"], several=False
            )
        return await toggle(context, target, field, answers[0])
    elif truth is None:
        others = f", or one of {context.listed(group['offered'])}" if len(group["offered"]) > 1 else ""
        raise GoferError(f"{context.quote(target.name)} takes true or false{others}.")
    if chosen == [target] and target.kind != "radio" and target.name not in context.guard.boxes:
        context.guard.boxes = await _run_of_boxes(context, target, truth)
    changed = [each for each in chosen if await _set(context, each, truth)]
    if not changed:
        return Done("it was so already", still=True)
    return Done("ok" if chosen == [target] else f"chose {context.listed([each.name for each in chosen])}")


async def _run_of_boxes(context: StepContext, target: Target, truth: bool) -> list[str]:
    """Its name and those of the boxes that the next steps set alike, so that the judge can be asked of all at once."""
    names = [target.name]
    for step in takewhile(lambda each: each.do == "fill" and truth_of(each.value or "") is truth, context.rest):
        box = await foreseen(context, step.target, "fill") if step.target else None
        if not box or box.kind != target.kind or len(json.dumps([*names, box.name], ensure_ascii=False)) > BOX_CHARS:
            break
        names.append(box.name)
    return names


async def choose_side(context: StepContext, target: Target, sides: list[str], value: str) -> Done:
    """Of a switch between two answers. The second is "on", unless their words say otherwise."""
    on = 0 if truth_of(sides[0]) or truth_of(sides[1]) is False else 1
    named = [at == on for at, side in enumerate(sides) if key_of(side) == key_of(value)]
    if (truth := named[0] if named else truth_of(value)) is None:
        raise GoferError(f"{context.quote(target.name)} takes one of {context.listed(sides)}.")
    side = Target(target.document, **await target.call("sideOf", on if truth else 1 - on))
    changed = await _set(context, target, truth, side)
    return Done(f"now {context.quote(side.name)}" if changed else "it was so already", still=not changed)


async def _set(context: StepContext, target: Target, truth: bool, side: Target | None = None) -> bool:
    if (before := await target.call("checked", truth)) == truth:
        return False
    if target.kind == "radio" and not truth:
        raise GoferError(f"{context.quote(target.name)} is cleared only by choosing another of its group.")
    if target.disabled:
        raise GoferError(f"{context.quote(target.name)} is disabled.", "site")
    onward = next_finding(context)
    await press_on(context, side or target, then=[("checked", target.id), *[settling(QUICK_MS)] * len(onward), *onward])
    # A box that is partly ticked comes to one of the two only through the other.
    if before == "mixed" and not side and await target.call("checked") is (not truth):
        await press_on(context, target)
    patience = Patience(context, idle=0.5, busy=3)
    while await target.call("checked") not in (truth, None):
        if not await patience.more(target.document):
            raise GoferError(
                f"The page did not let {context.quote(target.name)} be {'set' if truth else 'cleared'}.", "site"
            )
    return True
