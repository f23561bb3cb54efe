"""Whether the screenfuls that were seen of a scrolled list leave no row out."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from gofer.browser_tools.page.list_replies import Row


@dataclass(frozen=True)
class Screenful:
    rows: list[Row]
    above: int | None
    """For how many rows the list keeps room above these. None if it keeps no room."""


def gap_in(screens: Sequence[Screenful], count: int) -> str:
    """Why the `count` rows that they were joined into are not all, or ""."""
    first, last = screens[0], screens[-1]
    if first.above is not None and last.above is not None and _are_even(screens):
        room = last.above + len(last.rows) - first.above
        return f"its height has room for {room}" * (room > count)
    joined = all(_overlap(one.rows, other.rows) for one, other in pairwise(screens))
    return "" if joined else "rows may have been passed over while it scrolled"


def _are_even(screens: Sequence[Screenful]) -> bool:
    """Only then does a height give a count."""
    steps = [b - a for each in screens for a, b in pairwise(sorted(row["top"] for row in each.rows))]
    return bool(steps) and min(steps) > 0 and max(steps) - min(steps) <= 1


def _overlap(before: Sequence[Row], after: Sequence[Row]) -> bool:
    """A cell may change by itself, as a price or an age does."""
    return any(
        one["cells"] == other["cells"] or (one["top"] == other["top"] and one["cells"][:1] == other["cells"][:1])
        for one in reversed(before)
        for other in after
    )
