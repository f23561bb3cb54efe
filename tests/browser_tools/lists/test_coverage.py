"""A scrolled list is whole only if its screenfuls leave no row out."""

from gofer.browser_tools.lists.coverage import Screenful, gap_in


def screenful(first, last, height=lambda at: 30):
    rows = [
        {"top": sum(map(height, range(at))), "left": 0, "height": height(at), "cells": [(1, f"Bill {at}")]}
        for at in range(first, last)
    ]
    return Screenful(rows, first)


def test_even_rows_are_counted_by_the_room_that_they_take():
    screens = [screenful(0, 10), screenful(8, 20)]
    assert gap_in(screens, 20) == ""
    assert gap_in(screens, 19) == "its height has room for 20"


def test_uneven_rows_need_a_row_in_common_from_each_screenful_to_the_next():
    def height(at):
        return 30 + at % 3 * 20

    assert gap_in([screenful(0, 10, height), screenful(9, 20, height)], 20) == ""
    assert "passed over" in gap_in([screenful(0, 10, height), screenful(11, 20, height)], 19)
