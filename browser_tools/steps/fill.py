"""`fill`: put a value into any kind of field, the way that kind takes it, and read it back."""

import contextlib
import re
from dataclasses import replace
from datetime import date

from gofer.browser_tools.commits.action import Action
from gofer.browser_tools.page import field_replies, replies
from gofer.browser_tools.page.constants import HIDDEN
from gofer.browser_tools.steps import cells, dates, widgets
from gofer.browser_tools.steps.context import Done, StepContext
from gofer.browser_tools.steps.editors import begin, no_focus, type_in_editor
from gofer.browser_tools.steps.keyboard import type_at_focus
from gofer.browser_tools.steps.moments import Moment, moments_in, shows, spelled
from gofer.browser_tools.steps.placeholders import PLACEHOLDER, resolved
from gofer.browser_tools.steps.pointer import covered, revealed
from gofer.browser_tools.steps.targets import Patience, Target, locate, next_finding
from gofer.browser_tools.steps.toggles import toggle
from gofer.browser_tools.tabs.document import Gone, gone_on_error
from gofer.browser_tools.tabs.settle import QUICK_MS, THOROUGH_MS, settle, settling
from gofer.browser_tools.tabs.tab import Interrupted
from gofer.browser_tools.values import for_input, holds, holds_secret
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
_ONE_LINE = ("text", "tel", "search", "combobox")


async def fill(context: StepContext) -> Done:
    if context.step.value is None:
        raise GoferError('fill needs a value; "" empties a field.')
    value = context.step.value
    if not (context.step.target or "").strip():
        if PLACEHOLDER.search(value):
            raise GoferError("A secret needs a field as its target.")
        return await type_at_focus(context, value)
    target = await _field_of(context, context.needs(context.step.target, "a target"))
    field: replies.FieldFacts = target.field or await target.call("inspect")
    if field["cover"]:
        raise covered(context, target, target.document, field["cover"])
    if field["plain"] and not field["toggles"]:
        done = await _fill_text(context, target, field, value)
    else:
        done = await _fill_field(context, target, field, value)
    if not (context.following and context.following.do in ("fill", "press")):
        done = await _check_kept(context, target, done)
    return done


async def _check_kept(context: StepContext, target: Target, done: Done) -> Done:
    """Once after a run of fills, so that the page's timers and requests are waited for only once."""
    with contextlib.suppress(Gone, Interrupted):
        if context.tab.navigating or context.guard.sending:
            return done
        busy = context.activity.requests.pending(context.started)
        kept: field_replies.Kept = {"waiting": True}
        if not busy:
            kept = await target.document.call("sprungBack", False, then=[] if done.still else [settling(QUICK_MS)])
        if kept["waiting"]:
            await settle(context.tab, context.started, THOROUGH_MS, target.document)
            kept = await target.document.call("sprungBack", True)
        if (old := kept.get("field")) and not context.guard.sending:
            words = f"put {context.quote(old['name'])} back to {context.quote(old['value'])}"
            # A list of commands goes back to its blank once it has run one.
            if old["blank"] and target.kind == "select" and old["name"] == target.name:
                return Done(f"chosen; then the page {words}")
            raise GoferError(f"The page {words}.", "site")
    return done


async def _fill_text(context: StepContext, target: Target, field: replies.FieldFacts, value: str) -> Done:
    """What is no field may stand for its row's box, turn into a field, or open a list."""
    cell: field_replies.Cell = await target.call("beforeEditing")
    if cell["box"] and value.strip().lower() in ("true", "false"):
        box = Target(target.document, **cell["box"])
        return await toggle(context, box, await box.call("inspect"), value)
    await target.call("beforeOpening")
    if not (editor := await cells.opened(context, target)):
        cells.as_list(context, target, field)
        return await _fill_field(context, target, field, value, opened=True)
    facts: replies.FieldFacts = await editor.call("inspect")
    editor = cells.named_after(context, target, editor, facts)
    # Enter ends the edit of a value. In a box that opened empty, it may well send a message.
    entering = (
        facts["typable"] and editor.kind not in ("textarea", "editor") and bool(cell["gridded"] or facts["value"])
    )
    done = await _fill_field(context, editor, facts, value, opened=True, staying=entering)
    if context.following and context.following.do == "press":
        return done
    return await cells.ended(context, editor, facts, done, entering, private=bool(PLACEHOLDER.search(value)))


async def _fill_field(
    context: StepContext,
    target: Target,
    field: replies.FieldFacts,
    value: str,
    opened: bool = False,
    staying: bool = False,
) -> Done:
    """With `opened`, the target has been clicked already. With `staying`, it keeps the focus."""
    value, field = await resolved(context, target, field, value)
    if _SECRET.search(value) and not field["typable"]:
        raise GoferError(f"A secret can only be typed, and {context.quote(target.name)} is not typed into.")
    if target.kind in ("checkbox", "radio") or field["toggles"]:
        return await toggle(context, target, field, value)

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
    if field["segmented"]:
        return Done(await dates.type_segments(context, target, value))
    typed = field["typable"] or target.kind == "slider"
    moments = moments_in(value, written=not typed) if target.kind not in (*_SPELLINGS, "select", "slider") else []
    timed = any(each.at for each in moments)
    by_calendar = moments and (not typed or (not timed and (field["dated"] or field["partner"] or len(moments) > 1)))
    if not opened and (by_calendar or not typed):
        await target.call("beforeOpening")
    if by_calendar and (outcome := await dates.pick_dates(context, target, field, moments, needed=not typed)):
        return Done(outcome)
    if typed:
        return await _type(context, target, field, value, staying)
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
        answer: field_replies.Selection = await target.call("chooseOptions", value, False, then=next_finding(context))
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


async def _type(context: StepContext, target: Target, field: replies.FieldFacts, value: str, staying: bool) -> Done:
    secret = bool(_SECRET.search(value))
    moments = moments_in(value) if target.kind in _ONE_LINE and not field["password"] else []
    moment = moments[0] if len(moments) == 1 else None
    if secret and target.kind == "editor":
        raise GoferError("A secret goes into a plain field only, not into an editor.")
    if secret:
        text = await context.host.reveal(value, field["origin"])
    elif field["password"]:
        text = value
        await context.host.typed_password(value, field["origin"])
    else:
        hinted = moment and spelled(moment, f"{field['format']} {field['value']}", date.today())  # noqa: DTZ011
        text = hinted or (
            str(moment) if moment and (field["dated"] or field["suggests"]) else for_input(target.kind, value)
        )
    if target.kind not in ("textarea", "editor"):
        text = " ".join(text.splitlines())
    private = secret or field["password"]
    if private or text != value:
        await context.guard.amend(context.tab, HIDDEN if private else text, text if private else "")
    keyed = context.following is not None and context.following.do == "press"
    keyed = keyed or (staying and not field["suggests"])
    suggests = field["suggests"] and not private and bool(text)

    context.progress.act()
    if target.kind == "editor":
        held = await type_in_editor(context, target, text, field["code"])
    else:
        how = {"secret": secret, "boxes": field["boxes"], "leaving": not (keyed or suggests or field["search"])}
        then = next_finding(context) if how["leaving"] else []
        if not (held := await target.call("typeInto", text, how | {"wary": moment is not None}, then=then)):
            raise no_focus(context, target)
    if moment and not keyed and (outcome := await _settle_date(context, target, field, moment, held)):
        return Done(outcome)
    if held.get("staying") and not keyed and not field["search"]:
        if (
            not private
            and (suggests or held["stirred"])
            and (outcome := await widgets.take_suggestion(context, target, text, suggests))
        ):
            return Done(outcome)
        held = await target.call("leave")
    elif (
        not (private or keyed or field["search"])
        and target.kind == "text"
        and _looks_up(context)
        and (outcome := await widgets.take_suggestion(context, target, text, expected=False))
    ):
        return Done(outcome)
    took = private or holds(text, held["value"], held["beside"])
    if not took and text and target.kind == "combobox" and not await _became_tag(context, target, text):
        # It takes nothing but its options.
        await target.call("beforeOpening")
        return Done(await widgets.pick(context, target, value, readonly=False, tried=True))
    if not holds(text, held["value"], held["beside"]) and not private and _may_be_masked(target, text):
        held = await _type_key_by_key(context, target, text, keyed)
    if secret and not holds_secret(text, held["value"], field["password"]):
        # A part of a secret is no longer recognised, so it must not stay there to be sent and shown.
        await target.call("typeInto", "", {"secret": True, "boxes": 0, "leaving": False})
    still = not held.get("stirred", True)
    if text and not held["value"] and not private and await _became_tag(context, target, text):
        return Done("added", still=still)
    outcome = _judged(context, target, text, held, private, field["password"])
    unchosen = outcome == "ok" and target.kind == "combobox" and suggests and not keyed and not field["search"]
    return Done("typed; none of its suggestions fits" if unchosen else outcome, still=still)


def _looks_up(context: StepContext) -> bool:
    """Whether typing has set off a request that may bring suggestions."""
    return any(each.request.method == "GET" for each in context.activity.requests.since(context.guard.acted_at))


async def _settle_date(
    context: StepContext, target: Target, field: replies.FieldFacts, moment: Moment, held: field_replies.FieldValue
) -> str | None:
    """After typing a date. None if the field has no calendar and takes it as any text."""

    async def left() -> str:
        await dates.confirm(context, target)
        return str((await target.call("leave"))["value"])

    now = held["value"]
    if held.get("staying"):
        await settle(context.tab, context.started, THOROUGH_MS // 4, target.document)
        if not (await target.call("pickerOf"))["open"] and shows(now, moment):
            return None
        now = await left()
    elif shows(now, moment):
        return None
    if not shows(now, moment):
        # How the calendar spells the day shows how to type it.
        if not (picked := await dates.pick_dates(context, target, field, [Moment(moment.day)], needed=False)):
            return None
        if not moment.at:
            return picked
        text = spelled(moment, (await target.call("heldNow"))["value"], moment.day) or str(moment)
        await target.call("typeInto", text, {"secret": False, "boxes": 0, "leaving": False})
        await settle(context.tab, context.started, THOROUGH_MS // 4, target.document)
        if not shows(now := await left(), moment):
            if picked := await dates.pick_dates(context, target, field, [moment], needed=False):
                return picked
            raise GoferError(
                f"{context.quote(target.name)} took the day but not the time, and holds {context.quote(now)}.", "site"
            )
    return "ok" if now == str(moment) else f"now {context.quote(now)}"


def _may_be_masked(target: Target, text: str) -> bool:
    return target.kind in _ONE_LINE and 0 < len(text) <= _KEY_BY_KEY


async def _type_key_by_key(context: StepContext, target: Target, text: str, keyed: bool) -> field_replies.FieldValue:
    """A mask may take only one character at a time."""
    keyboard = context.tab.page.keyboard
    await begin(context, target)
    with gone_on_error():
        await context.tab.wait(keyboard.press("Backspace"))
        await target.document.call("rest", 20)
        for character in text:
            await context.tab.wait(keyboard.type(character))
    held: field_replies.FieldValue = await target.call("heldNow" if keyed else "leave")
    return held


async def _became_tag(context: StepContext, target: Target, text: str) -> bool:
    """A field for several entries empties itself and shows each beside it."""
    await settle(context.tab, context.started, THOROUGH_MS // 4, target.document)
    shown: field_replies.ShownValue | None = await target.call("shownBy")
    return bool(
        shown
        and all(part.strip() in shown["around"] + shown["value"] for part in text.split(","))
        and not shown["troubled"]
    )


def _judged(
    context: StepContext, target: Target, text: str, held: field_replies.FieldValue, private: bool, password: bool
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
