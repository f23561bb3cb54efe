"""The keyboard: `press`, and typing at whatever has the focus."""

import re
from typing import Any

from playwright.async_api import Error

from gofer.browser_tools.commits.action import Action
from gofer.browser_tools.page.constants import HIDDEN
from gofer.browser_tools.snapshot.notation import key_of
from gofer.browser_tools.steps.context import Done, StepContext
from gofer.browser_tools.steps.pointer import revealed
from gofer.browser_tools.steps.targets import Target, locate
from gofer.browser_tools.tabs.document import FrameDocument, Gone
from gofer.browser_tools.tabs.tab import Interrupted
from gofer.errors import GoferError

_MOST_PRESSES = 200
_LEAVES_A_FIELD = re.compile(r"(Shift\+)?Tab|Enter|Escape")
_MOVES = re.compile(r"Arrow\w+|Page\w+|Home|End")
_KEYS = {
    "ctrl": "Control", "cmd": "Control", "command": "Control", "meta": "Control", "option": "Alt", "esc": "Escape",
    "return": "Enter", "del": "Delete", "spacebar": "Space", "pageup": "PageUp", "pagedown": "PageDown",
    **{name.lower(): f"Arrow{name}" for name in ("Up", "Down", "Left", "Right")},
    **{f"arrow{name.lower()}": f"Arrow{name}" for name in ("Up", "Down", "Left", "Right")},
}  # fmt: skip


async def press(context: StepContext) -> Done:
    named, spelled = (context.step.target, context.step.value) if context.step.value else (None, context.step.target)
    key, times = _key_in("Space" if spelled == " " else context.needs(spelled, "a key as its value"))
    target = await revealed(context, await locate(context, named, "press")) if named else None
    return await _press_all(context, target, [key] * times, {})


async def type_at_focus(context: StepContext, text: str) -> Done:
    """For a page that listens to keys and has no field, such as a terminal. Nothing can be read back."""
    if len(text) > _MOST_PRESSES:
        raise GoferError(f"Without a target, fill types {_MOST_PRESSES} characters at most.")
    keys = [{"\n": "Enter", "\t": "Tab"}.get(character, character) for character in text]
    # Tab and Enter move the focus, so each run between them may go into a password field.
    return await _press_all(context, None, keys, {run.start(): run[0] for run in re.finditer(r"[^\n\t]+", text)})


async def _press_all(context: StepContext, target: Target | None, keys: list[str], runs: dict[int, str]) -> Done:
    """`runs` has each stretch of text by the place of its first key. One approval covers one key."""
    left, changes = len(keys), None
    try:
        for at, key in enumerate(keys):
            if context.guard.sending:
                break
            if at in runs and (focus := (await _intended(context, None, key))[1])["password"]:
                await context.host.typed_password(runs[at], focus["origin"])
            before = await _clear(context, None if at else target, key, runs.get(at, key))
            left, changes = left - 1, before if not at and key in ("Enter", "Escape") else changes
            await _press(context, key)
        if runs and not context.guard.sending and keys[-1] not in ("Enter", "Tab"):
            # The page has so far been asked only before each key.
            await context.clear(
                Action.of("fill", (await _intended(context, None, "Shift"))[1]["intent"]), deciding=False
            )
    except (Gone, Interrupted):
        if not context.progress.acted:
            raise
    return Done(f"stopped early, with {left} of its keys not pressed" if left else "ok", changes)


async def _intended(context: StepContext, target: Target | None, key: str) -> tuple[FrameDocument, dict[str, Any]]:
    document, control = (target.document, target.id) if target else (await context.tab.top(), None)
    while "frame" in (answer := await document.call("intentOfKey", control, key)):
        document, control = await document.child(answer["frame"]), None
    return document, answer


async def _clear(context: StepContext, target: Target | None, key: str, typed: str) -> int:
    """Returns how often the document has changed so far."""
    verb = f"press {key} for"

    async def again() -> Action:
        return Action.of(verb, (await _intended(context, target, key))[1]["intent"])

    document, answer = await _intended(context, target, key)
    action = Action.of(verb, answer["intent"])
    if not _LEAVES_A_FIELD.fullmatch(key):
        if context.holds_secret(answer["exposed"], copying="+" in key) and (answer["field"] or "+" in key):
            raise GoferError("A secret is neither edited nor copied by keys; fill the field again.")
        if not _MOVES.fullmatch(key) and (answer["field"] or key != "Space"):
            await context.admit(action.page, "type on", {"Keys": HIDDEN if answer["password"] else typed})
    await context.clear(action, again)
    context.progress.act(document)
    return int(answer["changes"])


async def _press(context: StepContext, key: str) -> None:
    keyboard = context.tab.page.keyboard
    try:
        await context.tab.wait(keyboard.type(key) if len(key) == 1 else keyboard.press(key))
    except Error as error:
        if "Unknown key" not in error.message:
            raise Gone from None
        raise GoferError(f"{context.quote(key)} is no key, such as Enter or Control+a; fill types text.") from None


def _key_in(spelled: str) -> tuple[str, int]:
    """Such as `ctrl+A`, or `Down*5` for five times."""
    repeated = re.fullmatch(r"(.+?)\s*[*×]\s*(\d+)", spelled)
    chord = repeated[1] if repeated else spelled
    names = re.split(r"\s*\+\s*(?=.)", chord) if len(chord) > 1 else [chord]
    keys = [
        _KEYS.get(key_of(name))
        or (name if len(name) == 1 or not (name.islower() or name.isupper()) else name.capitalize())
        for name in names
    ]
    if len(keys) > 1 and len(keys[-1]) == 1 and "Shift" not in keys:
        keys[-1] = keys[-1].lower()
    return "+".join(keys), min(int(repeated[2]), _MOST_PRESSES) if repeated else 1
