"""Finding passwords, card numbers and security codes in what a user typed.

A value counts by its shape, or by being presented as one. In "my password is X", only the meaning of X tells a password
from a remark, so nothing that leaves the thread has either. A password that is missed here is still recognised when it
goes into a password field.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from gofer.agent.events import Event, Said, Stepped, ToolCall
from gofer.agent.secrets.labels import IS, PASSWORD, SECURITY_CODE
from gofer.browser_tools.commits.action import is_card_number

_TYPED = re.compile(
    PASSWORD
    + rf"""(?P<particle>[는은は是为])?
    (?:\ (?:for|of|at|on|to|für|pour|para)(?:\ \S{{1,200}}){{1,4}}?(?=\ {IS}\b|\ ?[:=]\s))?
    (?:(?P<colon>(?:\ {IS})?\ {{0,3}}[:=：])|\ {{1,3}}(?P<verb>{IS}|with|to)\b(?:\ now\b)?)?(?P<gap>\s{{0,9}})""",
    re.IGNORECASE | re.VERBOSE,
)
_MOST_NESTED = 2
_QUOTED = re.compile(r"""["“„«'`「]([^"“”»'`」\n]{4,200})["“”»'`」]""")
# These scripts put no space between a password and the next word.
_TOKEN = re.compile(r"[^\s\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]{1,200}")
_WORD = re.compile(r"\(?[^\W\d_]+(?:['’/-][^\W\d_]+)?\)?[?!:]?")
_ADDRESS = re.compile(
    r"\W?(?:[a-z]+://.*|www\..*|localhost\b.*|\d+(?:\.\d+){3}(?:[:/].*)?|[\w.+-]+@[\w-]+\.[\w.]+"
    r"|[a-z\d-]+(?:\.[a-z\d-]+)*\.(?:[a-z]{2,3}|example|test|info|shop|local)(?:[:/].*)?)[?!]?|.*\{\{.*|\[password\].*"
)
_CLAUSE_END = re.compile(r"[,;.)](?:\s|$)|\n| (?:and|then|und|et|y)\b| \S+:|$")
_AFTER_A_NAME = re.compile(r"(?:@[\w.-]+|\b(?:user(?: ?name)?|login|as):? \S+?)(?:,| and| with| /) \Z", re.IGNORECASE)
# What is said of a password: a participle or an adjective, or a word that only joins others. It only keeps the thread
# itself readable, where the message has the word anyway. What leaves is masked by `doubtful_values`, with no list.
_SAID_OF_IT = re.compile(
    r"""\w{2,}(?:[^e]ed|ing|ly|able|ible|ée?|[ai]d[oa]|[aiu]t[oa]|ig|lich)|(?:ab|zurück|um)?ge\w{3,}(?:t|en)|ver\w+(?:t|en)
    |\w+-(?:protected|less|free)|(?:un|in)?(?:correcte?|correct[oa]|valide?|known|safe|secure)|wrong|right|weak|strong
    |empty|blank|different|fine|okay|good|same|below|above|here|there|gone|lost|stolen|forgotten|reset|broken|long|short
    |new|old|due|set|sent|simple|easy|private|mandatory|optional|necessary|help|none|case-sensitive|written|hidden
    |an?|the|my|your|our|his|her|its?|it['’]s|i|i['’]\w+|you|we|they|this|that|what|which|where|how|why|not?|isn['’]t|too
    |very|still|already|also|again|just|about|in|on|at|for|of|to|from|with|as|by|out|is|are|was|be|ha(?:s|ve)|can(?:not)?
    |could|should|do|does|don['’]t|please|see|ask|use|find|change|check|something|whatever|one|today|now|soon|or|but|if
    |nicht|kein\w*|zu|sehr|noch|schon|wieder|das|der|die|im|ich|bitte|falsch|weg|neu|alt|kurz|schwach|(?:un)?sicher
    |unbekannt|pas|trop|très|le|la|dans|je|faux|perdu|mauvais|faible|el|en|muy|demasiado|débil|mala|errónea|não|muito
    |incorreta|fraca|non|troppo|niet|te|fout|onjuist|inte|fel|nie|не|забыл\w*|неверный""",
    re.IGNORECASE | re.VERBOSE,
)
_NUMBER = re.compile(r"(?<![\w-])(?:\d{15,19}|\d{4}(?:[ -]\d{4}){3}|\d{4}[ -]\d{6}[ -]\d{5})(?!\w)")
_CARD_WORD = re.compile(
    r"card|visa|amex|karte|carte|tarjeta|cartão|carta|kaart|카드|カード|卡|\b\d\d ?/ ?(?:20)?\d\d\b", re.I
)
_DIGITS = r"(?<![\d/$€£])(\d{3,4})(?![\d/]|[.,]\d)"
_NAMED_CODE = re.compile(rf"{SECURITY_CODE}[^\d\n.;]{{0,30}}?{_DIGITS}", re.IGNORECASE)
# Beside a card's number, a bare "code" is its code, and so are three digits after the expiry.
_CODE_OF_A_CARD = re.compile(
    rf"(?:(?<!zip )(?<!post )(?<!postal )(?<!area )\bcode\b|\bback\b)[^\d\n.;]{{0,12}}{_DIGITS}"
    rf"|\b\d\d? ?/ ?(?:20)?\d\d[ ,;\n]{{1,3}}{_DIGITS}",
    re.IGNORECASE,
)


def typed_secrets(text: str) -> list[str]:
    return list(dict.fromkeys([*typed_passwords(text), *typed_card_details(text)]))


def card_details_in(events: Iterable[Event]) -> Iterator[str]:
    """Also those that never reached a field, and those from before Gofer took note of them."""
    for event in events:
        if isinstance(event, Said):
            yield from typed_card_details(event.text)
        given = event.arguments.get("steps") if isinstance(event, ToolCall) else None
        steps = [event.step.model_dump()] if isinstance(event, Stepped) else given if isinstance(given, list) else []
        for step in steps:
            if isinstance(step, dict) and step.get("do") == "fill":
                yield from typed_card_details(f"{step.get('target')}: {step.get('value')}".replace("_", " "))


def typed_passwords(text: str) -> list[str]:
    found: list[str] = []
    ends: list[int] = []
    for match in _TYPED.finditer(text):
        # A label may stand inside a value. Endless nesting would give thousands of values, all of them slow to hide.
        if len(ends := [end for end in ends if end > match.end()]) < _MOST_NESTED:
            value = _value_after(match, text)
            if len(value) >= 4 and not _ADDRESS.fullmatch(value):
                found.append(value)
                ends.append(match.end() + len(value))
    return found


def doubtful_phrases(text: str) -> dict[str, str]:
    """Each "password is …" that goes on with words, whichever they are, and its first part."""
    found = {}
    for match in _TYPED.finditer(text):
        words = _clause(text[match.end() : match.end() + 300]) if _is_linked(match) else ""
        if len(words) >= 4 and not (words.endswith("?") or _ADDRESS.fullmatch(words.split()[0])):
            found[match[0] + words] = match[0]
    return found


def doubtful_values(text: str) -> list[str]:
    """All that such a phrase could present as a password: its first word, its first two, and so on."""
    clauses = [phrase.removeprefix(label).split(" ") for phrase, label in doubtful_phrases(text).items()]
    starts = (" ".join(words[:count]).rstrip("!") for words in clauses for count in range(1, len(words) + 1))
    return [start for start in dict.fromkeys(starts) if len(start) >= 4]


def _is_linked(match: re.Match[str]) -> bool:
    return bool(match["colon"] or match["particle"] or match["verb"])


def _clause(rest: str) -> str:
    end = _CLAUSE_END.search(rest)
    words = re.match(rf"{_TOKEN.pattern}(?: {_TOKEN.pattern}){{0,7}}", rest[: end.start() if end else None])
    return words[0] if words else ""


def typed_card_details(text: str) -> list[str]:
    """Other numbers pass a card's check too, such as a phone's serial number, so the text has to speak of a card."""
    codes = _NAMED_CODE.findall(text)
    numbers = [each for each in _NUMBER.findall(text) if is_card_number(each)]
    if _CARD_WORD.search(text) and (numbers or re.search(r"\bcard\b|\{\{card:", text, re.IGNORECASE)):
        codes += [named or after_expiry for named, after_expiry in _CODE_OF_A_CARD.findall(text)]
    return [*(numbers if codes or _CARD_WORD.search(text) else []), *codes]


def _value_after(match: re.Match[str], text: str) -> str:
    rest = text[match.end() : match.end() + 300]
    if quoted := _QUOTED.match(rest):
        return quoted[1]
    verb = (match["verb"] or "").lower()
    if not (token := _TOKEN.match(rest)) or not (_is_linked(match) or match["gap"] or not match[0].isascii()):
        return ""
    if not _is_word(first := token[0].rstrip(".,;)"), bool(match["colon"] or verb) and verb != "to"):
        return first
    before = text[max(0, match.start() - 80) : match.start()]
    if verb == "with" and not re.search(r"\bfill\b[^;\n]*\Z", before, re.IGNORECASE):
        return ""
    if verb == "to" or not (match["colon"] or verb or _AFTER_A_NAME.search(before)):
        return ""
    end = _CLAUSE_END.search(rest)
    words = rest[: end.start() if end else None].split()
    # One word alone after a colon, a user's name or "fill … with" is presented as a value, whichever word it is.
    if len(words) == 1 and not words[0].endswith("?") and (match["colon"] or verb in ("", "with")):
        return first
    return _phrase(words, after_colon=bool(match["colon"]))


def _phrase(words: list[str], after_colon: bool) -> str:
    """The words of a password that is made of words. Nothing, if they are a remark on it."""
    if not words or words[-1].endswith("?") or not all(map(_TOKEN.fullmatch, words)):
        return ""
    # Among three words and more with none that joins them, "flying" or "wicked" is no remark.
    if 3 <= len(words) <= 8 and not any(_SAID_OF_IT.fullmatch(word) and len(word) <= 5 for word in words):
        return " ".join(words)
    own = list(takewhile(lambda word: not _SAID_OF_IT.fullmatch(word.rstrip("!")), words))[:8]
    return " ".join(own) if own == words or after_colon else ""


def _is_word(token: str, presented: bool) -> bool:
    """A name such as GitHub, or a short number, is taken for a password only where it is presented as one."""
    if not _WORD.fullmatch(token):
        return not presented and bool(
            re.fullmatch(r"\d{1,4}(?:[./:-]\d{1,4})+|(?:19|20)\d\d|\d+(?:st|nd|rd|th|[ap]m)", token)
        )
    return not presented or token in (token.lower(), token.upper(), token.title(), token.capitalize())
