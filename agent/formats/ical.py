"""Calendar files (.ics), as a few lines for each event."""

import re

from gofer.agent.formats.charsets import decode
from gofer.agent.formats.content import Content
from gofer.text import counted

_LABELS = {
    "SUMMARY": "Event", "DTSTART": "Starts", "DTEND": "Ends", "DUE": "Due", "DURATION": "Lasts", "RRULE": "Repeats",
    "LOCATION": "Place", "STATUS": "Status", "ORGANIZER": "Organizer", "ATTENDEE": "Attendee", "URL": "Link",
    "DESCRIPTION": "Details",
}  # fmt: skip
_LINE = re.compile(r'([\w-]+)((?:;(?:"[^"]*"|[^":;])*)*):(.*)')


def read_calendar(data: bytes) -> Content:
    # Lines are folded by bytes, even inside a character, so they are joined before decoding as well as after.
    text = re.sub(r"(?:\r\n?|\n)[ \t]", "", decode(data if b"\0" in data else re.sub(rb"\r?\n[ \t]", b"", data)))
    events: list[list[tuple[str, str]]] = []
    inside: list[str] = []
    for line in filter(None, map(_LINE.match, text.splitlines())):
        name, value = line[1].upper(), line[3].strip()
        if name == "BEGIN":
            inside.append(value.upper())
            events += [[]] if inside[-1] in ("VEVENT", "VTODO") else []
        elif name == "END":
            inside = inside[:-1]
        elif name in _LABELS and inside[-1:] in (["VEVENT"], ["VTODO"]) and value:
            events[-1].append((name, _value(name, line[2], value)))
    shown = [
        "\n".join(f"{label}: {value}" for known, label in _LABELS.items() for name, value in event if name == known)
        for event in events
    ]
    cancelled = ["It cancels what it lists."] * bool(re.search(r"^METHOD:CANCEL", text, re.MULTILINE | re.IGNORECASE))
    return Content(f"calendar, {counted(len(events), 'event')}", "\n\n".join(shown) or text, cancelled)


def _value(name: str, parameters: str, value: str) -> str:
    def given(key: str) -> str:
        found = re.search(rf';{key}=("[^"]*"|[^;]*)', parameters, re.IGNORECASE)
        return found[1].strip('"') if found else ""

    if name in ("DTSTART", "DTEND", "DUE") and (
        at := re.fullmatch(r"(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)\d*(Z?))?", value)
    ):
        day = f"{at[1]}-{at[2]}-{at[3]}"
        if not at[4]:
            return f"before {day}" if name == "DTEND" else day  # A whole-day event ends as that day begins.
        return f"{day} {at[4]}:{at[5]} {'UTC' if at[6] else given('TZID') or 'local time'}"
    text = re.sub(r"\\(.)", lambda escape: "\n" if escape[1] in "nN" else escape[1], value)
    return f"{given('CN')} {re.sub('(?i)^mailto:', '', text)}".strip()
