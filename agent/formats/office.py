"""The formats that are ZIP archives: Office files, wallet passes and plain archives."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time
from typing import Any
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

from gofer.agent.formats.charsets import decode
from gofer.agent.formats.content import TEXT_CHARS, Content, Enclosed
from gofer.agent.formats.tables import Sheet
from gofer.errors import GoferError
from gofer.limits import FILE_BYTES
from gofer.text import counted

MEMBERS = 10_000
_UTF8_NAME, _LOCKED = 0x800, 0x1


def _opened(data: bytes) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except zipfile.BadZipFile:
        raise GoferError("It is a damaged or incomplete ZIP or Office file, so it cannot be read.") from None
    members = archive.infolist()
    # `zipfile` gives no more of a member than its declared size, so the sum can be trusted.
    if sum(member.file_size for member in members) > FILE_BYTES or len(members) > MEMBERS:
        raise GoferError(f"It unpacks to more than {FILE_BYTES >> 20} MB or {MEMBERS:,} files, so it is not opened.")
    if any(member.flag_bits & _LOCKED for member in members):
        raise GoferError("It is an archive locked with a password, so it cannot be read.")
    return archive


def sheets_in(data: bytes) -> list[Sheet]:
    if "xl/workbook.xml" not in _opened(data).namelist():
        return []
    from openpyxl import load_workbook  # type: ignore[import-untyped]

    book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    return [Sheet(sheet.title, list(_cells(sheet))) for sheet in book.worksheets]


def read_archive(data: bytes) -> Content:
    archive = _opened(data)
    names = archive.namelist()
    if any(re.fullmatch(r"word/document\d*\.xml", name) for name in names):
        return _word(archive)
    if "xl/workbook.xml" in names:
        sheets = (archive.read(name) for name in names if name.startswith("xl/worksheets/"))
        uncomputed = any(re.search(rb"</f>(?:<v ?/>|<v></v>)?</c>", sheet) for sheet in sheets)
        return replace(
            _workbook(data), notes=["Some formulas were saved without results, and show as empty."] * uncomputed
        )
    if slides := sorted(filter(re.compile(r"ppt/slides/slide\d+\.xml").fullmatch, names), key=lambda n: (len(n), n)):
        return Content("PowerPoint file", "\n".join(_text(fromstring(archive.read(name))) for name in slides))
    if "pass.json" in names and "manifest.json" in names:
        return Content("wallet pass", " ".join(decode(archive.read("pass.json")).split()))
    if "content.xml" in names and "mimetype" in names:
        return Content("OpenDocument file", _text(fromstring(archive.read("content.xml"))))
    return _plain(archive)


def _plain(archive: zipfile.ZipFile) -> Content:
    files, notes = [], []
    for member in archive.infolist():
        if member.is_dir() or member.filename.startswith("__MACOSX/") or member.filename.endswith(".DS_Store"):
            continue
        name = member.filename if member.flag_bits & _UTF8_NAME else decode(member.filename.encode("cp437", "replace"))
        try:
            files.append(Enclosed(name, archive.read(member)))
        except (zipfile.BadZipFile, zlib.error, NotImplementedError, EOFError):
            notes.append(f"{name[:100]} in it is damaged.")
    return Content(f"ZIP archive, {counted(len(files), 'file')}", notes=notes[:5], files=files)


def _word(archive: zipfile.ZipFile) -> Content:
    order = ("header", "document", "footnotes", "endnotes", "footer")
    names = [name for kind in order for name in archive.namelist() if re.fullmatch(rf"word/{kind}\d*\.xml", name)]
    texts = dict.fromkeys(_text(fromstring(archive.read(name))).strip() for name in names)
    return Content("Word document", "\n\n".join(filter(None, texts)))


def _text(element: Element) -> str:
    """Of Office's XML or OpenDocument's, without deleted and hidden text."""
    space, _, tag = element.tag.rpartition("}")
    if tag in ("del", "moveFrom", "Fallback", "pPr", "tracked-changes", "annotation") or _is_hidden(element):
        return ""
    if tag in ("tr", "table-row"):
        cells = (child for child in element if not child.tag.endswith(("Pr", "PrEx")))
        return " | ".join(" ".join(_text(cell).split()) for cell in cells).rstrip("| ") + "\n"
    if mark := {"tab": "\t", "br": "\n", "cr": "\n", "line-break": "\n", "noBreakHyphen": "-", "s": " "}.get(tag):
        return mark
    mixed = space.endswith("xmlns:text:1.0")
    inner = "".join(_text(child) + (child.tail or "") * mixed for child in element)
    return (element.text or "") * (mixed or tag == "t") + inner + "\n" * (tag in ("p", "h"))


def _is_hidden(element: Element) -> bool:
    vanish = element.find("{*}rPr/{*}vanish") if element.tag.endswith("}r") else None
    return vanish is not None and not {"0", "false", "off"} & set(vanish.attrib.values())


def _workbook(data: bytes) -> Content:
    from openpyxl import load_workbook

    book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    lines, length = [], 0
    for line in (line for sheet in book.worksheets for line in _rows(sheet)):
        lines.append(line)
        if (length := length + len(line) + 1) > TEXT_CHARS:
            break
    return Content(f"Excel workbook, {counted(len(book.worksheets), 'sheet')}", "\n".join(lines))


def _rows(sheet: Any) -> Iterator[str]:
    yield f"[sheet {sheet.title}{'' if sheet.sheet_state == 'visible' else ', hidden'}]"
    yield from (" | ".join(row).rstrip("| ") for row in _cells(sheet))


def _cells(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some programs state a wrong size.
    yield from filter(any, (["" if cell.value is None else _shown(cell) for cell in row] for row in sheet.iter_rows()))


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d}" if value.time() == time() else value.isoformat(" ", "seconds")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return " ".join(str(value).split())
    if "%" in cell.number_format:
        return f"{value * 100:.15g}%"
    if re.fullmatch("00+", cell.number_format):  # Postcodes and ticket numbers keep their leading zeros.
        return f"{value:0{len(cell.number_format)}.0f}"
    currency = re.search(r"[€£¥₩₹]|\b[A-Z]{3}\b|(?<!\[)\$", cell.number_format)
    return (str(value) if isinstance(value, int) else f"{value:.15g}") + (f" {currency[0]}" if currency else "")
