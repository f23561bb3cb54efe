"""Hiding known secrets in text and in events.

Text is masked where it is stored (the record, thread titles, the indexes of memory, mail and documents) and again where
it leaves (prompts, MCP results, notifications, exports), since a secret may be added later. Code that cuts text short
masks it first, because half a secret is not recognised.

A secret that ordinary text may hold by chance, such as "sunshine" or 2027, is hidden only where it could be an echo.
Hiding it elsewhere would spoil the text, and the gap would give it away.
"""

import base64
import calendar
import functools
import html
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from urllib.parse import quote, quote_plus

from gofer.agent.events import Event, Said
from gofer.agent.secrets.labels import ends_in_label
from gofer.agent.secrets.search import Search
from gofer.text import in_strings
from gofer.urls import site_of

Mask = Callable[[str], str]

UNNAMED = "[password]"

_TEXT_FIELDS = {
    "text", "arguments", "step", "notes", "url", "fields", "files", "action", "why", "warning", "choices",
    "page", "title", "control", "about", "sentence", "old", "details", "request", "changes",
}  # fmt: skip
_SHORT = 5
_WORD_OR_NUMBER = re.compile(r"[^\W\d_]{1,12}|\d{1,8}|(?=.{5,10}$)\d+(?:[./:-]\d+)+")
_MONTHS = "|".join(filter(None, [*calendar.month_name, *calendar.month_abbr]))
# A number that is a part of a date, an amount, a longer number or a street address.
_BEFORE_A_NUMBER = re.compile(rf"(?:\d[.,:/-]|[$€£¥]\s?|\b(?:{_MONTHS})\.?(?: \d\d?,)? )\Z")
_AFTER_A_NUMBER = re.compile(r"[.,:/-]\d|\s?[€£%]")
_STREET = re.compile(r" [A-Z][a-z]+ (?:[A-Z][a-z]+ )?(?:St|Street|Rd|Road|Ave|Avenue|Lane|Way|Drive)\b")
# A word that is a part of a path, a host's name or a mail address.
_BEFORE_A_WORD, _AFTER_A_WORD = re.compile(r"(?:[/@]|\w\.)\Z"), re.compile(r"[/@]|\.[a-z]")
_LETTER = re.compile(r"[^\W\u3040-\u9fff\uac00-\ud7af]")


@dataclass(frozen=True)
class Hidden:
    value: str
    mark: str
    """What stands in for it."""
    origin: str = ""
    """Where it was typed, and so may be echoed."""
    thread: str = ""
    """Set if it is not stored, but was typed in that thread."""


class Masker:
    def __init__(self, hidden: Iterable[Hidden]) -> None:
        self._by_spelling: dict[str, list[tuple[Hidden, bool]]] = {}
        self._marks = set[str]()
        for each in hidden:
            self._marks.add(each.mark)
            for spelling, common in _spellings(each.value):
                self._by_spelling.setdefault(spelling, []).append((each, common))
        self._search = Search(self._by_spelling)

    def mask(self, text: str, typed: bool = True, thread: str = "", urls: Iterable[str] = ()) -> str:
        """`urls` are the pages that the text comes from, and `thread` is the one whose own words it is."""
        if not (found := self._search.spans(_folded(text))):
            return text
        sites = {site_of(url) for url in urls} - {None}
        # Stand-ins stay, so masking twice changes nothing.
        kept = {at for mark in self._marks_in(text) for at in range(*mark.span())}
        parts, done = list[str](), 0
        for start, end, spelling in found:
            if start >= done and not (start in kept and end - 1 in kept):
                fitting = [
                    each
                    for each, common in self._by_spelling[spelling]
                    if (typed or not each.thread) and _is_meant(each, common, text, start, end, thread, sites)
                ]
                if fitting:  # One password may serve several sites.
                    best = min(fitting, key=lambda each: (bool(each.thread), site_of(each.origin) not in sites))
                    parts += [text[done:start], best.mark]
                    done = end
        return "".join([*parts, text[done:]])

    def _marks_in(self, text: str) -> Iterator[re.Match[str]]:
        return (each for each in re.finditer(r"\{\{[^{}]{1,99}\}\}|\[password\]", text) if each[0] in self._marks)


def masker(stand_ins: Mapping[str, str]) -> Mask:
    """For a text that is known to hold the values as secrets."""
    hiding = Masker(Hidden(value, mark, thread="own") for value, mark in stand_ins.items())
    return lambda text: hiding.mask(text, thread="own")


def masked_event(event: Event, mask: Mask, own_words: bool = False) -> Event:
    """The user's own words stay as they were written, unless `own_words` is set."""
    spared = isinstance(event, Said) and event.via == "user" and not own_words
    fields = event.model_dump(include=_TEXT_FIELDS)
    changed = {name: in_strings(value, str if spared else mask) for name, value in fields.items()}
    return event if changed == fields else type(event).model_validate(event.model_dump() | changed)


def is_common(value: str) -> bool:
    """Whether it is short, or a word, number or date, or two of those."""
    parts = value.split()
    plain = all(
        _WORD_OR_NUMBER.fullmatch(part) and part in (part.lower(), part.upper(), part.title()) for part in parts
    )
    pronounced = not re.search(r"[b-df-hj-np-tv-xz]{6}", value.lower())
    return (len(value) <= _SHORT and (value.isalnum() or len(value) < 4)) or (
        plain and pronounced and len(parts) <= 2 and len(value) <= 16
    )


def _is_meant(
    hidden: Hidden, common: bool, text: str, start: int, end: int, thread: str, sites: set[str | None]
) -> bool:
    """Whether this place in the text is the secret, and no word or number that only reads like it."""
    before, found, after = text[max(0, start - 60) : start], text[start:end], text[end : end + 40]
    whole = not (_LETTER.match(before[-1:]) or _LETTER.match(after)) or bool(re.search(r"%[0-9A-F]{2}\Z", before))
    if not common:
        return whole or len(found) > _SHORT
    if not whole or (found.isalpha() and found not in (hidden.value, hidden.value.upper())):
        return False
    if ends_in_label(before):
        return True
    if not ((thread and hidden.thread == thread) or site_of(hidden.origin) in sites):
        return False
    if found.isdigit():
        return not (_BEFORE_A_NUMBER.search(before) or _AFTER_A_NUMBER.match(after) or _STREET.match(after))
    return not (_BEFORE_A_WORD.search(before) or _AFTER_A_WORD.match(after))


def _folded(text: str) -> str:
    """Lower case, with each character in its place and the same wherever it stands."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


@functools.lru_cache(maxsize=20_000)
def _spellings(value: str) -> list[tuple[str, bool]]:
    """As pages and addresses write it, each with whether ordinary text may hold it."""
    forms = {value, " ".join(value.split())}
    if re.fullmatch(r"\d{13,19}", digits := re.sub(r"[ -]", "", value)):
        groups = (re.findall(r"\d{1,4}", digits), [digits[:4], digits[4:10], digits[10:]])
        forms |= {gap.join(group) for group in groups for gap in ("", " ", "-", "+", "%20", "\u00a0")}
    if not (value.isascii() and value.isalnum()):
        forms |= {
            quote(value, safe=""),
            quote(value, safe="!'()*"),
            quote(value, safe="!$&()*+,/:;=?@[\\]^`{|}%"),
            quote_plus(value),
            quote_plus(value, safe="*").replace("~", "%7E"),
            html.escape(value),
            json.dumps(value)[1:-1],
            json.dumps(value, ensure_ascii=False)[1:-1],
        }
    common = is_common(value)
    spellings = {_folded(form): common for form in forms if form.strip()}
    if len(value) > _SHORT:
        spellings[base64.b64encode(value.encode()).decode().rstrip("=").lower()] = False
    return list(spellings.items())
