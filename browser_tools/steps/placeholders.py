"""What `fill` does before it types: `{{new-secret:NAME}}` and `{{card:NAME.PART}}`, and noting a card's details."""

import re

from gofer.browser_tools.commits.action import Action, is_card_number
from gofer.browser_tools.page import field_replies, replies
from gofer.browser_tools.steps.context import StepContext
from gofer.browser_tools.steps.new_password import candidates
from gofer.browser_tools.steps.payment import card_value
from gofer.browser_tools.steps.targets import Target
from gofer.errors import GoferError

PLACEHOLDER = re.compile(r"\{\{\s*(secret|new-secret|card):")
_NEW_SECRET = re.compile(r"\s*\{\{\s*new-secret:\s*([^{}]*?)\s*\}\}\s*")


async def resolved(
    context: StepContext, target: Target, field: replies.FieldFacts, value: str
) -> tuple[str, replies.FieldFacts]:
    """The value as plain text or as a `{{secret:NAME}}`, and the field as it is now."""
    kinds = PLACEHOLDER.findall(value)
    # A card is revealed under a secret's name, which must not be a way round the checks on its field.
    if "card" in kinds or re.search(r"\{\{\s*secret:\s*card:", value):
        return await card_value(context, target, field, value), await target.call("inspect")
    if "new-secret" in kinds:
        return await _new_secret(context, target, field, value), await target.call("inspect")
    if re.fullmatch(r"[\d -]{3,30}", value) and await _is_card_detail(target, field, value.strip()):
        await context.host.typed_card_detail(value.strip(), field["origin"])
    return value, field


async def _new_secret(context: StepContext, target: Target, field: replies.FieldFacts, value: str) -> str:
    if not (written := _NEW_SECRET.fullmatch(value)):
        raise GoferError("Write {{new-secret:NAME}} alone: Gofer makes the whole password.")
    if not field["typable"] or target.kind in ("textarea", "editor") or (field["search"] and not field["password"]):
        raise GoferError(f"A new password goes into a password field, and {context.quote(target.name)} is none.")
    await context.admit(field["intent"]["page"], "type on", {target.name: "a new password"})
    name, origin = written[1], field["origin"]
    earlier = await context.host.unsent_password(name, origin)
    passwords = [*filter(None, [earlier]), *candidates(await target.call("rulesOf"))]
    if (at := await target.call("firstFitting", passwords)) < 0:
        raise GoferError(f"Gofer cannot make a password that fits the rules of {context.quote(target.name)}.", "site")
    await target.call("markAsNewPassword")
    return await context.host.keep_unsent_password(name, origin, passwords[at])


async def _is_card_detail(target: Target, field: replies.FieldFacts, value: str) -> bool:
    """By the field's name, or by its place: a short box for three digits, in a form that takes a card."""
    form = Action.of("fill", field["intent"]).with_value(value).fields
    own = next((each for each in form if each.acted_on), None)
    if own and is_card_number(value):
        return (
            "cc-" in own.purpose or "card" in f"{own.label} {own.purpose}".lower() or len(value.replace(" ", "")) == 16
        )
    if not own or not re.fullmatch(r"\d{3,4}", value):
        return False
    if own.is_security_code or re.search("security code|card code", own.label, re.IGNORECASE):
        return True
    if len(value) == 4 or not any(each.is_card_number for each in form):
        return False
    rules: field_replies.FieldRules = await target.call("rulesOf")
    return rules["longest"] <= 4
