"""Tools' results are written for a model. With none set, a person reads them, and needs no ids."""

import re

from gofer.agent.plain_commands.positions import numbered
from gofer.agent.threads.parts import Exchange
from gofer.agent.threads.state import State

_OF_MEMORY = {
    r"^Remembered as m\d+\.": "Remembered.",
    r"^Forgot m\d+\.$": "Forgotten. “undo forget” brings it back.",
    r"^Set (\([\w/+-]+\)): \[m\d+\] (\w+), due (.*?\d\d:\d\d)": r"Set a \2 for \3 \1",
    r"(^Set \([\w/+-]+\): |Now marked as past: |^Brought back: )\[m\d+\] ": r"\1",
    r" \((this thread|thread [\w-]+), event \d+\)$": "",
    r"^((?:Brought back: )?[^:\n]*)\bthe user said\b": r"\1you said",
    r" One routine call opens .*": "",
    r"Give the id of one:$": "Say it again with one of these numbers:",
}
_OF_MAIL = {
    r"^No mail has the id .*": "Choose a mail by its number in a search: “search mail for WORDS”, then “read mail 1”.",
    r"^The mail \[m\w+\] is": "That mail is",
}
_OF_WAITING = {
    r"^The last that matches, \[m\w+\], came": "The last that matches came",
    r"\ALater ones match too: .*": "Later ones match too.",
}


def for_a_person(state: State, exchange: Exchange, text: str) -> str:
    call, text = exchange.call, numbered(state, exchange, text)
    of_mail = {"mail_read": _OF_MAIL, "mail_send": _OF_MAIL, "mail_wait": _OF_WAITING}.get(call.name, {})
    for pattern, plain in (_OF_MEMORY if call.kind == "memory" else of_mail).items():
        text = re.sub(pattern, plain, text, flags=re.MULTILINE)
    if call.name == "mail_search" and (first := re.search(r"^(\d+)\. \[m", text, re.MULTILINE)):
        return f"{text}\nTo open one, say “read mail {first[1]}”."
    return text
