"""Tables as people save them, joined into one file."""

import io
from zoneinfo import ZoneInfo

import pytest
from icalendar import Calendar
from openpyxl import load_workbook

from gofer.agent.formats.writing.make import Material, made
from gofer.errors import GoferError

FIRST = "Payee,Amount\nAna,1.50"


def joined(name, *texts):
    files = [(f"{letter}.csv", text.encode()) for letter, text in zip("abc", texts, strict=False)]
    data, notes = made(Material(name, "", [], files), ZoneInfo("UTC"))
    return data, " ".join(notes)


@pytest.mark.parametrize(
    ("second", "note"),
    [
        ('PAYEE ,amount\n"Lee, Tom",2', ""),
        ("Amount;Payee\n2;Lee, Tom", ""),
        ('Payee, Amount\n"Lee, Tom", "2"', ""),
        (',Payee,Amount,\n,"Lee, Tom",2,', ""),
        ('```csv\nPayee,Amount\n"Lee, Tom",2\n```\n', ""),
        ('Report,\nMarch\n\nPayee,Amount\n"Lee, Tom",2', 'Left out: 2 rows above the heading of "b".'),
        ('"Lee, Tom",2', '"b" shares no heading with the first table, so its columns may not match.'),
    ],
)
def test_each_value_lands_under_its_own_heading(second, note):
    assert joined("all.csv", "", FIRST) == (b"Payee,Amount\r\nAna,1.50\r\n", "")
    assert joined("all.csv", FIRST, second) == (b'Payee,Amount\r\nAna,1.50\r\n"Lee, Tom",2\r\n', note)


def test_a_column_that_only_one_table_has_is_kept():
    data, notes = joined("all.csv", f"Report\n{FIRST}", "Note,Amount,Payee\nlate,2,Tom,unnamed", FIRST)
    rows = [line.rstrip(",") for line in data.decode().splitlines()]
    assert rows == ["Report", "Payee,Amount,Note", "Ana,1.50", "Tom,2,late,unnamed", "Ana,1.50"]
    assert '"b" has other columns' in notes


def test_rows_that_are_alike_are_not_taken_for_a_heading():
    first, second = "Ana,Porto,yes\nTom,Faro,no", "Eva,Porto,yes\nTom,Faro,no"
    assert joined("all.csv", first, second)[0].decode().split() == [*first.split(), *second.split()]


def test_a_point_beside_decimal_commas_is_not_made_a_decimal_point():
    data, notes = joined("all.xlsx", "Amount;Count\n1.234;2\n12,50;3")
    assert list(load_workbook(io.BytesIO(data)).active.values)[1:] == [("1.234", 2), ("12,50", 3)]
    assert "12,50 is text" in notes


@pytest.mark.parametrize(
    "table",
    [
        "Dentist,2026-03-14 09:30,10:00",
        "My plans\nMade 2026-01-01\n\nTitle,Start,End\nDentist\0,2026-03-14 09:30,10:00",
        "Time;Date;Event;End\n9:30;2026-03-14;Dentist;10:00",
        "Subject,Start Date,Start Time,End Date,End Time\nDentist,2026-03-14,09:30:00,2026-03-14,10:00:00",
    ],
)
def test_events_keep_their_times_however_the_columns_are_laid_out(table):
    first, second = Calendar.from_ical(joined("all.ics", "Start,Title\n2026-01-02,Fair", table)[0]).walk("VEVENT")
    assert (first["SUMMARY"], second["SUMMARY"]) == ("Fair", "Dentist")
    assert f"{second.start:%F %R} {second.end:%F %R}" == "2026-03-14 09:30 2026-03-14 10:00"


def test_a_time_that_cannot_be_read_is_named_and_makes_no_whole_day_event():
    with pytest.raises(GoferError, match="after lunch' is not a date or time"):
        joined("all.ics", "Title,Date,Time\nDentist,2026-03-14,after lunch")
