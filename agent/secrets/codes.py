"""Passwords, PINs and card numbers, which memory keeps only when it is told to. The words that name them are here."""

import re
from collections.abc import Iterable, Mapping

from gofer.agent.secrets.detect import doubtful_phrases, doubtful_values, typed_passwords
from gofer.agent.secrets.mask import Mask, masker

UNKEPT = "[password]"
PASSWORD_WORD = re.compile(
    r"pass(?:word|wort|phrase|code)|kennwort|mot de passe|contraseña|비밀번호|パスワード|密码", re.I
)
CODE_WORD = re.compile(r"\b(?:pin|cvv|cvc|otp|2fa)\b|(?:security|verification|one.time) code", re.I)
_CARD_WORD = re.compile(r"\b(?:card|visa|mastercard|amex)\b", re.I)

# Not a part of a date, a time, an amount or a longer reference.
_CODE = re.compile(r"(?<![\w-])(?<!\d[.,:/ ])(?!\d{4}-\d\d-\d\d)\d(?:[ -]?\d){2,7}(?!\w|[.,:/-]\d)")
# The length and first digit of a payment card, since a library's or an airline's card number is worth remembering.
_CARD = re.compile(r"(?<!\w)(?<!\d[ -])[2-6](?:[ -]?\d){13,18}(?!\w)")
_BETWEEN_SENTENCES = re.compile(r"((?<=[.!?])\s+(?!\d)|\n)")


def is_secret_field(label: str) -> bool:
    """For what is no password. Its value may not be there to look at, so any card's number counts."""
    return bool(CODE_WORD.search(label)) or "card number" in label.lower()


def without_passwords(text: str) -> str:
    text = masker(dict.fromkeys(typed_passwords(text), UNKEPT))(text)
    return _without_phrases(text, doubtful_phrases(text))


def mask_of_doubts(messages: Iterable[str]) -> Mask:
    """Hides what the messages may have given as a password, wherever a text repeats it."""
    said = "\n".join(messages)
    phrases, repeated = doubtful_phrases(said), masker(dict.fromkeys(doubtful_values(said), UNKEPT))
    return lambda text: repeated(_without_phrases(text, phrases))


def _without_phrases(text: str, phrases: Mapping[str, str]) -> str:
    """`phrases` are from `doubtful_phrases`."""
    for phrase in sorted(phrases, key=len, reverse=True):
        text = text.replace(phrase, phrases[phrase] + UNKEPT)
    return text


def without_secret_numbers(text: str) -> str:
    """A code is masked in the sentence that names one. A card's number may stand further from the word."""
    if _CARD_WORD.search(text):
        text = _CARD.sub(UNKEPT, text)
    parts = _BETWEEN_SENTENCES.split(text)
    return "".join(_CODE.sub(UNKEPT, part) if CODE_WORD.search(part) else part for part in parts)


def holds_secret(text: str) -> bool:
    """Whether `text` has a secret number, or had a secret that is now masked."""
    return UNKEPT in without_secret_numbers(text)
