"""CSV and XLSX files in which text stays text and numbers are numbers."""

import csv
import io
import re
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from itertools import count, zip_longest
from typing import Any

from gofer.agent.formats.tables import Cell, Rows, Sheet, cell_text
from gofer.agent.formats.writing.archive import zipped
from gofer.errors import GoferError

_CELL_CHARS, _COLUMNS = 32_767, 16_384
# Longer than this, a whole number written as text is an account or a ticket, and a spreadsheet shows it as 1.2E+11.
_WHOLE_DIGITS, _EXACT_DIGITS = 9, 15
_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.(\d+))?", re.ASCII)
_FORMULA = re.compile(r"[\t\r]|\s*[=@+\-＝＠＋－]")
_SIGNED_AMOUNT = re.compile(r"[+-][\d .,%€$£¥]*|-?\d+(?:\.\d+)?[eE][+-]\d+")
_WITH_COMMA = re.compile(r"-?\d[\d.]*,[\d,.]*\d")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def as_csv(rows: Rows, separator: str = ",") -> tuple[bytes, list[str]]:
    texts = [list(map(cell_text, row)) for row in rows]
    guarded = [[f"'{text}" if _could_run(text) else text for text in row] for row in texts]
    csv.writer(out := io.StringIO(), delimiter=separator).writerows(guarded)
    notes = ["Cells that a spreadsheet would take for formulas begin with an apostrophe."] * (guarded != texts)
    if code := next((text for row in texts for text in row if _is_code(text)), None):
        notes.append(f"A spreadsheet may open {code[:40]} in a CSV as a number; .xlsx keeps it as written.")
    # Without the mark, Excel reads UTF-8 as Windows-1252.
    return out.getvalue().encode("ascii" if out.getvalue().isascii() else "utf-8-sig"), notes


def as_workbook(sheets: Sequence[Sheet]) -> tuple[bytes, list[str]]:
    from openpyxl import Workbook  # type: ignore[import-untyped]

    book = Workbook()
    book.remove(book.active)
    for sheet in sheets:
        _fill(book.create_sheet(_sheet_name(sheet.name, book.sheetnames)), sheet.rows)
    book.save(out := io.BytesIO())
    saved = zipfile.ZipFile(out)
    members = {name: saved.read(name) for name in saved.namelist()}
    dates = rb"<dcterms:(created|modified)\b.*?</dcterms:\1>"
    members["docProps/core.xml"] = re.sub(dates, b"", members["docProps/core.xml"])
    texts = [cell_text(cell) for sheet in sheets for row in sheet.rows for cell in row]
    notes = ["Cells that start with = are text: nothing is computed."] * any(text.startswith("=") for text in texts)
    if amount := next(filter(_WITH_COMMA.fullmatch, texts), None):
        notes.append(f"A column with a number such as {amount[:40]} is text. To have it add up, give them as 1234.5.")
    return zipped(list(members.items())), notes


def _could_run(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _SIGNED_AMOUNT.fullmatch(text)


def _is_code(text: str) -> bool:
    """Digits that would not survive as a number."""
    return bool(re.fullmatch(rf"0\d+|\+\d+|\d{{{_WHOLE_DIGITS + 1},}}", text, re.ASCII))


def _sheet_name(wanted: str, taken: Sequence[str]) -> str:
    base = " ".join(re.sub(r"[\[\]:*?/\\]", " ", wanted).split())[:31].strip("' ") or "Sheet"
    names = (base if number == 1 else f"{base[:26]} {number}" for number in count(1))
    return next(name for name in names if name.casefold() not in map(str.casefold, taken))


def _fill(sheet: Any, rows: Rows) -> None:
    from openpyxl.styles import Alignment, Font  # type: ignore[import-untyped]
    from openpyxl.utils import get_column_letter  # type: ignore[import-untyped]

    if max(map(len, rows), default=0) > _COLUMNS:
        raise GoferError(f"A row has more than {_COLUMNS:,} cells, which no spreadsheet takes.")
    headed = len(rows) > 1 and all(isinstance(cell, str) and not _NUMBER.fullmatch(cell) for cell in rows[0])
    for x, column in enumerate(zip_longest(*rows), 1):
        # One 007 shows that its column holds codes, and then 123 is a code too.
        # Beside 12,50 a point may mark thousands, and a sum of only some of the cells would look right.
        as_text = any(isinstance(given, str) and (_is_code(given) or _WITH_COMMA.fullmatch(given)) for given in column)
        for y, given in enumerate(column, 1):
            if given is None or given == "":
                continue
            cell = sheet.cell(y, x)
            value, cell.number_format = _typed(given, as_text)
            if isinstance(value, str) and len(value) > _CELL_CHARS:
                raise GoferError(f"Cell {x} of row {y} has more than {_CELL_CHARS:,} characters, too many for .xlsx.")
            cell.value = value
            if isinstance(value, str):
                cell.data_type = "s"  # The library takes "=..." for a formula and "#N/A" for an error.
                if "\n" in value or len(value) > 60:
                    cell.alignment = Alignment(wrap_text=True, vertical="top")
            if headed and y == 1:
                cell.font = Font(bold=True)
        widest = max(len(line) for given in column for line in cell_text(given).split("\n"))
        sheet.column_dimensions[get_column_letter(x)].width = min(max(widest + 3, 9), 60)
    sheet.freeze_panes = "A2" if headed else None


def _typed(given: Cell, as_text: bool) -> tuple[Cell | date, str]:
    """The value to store, and the format in which it shows as it was given."""
    text = _NOT_IN_XML.sub("", cell_text(given))
    if isinstance(given, bool | float):
        return given, "General"
    number = _NUMBER.fullmatch(text)
    if number and len(re.sub(r"\D", "", text)) <= _EXACT_DIGITS and (isinstance(given, int) or not as_text):
        return (float(text), "0." + "0" * len(number[1])) if number[1] else (int(text), "0")
    if re.fullmatch(r"(?:19|2\d)\d\d-\d\d-\d\d", text, re.ASCII):
        with suppress(ValueError):
            return date.fromisoformat(text), "yyyy-mm-dd"
    return text, "@" if len(text) < 256 else "General"  # Excel shows a longer cell in the text format as ####.
