"""Finding passwords in what a user typed."""

import re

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
