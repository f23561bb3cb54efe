"""The values that stand in the open page and have not been sent: what would be lost with its tab."""

from collections.abc import Mapping

from gofer.agent import events as e
from gofer.browser_tools.step import Step
from gofer.urls import without_fragment

_MOST = 150


def entered_after(entered: Mapping[str, Step], event: e.Stepped, url_before: str | None) -> dict[str, Step]:
    """As steps that put them in, by field. A click is never one of them: it would undo a tick that is still there."""
    step = event.step
    if not event.ok:
        return dict(entered)
    if step.do in ("goto", "back") or without_fragment(event.url) != without_fragment(url_before or ""):
        return {}
    if event.ticked is not None:
        step = Step(do="fill", target=step.target, value=str(event.ticked).lower())
    if step.do not in ("fill", "upload") or not step.target:
        return dict(entered)
    key = step.target if step.do == "fill" else f"{step.target} {step.value}"
    if "[password]" in (step.value or ""):  # The record has only its mask.
        return {name: each for name, each in entered.items() if name != key}
    kept = [each for each in entered.items() if each[0] != key][-_MOST:]
    return dict([*kept, (key, step.model_copy(update={"commit": False}))])
