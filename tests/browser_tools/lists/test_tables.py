"""Joining, choosing, naming and adding up the rows of a list."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gofer.browser_tools.lists.amounts import total_of
from gofer.browser_tools.lists.choosing import chosen, conditions_in, row_names
from gofer.browser_tools.lists.table import Table, merged
from gofer.browser_tools.values import date_in
from gofer.errors import GoferError

BILLS = Table(
    ["Payee", "State", "Due on", "Amount"],
    [
        ["Rent", "Paid", "25/02/2027", "1.250,00 €"],
        ["Rent", "Not paid", "03/04/2027", "1.250,00 €"],
        ["Water board", "Paid", "01/03/2027", "40,10 €"],
        ["Water", "Not paid", "soon", "9,00 €"],
    ],
)


@pytest.mark.parametrize(
    ("cells", "total"),
    [
        (["1,250.50", "(50.25)", "\N{MINUS SIGN}0.25", ""], "1200.00"),
        (["1.250,50 €", "0,50 €"], "1251.00 €"),
        (["$5", "£7", "$1"], "6 $ and 7 £"),
        (["~~9.00~~ 7.00", "1.00"], "8.00"),
        (["1.00", "2.00", "4.00", "free"], "7.00 (without 1 that cannot be read as amounts)"),
        (["2027-01-04", "2027-01-05"], ""),
        (["00417", "00418"], ""),
        ([str(number) for number in range(1, 20)], ""),
    ],
)
def test_a_column_is_added_up_only_if_it_holds_amounts(cells, total):
    assert total_of(cells) == total


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.integers(-(10**8), 10**8), min_size=1, max_size=3), st.sampled_from([",.", ".,", " ,", "'."]))
def test_a_sum_is_exact_however_the_figures_are_written(cents, signs):
    cells = [f"{Decimal(each) / 100:,.2f}".translate(str.maketrans(",.", signs)) for each in cents]
    assert Decimal(total_of(cells)) == Decimal(sum(cents)) / 100


@pytest.mark.parametrize(
    ("conditions", "rows"),
    [
        ("Paid", [0, 2]),
        ("State != Paid", [1, 3]),
        ("Water", [3]),
        ("Payee ~ water", [2, 3]),
        ("Rent; Due on > 2027-03-31", [1]),
        ("Amount >= 40.10", [0, 1, 2]),
        ("Amount = 9", [3]),
    ],
)
def test_conditions_choose_rows(conditions, rows):
    assert chosen(BILLS, conditions_in(conditions), date_in).rows == rows


def test_what_a_condition_could_not_weigh_is_said():
    assert chosen(BILLS, ["Due on < 2028-01-01"], date_in).notes == ["1 row left out whose Due on cannot be compared"]
    with pytest.raises(GoferError, match=r"no column called 'Price'\. It has: Payee, State"):
        chosen(BILLS, ["Price > 3"], date_in)


def test_a_row_is_named_by_cells_that_no_other_has():
    assert row_names(BILLS, [0, 1, 2, 3]) == ["25/02/2027", "03/04/2027", "Water board", "soon"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from("ab"), min_size=1, max_size=40), st.integers(1, 8))
def test_overlapping_screenfuls_join_to_the_list_even_where_rows_read_the_same(texts, stride):
    rows = [{"top": at * 30, "left": 0, "height": 30, "cells": [(1, text)]} for at, text in enumerate(texts)]
    kept = []
    for start in range(0, len(rows), stride):
        kept = merged(kept, rows[start : start + 10])
    assert kept == rows


def test_a_screenful_that_is_measured_a_row_off_replaces_no_row():
    def screenful(numbers, off=0):
        return [{"top": 30 * each - off, "left": 0, "height": 30, "cells": [(0, f"Row {each}")]} for each in numbers]

    rows = merged(screenful(range(10)), screenful(range(10, 20), off=30))
    assert [row["cells"][0][1] for row in rows] == [f"Row {each}" for each in range(20)]
