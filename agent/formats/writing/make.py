"""The bytes of a new file, by the format that its name ends in. Libraries are imported late, as in `read`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath
from zoneinfo import ZoneInfo

from gofer.agent.formats.read import converted, is_pdf, is_picture, plain_text_of, sheets_of
from gofer.agent.formats.tables import Rows, Sheet, cell_text, rows_in
from gofer.agent.formats.writing.archive import zipped
from gofer.agent.formats.writing.sheets import as_csv, as_workbook
from gofer.agent.formats.writing.stacking import stacked
from gofer.errors import GoferError

Named = tuple[str, bytes]
Made = tuple[bytes, list[str]]
"""The file, and what its maker should know of it."""

_TEXTS = (".txt", ".md", ".json", ".xml", ".html", ".htm", ".vcf", ".log", ".yaml", ".yml", ".toml", ".ini", ".gpx")
FORMATS = (".pdf", ".xlsx", ".csv", ".tsv", ".ics", ".zip", *_TEXTS)
_PHOTO_PIXELS = 3508  # A4 at 300 dots an inch.


@dataclass(frozen=True)
class Material:
    name: str
    text: str
    rows: Rows
    files: Sequence[Named]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem


def made(material: Material, zone: ZoneInfo) -> Made:
    """Any format but PDF, which needs the browser."""
    match material.suffix:
        case ".xlsx":
            return as_workbook(_sheets(material))
        case ".csv" | ".tsv":
            rows, notes = stacked(_sheets(material))
            data, more = as_csv(rows, "\t" if material.suffix == ".tsv" else ",")
            return data, notes + more
        case ".ics":
            return _calendar(material, zone), []
        case ".zip":
            if material.text or material.rows:
                raise GoferError("A ZIP is made of files only. Write the text or rows to a file first.")
            return zipped(material.files), []
    return _text(material), []


def pdf_parts(material: Material) -> list[tuple[str, bytes | str]]:
    """Each by name, as a PDF or as HTML that is still to be printed."""
    from gofer.agent.formats.writing.pages import printable

    def part(name: str, data: bytes) -> bytes | str:
        if is_pdf(data):
            return data
        if is_picture(data):
            return converted(data, "pdf", None, _PHOTO_PIXELS)
        if sheets := sheets_of(name, data):
            return "".join(printable(name, sheet.name * (len(sheets) > 1), sheet.rows) for sheet in sheets)
        return printable(name, plain_text_of(name, data), [])

    own = [(material.stem, printable(material.stem, material.text, material.rows))]
    parts: list[tuple[str, bytes | str]] = [*own] if material.text or material.rows else []
    for name, data in material.files:
        try:
            parts.append((name, part(name, data)))
        except GoferError as error:
            raise GoferError(f'"{name}" cannot go into a PDF. {error}') from None
    return parts


def checked_print(data: bytes) -> bytes:
    from gofer.agent.formats.writing import pages

    return pages.checked_print(data)


def joined_pdf(parts: Sequence[Named]) -> Made:
    from gofer.agent.formats.writing import pages

    return pages.joined(parts)


def form_looks(form: Named, values: Mapping[str, str]) -> str:
    from gofer.agent.formats.writing import forms

    if not is_pdf(form[1]):
        raise GoferError(f'"{form[0]}" is no PDF, so it has no fields to fill.')
    return forms.looks_html(*form, values)


def filled_form(form: Named, values: Mapping[str, str], looks: bytes) -> Made:
    from gofer.agent.formats.writing import forms

    return forms.filled(*form, values, looks)


def _sheets(material: Material) -> list[Sheet]:
    if material.text and material.rows:
        raise GoferError("A table is made from rows or from text, not from both.")
    rows = material.rows or rows_in(material.text)
    sheets = [Sheet(material.stem, rows)] * bool(rows)
    for name, data in material.files:
        if not (found := sheets_of(name, data)):
            raise GoferError(f'"{name}" is no table; only CSV and .xlsx files can be joined into one.')
        sheets += found
    if not sheets:
        raise GoferError("The table has no rows.")
    return sheets


def _calendar(material: Material, zone: ZoneInfo) -> bytes:
    from gofer.agent.formats.writing.calendar import calendar_from_tables, calendar_from_text

    today = datetime.now(zone).date()
    if not material.text:
        return calendar_from_tables([sheet.rows for sheet in _sheets(material)], zone, today)
    if material.rows or material.files:
        raise GoferError("A calendar is made from rows or from iCalendar text, not from both.")
    return calendar_from_text(material.text, today)


def _text(material: Material) -> bytes:
    if material.suffix == ".json" and material.rows:
        table = json.dumps(material.rows, ensure_ascii=False)
    else:
        table = "".join("\t".join(map(cell_text, row)) + "\n" for row in material.rows)
    texts = [material.text, table]
    for name, data in material.files:
        try:
            texts.append(plain_text_of(name, data))
        except GoferError as error:
            raise GoferError(f'"{name}" cannot go into a text file. {error}') from None
    return "\n".join(filter(None, texts)).encode()
