"""Hiding known secrets in text and in events.

Text is masked where it is stored (the record, held files, thread titles, the indexes of memory, mail and documents)
and again where it leaves (prompts, MCP results, notifications, exports), since a secret may be added later. Code that
cuts text short masks it first, because half a secret is not recognised.
"""

import base64
import html
import json
import re
from collections.abc import Callable, Mapping
from urllib.parse import quote, quote_plus

from gofer.agent.events import Event
from gofer.text import in_strings

Mask = Callable[[str], str]

_TEXT_FIELDS = {
    "text", "arguments", "step", "notes", "url", "fields", "files", "action", "why", "warning", "choices",
    "page", "title", "control", "about", "sentence", "old", "details", "request", "changes",
}  # fmt: skip


def masked_event(event: Event, mask: Mask) -> Event:
    fields = event.model_dump(include=_TEXT_FIELDS)
    changed = {name: in_strings(value, mask) for name, value in fields.items()}
    return event if changed == fields else type(event).model_validate(event.model_dump() | changed)


def masker(stand_ins: Mapping[str, str]) -> Mask:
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
