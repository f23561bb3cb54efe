"""Numbers that Python and the page script share. script.py hands them to the script under the same names."""

from enum import IntEnum


class Region(IntEnum):
    """Bits of a `zone`: the kinds of place on a page where some text or control stands."""

    ERROR = 1
    NOTICE = 2
    DIALOG = 4
    FORM = 8
    NAVIGATION = 16
    HEADING = 32
    BULK = 64
    """In the middle of a long list."""
    RED = 128
    BEHIND = 256
    """Under an open dialog."""
    NOTE = 512
    """Gofer's own words."""
    WAITING = 1024
    """The note that the page is still loading."""
    BOLD = 2048
    SELECTED = 4096
    HIGHLIGHTED = 8192
    """How a row differs from the others. That is kept out of its text, which receipts compare."""


class Match(IntEnum):
    """How a control fits a target, best first. It is the first number of a `rank`."""

    NAME = 0
    TEXT_BEFORE = 1
    NAME_IN_MENU = 2
    PART = 3
    CODE = 4
    """Its `name` or `id` attribute."""
    TEXT = 5
    PART_IN_MENU = 6
    PART_OF_TEXT = 7


WHOLE_NAME = Match.NAME_IN_MENU
"""Matches up to this one are of a whole name."""

HIDDEN = "••••••"
"""Stands for a value that is never shown."""
SHARED = (Region, Match)
