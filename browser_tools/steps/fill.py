"""`fill`: put a value into any kind of field, the way that kind takes it, and read it back."""

import re
from dataclasses import replace
from typing import Any

from gofer.browser_tools.commits.guard import Intent
from gofer.browser_tools.steps import widgets
from gofer.browser_tools.steps.context import StepContext
from gofer.browser_tools.steps.keyboard import type_at_focus
from gofer.browser_tools.steps.pointer import covered, press_on, revealed
from gofer.browser_tools.steps.targets import Patience, Target, locate
from gofer.browser_tools.steps.values import as_hinted, date_in, for_input, holds, holds_secret, iso_date, truth_of
from gofer.browser_tools.tabs.document import gone_on_error
from gofer.browser_tools.tabs.settle import THOROUGH_MS, settle
from gofer.errors import GoferError

FieldFacts = dict[str, Any]
"""As `inspect` in page/fields.js gives it."""

_SECRET = re.compile(r"\{\{\s*secret:")
_SPELLINGS = {
    "date": "YYYY-MM-DD",
    "time": "HH:MM",
    "datetime-local": "YYYY-MM-DDTHH:MM",
    "month": "YYYY-MM",
    "week": "YYYY-Www",
}
_KEY_BY_KEY = 120


async def fill(work: StepContext) -> str:
    if work.step.value is None:
        raise GoferError('fill needs a value; "" empties a field.')
    value = work.step.value
    if not (work.step.target or "").strip():
        if _SECRET.search(value):
            raise GoferError("A secret needs a field as its target.")
        return await type_at_focus(work, value)
    target = await _field_of(work, work.needs(work.step.target, "a target"))
    field: FieldFacts = target.field or await target.call("inspect")
    if field["cover"]:
        raise covered(work, target, target.document, field["cover"])
    if _SECRET.search(value) and not field["typable"]:
        raise GoferError(f"A secret can only be typed, and {work.quote(target.name)} is not typed into.")
    if target.kind in ("checkbox", "radio") or field["toggles"]:
        return await _toggle(work, target, field, value)

    intent = Intent(**field["intent"])
    shown = "••••••" if field["password"] else value
    fields = [*(pair for pair in intent.fields if pair[0] != target.name), (target.name, shown)]
    await work.commits.clear(
        work, replace(intent, fields=fields, typed=[*intent.typed, value], labels=()), "fill", None
    )
    work.acted_in = target.document
    if target.kind == "select" and field["native"]:
        return await choose(work, target, value)
    if target.kind == "slider" and not field["native"]:
        return await widgets.slide(work, target, value)
    day = date_in(value) if not field["typable"] else iso_date(value) if field["dated"] else None
    if (
        day
        and target.kind not in (*_SPELLINGS, "select")
        and (outcome := await widgets.pick_date(work, target, day, needed=not field["typable"]))
    ):
        return outcome
    if field["typable"] or target.kind == "slider":
        return await _type(work, target, field, value)
    return await widgets.pick(work, target, value, readonly=field["readonly"] and target.kind != "combobox")


async def _field_of(work: StepContext, name: str) -> Target:
    target = await revealed(work, await locate(work, name, "fill"))
    patience = Patience(work)
    while target.kind == "frame":
        frame = await target.document.child(target.id)
        if only := await frame.call("onlyField"):
            return Target(frame, **only)
        if not await patience.more():
            raise GoferError(f"{work.quote(name)} is a frame with no single field; name the field in it.")
    return target


async def choose(work: StepContext, target: Target, value: str) -> str:
    """In a native list, whose options may be on their way."""
    patience = Patience(work)
    while True:
        work.done = "ok"
        answer = await target.call("chooseOptions", value, False)
        if "chosen" in answer:
            break
        work.done = None
        if answer.get("several") or not await patience.more(target.document):
            if "disabled" in answer:
                raise widgets.barred(work, target, answer["disabled"])
            raise widgets.unclear(work, target, value, answer["offered"], answer["several"])
    if not answer.get("kept", True):
        raise GoferError(f"The page took {work.quote(value)} out of {work.quote(target.name)} again.", "site")
    work.still = not answer.get("stirred")
    chosen = ", ".join(answer["chosen"])
    return (
        f"it was {work.quote(chosen)} already"
        if answer["already"]
        else "ok"
        if chosen == value
        else f"now {work.quote(chosen)}"
    )


async def _toggle(work: StepContext, target: Target, field: FieldFacts, value: str) -> str:
    truth, chosen = truth_of(value), [target]
    group: dict[str, Any] = {"chosen": [], "offered": []}
    if target.kind == "radio" or (target.kind == "checkbox" and (target.question or truth is None)):
        group = await target.call("members", value)
    # "Yes" may be the state of a box, or one answer to a question.
    asked = bool(target.question) or (target.kind == "radio" and value.strip().lower() not in ("true", "false"))
    if group["chosen"] and (truth is None or (asked and group["exact"])):
        truth, chosen = True, [Target(target.document, **each) for each in group["chosen"]]
    elif target.question and len(group["offered"]) > 1:
        answers = [name for name in group["offered"] if truth is not None and truth_of(name) is truth]
        if len(answers) != 1:
            raise widgets.unclear(work, replace(target, name=target.question), value, group["offered"], several=False)
        return await _toggle(work, target, field, answers[0])
    elif truth is None:
        others = f", or one of {work.listed(group['offered'])}" if len(group["offered"]) > 1 else ""
        raise GoferError(f"{work.quote(target.name)} takes true or false{others}.")
    changed = [each for each in chosen if await _set(work, each, truth)]
    if not changed:
        work.still = True
        return "it was so already"
    return "ok" if chosen == [target] else f"chose {work.listed([each.name for each in chosen])}"


async def _set(work: StepContext, target: Target, truth: bool) -> bool:
    if await target.call("checked") == truth:
        return False
    if target.kind == "radio" and not truth:
        raise GoferError(f"{work.quote(target.name)} is cleared only by choosing another of its group.")
    if target.disabled:
        raise GoferError(f"{work.quote(target.name)} is disabled.", "site")
    await press_on(work, target)
    work.changes = None
    patience = Patience(work, idle=0.5, busy=3)
    while await target.call("checked") not in (truth, None):
        if not await patience.more(target.document):
            raise GoferError(
                f"The page did not let {work.quote(target.name)} be {'set' if truth else 'cleared'}.", "site"
            )
    return True


async def _type(work: StepContext, target: Target, field: FieldFacts, value: str) -> str:
    secret = bool(_SECRET.search(value))
    if secret and target.kind == "editor":
        raise GoferError("A secret goes into a plain field only, not into an editor.")
    if secret:
        text = await work.host.reveal(value, field["origin"])
    elif field["password"]:
        text = value
        await work.host.typed_password(value, field["origin"])
    else:
        day = iso_date(value) if target.kind not in _SPELLINGS else None
        text = (day and as_hinted(day, field["format"])) or for_input(target.kind, value)
    if target.kind not in ("textarea", "editor"):
        text = " ".join(text.splitlines())
    private = secret or field["password"]
    keyed = work.following is not None and work.following.do == "press"
    suggests = field["suggests"] and not private and bool(text)

    work.done = "ok"
    if target.kind == "editor":
        held = await _type_in_editor(work, target, text)
    else:
        how = {"secret": secret, "boxes": field["boxes"], "leaving": not (keyed or suggests or field["search"])}
        if not (held := await target.call("typeInto", text, how)):
            raise _deaf(work, target)
    if held.get("staying") and not keyed and not field["search"]:
        if (
            not private
            and (suggests or held["stirred"])
            and (outcome := await widgets.take_suggestion(work, target, text, suggests))
        ):
            return outcome
        held = await target.call("leave")
    day = None if private or target.kind != "text" or holds(text, held["value"]) else iso_date(value)
    if day and (outcome := await widgets.pick_date(work, target, day, needed=False)):
        return outcome
    if not holds(text, held["value"], held["beside"]) and not private and _may_be_masked(target, text):
        held = await _type_key_by_key(work, target, text, keyed)
    work.still = not held.get("stirred", True)
    if text and not held["value"] and not private and await _became_tag(work, target, text):
        return "added"
    return _judged(work, target, text, held, private, field["password"])


def _may_be_masked(target: Target, text: str) -> bool:
    return target.kind in ("text", "tel", "search", "combobox") and 0 < len(text) <= _KEY_BY_KEY


async def _type_in_editor(work: StepContext, target: Target, text: str) -> dict[str, Any]:
    """Editors keep a model of their own, which only real input events reach."""
    keyboard = work.tab.page.keyboard
    await _begin(work, target)
    with gone_on_error():
        await work.tab.wait(keyboard.insert_text(text) if text else keyboard.press("Delete"))
    await target.document.call("rest", 0)
    return dict(await target.call("heldNow"))


async def _type_key_by_key(work: StepContext, target: Target, text: str, keyed: bool) -> dict[str, Any]:
    """A mask may take only one character at a time."""
    keyboard = work.tab.page.keyboard
    await _begin(work, target)
    with gone_on_error():
        await work.tab.wait(keyboard.press("Backspace"))
        await target.document.call("rest", 20)
        for character in text:
            await work.tab.wait(keyboard.type(character))
    return dict(await target.call("heldNow" if keyed else "leave"))


async def _begin(work: StepContext, target: Target) -> None:
    if not await target.call("begin"):
        raise _deaf(work, target)


def _deaf(work: StepContext, target: Target) -> GoferError:
    return GoferError(f"Nothing was typed: the page keeps the focus away from {work.quote(target.name)}.", "site")


async def _became_tag(work: StepContext, target: Target, text: str) -> bool:
    """A field for several entries empties itself and shows each beside it."""
    await settle(work.tab, work.tabs.traffic, work.started, THOROUGH_MS // 4, target.document)
    shown = await target.call("shownBy")
    return bool(shown) and all(part.strip() in shown["around"] for part in text.split(",")) and not shown["troubled"]


def _judged(work: StepContext, target: Target, text: str, held: dict[str, Any], private: bool, password: bool) -> str:
    name, now = work.quote(target.name), work.quote(held["value"], 200)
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
        raise GoferError(f"{name} holds {now} but refuses it: {work.quote(held['problem'], 300)}", "site")
    return "ok" if held["value"].split() == (work.step.value or "").split() else f"now {now}"
