"""How a message enters the working state. Rules settle the clear cases, and the classifier the rest."""

import re

from gofer.agent.events import Mode
from gofer.models.mode import tiebreak
from gofer.models.network import Floats
from gofer.models.script import is_latin

_STOP = (
    r"stop|stop (?:it|that|now|right now|everything|here)|halt|abort|cancel(?: that)?|never ?mind|forget it|enough"
    r"|stopp|arrête|arrete|detente|basta|стоп|그만|멈춰|중지|止めて|やめて|ストップ|停止|停"
)
_POLITE = r"please|pls|no|ok|okay|wait|just|oh|hey|gofer|thanks"
_ONLY_STOP = re.compile(rf"\W*(?:(?:{_POLITE})\W+)*(?:{_STOP})(?:\W+(?:{_STOP}|{_POLITE}))*\W*", re.IGNORECASE)
# A stop that is denied, put off, made to depend on something, or that names a place or a thing, steers.
_NO_STOP = re.compile(
    r"(?:\b(?:not|never|dont|without|no need to|before you)|n['’]t)\s+(?:\w+\s+){0,2}?"
    r"(?:stop|cancel|abort|quit|give up)"
    r"|\b(?:stop|halt|pause|quit|give up)(?:\s+\w+){0,2}?\s+(?:at|when|once|after|before|if|by|unless|as soon as)\b"
    r"|\bstop on\b|\bstop (?!everything)\w+ing\s+(?!on\b|this\b|that\b|it\b|now\b|please\b)\w"
    r"|\b(?:if|when|once|after|then|unless)\b.*\b(?:stop|halt|quit|give up)\b"
    r"|\b(?:non|one|bus|tram|next|last|a|the|\d)[- ]stops?\b"
    r"|^\W*(?:yes|yeah|yep)\b|\bkeep (?:going|on)\b|\binstead\b|\brather than\b"
    r"|(?:^|, )(?:go ahead|carry on|continue|just (?!stop|drop|leave|forget|cancel|quit)\w+)\b|\bas well$",
    re.IGNORECASE,
)
_GO_ON = re.compile(
    r"\W*(?:(?:yes|ok|okay|please|thanks|good|continue|proceed|(?:carry|go) on|go ahead|keep going)\b\W*)+",
    re.IGNORECASE,
)
_STOP_WORDS_AT_MOST = 25


def by_rule(text: str, goal: str | None, turn_open: bool) -> Mode | None:
    if len(text) < 80 and _ONLY_STOP.fullmatch(text):
        return "stop"
    if not goal and not turn_open:
        return "new_goal"
    # The classifier knows English only.
    return "steers" if not is_latin(text) or (len(text) < 80 and _GO_ON.fullmatch(text)) else None


def mode_of(text: str, vector: Floats | None, goal: str | None, turn_open: bool) -> Mode:
    if mode := by_rule(text, goal, turn_open):
        return mode
    mode = tiebreak(text, goal or "", vector)
    if mode == "stop" and (len(text.split()) > _STOP_WORDS_AT_MOST or _NO_STOP.search(text)):
        return "steers"
    return mode
