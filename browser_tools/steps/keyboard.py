"""The keyboard: `press`, and typing at whatever has the focus."""

import re
from typing import Any

from playwright.async_api import Error

from gofer.browser_tools.commits.guard import Intent
from gofer.browser_tools.snapshot.notation import key_of
from gofer.browser_tools.steps.context import StepContext
from gofer.browser_tools.steps.pointer import revealed
from gofer.browser_tools.steps.targets import Target, locate
from gofer.browser_tools.tabs.document import FrameDocument, Gone
from gofer.errors import GoferError

_MOST_PRESSES = 200
_KEYS = {
    "ctrl": "Control", "cmd": "Control", "command": "Control", "meta": "Control", "option": "Alt", "esc": "Escape",
    "return": "Enter", "del": "Delete", "spacebar": "Space", "pageup": "PageUp", "pagedown": "PageDown",
    **{name.lower(): f"Arrow{name}" for name in ("Up", "Down", "Left", "Right")},
    **{f"arrow{name.lower()}": f"Arrow{name}" for name in ("Up", "Down", "Left", "Right")},
}  # fmt: skip


async def press(work: StepContext) -> str:
    named, spelled = (work.step.target, work.step.value) if work.step.value else (None, work.step.target)
    key, times = _key_in("Space" if spelled == " " else work.needs(spelled, "a key as its value"))
    target = await revealed(work, await locate(work, named, "press")) if named else None
    return await _press_all(work, target, key, times)


async def type_at_focus(work: StepContext, text: str) -> str:
    """For a page that listens to keys and has no field, such as a terminal. Nothing can be read back."""
    if len(text) > _MOST_PRESSES:
        raise GoferError(f"Without a target, fill types {_MOST_PRESSES} characters at most.")
    keys = [{"\n": "Enter", "\t": "Tab"}.get(character, character) for character in text]
    runs = {run.start(): run[0] for run in re.finditer(r"[^\n\t]+", text)}
    for at, key in enumerate(keys):
        if work.commits.underway:
            break
        # Tab and Enter move the focus, so each run between them may go into a password field.
        if at in runs and (focus := (await _intended(work, None, key))[1])["password"]:
            await work.host.typed_password(runs[at], focus["origin"])
        await _press(work, None, key, left=len(keys) - at - 1)
    return work.done or "ok"


async def _press_all(work: StepContext, target: Target | None, key: str, times: int) -> str:
    for left in reversed(range(times)):
        # One approval covers one key.
        if work.commits.underway:
            break
        await _press(work, target, key, left)
        target = None
    return work.done or "ok"


async def _intended(work: StepContext, target: Target | None, key: str) -> tuple[FrameDocument, dict[str, Any]]:
    document, control = (target.document, target.id) if target else (await work.tab.top(), None)
    while "frame" in (answer := await document.call("intentOfKey", control, key)):
        document, control = await document.child(answer["frame"]), None
    return document, answer


async def _press(work: StepContext, target: Target | None, key: str, left: int) -> None:
    """`left` keys are to follow, unless this one commits or the page goes away."""

    async def again() -> Intent:
        return Intent(**(await _intended(work, target, key))[1]["intent"])

    document, answer = await _intended(work, target, key)
    await work.commits.clear(work, Intent(**answer["intent"]), f"press {key} for", again)
    if work.done is None and key in ("Enter", "Escape"):
        work.changes = answer["changes"]
    work.done = f"stopped early, with {left} of its keys not pressed" if left else "ok"
    work.acted_in = document
    keyboard = work.tab.page.keyboard
    try:
        await work.tab.wait(keyboard.type(key) if len(key) == 1 else keyboard.press(key))
    except Error as error:
        if "Unknown key" not in error.message:
            raise Gone from None
        raise GoferError(f"{work.quote(key)} is no key, such as Enter or Control+a; fill types text.") from None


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
