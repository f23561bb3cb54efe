"""Telling a value that a page reformatted from one that it changed."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gofer.browser_tools.values import as_hinted, holds, holds_secret

quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)


@pytest.mark.parametrize(
    ("wanted", "held", "same"),
    [
        ("1234.5", "1.234,50 €", True),
        ("1200", "$1,200.00", True),
        ("5550100123", "(555) 010-0123", True),
        ("5550100123", "+1 555 010 0123", True),
        ("2026-03-04", "4 March 2026", True),
        ("12.5", "125", False),
        ("1250", "12.50", False),
        ("-5", "5", False),
        ("2026-03-04", "05/03/2026", False),
        ("2026-03-04", "4 April 2026", False),
        ("a@b.example", "ab.example", False),
        ("Ada", "", False),
        ("1,250.00", "1250", True),
        ("$12.50", "12,5", True),
        ("1125", "1.125", True),
        ("125000", "1,25,000", True),
        ("555.010.0123", "(555) 010-0123", True),
        ("2026-03-04", "3/4/26", True),
        ("1,250.00", "125,000", False),
        ("$12.50", "$1,250", False),
        ("1.125", "1125", False),
        (".5", "5", False),
        ("-$5", "$5", False),
        ("4111111111111111112", "4111111111111111111", False),
        ("2026-03-04", "2026-04-03", False),
        ("2026-03-04", "20/26/0304", False),
        ("José", "Jose", False),
        ("+14155550123", "(415) 555-0123", True),
        ("+447700900123", "(770) 090-0123", False),
        ("14:30", "2:30 PM", True),
        ("14:30", "2:30 AM", False),
        ("04/2029", "04 / 29", True),
        ("3/4/2027", "03/04/2027", True),
        ("3/4/2027", "04/03/2027", False),
        ("4 March 2027", "2027-03-04", True),
        ("example.org", "https://example.org/", True),
        ("4242424242424242", "•••• •••• •••• 4242", True),
        ("4242424242424241", "•••• •••• •••• 4242", False),
        ("ada+x@b.example", "adax@b.example", False),
        ("120.50 EUR", "120.50", True),
        ("12A", "12", False),
        ("02134", "2134", False),
    ],
)
def test_a_reformatted_value_is_told_from_a_changed_one(wanted, held, same):
    assert holds(wanted, held) is same


@quick
@given(
    st.dates(date(1900, 1, 1), date(2099, 1, 1)), st.sampled_from(["DD/MM/YYYY", "mm-dd-yy", "TT.MM.JJJJ", "yyyy/m/d"])
)
def test_a_date_spelled_as_a_field_hints_reads_back_as_that_date(day, hint):
    assert holds(day.isoformat(), as_hinted(day, f"Born ({hint})"))


@pytest.mark.parametrize(
    ("wanted", "held", "password", "same"),
    [
        ("41111111", "4111 1111", False, True),
        ("hunter2!", "hunter2", False, False),
        ("Hunter2", "hunter2", True, False),
    ],
)
def test_a_secret_is_held_only_whole(wanted, held, password, same):
    assert holds_secret(wanted, held, password) is same
