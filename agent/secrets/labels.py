"""The words that name a password or a code."""

import re

PASSWORD = (
    r"(?:(?<![a-zà-ÿ])(?:pass(?:word|wd|phrase|code|wort)|pwd?|kennwort|mot\sde\spasse|contraseña|senha|wachtwoord"
    r"|lösenord|hasło|пароль)(?![a-zà-ÿа-я])|비밀번호|パスワード|密[码碼])"
)
SECURITY_CODE = (
    r"(?:(?<![a-z])(?:cv[vcn]2?|ccv|csc|(?:security|card) code|card verification(?: code| value| number)?"
    r"|(?:karten)?prüf(?:nummer|ziffer)|sicherheitscode|cryptogramme|código de segur(?:idad|ança)|codice di sicurezza)"
    r"(?![a-z])|보안 ?코드|セキュリティコード|安全[码碼])"
)
IS = r"(?:is|ist|lautet|est|es|é|è|är)"

_LABEL = re.compile(
    rf"(?:{PASSWORD}|{SECURITY_CODE}|\bpin\b|\botp\b)[는은は是为]?"
    rf"(?:[^\w\n]{{1,3}}(?:{IS}|was|now|with|to|number|code)\b){{0,2}}[^\w\n.,;!?]{{0,6}}\Z",
    re.IGNORECASE,
)


def ends_in_label(text: str) -> bool:
    """As "Your PIN is now" does, so that what follows is a secret."""
    return bool(_LABEL.search(text))
