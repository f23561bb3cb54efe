"""Several tables as one, with each value under its own heading."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product, zip_longest

from gofer.agent.formats.tables import AMOUNT, HEADING_ROWS, Cell, Rows, Sheet, cell_text
from gofer.text import counted, fold

_Column = tuple[str, int]
"""Its name, and which of that name it is."""


def stacked(sheets: Sequence[Sheet]) -> tuple[Rows, list[str]]:
    """One below the other, with a shared heading once. The notes say where that was not so simple."""
    first, *others = [sheet for sheet in sheets if sheet.rows] or [Sheet("", [])]
    rows, notes = [list(row) for row in first.rows], []
    for sheet in others:
        name = f'"{sheet.name[:80]}"'
        if shared := _shared_heading(rows[: len(first.rows)], sheet.rows):
            ours, theirs = shared
            notes += [f"Left out: {counted(theirs, 'row')} above the heading of {name}."] * bool(theirs)
            if _names(rows[ours]) != _names(sheet.rows[theirs]):
                notes.append(f"{name} has other columns than the rows before it; some cells are empty.")
            rows[ours], body = _aligned(rows, ours, sheet.rows[theirs:])
            rows += body
        elif sheet.rows[0] == first.rows[0]:
            rows += map(list, sheet.rows[1:])
        else:
            rows += map(list, sheet.rows)
            notes.append(f"{name} shares no heading with the first table, so its columns may not match.")
    return rows, notes[:5]


def _shared_heading(ours: Rows, theirs: Rows) -> tuple[int, int] | None:
    """The place in each of a row that has all the names of the other's. Rows that only overlap may be data."""
    fitting = []
    for at, there in product(_possible_headings(ours), _possible_headings(theirs)):
        fewer, more = sorted((_names(ours[at]), _names(theirs[there])), key=len)
        if fewer == more or (fewer < more and len(fewer) > 1):
            fitting.append((len(fewer), at, there))
    return max(fitting, key=lambda each: each[0])[1:] if fitting else None


def _possible_headings(rows: Rows) -> Iterator[int]:
    """Rows without an amount that are fuller than all above them."""
    fullest = 0
    for at, row in enumerate(rows[:HEADING_ROWS]):
        names = _names(row)
        if len(names) > fullest and not any(AMOUNT.fullmatch(name) for name, _ in names):
            yield at
        fullest = max(fullest, len(names))


def _columns(heading: Sequence[Cell]) -> list[_Column]:
    seen, columns = Counter[str](), []
    for name in (fold(cell_text(cell)) for cell in heading):
        seen[name] += 1
        columns.append((name, seen[name]))
    return columns


def _names(row: Sequence[Cell]) -> set[_Column]:
    return {column for column in _columns(row) if column[0]}


def _aligned(rows: Rows, at: int, table: Rows) -> tuple[list[Cell], list[list[Cell]]]:
    """The heading at `at` with any column that only `table` has, and the rest of `table` in that order."""
    heading = [*rows[at], *[""] * (max(map(len, rows)) - len(rows[at]))]
    places = {column: x for x, column in enumerate(_columns(heading))}
    given, moves = list(zip_longest(*table)), {}
    for x, column in enumerate(_columns([cells[0] for cells in given])):
        if any(map(cell_text, given[x])):
            if column not in places:
                places[column] = len(heading)
                heading.append(given[x][0])
            moves[places[column]] = given[x]
    return heading, [[moves[x][y] if x in moves else "" for x in range(len(heading))] for y in range(1, len(table))]
