"""Tables as rows of cells: read from delimited text or a workbook, and shown as HTML."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from gofer.errors import GoferError

Cell = str | int | float | bool | None
Rows = Sequence[Sequence[Cell]]

HEADING_ROWS = 10
"""How far down a heading is looked for, since a title may stand above it."""
_SEPARATORS = "\t;,|"
_SAMPLE_ROWS = 50
AMOUNT = re.compile(r"[-+−(]?[€$£¥]?\s?\d[\d.,' ]*\s?[%€$£¥)]?")
TABLE_STYLE = (
    "table{border-collapse:collapse;margin:.5em 0}tr{break-inside:avoid}th{background:#8882}"
    "td,th{border:1px solid #8886;padding:.25em .5em;text-align:start;vertical-align:top;white-space:pre-wrap}"
    "td.amount{text-align:right;white-space:nowrap}"
)


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: Rows


def cell_text(cell: Cell) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    return "" if cell is None else f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def rows_in(text: str) -> list[list[str]]:
    """Of CSV with any usual separator, or of a Markdown table. Empty rows are dropped."""
    text = text.lstrip("\ufeff")
    if fenced := re.fullmatch(r"```\w*\r?\n(.*\n)```", text.strip(), re.DOTALL):
        text = fenced[1]
    if named := re.match(r'"?sep=(.)"?\r?\n', text):  # Excel's way to name the separator.
        return _split(text[named.end() :], named[1])
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if lines and all(line.startswith("|") for line in lines):
        inner = (line[1:].removesuffix("|") for line in lines if not re.fullmatch(r"[|: ]*---[-|: ]*", line))
        return [[cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", line)] for line in inner]

    def evenness(separator: str) -> int:
        """How many rows share one width. Decimal commas do not split a heading, so they lose to the separator."""
        widths = [len(row) for row in _split(text[:20_000], separator)[:_SAMPLE_ROWS] if len(row) > 1]
        return max(map(widths.count, widths), default=0)

    return _split(text, max(_SEPARATORS, key=evenness))


def _split(text: str, separator: str) -> list[list[str]]:
    heading = next((line for line in text[:20_000].splitlines() if separator in line), "")
    padded = heading.count(f"{separator} ") == heading.count(separator)
    try:
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=padded))
    except csv.Error as error:
        raise GoferError(f"It cannot be read as a table ({error}).") from None
    return [row for row in rows if any(cell.strip() for cell in row)]


def table_html(rows: Rows) -> str:
    """The first row is the heading."""
    width = max(map(len, rows), default=0)

    def line(row: Sequence[Cell], tag: str) -> str:
        texts = [*map(cell_text, row), *[""] * (width - len(row))]
        looks = ("class=amount" if AMOUNT.fullmatch(text) else "dir=auto" for text in texts)
        cells = (f"<{tag} {look}>{escape(text)}</{tag}>" for look, text in zip(looks, texts, strict=True))
        return f"<tr>{''.join(cells)}</tr>"

    head, body = "".join(line(row, "th") for row in rows[:1]), "".join(line(row, "td") for row in rows[1:])
    return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"
