"""Text that turns into a field when it is clicked: opening that field, and ending the edit."""

from dataclasses import replace

from gofer.browser_tools.commits.action import Action
from gofer.browser_tools.page import field_replies, replies
from gofer.browser_tools.snapshot.notation import key_of
from gofer.browser_tools.snapshot.refs import ref_in
from gofer.browser_tools.steps.context import Done, StepContext
from gofer.browser_tools.steps.moments import moments_in, shows_all
from gofer.browser_tools.steps.pointer import press_on
from gofer.browser_tools.steps.targets import Target
from gofer.browser_tools.steps.widgets import calm
from gofer.browser_tools.tabs.settle import settle
from gofer.browser_tools.values import holds
from gofer.errors import GoferError


async def opened(context: StepContext, text: Target) -> Target | None:
    """The field that a click or a double click puts in the text's place. None if a list or calendar opens instead."""
    for how in ("", "double"):
        await press_on(context, text, deciding=False, how=how)
        await settle(context.tab, context.started, 0, text.document)
        if not (field := await text.document.call("fieldInPlace")):
            await calm(context, text)
        if field := field or await text.document.call("fieldInPlace"):
            return Target(text.document, **field)
        choices: field_replies.Choices = await text.call("choices", "")
        if len(choices["offered"]) > 1 or choices["box"] or await text.call("stillOpen") or text.kind == "button":
            return None
        if not await text.call("shownBy") or context.guard.sending:
            break
    if choices["offered"] or context.activity.requests.pending(context.started):
        return None
    raise GoferError(
        f"{context.quote(text.name)} is no field, and a click on it opens neither a field nor a list.", "site"
    )


def named_after(context: StepContext, text: Target, field: Target, facts: replies.FieldFacts) -> Target:
    """Such a field seldom has a label, so it goes by what the step called it, on a card too."""
    name = _called(context, text)
    for each in facts["intent"]["fields"]:
        if each["acted_on"]:
            each["label"] = name
    return replace(field, name=name)


def as_list(context: StepContext, text: Target, facts: replies.FieldFacts) -> None:
    """Text that opens a list is no field to the page. A card and a receipt need it as one, for the choice."""
    fields = facts["intent"]["fields"]
    if not any(each["acted_on"] for each in fields):
        label = _called(context, text)
        fields.append(
            replies.Field(
                label=label,
                value=text.name * (key_of(text.name) != key_of(label)),
                kind="select",
                purpose="",
                row="",
                heading=facts["intent"]["heading"],
                entered=False,
                own=True,
                search=False,
                acted_on=True,
            )
        )


def _called(context: StepContext, text: Target) -> str:
    asked = (context.step.target or "").strip()
    return context.progress.names.get(asked, text.name) if ref_in(asked) is not None else asked


async def ended(
    context: StepContext, field: Target, facts: replies.FieldFacts, done: Done, entering: bool, private: bool
) -> Done:
    """End the edit, and read back what stands there now."""
    value = context.step.value or ""
    if entering and not context.guard.sending and not private:
        typed = Action.of("press Enter for", facts["intent"]).with_value(value)
        await context.clear(typed, deciding=False)
    closed = entering and not private and await field.call("endEditing", "enter")
    closed = closed or await field.call("endEditing", "away")
    await calm(context, field)
    texts: list[str] = await field.document.call("textInPlace")
    moments = moments_in(value)
    if private or not value or any(holds(value, each) or (moments and shows_all(each, moments)) for each in texts):
        return Done(done.text if closed else "typed into the field that opened; it is still open")
    now = context.quote(texts[0] if texts else "")
    kept = not texts or any(holds(facts["value"], each) for each in texts[:1])
    if kept or not any(key_of(value) in key_of(each) for each in texts if not value.strip()[:1].isdigit()):
        raise GoferError(f"{context.quote(field.name)} did not keep the value and shows {now}.", "site")
    return Done(f"now {now}")
