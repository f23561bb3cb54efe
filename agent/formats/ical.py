"""Calendar files (.ics), as a few lines for each event."""

import re
from datetime import date, datetime
from typing import Any

from icalendar import Calendar, Component

from gofer.agent.formats.charsets import decode
from gofer.agent.formats.cleanup import clean
from gofer.agent.formats.content import Content
from gofer.text import counted, one_line

_LABELS = {
    "SUMMARY": "Event", "DTSTART": "Starts", "DTEND": "Ends", "DUE": "Due", "DURATION": "Lasts", "RRULE": "Repeats",
    "LOCATION": "Place", "STATUS": "Status", "ORGANIZER": "Organizer", "ATTENDEE": "Attendee", "URL": "Link",
    "DESCRIPTION": "Details",
}  # fmt: skip


def read_calendar(data: bytes) -> Content:
    # Lines are folded by bytes, even inside a character, so they are joined before decoding.
    text = decode(re.sub(rb"\r?\n[ \t]", b"", data))
    try:
        calendars = Calendar.from_ical(clean(text).lstrip().encode(), multiple=True)
    except (ValueError, OSError) as error:  # A zone's name is looked up as a file.
        return _damaged(text, one_line(str(error), 100))
    if not calendars:
        return _damaged(text, "it is cut off before its end")
    events = [part for calendar in calendars for part in calendar.walk() if part.name in ("VEVENT", "VTODO")]
    if any(event.errors for event in events):
        return _damaged(text, "an event has a line that cannot be read")
    cancels = any(str(calendar.get("METHOD")).upper() == "CANCEL" for calendar in calendars)
    notes = ["It cancels what it lists."] if cancels else []
    return Content(f"calendar, {counted(len(events), 'event')}", "\n\n".join(map(_event_text, events)) or text, notes)


def _damaged(text: str, cause: str) -> Content:
    return Content("calendar", text, [f"It is damaged ({cause}), so it is shown as it is written."])


def _event_text(event: Component) -> str:
    lines = []
    for name, label in _LABELS.items():
        found = event.get(name, [])
        values = (_value_text(name, value) for value in (found if isinstance(found, list) else [found]))
        lines += [f"{label}: {value}" for value in values if value]
    return "\n".join(lines)


def _value_text(name: str, value: Any) -> str:
    if isinstance(value, str):
        return f"{value.params.get('CN', '')} {re.sub('(?i)^mailto:', '', value)}".strip()  # type: ignore[attr-defined]
    when = getattr(value, "dt", None)
    if isinstance(when, datetime):
        return f"{when:%Y-%m-%d %H:%M} {value.params.get('TZID') or when.tzname() or 'local time'}"
    if isinstance(when, date):
        return f"before {when}" if name == "DTEND" else str(when)  # A whole-day event ends as that day begins.
    return str(value.to_ical().decode())
