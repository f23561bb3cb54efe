"""Choosing rows by what they say, and giving each a name by which a step finds it."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import combinations
from typing import Any

from gofer.browser_tools.lists.amounts import amount_of, decimal_sign
from gofer.browser_tools.lists.table import Table
from gofer.errors import GoferError
from gofer.text import clip, counted

_CONDITION = re.compile(r"(?P<column>.*?)\s*(?P<sign>!=|<=|>=|==?|<|>|!?~)\s*(?P<value>.*)", re.DOTALL)
_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_LONGEST_NAME = 80
ReadDate = Callable[[str], date | None]


@dataclass(frozen=True)
class Choice:
    rows: list[int]
    notes: list[str]
    """On rows that were left out and might have been meant."""


def words_of(text: str) -> str:
    """With a space at each end, so that `in` finds whole words. A text of signs alone is kept as it is."""
    found = re.findall(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+", text.casefold())
    return f" {' '.join(found) or text.strip()} "


def conditions_in(text: str) -> list[str]:
    return [part.strip() for part in re.split(r"[;\n]", text) if part.strip()]


def chosen(table: Table, conditions: Sequence[str], read_date: ReadDate) -> Choice:
    """The rows that meet every condition."""
    rows, notes = list(range(len(table.rows))), list[str]()
    for condition in conditions:
        choice = _meeting(table, rows, condition, read_date)
        rows, notes = choice.rows, notes + choice.notes
    return Choice(rows, notes)


def _meeting(table: Table, rows: list[int], condition: str, read_date: ReadDate) -> Choice:
    match = _CONDITION.fullmatch(condition)
    name, sign, value = (match["column"], match["sign"], match["value"]) if match else ("", "", condition)
    if name and any(words_of(condition) in words_of(cell) and sign in cell for row in table.rows for cell in row):
        name, sign, value = "", "", condition
    value, columns = value.strip("\"'"), _columns_called(table, name.strip("\"'"))
    if sign in _ORDERS:
        return _in_order(table, rows, columns, sign, value, read_date)
    cells = {at: [table.rows[at][column] for column in columns] for at in rows}
    same = {at for at in rows if any(_is_same(cell, value, read_date) for cell in cells[at])}
    if "~" in sign:
        holding = {at for at in rows if value.casefold() in " ".join(cells[at]).casefold()}
        return Choice([at for at in rows if (at in holding) == (sign == "~")], [])
    holding = {at for at in rows if value and words_of(value) in words_of(" ".join(cells[at]))} - same
    # "Paid" does not mean "Not paid", where some cell says just that.
    fitting = same if same or (amount_of(value) and name) else holding
    if sign == "!=":
        return Choice([at for at in rows if at not in fitting], [])
    near = f"{counted(len(holding), 'row')} with {value!r} as only part of a cell left out; ~ before it takes those too"
    return Choice([at for at in rows if at in fitting], [near] * bool(same and holding))


def _columns_called(table: Table, name: str) -> list[int]:
    every = range(len(table.headings))
    if not name:
        return list(every)
    names = [words_of(table.name_of(at)) for at in every]
    found = [at for at in every if names[at] == words_of(name)] or [at for at in every if words_of(name) in names[at]]
    if len(found) != 1:
        have = ", ".join(clip(table.name_of(at), 40) for at in every)
        raise GoferError(f"The list has {'several columns' if found else 'no column'} called {name!r}. It has: {have}.")
    return found


def _is_same(cell: str, value: str, read_date: ReadDate) -> bool:
    if (wanted := amount_of(value)) and (held := amount_of(cell) or amount_of(cell, ",")):
        return held.value == wanted.value and wanted.unit in ("", held.unit)
    if re.fullmatch(r"\d{4}-\d\d-\d\d", value) and (day := read_date(cell)):
        return day.isoformat() == value
    return words_of(cell) == words_of(value)


def _in_order(table: Table, rows: list[int], columns: list[int], sign: str, value: str, read_date: ReadDate) -> Choice:
    if len(columns) != 1:
        raise GoferError(f"Put the name of a column before {sign}.")
    cells = [row[columns[0]] for row in table.rows]
    values: Sequence[object]
    if bound := amount_of(value) or amount_of(value, ","):
        point = decimal_sign(cells)
        limit: object = bound.value
        values = [amount.value if (amount := amount_of(cell, point)) else None for cell in cells]
    elif limit := read_date(value):
        values = _dates(cells, read_date)
    else:
        raise GoferError(f"{sign} compares with a number or an ISO date, and {value!r} is neither.")
    unread = [cells[at] for at in rows if cells[at] and values[at] is None]
    name = table.name_of(columns[0])
    if unread and all(each is None for each in values):
        raise GoferError(f"{name} cannot be compared with {value}: it has cells such as {clip(unread[0], 40)!r}.")
    notes = [f"{counted(len(unread), 'row')} left out whose {name} cannot be compared"] * bool(unread)
    return Choice([at for at in rows if values[at] is not None and _ORDERS[sign](values[at], limit)], notes)


def _dates(cells: Sequence[str], read_date: ReadDate) -> list[date | None]:
    """One cell such as 25/03/2026 tells the order of day and month for its whole column."""
    days = [re.sub(r"[T ,]+\d\d?:\d\d.*", "", cell) for cell in cells]
    parts = [match.groups() for day in days if (match := re.fullmatch(r"(\d\d?)/(\d\d?)/\d{4}", day))]
    day_first, month_first = (any(int(each[at]) > 12 for each in parts) for at in (0, 1))
    if day_first != month_first:
        days = [re.sub(r"^(\d\d?)/(\d\d?)/(\d{4})$", r"\3-\2-\1" if day_first else r"\3-\1-\2", day) for day in days]
    return [read_date(day) for day in days]


def row_names(table: Table, rows: Sequence[int]) -> list[str]:
    """The fewest cells of each row that no other row has. Raises for rows that cannot be told apart."""
    texts = [words_of(" ".join(row)) for row in table.rows]
    names = []
    for at in rows:
        cells = [clip(cell, _LONGEST_NAME).rstrip("…") for cell in table.rows[at] if re.search(r"[^\W_]", cell)]
        # Words name a row better than a figure, which a step may be about to change.
        cells = sorted(dict.fromkeys(cells), key=lambda cell: amount_of(cell) is not None)[:10]
        others = {cell: _holding(texts, cell) - {at} for cell in cells}
        sets = (each for size in (1, 2, 3) for each in combinations(cells, size))
        name = next((each for each in sets if not set.intersection(*(others[cell] for cell in each))), cells)
        if not name or table.rows.count(table.rows[at]) > 1:
            said = clip(" | ".join(table.rows[at]), 120)
            raise GoferError(f"Nothing was done: several rows read {said!r}, so no name picks one. Use refs for those.")
        names.append(" | ".join(name))
    return names


def _holding(texts: Sequence[str], cell: str) -> set[int]:
    """As a target fits: by the start of a word, but by the whole of a number."""
    wanted = words_of(cell)
    wanted = wanted if wanted[-2].isdigit() else wanted[:-1]
    return {at for at, text in enumerate(texts) if wanted in text}
