"""Editors for rich text and for code. They keep a model of their own, which only input events reach."""

from gofer.browser_tools.page import field_replies
from gofer.browser_tools.steps.context import StepContext
from gofer.browser_tools.steps.targets import Patience, Target
from gofer.browser_tools.steps.widgets import key
from gofer.browser_tools.tabs.document import gone_on_error
from gofer.errors import GoferError

_SCREEN_LINES = 20


def no_focus(context: StepContext, target: Target) -> GoferError:
    return GoferError(f"Nothing was typed: the page keeps the focus away from {context.quote(target.name)}.", "site")


async def begin(context: StepContext, target: Target) -> None:
    if not await target.call("begin"):
        raise no_focus(context, target)


async def type_in_editor(context: StepContext, target: Target, text: str, code: bool) -> field_replies.FieldValue:
    if not code:
        await begin(context, target)
    elif await target.call("focus"):
        await key(context, "ControlOrMeta+a")
    else:
        raise no_focus(context, target)
    if not text:
        await key(context, "Delete")
    elif not (code and await target.call("pasteInto", text)):
        with gone_on_error():
            await context.tab.wait(context.tab.page.keyboard.insert_text(text))
    await target.document.call("rest", 0)
    patience = Patience(context, idle=1, busy=3)
    while True:
        held: field_replies.FieldValue = await target.call("heldNow")
        if code and draws(text, held["value"]):
            return {**held, "value": text}
        if not code or not await patience.more(target.document):
            return held


def draws(text: str, drawn: str) -> bool:
    """Whether a code editor that shows `drawn` holds `text`. It draws only the lines around the cursor, at the end."""
    whole, lines = "".join(text.split()), ["".join(line.split()) for line in drawn.splitlines() if line.strip()]
    if not lines:
        return not whole
    in_parts = text.count("\n") > _SCREEN_LINES and all(line in whole for line in lines) and whole.endswith(lines[-1])
    return whole.endswith("".join(lines)) or in_parts
