"""Calendar files (.ics), as a few lines for each event."""

import base64
import re
from collections import defaultdict
from datetime import date, datetime, timedelta
from typing import Any

from icalendar import Calendar, Component

from gofer.agent.formats.charsets import decode
from gofer.agent.formats.cleanup import clean
from gofer.agent.formats.content import Content, Enclosed
from gofer.agent.formats.html.text import read_html
from gofer.text import counted, one_line

_LABELS = {
    "SUMMARY": "Event", "DTSTART": "Starts", "DTEND": "Ends", "DUE": "Due", "DURATION": "Lasts", "RRULE": "Repeats",
    "EXRULE": "Not when", "EXDATE": "Cancelled on", "RDATE": "Also on",
    "RECURRENCE-ID": "Takes the place of the one on",
    "LOCATION": "Place", "STATUS": "Status", "ORGANIZER": "Organizer", "ATTENDEE": "Attendee", "URL": "Link",
    "CONFERENCE": "Call", "CONTACT": "Contact", "GEO": "Position", "RESOURCES": "Needs", "CATEGORIES": "Kind",
    "DESCRIPTION": "Details", "COMMENT": "Comment",
}  # fmt: skip
_ENTRIES = ("VEVENT", "VTODO", "VJOURNAL")


def read_calendar(data: bytes) -> Content:
    # Lines are folded by bytes, even inside a character, so they are joined before decoding.
    text = decode(re.sub(rb"\r?\n[ \t]", b"", data))
    try:
        calendars = Calendar.from_ical(clean(text).lstrip().encode(), multiple=True)
    except (ValueError, OSError) as error:  # A zone's name is looked up as a file.
        return _damaged(text, one_line(str(error), 100))
    if not calendars:
        return _damaged(text, "it is cut off before its end")
    events = [part for calendar in calendars for part in calendar.walk() if part.name in _ENTRIES]
    if any(event.errors for event in events):
        return _damaged(text, "an event has a line that cannot be read")
    cancels = any(str(calendar.get("METHOD")).upper() == "CANCEL" for calendar in calendars)
    notes = ["It cancels what it lists."] if cancels else []
    notes += ["Its free and busy times were not read."] * any(calendar.walk("VFREEBUSY") for calendar in calendars)
    changes = defaultdict(list)
    for event in events:
        if "RECURRENCE-ID" in event:
            changes[str(event.get("UID"))].append(event)
    shown = (_event_text(event, [] if "RECURRENCE-ID" in event else changes[str(event.get("UID"))]) for event in events)
    files = [file for event in events for file in map(_attached, _all(event, "ATTACH")) if file]
    return Content(f"calendar, {counted(len(events), 'event')}", "\n\n".join(shown) or text, notes, files)


def _damaged(text: str, cause: str) -> Content:
    return Content("calendar", text, [f"It is damaged ({cause}), so it is shown as it is written."])


def _event_text(event: Component, changes: list[Component]) -> str:
    """`changes` are the entries that take the place of single days of it."""
    lines = []
    for name, label in _LABELS.items():
        lines += [f"{label}: {text}" for value in _all(event, name) if (text := _value_text(name, value))]
    for change in changes:
        was, now = (_value_text(name, (_all(change, name) or [""])[0]) for name in ("RECURRENCE-ID", "DTSTART"))
        onward = " and all later ones" * ("RANGE" in _all(change, "RECURRENCE-ID")[0].params)
        if str(change.get("STATUS")).upper() == "CANCELLED":
            lines.append(f"Cancelled on: {was}{onward}")
        else:
            lines.append(f"Moved: {was}{onward} to {now}" if now and now != was else f"Changed on: {was}{onward}")
    if "DESCRIPTION" not in event:
        lines += [f"Details: {read_html(str(html)).text}" for html in _all(event, "X-ALT-DESC")]
    return "\n".join(lines + [f"Attached: {link}" for link in _all(event, "ATTACH") if not _attached(link)])


def _all(event: Component, name: str) -> list[Any]:
    found = event.get(name, [])
    return found if isinstance(found, list) else [found]


def _attached(value: Any) -> Enclosed | None:
    """None for a link."""
    params = value.params
    if str(params.get("ENCODING")).upper() != "BASE64":
        return None
    name = next((params[key] for key in ("FILENAME", "X-FILENAME", "X-APPLE-FILENAME") if key in params), "attachment")
    return Enclosed(str(name), base64.b64decode(value.to_ical()))


def _value_text(name: str, value: Any) -> str:
    if name in ("EXDATE", "RDATE"):
        return ", ".join(_when(name, day.dt, value.params.get("TZID")) for day in value.dts)
    if value == "":
        return ""
    if isinstance(value, str):
        return f"{value.params.get('CN', '')} {re.sub('(?i)^mailto:', '', value)}".strip()  # type: ignore[attr-defined]
    if isinstance(when := getattr(value, "dt", None), date):
        return _when(name, when, value.params.get("TZID"))
    written = value.to_ical()
    return written.decode() if isinstance(written, bytes) else str(written)


def _when(name: str, when: object, zone: str | None) -> str:
    if isinstance(when, tuple):
        return (" for " if isinstance(when[1], timedelta) else " to ").join(_when(name, end, zone) for end in when)
    if isinstance(when, datetime):
        return f"{when:%Y-%m-%d %H:%M} {zone or when.tzname() or 'local time'}"
    return f"before {when}" if name == "DTEND" else str(when)  # A whole-day event ends as that day begins.
