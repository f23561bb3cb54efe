"""Tools' results are written for a model. With none set, a person reads them, and needs no ids."""

import re
from typing import get_args

from gofer.agent.events import Stepped
from gofer.agent.plain_commands.positions import numbered, with_controls_numbered
from gofer.agent.threads.deeds import step_words
from gofer.agent.threads.parts import Exchange
from gofer.agent.threads.plain import plain
from gofer.agent.threads.state import State
from gofer.browser_tools.step import Verb

_OF_MEMORY = {
    r"^Remembered as m\d+\.": "Remembered.",
    r"^Forgot m\d+\.$": "Forgotten. “undo forget” brings it back.",
    r"^Set (\([\w/+-]+\)): \[m\d+\] (\w+), due (.*?\d\d:\d\d)": r"Set a \2 for \3 \1",
    r"(^Set \([\w/+-]+\): |Now marked as past: |^Brought back: )\[m\d+\] ": r"\1",
    r" \((this thread|thread [\w-]+), event \d+\)$": "",
    r"^((?:Brought back: )?[^:\n]*)\bthe user said\b": r"\1you said",
    r"(?<=\bmail )\[m\w{9}\] ": "",
    r"( \((?:worded by a page or mail, )?not) the user\)": r"\1 you)",
    r"\b(not|not as) the user's word": r"\1 your word",
    r" One routine call opens .*": "",
    r"Give the id of one:$": "Say it again with one of these numbers:",
}
_OF_MAIL = {
    r"^No mail has the id .*": "Choose a mail by its number in a search: “search mail for WORDS”, then “read mail 1”.",
    r"^The mail \[m\w+\] is": "That mail is",
    r"(?<=\)\.) Tell the user, and do not send it again\.$": "",
}
_OF_WAITING = {
    r"^The last that matches, \[m\w+\], came": "The last that matches came",
    r"\ALater ones match too: .*": "Later ones match too.",
    r" An earlier mail_wait gave it;.*": " It has been shown already.",
}
_OF_A_PAGE = {
    r"(?<!\\)\[@\d+ ?": "[",
    r"\A\[\[(.*?)(?: \| HTTP \d+)?\]\]": r"\1",
    r": answer with a dialog step\]\]": ": say “accept” or “dismiss”]]",
    r"download with no target holds it": "“download” holds it",
    r"(?<!\\)\[\[(.*?)\]\](?!\])": r"(\1)",
}
_QUOTED = r'"((?:[^"\\]|\\.)*)"'
_FROM_A_PAGE = re.compile(r"^((?:\d+\. )?claimed by .*? on \S+ \(not you\), [\d-]+: )(.*)", re.MULTILINE)
_OF_A_PASSAGE = {
    r"(?<!\\)\[\[.*?(?<!\\)\]\] ?|(?<!\S)[#!] ": "",
    rf"(?<!\\)\[[\w-]+ {_QUOTED}[^]=]*(?<= )={_QUOTED}(?:\\.|[^]\\])*\]?": r"\1: \2 ·",
    rf"(?<!\\)\[[\w-]+ {_QUOTED}[^]]*? ((?:un)?checked)\b[^]]*\]": r"\1: \2 ·",
    rf"(?<!\\)\[[\w-]+ {_QUOTED}(?:\\.|[^]\\])*\]?": r"\1 ·",
    r"(?<!\\)\[(?:button )?((?:\\.|[^]\\])*)\]?": r"\1",
    r"(?<!\\)\\n": " ",
    r"\\(.)": r"\1",
    r"[ ·]+$": "",
}
_OF_ASKING = {
    r"The user entered (.*), which you cannot see\. Gofer typed it in:": r"Gofer typed in what you entered: \1.",
    r"The user entered their": "You entered your",
    r"The user has (written|handed)": r"You have \1",
    r", or has handed": ", or handed",
}
_OF_FILES = {r" more characters: read_file\]": " more characters]", r" read_file takes out": " Reading it takes out"}
_STEP = rf'^\d+\. (?:{"|".join(get_args(Verb))})(?: "(?:[^"\\\n]|\\.)*")?(?: FAILED)?: '
_OF_STEPS = {
    r'^\d+\. read(?: "(?:[^"\\\n]|\\.)*")?: ': "Read ",
    rf"{_STEP}.*\n?|^\[\[(?:end of )?rows\]\]\n?| Steps that went as in the first row are not listed\.": "",
    r"^Step \(\d+\) was last done by a ref.*": "The routine's next control has no name, so it is left to you.",
    r"(?s)^The routine stopped here;.*": "The rest of the routine was not run.",
    r"ask the user, and add (.*) to values\.$": r"store one, or run the routine with \1=….",
    r"^\[\[(.*)\]\]$": r"(\1)",
}


def for_a_person(state: State, exchange: Exchange, text: str) -> str:
    """What a page, mail or file says is left as it is, but for the refs in a page."""
    call, result = exchange.call, exchange.result
    text = numbered(state, exchange, text)
    if call.name == "ask":
        return _reworded(report_for_a_person(exchange), _OF_ASKING)
    if call.name == "look" and result and result.ok:
        return _reworded(with_controls_numbered(exchange, text), _OF_A_PAGE)
    of_mail = {"mail_read": _OF_MAIL, "mail_send": _OF_MAIL, "mail_wait": _OF_WAITING}.get(call.name, {})
    text = _reworded(text, _OF_MEMORY if call.kind == "memory" else of_mail | _OF_FILES)
    if call.name == "recall":
        text = _FROM_A_PAGE.sub(lambda line: line[1] + _reworded(line[2], _OF_A_PASSAGE), text)
    if call.name == "mail_search" and (first := re.search(r"^(\d+)\. \[m", text, re.MULTILINE)):
        return f"{text}\nTo open one, say “read mail {first[1]}”."
    if result and not result.ok:  # The lines after the first may list what the user has stored.
        reason, end, rest = text.partition("\n")
        return plain(reason) + end + rest
    return text


def step_for_a_person(exchange: Exchange, failed: Stepped) -> str:
    why = with_controls_numbered(exchange, failed.text)
    choose = "\nSay it again with “the first”, “the second” and so on in place of the name." * (why != failed.text)
    return f"{step_words(failed)}. {plain(why)}{choose}"


def report_for_a_person(exchange: Exchange) -> str:
    """What the page said and the rows that were read, without the log of steps."""
    return _reworded(exchange.report, _OF_STEPS).strip()


def _reworded(text: str, rules: dict[str, str]) -> str:
    for pattern, words in rules.items():
        text = re.sub(pattern, words, text, flags=re.MULTILINE)
    return text
