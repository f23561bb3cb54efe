"""`fill`: put a value into any kind of field, the way that kind takes it, and read it back."""

import re
from dataclasses import replace

from gofer.browser_tools.commits.action import Action
from gofer.browser_tools.page import replies
from gofer.browser_tools.page.constants import HIDDEN
from gofer.browser_tools.steps import widgets
from gofer.browser_tools.steps.context import Done, StepContext
from gofer.browser_tools.steps.keyboard import type_at_focus
from gofer.browser_tools.steps.pointer import covered, press_on, revealed
from gofer.browser_tools.steps.targets import Patience, Target, locate
from gofer.browser_tools.steps.values import as_hinted, date_in, for_input, holds, holds_secret, iso_date, truth_of
from gofer.browser_tools.tabs.document import gone_on_error
from gofer.browser_tools.tabs.settle import THOROUGH_MS, settle
from gofer.errors import GoferError

_SECRET = re.compile(r"\{\{\s*secret:")
_SPELLINGS = {
    "date": "YYYY-MM-DD",
    "time": "HH:MM",
    "datetime-local": "YYYY-MM-DDTHH:MM",
    "month": "YYYY-MM",
    "week": "YYYY-Www",
}
_KEY_BY_KEY = 120


async def fill(context: StepContext) -> Done:
    if context.step.value is None:
        raise GoferError('fill needs a value; "" empties a field.')
    value = context.step.value
    if not (context.step.target or "").strip():
        if _SECRET.search(value):
            raise GoferError("A secret needs a field as its target.")
        return await type_at_focus(context, value)
    target = await _field_of(context, context.needs(context.step.target, "a target"))
    field: replies.FieldFacts = target.field or await target.call("inspect")
    if field["cover"]:
        raise covered(context, target, target.document, field["cover"])
    if _SECRET.search(value) and not field["typable"]:
        raise GoferError(f"A secret can only be typed, and {context.quote(target.name)} is not typed into.")
    if target.kind in ("checkbox", "radio") or field["toggles"]:
        return await _toggle(context, target, field, value)

    if _SECRET.search(value) and not field["password"] and (field["search"] or field["addressed"]):
        raise GoferError(
            f"A secret does not go into {context.quote(target.name)}: a search or an address would show it."
        )
    action, shown = Action.of("fill", field["intent"]), HIDDEN if field["password"] else value
    if target.kind != "select":
        await context.admit(action.page, "type on", {target.name: shown})
    await context.guard.fill(context.tab, replace(action, flagged=context.step.commit), shown)
    context.progress.document = target.document
    if target.kind == "select" and field["native"]:
        return await choose(context, target, value)
    if target.kind == "slider" and not field["native"]:
        return Done(await widgets.slide(context, target, value))
    day = date_in(value) if not field["typable"] else iso_date(value) if field["dated"] else None
    if (
        day
        and target.kind not in (*_SPELLINGS, "select")
        and (outcome := await widgets.pick_date(context, target, day, needed=not field["typable"]))
    ):
        return Done(outcome)
    if field["typable"] or target.kind == "slider":
        return await _type(context, target, field, value)
    return Done(await widgets.pick(context, target, value, readonly=field["readonly"] and target.kind != "combobox"))


async def _field_of(context: StepContext, name: str) -> Target:
    target = await revealed(context, await locate(context, name, "fill"))
    patience = Patience(context)
    while target.kind == "frame":
        frame = await target.document.child(target.id)
        only: replies.Target | None = await frame.call("onlyField")
        if only:
            return Target(frame, **only)
        if not await patience.more():
            raise GoferError(f"{context.quote(name)} is a frame with no single field; name the field in it.")
    return target


async def choose(context: StepContext, target: Target, value: str) -> Done:
    """In a native list, whose options may be on their way."""
    patience = Patience(context)
    while True:
        context.progress.act()
        answer: replies.Selection = await target.call("chooseOptions", value, False)
        if "chosen" in answer:
            break
        context.progress.acted = False
        if answer.get("several") or not await patience.more(target.document):
            if "disabled" in answer:
                raise widgets.barred(context, target, answer["disabled"])
            raise widgets.unclear(context, target, value, answer["offered"], answer["several"])
    if not answer.get("kept", True):
        raise GoferError(f"The page took {context.quote(value)} out of {context.quote(target.name)} again.", "site")
    chosen = ", ".join(answer["chosen"])
    text = "ok" if chosen == value else f"now {context.quote(chosen)}"
    return Done(
        f"it was {context.quote(chosen)} already" if answer["already"] else text, still=not answer.get("stirred")
    )


async def _toggle(context: StepContext, target: Target, field: replies.FieldFacts, value: str) -> Done:
    truth, chosen = truth_of(value), [target]
    group: replies.Members = {"exact": False, "chosen": [], "offered": []}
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
        return await _toggle(context, target, field, answers[0])
    elif truth is None:
        others = f", or one of {context.listed(group['offered'])}" if len(group["offered"]) > 1 else ""
        raise GoferError(f"{context.quote(target.name)} takes true or false{others}.")
    changed = [each for each in chosen if await _set(context, each, truth)]
    if not changed:
        return Done("it was so already", still=True)
    return Done("ok" if chosen == [target] else f"chose {context.listed([each.name for each in chosen])}")


async def _set(context: StepContext, target: Target, truth: bool) -> bool:
    if await target.call("checked") == truth:
        return False
    if target.kind == "radio" and not truth:
        raise GoferError(f"{context.quote(target.name)} is cleared only by choosing another of its group.")
    if target.disabled:
        raise GoferError(f"{context.quote(target.name)} is disabled.", "site")
    await press_on(context, target)
    patience = Patience(context, idle=0.5, busy=3)
    while await target.call("checked") not in (truth, None):
        if not await patience.more(target.document):
            raise GoferError(
                f"The page did not let {context.quote(target.name)} be {'set' if truth else 'cleared'}.", "site"
            )
    return True


async def _type(context: StepContext, target: Target, field: replies.FieldFacts, value: str) -> Done:
    secret = bool(_SECRET.search(value))
    if secret and target.kind == "editor":
        raise GoferError("A secret goes into a plain field only, not into an editor.")
    if secret:
        text = await context.host.reveal(value, field["origin"])
    elif field["password"]:
        text = value
        await context.host.typed_password(value, field["origin"])
    else:
        day = iso_date(value) if target.kind not in _SPELLINGS else None
        text = (day and as_hinted(day, field["format"])) or for_input(target.kind, value)
    if target.kind not in ("textarea", "editor"):
        text = " ".join(text.splitlines())
    private = secret or field["password"]
    if private or text != value:
        await context.guard.amend(context.tab, HIDDEN if private else text, text if private else "")
    keyed = context.following is not None and context.following.do == "press"
    suggests = field["suggests"] and not private and bool(text)

    context.progress.act()
    if target.kind == "editor":
        held = await _type_in_editor(context, target, text)
    else:
        how = {"secret": secret, "boxes": field["boxes"], "leaving": not (keyed or suggests or field["search"])}
        if not (held := await target.call("typeInto", text, how)):
            raise _no_focus(context, target)
    if held.get("staying") and not keyed and not field["search"]:
        if (
            not private
            and (suggests or held["stirred"])
            and (outcome := await widgets.take_suggestion(context, target, text, suggests))
        ):
            return Done(outcome)
        held = await target.call("leave")
    day = None if private or target.kind != "text" or holds(text, held["value"]) else iso_date(value)
    if day and (outcome := await widgets.pick_date(context, target, day, needed=False)):
        return Done(outcome)
    if not holds(text, held["value"], held["beside"]) and not private and _may_be_masked(target, text):
        held = await _type_key_by_key(context, target, text, keyed)
    if secret and not holds_secret(text, held["value"], field["password"]):
        # A part of a secret is no longer recognised, so it must not stay there to be sent and shown.
        await target.call("typeInto", "", {"secret": True, "boxes": 0, "leaving": False})
    still = not held.get("stirred", True)
    if text and not held["value"] and not private and await _became_tag(context, target, text):
        return Done("added", still=still)
    return Done(_judged(context, target, text, held, private, field["password"]), still=still)


def _may_be_masked(target: Target, text: str) -> bool:
    return target.kind in ("text", "tel", "search", "combobox") and 0 < len(text) <= _KEY_BY_KEY


async def _type_in_editor(context: StepContext, target: Target, text: str) -> replies.FieldValue:
    """Editors keep a model of their own, which only real input events reach."""
    keyboard = context.tab.page.keyboard
    await _begin(context, target)
    with gone_on_error():
        await context.tab.wait(keyboard.insert_text(text) if text else keyboard.press("Delete"))
    await target.document.call("rest", 0)
    held: replies.FieldValue = await target.call("heldNow")
    return held


async def _type_key_by_key(context: StepContext, target: Target, text: str, keyed: bool) -> replies.FieldValue:
    """A mask may take only one character at a time."""
    keyboard = context.tab.page.keyboard
    await _begin(context, target)
    with gone_on_error():
        await context.tab.wait(keyboard.press("Backspace"))
        await target.document.call("rest", 20)
        for character in text:
            await context.tab.wait(keyboard.type(character))
    held: replies.FieldValue = await target.call("heldNow" if keyed else "leave")
    return held


async def _begin(context: StepContext, target: Target) -> None:
    if not await target.call("begin"):
        raise _no_focus(context, target)


def _no_focus(context: StepContext, target: Target) -> GoferError:
    return GoferError(f"Nothing was typed: the page keeps the focus away from {context.quote(target.name)}.", "site")


async def _became_tag(context: StepContext, target: Target, text: str) -> bool:
    """A field for several entries empties itself and shows each beside it."""
    await settle(context.tab, context.started, THOROUGH_MS // 4, target.document)
    shown: replies.ShownValue | None = await target.call("shownBy")
    return bool(shown and all(part.strip() in shown["around"] for part in text.split(",")) and not shown["troubled"])


def _judged(
    context: StepContext, target: Target, text: str, held: replies.FieldValue, private: bool, password: bool
) -> str:
    name, now = context.quote(target.name), context.quote(held["value"], 200)
    if private and (not holds_secret(text, held["value"], password) or held["problem"]):
        raise GoferError(f"{name} did not take the whole value, or refuses it.", "site")
    if private:
        return "ok"
    if not holds(text, held["value"], held["beside"]):
        if held["value"] and text.startswith(held["value"]):
            raise GoferError(f"{name} cut the value to {len(held['value'])} characters and holds {now}.", "site")
        spelling = f" It takes {_SPELLINGS[target.kind]}." if target.kind in _SPELLINGS else ""
        raise GoferError(f"{name} rejected the value and holds {now}.{spelling}", "site")
    if held["problem"]:
        raise GoferError(f"{name} holds {now} but refuses it: {context.quote(held['problem'], 300)}", "site")
    return "ok" if held["value"].split() == (context.step.value or "").split() else f"now {now}"
