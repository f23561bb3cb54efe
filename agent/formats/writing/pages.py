"""PDFs: the HTML that the browser prints, and joining what it printed with other PDFs and with pictures."""

import io
import re
from collections.abc import Sequence
from html import escape

from pypdf import PageObject, PdfReader, PdfWriter
from pypdf.errors import PyPdfError

from gofer.agent.formats.tables import TABLE_STYLE, Rows, cell_text, table_html
from gofer.errors import GoferError

PAGES = 2000
_PORTRAIT_CHARS, _LANDSCAPE_CHARS = 95, 145
# A ligature would be copied and searched as one odd letter.
PRINT_STYLE = "body{margin:0;font:11pt/1.35 sans-serif;font-variant-ligatures:none}"
NO_FONT = (
    "No font on the server has some of its letters, which would print as boxes. "
    "Install Noto's (on Debian: fonts-noto-core, fonts-noto-cjk and fonts-noto-color-emoji), or make another format."
)


def printable(title: str, text: str, rows: Rows) -> str:
    """The text as it is written, then the table. A wide table turns the page, then shrinks."""
    widths: dict[int, int] = {}
    for row in rows:
        for x, cell in enumerate(row):
            widths[x] = max([widths.get(x, 0), *(min(len(word), 30) + 3 for word in cell_text(cell).split())])
    needed = sum(widths.values())
    style = f"{PRINT_STYLE}{TABLE_STYLE}p{{margin:0;min-height:1.35em;white-space:pre-wrap;overflow-wrap:anywhere}}"
    points = min(10, 10 * _LANDSCAPE_CHARS / (needed or 1))
    style += f"td{{max-width:30em;overflow-wrap:break-word}}table{{font-size:{points:.1f}pt}}"
    style += "@page{size:A4 landscape}" * (needed > _PORTRAIT_CHARS)
    lines = "".join(f"<p dir=auto>{escape(line)}</p>" for line in text.splitlines())
    table = table_html(rows) if rows else ""
    return f"<!doctype html><meta charset=utf-8><title>{escape(title)}</title><style>{style}</style>{lines}{table}"


def checked_print(data: bytes) -> bytes:
    """What the browser printed, without the time of printing. Glyph 0 stands in for a missing letter."""
    reader = PdfReader(io.BytesIO(data))
    for page in reader.pages:
        if re.search(rb"<(?:[0-9A-F]{4})*?0000(?:[0-9A-F]{4})*> ?Tj", drawing_of(page)):
            raise GoferError(NO_FONT)
    return re.sub(rb"(/(?:Creation|Mod)Date \(D:)\d{14}", rb"\g<1>20000101000000", data)


def drawing_of(page: PageObject) -> bytes:
    contents = page.get_contents()
    return b"" if contents is None else contents.get_data()  # A stream is false even when it has data.


def joined(documents: Sequence[tuple[str, bytes]]) -> tuple[bytes, list[str]]:
    """Each is a name and a PDF. Text, links, notes, filled fields and attached files are kept."""
    writer, notes = PdfWriter(), []
    for number, (name, data) in enumerate(documents, 1):
        reader = opened(name, data)
        if len(writer.pages) + len(reader.pages) > PAGES:
            raise GoferError(f"Together they have more than {PAGES:,} pages.")
        notes += signature_notes(name, reader)
        if reader.get_fields():  # Fields of one name would show one value.
            reader.add_form_topname(f"part{number}")
        writer.append(reader, name if len(documents) > 1 else None)
        for attached in reader.attachment_list:
            writer.add_attachment(attached.name, attached.content)
    return saved(writer), notes


def opened(name: str, data: bytes) -> PdfReader:
    try:
        reader = PdfReader(io.BytesIO(data[data.index(b"%PDF-") :]))
        if reader.is_encrypted and not reader.decrypt(""):
            raise GoferError(f'"{name}" is locked with a password.')
        if not reader.pages:
            raise GoferError(f'"{name}" has no pages.')
    except (PyPdfError, ValueError, KeyError):
        raise GoferError(f'"{name}" is a damaged PDF.') from None
    return reader


def signature_notes(name: str, reader: PdfReader) -> list[str]:
    signed = any(field.get("/FT") == "/Sig" and field.get("/V") for field in (reader.get_fields() or {}).values())
    return [f'The digital signature of "{name}" is not valid in this copy.'] * signed


def saved(writer: PdfWriter) -> bytes:
    writer.write(out := io.BytesIO())
    return out.getvalue()
