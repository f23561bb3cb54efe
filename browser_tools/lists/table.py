"""The rows of a list, joined from the screenfuls that were seen of it, and written as lines or CSV."""

import csv
import io
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from gofer.browser_tools.lists.amounts import amount_of, money_in, total_of
from gofer.browser_tools.page.list_replies import Row

_SAME_PLACE = 2


@dataclass(frozen=True)
class Table:
    headings: list[str]
    """One for each column; "" where the page gives none."""
    rows: list[list[str]]

    def name_of(self, column: int) -> str:
        return self.headings[column] or f"column {column + 1}"


def merged(kept: Sequence[Row], drawn: Sequence[Row]) -> list[Row]:
    """Rows that read the same are told apart by their place. What is drawn now replaces what stood there."""
    if not drawn:
        return list(kept)
    shift = _shift(kept, drawn)
    moved: list[Row] = [{**row, "top": row["top"] + shift} for row in kept]
    covered = {y for row in drawn for y in range(row["top"], row["top"] + max(row["height"], 1))}
    others = [row for row in moved if row["top"] + row["height"] // 2 not in covered]
    gone, said = [row for row in moved if row not in others], [row["cells"] for row in drawn]
    # A list that is slow to draw may be measured a row or two off. With no row in common, none is replaced.
    if gone and 2 * len(gone) < len(drawn) and not any(row["cells"] in said or not row["cells"] for row in gone):
        back = max(row["top"] + row["height"] for row in gone) - drawn[0]["top"]
        others = [{**row, "top": row["top"] - back} for row in moved] if gone[-1] is moved[-1] else others
    return sorted([*others, *drawn], key=lambda row: (row["top"], row["left"]))


def _shift(kept: Sequence[Row], drawn: Sequence[Row]) -> int:
    """A list that guesses the heights of its rows moves them as it learns better."""
    tops: dict[str, list[int]] = {}
    for row in kept[-len(drawn) :]:
        tops.setdefault(repr(row["cells"]), []).append(row["top"])
    shifts = [row["top"] - top for row in drawn for top in tops.get(repr(row["cells"]), ())]
    nearest = min(shifts, key=abs, default=0)
    return nearest if abs(nearest) > _SAME_PLACE and shifts.count(nearest) > len(shifts) / 2 else 0


def table_from(headings: Mapping[int, str], rows: Sequence[Row], mask: Callable[[str], str]) -> Table:
    """Without empty columns, and those with no heading that say the same in every row, as buttons do."""
    by_column: list[dict[int, str]] = []
    for row in rows:
        cells: dict[int, str] = {}
        for column, text in row["cells"]:
            cells[column] = f"{cells.get(column, '')} {mask(text)}".strip()
        by_column.append(cells)
    used = sorted({column for cells in by_column for column in cells})
    telling = [
        column
        for column in used
        if headings.get(column)
        or len(rows) < 3
        or len(texts := {cells.get(column, "") for cells in by_column}) > 1
        or re.search(r"\d", texts.pop())
    ] or used
    return Table(
        [mask(headings.get(column, "")) for column in telling],
        [[cells.get(column, "") for column in telling] for cells in by_column],
    )


def totals(table: Table) -> dict[str, str]:
    """By the name of the column. Without headings, rows that lack a cell would put theirs in the wrong columns."""
    columns = list(zip(*table.rows, strict=True))
    aligned = any(table.headings) or all(all(row) for row in table.rows)
    found = {table.name_of(at): total for at, cells in enumerate(columns) if aligned and (total := total_of(cells))}
    money = [money_in(" | ".join(row)) for row in table.rows]
    if not found and all(money) and (total := total_of(money)):
        return {"the amounts": total}
    return found


def as_csv(table: Table) -> bytes:
    """With the mark by which spreadsheets know UTF-8."""
    text = io.StringIO()
    headings = [[table.name_of(at) for at in range(len(table.headings))]] * any(table.headings)
    csv.writer(text).writerows([_as_text(cell) for cell in row] for row in [*headings, *table.rows])
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula. Where it splits at semicolons, each starts a cell."""
    amount = amount_of(cell) or amount_of(cell, ",")
    if amount and not re.search(r"[^\W\d]|^\+[\d ]{7,}$", cell):
        return cell
    return re.sub(r"(^|;)(?=[\s\"]*[-=+@])", r"\1'", cell)
