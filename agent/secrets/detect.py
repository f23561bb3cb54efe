"""Finding passwords in what a user typed, and hiding known ones in any text."""

import base64
import html
import json
import re
from collections.abc import Callable, Mapping
from urllib.parse import quote, quote_plus

_WORD = (
    r"(?:\b(?:password|passwd|passphrase|passcode|pwd|pw|passwort|mot de passe|contraseña)\b"
    r"|비밀번호[는은]?|パスワードは?|密码是?)"
)
_TYPED = re.compile(
    _WORD
    + r"""(?:\s+(?:for|of|at|on|to)\s+\S+(?:\s+\S+){0,3}?(?=\s+is\b|\s*[:=]))?
    (?P<link>\s*[:=：]|\s+(?:is|with|ist|est|es)\b:?)?\s*
    (?:["“'`](?P<quoted>[^"”'`\n]+)["”'`]|(?P<bare>\S+)(?P<last>[ \t]*(?:\n|$))?)""",
    re.IGNORECASE | re.VERBOSE,
)
_NOT_A_PASSWORD = re.compile(
    r"wrong|correct|incorrect|right|expired|invalid|required|missing|stored|saved|unchanged|unknown|changed|weak"
    r"|empty|different|fine|same|below|above|\w+-protected|https?://.*|.*\{\{.*",
    re.IGNORECASE,
)
_MAYBE_A_WORD = re.compile(r"(?:[^\W\d_][a-zà-ÿ'’]*(?:[-/][a-zà-ÿ]+)?|[A-Z]{1,6})[?!:]?")


def typed_passwords(text: str) -> list[str]:
    """What to mask of a message's passwords. It errs towards masking, but "reset my password please" has none.

    What may be an ordinary word ("the password is attached") counts only with the words that present it.
    """
    found = []
    for match in _TYPED.finditer(text):
        bare = match["bare"] or ""
        value = match["quoted"] or bare.rstrip(".,;)")
        ends_clause = match["last"] is not None or bare != value
        unlike_a_word = not re.fullmatch(r"[^\W\d_][a-zà-ÿ'’]*[?!:]?", value)
        presented = match["quoted"] or unlike_a_word or (match["link"] and ends_clause)
        if len(value) >= 4 and presented and not _NOT_A_PASSWORD.fullmatch(value):
            phrase = text[match.start() : match.start("bare") + len(value)]
            found.append(phrase if bare and _MAYBE_A_WORD.fullmatch(value) else value)
    return found


def masker(stand_ins: Mapping[str, str]) -> Callable[[str], str]:
    """A function that replaces each value, also as pages and URLs spell it, with its stand-in."""
    by_spelling = {spelling.lower(): mark for value, mark in stand_ins.items() for spelling in _spellings(value)}
    if not by_spelling:
        return str
    marks = set(stand_ins.values())
    # Stand-ins match first and stay, so masking twice changes nothing. A very short value counts as a whole word only.
    patterns = [re.escape(mark) for mark in marks] + [
        re.escape(spelling) if len(spelling) > 5 else rf"(?<!\w){re.escape(spelling)}(?!\w)"
        for spelling in sorted(by_spelling, key=len, reverse=True)
    ]
    pattern = re.compile("|".join(patterns), re.IGNORECASE)

    def mask(text: str) -> str:
        lowered = text.lower()
        if not any(spelling in lowered for spelling in by_spelling):
            return text
        return pattern.sub(lambda m: m[0] if m[0] in marks else by_spelling.get(m[0].lower(), "[password]"), text)

    return mask


def _spellings(value: str) -> set[str]:
    spellings = {
        value,
        " ".join(value.split()),
        quote(value, safe=""),
        quote(value, safe="!'()*"),
        quote(value, safe="!$&()*+,/:;=?@[\\]^`{|}%"),
        quote_plus(value),
        quote_plus(value, safe="*").replace("~", "%7E"),
        html.escape(value),
        json.dumps(value)[1:-1],
        json.dumps(value, ensure_ascii=False)[1:-1],
    }
    if len(value) > 5:
        spellings.add(base64.b64encode(value.encode()).decode().rstrip("="))
    return {spelling for spelling in spellings if spelling.strip()}
