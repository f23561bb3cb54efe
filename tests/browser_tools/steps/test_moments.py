from datetime import date, time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gofer.browser_tools.steps.editors import draws
from gofer.browser_tools.steps.moments import Moment, moments_in, shows, shows_all, spelled

DAY, LATER = date(2031, 2, 3), date(2031, 4, 27)


@pytest.mark.parametrize("between", ["/", " to ", " - ", ", ", "..", " – "])
def test_a_range_is_two_iso_dates(between):
    assert moments_in(f"{DAY}{between}{LATER}") == [Moment(DAY), Moment(LATER)]


@pytest.mark.parametrize("value", ["2031-02-30", "03/04/2031", "2031-02-03 or so", ""])
def test_what_is_no_date_or_could_be_two_is_not_read(value):
    assert moments_in(value, written=True) == []


@pytest.mark.parametrize(
    ("hint", "text"),
    [
        ("DD.MM.YYYY hh:mm", "03.02.2031 15:40"),
        ("MM/DD/YYYY hh:mm aa", "02/03/2031 03:40 PM"),
        ("25/12/2030 09:00:00", "03/02/2031 15:40:00"),
        ("05/06/2030", None),
    ],
)
def test_a_moment_is_spelled_as_the_field_hints(hint, text):
    assert spelled(Moment(DAY, time(15, 40)), hint, LATER) == text


@settings(derandomize=True, max_examples=100)
@given(
    st.dates(date(2001, 1, 1), date(2098, 1, 1)),
    st.builds(time, st.integers(0, 23), st.integers(0, 59)),
    st.sampled_from(["DD.MM.YYYY hh:mm", "MM/DD/YYYY h:mm am", "YYYY-MM-DD"]),
)
def test_a_spelled_moment_shows_itself_and_no_other(day, at, hint):
    text = spelled(Moment(day, at), hint, day)
    assert shows(text, Moment(day, at))
    assert not shows(text, Moment(day, at.replace(hour=(at.hour + 12) % 24)))


def test_a_range_must_show_both_its_ends():
    both = [Moment(DAY), Moment(LATER)]
    assert shows_all("Feb 3, 2031 – Apr 27, 2031", both)
    assert not shows_all("Feb 3, 2031 – Feb 27, 2031", both)
    assert not shows_all("Feb 3, 2031", both)


def test_an_editor_that_kept_or_added_text_does_not_hold_the_value():
    assert draws("say(1)\ndone", "say(1)\n  done")
    assert not draws("say(1)", "old\nsay(1)")
    assert not draws("say(1", "say(1)")
