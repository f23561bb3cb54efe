"""Calendar files that calendar programs take: from rows of events, or from iCalendar text as someone typed it."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from icalendar import Calendar, Event

from gofer.agent.formats.cleanup import clean
from gofer.agent.formats.tables import HEADING_ROWS, Rows, cell_text
from gofer.errors import GoferError
from gofer.text import digest, fold, one_line

_COLUMNS = ("title", "start", "end", "place", "details")
_ALSO = {"summary": "title", "event": "title", "subject": "title", "name": "title", "dtstart": "start", "date": "start"}
_ALSO |= {"starts": "start", "dtend": "end", "ends": "end", "location": "place", "description": "details"}
_ALSO |= {"time": "start", "start date": "start", "start time": "start", "end date": "end", "end time": "end"}
_HELP = "Give rows of title, start, end, place, details, with times such as 2026-03-01 14:30; or iCalendar text."


def calendar_from_tables(tables: Sequence[Rows], zone: ZoneInfo, today: date) -> bytes:
    calendar = Calendar()
    for values in (values for rows in tables for values in _entries(rows)):
        calendar.add_component(_event(values, zone))
    return _completed(calendar, today)


def calendar_from_text(text: str, today: date) -> bytes:
    text = text.strip().lstrip("\ufeff")
    if re.match("BEGIN:V(?:EVENT|TODO)", text, re.IGNORECASE):
        text = f"BEGIN:VCALENDAR\n{text}\nEND:VCALENDAR"
    if not text.upper().startswith("BEGIN:VCALENDAR"):
        raise GoferError(f"The text is no calendar. {_HELP}")
    try:
        calendar = Calendar.from_ical(text.encode())
    except (ValueError, OSError) as error:
        raise GoferError(f"The calendar is not valid ({one_line(str(error), 150)}). {_HELP}") from None
    for event in calendar.walk("VEVENT"):
        if event.errors or "DTSTART" not in event:
            fault = " ".join(filter(None, event.errors[0])) if event.errors else "it has no DTSTART"
            raise GoferError(f"An event is not valid ({one_line(fault, 150)}). {_HELP}")
    return _completed(calendar, today)


def _entries(rows: Rows) -> Iterator[dict[str, str]]:
    """A column with another heading goes into the details."""
    texts, columns = [[clean(cell_text(cell)).strip() for cell in row] for row in rows], list(_COLUMNS)
    for at, row in enumerate(texts[:HEADING_ROWS]):
        if any(re.match(r"\d{4}-\d\d-\d\d", cell) for cell in row[1:2]):
            break  # An event, so there is no heading.
        heading = [_ALSO.get(fold(cell), fold(cell)) for cell in row]
        if "start" in heading and not any(re.match(r"\d+[-/.:]\d", cell) for cell in row):
            columns = [known if known in _COLUMNS else typed for known, typed in zip(heading, row, strict=True)]
            texts = [each for each in texts[at + 1 :] if each != row]
            break
    for row in filter(any, texts):
        cells = [(column, text) for column, text in zip([*columns, *[""] * len(row)], row, strict=False) if text]
        # A day and its time may each have a column.
        values = {
            end: " ".join(sorted((text for column, text in cells if column == end), key=_is_clock))
            for end in ("start", "end")
        }
        others = []
        for column, text in cells:
            if column in _COLUMNS and column not in values:
                values[column] = text
            elif column not in ("start", "end"):
                others.append(f"{column}: {text}" if column else text)
        yield values | {"details": "\n".join(filter(None, [values.get("details"), *others]))}


def _is_clock(text: str) -> bool:
    return bool(re.fullmatch(r"\d\d?:\d\d(?::\d\d)?", text))


def _event(values: dict[str, str], zone: ZoneInfo) -> Event:
    start = _moment(values.get("start", ""), zone)
    typed_end = values.get("end", "")
    if _is_clock(typed_end):
        typed_end = f"{values['start'][:10]} {typed_end}"
    end = _moment(typed_end, zone) if typed_end else start
    if isinstance(start, datetime) != isinstance(end, datetime) or end < start:
        raise GoferError(f"An event cannot start at {values['start']} and end at {typed_end}.")
    event = Event()
    event.add("DTSTART", start)
    if not isinstance(end, datetime):
        event.add("DTEND", end + timedelta(1))  # People name the last day, and the format the day after it.
    elif typed_end:
        event.add("DTEND", end)
    for name, column in {"SUMMARY": "title", "LOCATION": "place", "DESCRIPTION": "details"}.items():
        if values.get(column):
            event.add(name, values[column])
    return event


def _moment(text: str, zone: ZoneInfo) -> date:
    try:
        if len(text) <= len("2026-03-01"):
            return date.fromisoformat(text)
        moment = datetime.fromisoformat(re.sub(r" (?=\d:)", " 0", text))
    except ValueError:
        raise GoferError(f"{text[:40]!r} is not a date or time. {_HELP}") from None
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def _completed(calendar: Calendar, today: date) -> bytes:
    """With what the standard requires. An event's id follows from its content, so importing it twice adds it once."""
    if not (events := [part for part in calendar.walk() if part.name in ("VEVENT", "VTODO")]):
        raise GoferError(f"The calendar has no event. {_HELP}")
    stamp = datetime(today.year, today.month, today.day, tzinfo=UTC)
    required = [(calendar, "VERSION", "2.0"), (calendar, "PRODID", "-//Gofer//EN")]
    for part, name, value in [
        *required,
        *((event, "UID", f"{digest(event.to_ical().decode())}@gofer") for event in events),
        *((event, "DTSTAMP", stamp) for event in events),
    ]:
        if name not in part:
            part.add(name, value)
    years = [event.decoded("DTSTART").year for event in events if "DTSTART" in event] or [today.year]
    calendar.add_missing_timezones(date(max(min(years) - 1, 1970), 1, 1), date(min(max(years), 2100) + 10, 1, 1))
    if unknown := calendar.get_missing_tzids():
        raise GoferError(f"There is no time zone {min(unknown)[:60]!r}; give one such as Europe/Lisbon.")
    return bytes(calendar.to_ical())
