"""The formats that are ZIP archives: Office files, wallet passes and plain archives."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time
from typing import Any

from defusedxml.ElementTree import fromstring

from gofer.agent.formats.charsets import decode
from gofer.agent.formats.cleanup import struck_out
from gofer.agent.formats.content import TEXT_CHARS, Content, Enclosed
from gofer.agent.formats.office_text import OfficeText
from gofer.agent.formats.tables import Sheet
from gofer.errors import GoferError
from gofer.limits import FILE_BYTES
from gofer.text import counted

MEMBERS = 10_000
_UTF8_NAME, _LOCKED = 0x800, 0x1
_UNREAD = {
    "picture": r"(?:\w+/media|Pictures)/[^/]+",
    "chart": r"\w+/charts/chart\d+\.xml|Object \d+/content\.xml",
    "diagram": r"\w+/diagrams/data\d+\.xml",
}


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
        return _with_the_rest(archive, _word(archive))
    if "xl/workbook.xml" in names:
        sheets = (archive.read(name) for name in names if name.startswith("xl/worksheets/"))
        uncomputed = any(re.search(rb"</f>(?:<v ?/>|<v></v>)?</c>", sheet) for sheet in sheets)
        book, notes = _workbook(data), ["Some formulas were saved without results, and show as empty."] * uncomputed
        return _with_the_rest(archive, Content(book.kind, "\n".join([book.text, *_beside_the_cells(archive)]), notes))
    if any(re.fullmatch(r"ppt/slides/slide\d+\.xml", name) for name in names):
        return _with_the_rest(archive, _slides(archive))
    if "pass.json" in names and "manifest.json" in names:
        return Content("wallet pass", " ".join(decode(archive.read("pass.json")).split()))
    if "content.xml" in names and "mimetype" in names:
        return _with_the_rest(archive, Content("OpenDocument file", OfficeText(archive).of("content.xml")))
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
    order, reader = ("header", "document", "footnotes", "endnotes", "footer", "comments"), OfficeText(archive)
    names = [name for kind in order for name in archive.namelist() if re.fullmatch(rf"word/{kind}\d*\.xml", name)]
    texts = dict.fromkeys(reader.of(name).strip() for name in names)
    return Content("Word document", "\n\n".join(filter(None, texts)))


def _slides(archive: zipfile.ZipFile) -> Content:
    def texts(kind: str) -> list[str]:
        names = filter(re.compile(rf"ppt/{kind}s/{kind}\d+\.xml").fullmatch, archive.namelist())
        return [reader.of(name) for name in sorted(names, key=lambda name: (len(name), name))]

    reader = OfficeText(archive)
    notes = [f"Speaker's notes: {text}" for text in texts("notesSlide") if text.strip("0123456789 \n")]
    return Content("PowerPoint file", "\n".join(texts("slide") + notes))


def _with_the_rest(archive: zipfile.ZipFile, content: Content) -> Content:
    """Files inside a document are given out, and what is not read is named."""
    names = [name for name in archive.namelist() if not name.endswith("/")]
    unread = {noun: sum(bool(re.fullmatch(pattern, name)) for name in names) for noun, pattern in _UNREAD.items()}
    listed = ", ".join(counted(count, noun) for noun, count in unread.items() if count)
    inside = [name for name in names if re.fullmatch(r"\w+/embeddings/[^/]+", name)]
    files = [Enclosed(name.rpartition("/")[2], archive.read(name)) for name in inside]
    return replace(content, notes=content.notes + [f"Not read: {listed} in it."] * bool(listed), files=files)


def _beside_the_cells(archive: zipfile.ZipFile) -> Iterator[str]:
    """A workbook's comments and links, which the quick way of reading it leaves out."""
    for name in archive.namelist():
        if re.fullmatch(r"xl/comments(?:/comment)?\d*\.xml", name):
            for comment in fromstring(archive.read(name)).iterfind("*/{*}comment"):
                yield f"Comment on {comment.get('ref')}: {' '.join(''.join(comment.itertext()).split())}"
        elif sheet := re.fullmatch(r"xl/worksheets/_rels/([^/]+)\.rels", name):
            targets = {each.get("Id"): each.get("Target") for each in fromstring(archive.read(name))}
            for link in re.findall(rb"<hyperlink [^>]*>", archive.read(f"xl/worksheets/{sheet[1]}")):
                given = dict(re.findall(r'(\w+)="([^"]*)"', link.decode(errors="replace")))
                yield from [f"Link on {given.get('ref')}: {targets.get(given.get('id'))}"] * (
                    given.get("id") in targets
                )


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
    yield from filter(any, (["" if cell.value is None else _marked(cell) for cell in row] for row in sheet.iter_rows()))


def _marked(cell: Any) -> str:
    return struck_out(_shown(cell)) if cell.has_style and cell.font.strike else _shown(cell)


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
