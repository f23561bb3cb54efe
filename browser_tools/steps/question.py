"""The `dialog` verb: yes or no to "Are you sure?", whether the browser asks it or the page draws it."""

import contextlib

from playwright.async_api import Error

from gofer.browser_tools.commits import covering, words
from gofer.browser_tools.commits.action import Action
from gofer.browser_tools.host import UserRefused
from gofer.browser_tools.snapshot.read import Region, read_tab
from gofer.browser_tools.step import Step
from gofer.browser_tools.steps.context import Done, StepContext
from gofer.browser_tools.steps.pointer import press_on
from gofer.browser_tools.steps.targets import Patience, Target, mention
from gofer.browser_tools.tabs.document import Gone
from gofer.browser_tools.tabs.tab import Interrupted
from gofer.errors import GoferError

_ACCEPTING, _DISMISSING = ("accept", "ok", "yes", "true", "confirm"), ("dismiss", "cancel", "no", "false")
_MOST_BUTTONS = 30


def accepts(step: Step) -> bool | None:
    """Whether a dialog step accepts or dismisses. None if it says neither."""
    choice = (step.value or step.target or "").partition(":")[0].strip().lower()
    return True if choice in _ACCEPTING else False if choice in _DISMISSING else None


async def dialog(context: StepContext) -> Done:
    step, tab = context.step, context.tab
    typed = (step.value or step.target or "").partition(":")[2].strip() or (step.target if step.value else None)
    if (accept := accepts(step)) is None:
        raise GoferError("dialog takes accept or dismiss; to answer a prompt, accept:TEXT.")
    if not tab.question and context.activity.alerts:
        return Done("the alert was accepted already")
    patience, fitting, buttons = Patience(context, idle=1.5), list[Target](), list[Target]()
    with contextlib.suppress(Interrupted):
        while not tab.question:
            buttons, fitting = await _drawn_answers(context, accept) if not typed else ([], [])
            if accept and not buttons and context.guard.has_just_confirmed:
                return Done("not needed: the site has done it without asking", still=True)
            if len(fitting) == 1 or not await patience.more():
                break
    if tab.question:
        try:
            await answer(context, accept, typed)
        except UserRefused:
            # Their no answers the page's question too, which would else go on blocking the page.
            if tab.question:
                await answer(context, accept=False)
                context.session.note("The page's dialog was dismissed.")
            raise
        return Done()
    if len(fitting) != 1:
        listed = ", ".join(mention(context, each) for each in buttons)
        raise GoferError(
            f"The page's dialog has no one plain answer; click one of {listed}." if listed else "No question is open."
        )
    return Done(f"on {context.quote(fitting[0].name)}", await press_on(context, fitting[0]))


async def _drawn_answers(context: StepContext, accept: bool) -> tuple[list[Target], list[Target]]:
    """The buttons of the page's dialog, and those on the page that give the answer."""
    lines = [line for line in (await read_tab(context.tab)).lines if not line.zone & Region.NAVIGATION]
    # A layer that covers the page is a dialog, whether or not it says so.
    in_front = [line for line in lines if not line.zone & Region.BEHIND]
    in_dialog = [line for line in lines if line.zone & Region.DIALOG] or in_front * (len(in_front) < len(lines))
    buttons = [
        Target(line.document, each["id"], each["kind"], each["name"])
        for line in in_dialog or lines
        for each in line.controls
        if each["kind"] == "button" or (in_dialog and each["kind"] == "link")
    ]
    fitting = []
    for button in buttons[:_MOST_BUTTONS]:
        if not (intent := await button.call("intentOfControl")):
            raise Gone
        action = Action.of("click", intent)
        if not accept:
            fits = bool(in_dialog) and words.is_decline(button.name) and button.name in action.choices
        elif in_dialog:
            fits = covering.says_yes(action) and button.name in action.choices and not action.form
        else:
            # Any page may hold a question. Only one that an approved click has raised is meant.
            fits = context.guard.is_answered_by(action)
        fitting += [button] * fits
    return buttons[:_MOST_BUTTONS] * bool(in_dialog), fitting


async def answer(context: StepContext, accept: bool, typed: str | None = None) -> None:
    """To the browser's own confirm() or prompt()."""
    question = context.tab.question
    assert question
    if accept:
        answer = (typed or question.default_value) if question.type == "prompt" else None
        # The dialog does not say which frame it is from.
        for frame in context.tab.page.frames if answer else ():
            await context.admit(frame.url, "type on", {question.message: answer or ""})
        await context.guard.accept(context.tab, question.message, answer, context.step.commit)
    context.progress.act()
    context.tab.question = None
    try:
        await (question.accept(typed or question.default_value) if accept else question.dismiss())
    except Error:
        raise Gone from None
