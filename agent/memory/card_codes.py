"""A payment card's security code, which memory never holds. It is known by its name, or by its place in a form."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from gofer.agent.memory.items import Item
from gofer.agent.secrets.codes import UNKEPT
from gofer.agent.secrets.mask import masker
from gofer.browser_tools.commits.action import is_card_number
from gofer.browser_tools.step import Step

_CARD = re.compile(r"card|visa\b|amex|karte|carte|tarjeta|cart[aã]|kaart|カード|카드|卡", re.IGNORECASE)
_SURE_NAME = r"(?<![a-z])(?:cvv2?|cvc2?|ccv|cvn|cv2)(?![a-z])|card(?:['’]s)? (?:verification|security)|cryptogramme"
_FIELD_NAME = rf"{_SURE_NAME}|(?<![a-z])(?:csc|cvd|cav2)(?![a-z])|card code|digits on the back|prüf(?:nummer|ziffer)"
"""In other text than that about a form, these may mean something else."""
_OWN_NAME_BESIDE_A_CARD = (
    rf"{_FIELD_NAME}|security (?:number|code)|sicherheitscode|c[oó]digo de segur\w+|codice di sicurezza"
    r"|セキュリティコード|安全码|보안 ?코드"
)
_NAME_BESIDE_A_CARD = rf"{_OWN_NAME_BESIDE_A_CARD}|(?<!post )(?<!postal )(?<!zip )(?<!sort )\bcode\b"
_DIGITS = r"(?<![\w.,/-])\d{3,4}(?!\w|[.,/:-]\d)"
_NEAR = 5
"""How many fields after the card's number its code may come."""


def _codes_named(name: str) -> re.Pattern[str]:
    after = rf'(?:{name})(?:(?![.;!?]\s)[^\d\n]|\b[34](?=[ -]digit)){{0,40}}{_DIGITS}(?:" in place of "{_DIGITS})?'
    return re.compile(rf"{after}|{_DIGITS}[\"”]? (?:is|as|for|in|into) (?:the |my )?[\"“]?(?:{name})", re.IGNORECASE)


_IS_NAME = re.compile(_FIELD_NAME, re.IGNORECASE)
_IS_NAME_BESIDE_A_CARD = re.compile(_OWN_NAME_BESIDE_A_CARD, re.IGNORECASE)
_NAMED, _NAMED_IN_A_FORM, _NAMED_BESIDE_A_CARD = map(_codes_named, (_SURE_NAME, _FIELD_NAME, _NAME_BESIDE_A_CARD))
_PAYMENT_CARD = re.compile(
    r"(?:credit|debit|payment|bank|visa) ?card|mastercard|amex|kreditkarte|card number\W+password"
    r"|\b[2-6]\d{3}( ?\d{4}){3}",
    re.IGNORECASE,
)


def is_card_number_step(step: Step) -> bool:
    value = step.value or ""
    hidden = value == UNKEPT and bool(_CARD.search(step.target or ""))
    return step.do == "fill" and (hidden or is_card_number(value) or bool(re.search(r"\{\{\s*card:.*\.number", value)))


def code_places(steps: Sequence[Step]) -> list[int]:
    """Which of `steps` may enter a code, masked or not. A card has one: if it is not named, each that fits counts."""
    fills = [(at, step) for at, step in enumerate(steps) if step.do == "fill"]
    places = {at for at, step in fills if _may_be_code(step) and _IS_NAME.search(step.target or "")}
    for count, (_, number) in enumerate(fills):
        near = [(at, step) for at, step in fills[count + 1 : count + 1 + _NEAR] if is_card_number_step(number)]
        fitting = [(at, step) for at, step in near if _may_be_code(step)]
        named = [(at, step) for at, step in fitting if _IS_NAME_BESIDE_A_CARD.search(step.target or "")]
        if named or not any(re.search(r"\{\{\s*card:.*\.code", step.value or "") for _, step in near):
            codes = {step.value for _, step in named or fitting}
            places |= {at for at, step in fitting if step.value in codes}
    return sorted(places)


def _may_be_code(step: Step) -> bool:
    return step.value == UNKEPT or bool(re.fullmatch(r"\d{3,4}", (step.value or "").strip()))


def without_named_codes(text: str, about_a_form: bool = False) -> str:
    if not re.search(_DIGITS, text):
        return text
    named = _NAMED_BESIDE_A_CARD if _PAYMENT_CARD.search(text) else _NAMED_IN_A_FORM if about_a_form else _NAMED
    return named.sub(lambda found: re.sub(_DIGITS, UNKEPT, found[0]), text)


def without_card_codes(item: Item) -> Item:
    """In a routine, the code becomes a value that has to be given each time."""
    text, data = without_named_codes(item.text, item.kind in ("routine", "lesson")), item.data
    if item.kind in ("routine", "sign-in"):
        recipe = json.loads(data)
        steps = [Step(**move["step"]) for move in recipe["moves"]]
        if codes := {at: code for at in code_places(steps) if (code := steps[at].value or "") != UNKEPT}:
            for at in codes:
                recipe["moves"][at]["step"]["value"] = UNKEPT
            text, data = masker(dict.fromkeys(codes.values(), UNKEPT))(text), json.dumps(recipe, ensure_ascii=False)
    return item if (text, data) == (item.text, item.data) else replace(item, text=text, data=data)
