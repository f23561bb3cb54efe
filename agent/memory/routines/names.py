"""A routine's name, in the page's words, until a model or the user gives it a better one. Pure functions."""

import re
from collections.abc import Iterable, Sequence
from itertools import count, takewhile
from urllib.parse import urlsplit

from gofer.agent.memory.routines.done import Done
from gofer.agent.memory.routines.moves import ONWARD, has_no_name, was_asked_for
from gofer.browser_tools.step import Step
from gofer.text import one_line
from gofer.urls import host_of

_DEED_CHARS, _MOST_FIELDS = 60, 2


def name_for(path: Sequence[Done], address: str, request: str) -> str:
    """The click that opened the job and the one that finished it, such as "New issue > Create (host)"."""
    last = path[-1]
    steps = [
        each
        for entry in path
        for each in [Done(step, "", "", 0) for step in entry.body] or [entry]
        if each.step.do in ("click", "drag") or each.enters
    ]
    deed = _deed(steps.pop()) if steps and not steps[-1].enters else ""
    while " " not in deed and steps and not steps[-1].enters and ONWARD.fullmatch(_label(steps[-1])):
        steps.pop()
    entered = list(takewhile(lambda each: each.enters, reversed(steps)))[::-1]
    fields = ", ".join(list(dict.fromkeys(filter(None, map(_label, entered))))[:_MOST_FIELDS])
    # A click that only raised the site's question is the job itself, whoever else has said its words.
    confirms = not entered and bool(last.card and last.card.sentence)
    before = steps[: len(steps) - len(entered)][-1:]
    opener = next((_opener(each, "" if confirms and each.before == each.after else request) for each in before), "")
    if fields and (not deed or " " not in opener + deed):
        deed = f"{deed}: {fields}" if deed else f"Set {fields}"
    job = " > ".join(dict.fromkeys(filter(None, [opener, deed]))) or "Send"
    # An id has digits, and its letters are no words.
    words = re.findall(r"[^\W\d_]{3,}", re.sub(r"[\w-]*\d[\w-]*", "", urlsplit(last.before).path))[-4:]
    where = one_line(" ".join(words) or host_of(address) or "", 40)
    return f"{one_line(job, _DEED_CHARS)}{' for each row' * bool(last.body)} ({where})".replace('"', "")


def free_name(wanted: str, taken: Iterable[str]) -> str:
    """One that `run routine "NAME"` can give: it is no other's, and reads as no id or position."""
    wanted = " ".join(wanted.replace('"', "").split())
    wanted = f"Routine {wanted}".strip() if re.fullmatch(r"m?\d*", wanted) else wanted
    used = {name.casefold() for name in taken}
    names = (wanted if number == 1 else f"{wanted} {number}" for number in count(1))
    return next(name for name in names if name.casefold() not in used)


def _deed(entry: Done) -> str:
    if entry.step.do == "drag":
        return f"Drag to {entry.step.value}" if _is_words(entry.step.value or "") else "Drag"
    return _label(entry)


def _opener(entry: Done, request: str) -> str:
    """Not the item that the job was about, since the next run has another."""
    label, target = _label(entry), entry.step.target or ""
    is_item = label == target and (entry.control.in_row or bool(entry.step.value) or was_asked_for(label, request))
    return "" if is_item or re.search(r"\d", label) or ONWARD.fullmatch(label) or entry.step.do != "click" else label


def _label(entry: Done) -> str:
    """Without the row that it stands in."""
    label = entry.control.question or entry.control.name or (entry.step.target or "").partition(" in ")[0]
    if entry.step.do == "fill" and not entry.control.question:
        label = (entry.step.target or "").partition(" in ")[0]  # A cell's editor may have only an id for a name.
    return label.strip(" *:") if _is_words(label) else ""


def _is_words(text: str) -> bool:
    return bool(re.search(r"[^\W\d_]", text)) and "{" not in text and not has_no_name(Step(do="click", target=text))
