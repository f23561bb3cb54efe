"""Recognising a login wall: the fields in which a page asks for a user name, a password or a code."""

import re
from dataclasses import dataclass

from gofer.browser_tools.commits import words
from gofer.browser_tools.commits.action import Action, Field
from gofer.browser_tools.host import SignIn, SignInField
from gofer.browser_tools.page import field_replies, replies
from gofer.browser_tools.snapshot.read import PageContent, Region
from gofer.browser_tools.snapshot.refs import Refs
from gofer.browser_tools.step import Step
from gofer.browser_tools.tabs.document import FrameDocument
from gofer.text import one_line
from gofer.urls import origin_of

_TYPED = ("text", "email", "tel", "number", "password")
_MOST_LOOKED_AT, _MOST_FIELDS = 40, 4
_CODE = re.compile(r"\b(code|pin|tan|passcode|código|codice)\b|コード|코드", re.IGNORECASE)
_OTHER_CODE = re.compile(r"post|zip|promo|coupon|discount|voucher|gift|area|country|sort|referr|captcha", re.IGNORECASE)


@dataclass(frozen=True)
class Wall:
    asks: SignIn
    refs: list[str]
    """Of its fields, in the same order."""
    send: Step
    answered: bool
    """Its password or code has been filled in."""
    complaint: str
    """An error that the page shows."""


@dataclass(frozen=True)
class _Box:
    document: FrameDocument
    control: replies.Control
    facts: replies.FieldFacts
    action: Action
    field: Field

    @property
    def kind(self) -> str:
        field = self.field
        if "one-time-code" in field.purpose or self.facts["boxes"] > 1 or field.is_security_code:
            return "code"
        named = words.asks_for_code(f"{field.label} {field.purpose}") or _CODE.search(field.label)
        lasting = self.facts["password"] and re.search(r"\b(pin|passcode)\b", field.label, re.IGNORECASE)
        if named and not lasting and not _OTHER_CODE.search(field.label):
            return "code"
        return "password" if self.facts["password"] else "text"


async def wall_in(page: PageContent, refs: Refs) -> Wall | None:
    """A form with one password comes first, then one for a code, then one that asks who you are."""
    forms: dict[object, list[_Box]] = {}
    controls = [(line.document, each) for line in page.lines for each in line.controls if each["kind"] in _TYPED]
    for document, control in controls[:_MOST_LOOKED_AT]:
        facts: replies.FieldFacts = await document.call("inspect", control["id"])
        action = Action.of("fill", facts["intent"])
        own = next((each for each in action.fields if each.acted_on), None)
        if own and facts["typable"] and origin_of(facts["origin"]) and (facts["password"] or not facts["search"]):
            key = (id(document), *((each.label, each.purpose) for each in action.form))
            forms.setdefault(key, []).append(_Box(document, control, facts, action, own))
    for pick in (_with_password, _with_code, _with_user_name):
        if boxes := next(filter(None, map(pick, forms.values())), None):
            complaint = " ".join(
                line.prose for line in page.lines if line.zone & (Region.ERROR | Region.NOTICE | Region.RED)
            )
            return await _wall(boxes, refs, one_line(complaint, 200))
    return None


def _with_password(form: list[_Box]) -> list[_Box]:
    """Two passwords, or a new one, are a sign-up or a change."""
    passwords = [box for box in form if box.kind == "password"]
    if len(passwords) != 1 or "new-password" in passwords[0].field.purpose or len(form) > _MOST_FIELDS:
        return []
    return form


def _with_code(form: list[_Box]) -> list[_Box]:
    return [] if any(box.kind == "password" for box in form) else [box for box in form if box.kind == "code"][:1]


def _with_user_name(form: list[_Box]) -> list[_Box]:
    box = form[0]
    says_so = "username" in box.field.purpose or words.speaks_of_sign_in(f"{box.action.heading} {box.action.page}")
    return form if len(form) == 1 and box.kind == "text" and says_so else []


async def _wall(boxes: list[_Box], refs: Refs, complaint: str) -> Wall:
    last, targets = boxes[-1], [refs.of(box.document, box.control["id"]) for box in boxes]
    rules: field_replies.FieldRules = await last.document.call("rulesOf", last.control["id"])
    send = Step(do="press", target=targets[-1], value="Enter")
    if rules["sender"]:
        send = Step(do="click", target=refs.of(last.document, rules["sender"][0]))
    texts = [box for box in boxes if box.kind == "text"]
    user = next(
        (box for box in texts if words.asks_who(f"{box.field.label} {box.field.purpose}")), next(iter(texts), None)
    )
    fields = [
        SignInField.model_validate(
            {
                "label": one_line("Code" if box.facts["boxes"] > 1 else box.field.label or box.kind.title(), 80),
                "kind": "user" if box is user else box.kind,
                "filled": box.kind == "text" and bool(box.field.value),
            }
        )
        for box in boxes
    ]
    answered = all(box.field.value for box in [box for box in boxes if box.kind != "text"] or boxes)
    return Wall(SignIn(origin=last.facts["origin"], fields=fields), targets, send, answered, complaint)
