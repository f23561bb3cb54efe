"""Tells a file's format by its bytes, since names and declared types are often wrong, and hands it to its parser.

The parsers are imported when called, so that the server, which only names these functions, does not load them.
"""

import re
from dataclasses import replace
from typing import Literal

from gofer.agent.formats.charsets import decode, encoding_of
from gofer.agent.formats.cleanup import clean
from gofer.agent.formats.content import TEXT_CHARS, Content
from gofer.agent.formats.tables import Sheet, rows_in
from gofer.errors import GoferError

_ZIP = (b"PK\3\4", b"PK\5\6")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_PICTURE = re.compile(rb"\xff\xd8\xff|\x89PNG|GIF8|RIFF....WEBP|II\*\0|MM\0\*|BM....\0\0|....ftyp", re.DOTALL)
_HTML = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body|table|meta|div)\b", re.IGNORECASE)


def read(name: str, data: bytes, charset: str = "") -> Content:
    content = _read(name.lower(), data, charset)
    cut = [f"Only its first {TEXT_CHARS:,} characters were read."] * (len(content.text) >= TEXT_CHARS)
    return replace(content, text=clean(content.text[:TEXT_CHARS]), notes=content.notes + cut)


def pictures_of(data: bytes, pages: list[int]) -> list[bytes]:
    from gofer.agent.formats import pdf, pictures

    return (pdf.page_pictures if is_pdf(data) else pictures.page_pictures)(data, pages)


def converted(data: bytes, to: Literal["pdf", "jpg", "png"], max_bytes: int | None, max_pixels: int | None) -> bytes:
    from gofer.agent.formats import pdf, pictures

    return (pdf.convert_pdf if is_pdf(data) else pictures.convert)(data, to, max_bytes, max_pixels)


def sheets_of(name: str, data: bytes) -> list[Sheet]:
    """The tables of a workbook or of delimited text. Any other file has none."""
    if data.startswith(_ZIP):
        from gofer.agent.formats.office import sheets_in

        return sheets_in(data)
    stem, _, suffix = name.rpartition(".")
    return [Sheet(stem, rows_in(plain_text_of(name, data)))] if suffix.lower() in ("csv", "tsv") else []


def plain_text_of(name: str, data: bytes) -> str:
    if (kind := _read(name.lower(), data, "").kind) not in ("text", "empty file"):
        raise GoferError(f"It is not plain text ({kind}).")
    return decode(data)


def is_picture(data: bytes) -> bool:
    return bool(_PICTURE.match(data))


def is_pdf(data: bytes) -> bool:
    """Servers put a few stray bytes before a PDF. In a mail or an archive, a PDF may lie as near the start."""
    before, mark, _ = data[:1024].partition(b"%PDF-")
    return bool(mark) and not before.startswith(b"PK") and (not before.strip() or b"%%EOF" in data[-20:])


def _read(name: str, data: bytes, charset: str) -> Content:
    if not data:
        return Content("empty file")
    if is_pdf(data):
        from gofer.agent.formats.pdf import read_pdf

        return read_pdf(data)
    if data.startswith(_ZIP):
        from gofer.agent.formats.office import read_archive

        return read_archive(data)
    if data.startswith(_OLD_OFFICE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise GoferError("It is an Office file locked with a password, so it cannot be read.")
        raise GoferError("It is in an old Office format (.doc, .xls or .msg), which Gofer does not read.")
    if is_picture(data):
        from gofer.agent.formats.pictures import read_picture

        if picture := read_picture(data):
            return picture
    return _read_textual(name, data, charset)


def _read_textual(name: str, data: bytes, charset: str) -> Content:
    from gofer.agent.formats import ical
    from gofer.agent.formats.email import message, tnef
    from gofer.agent.formats.html import text

    start = decode(data[:2000])
    if name.endswith((".eml", ".mht", ".mhtml")) or data.startswith(tnef.SIGNATURE) or _is_mail(start):
        mail = message.read_mail(data)
        return Content("mail", f"{mail.head}\n\n{message.text_of(mail.pages)}", mail.notes, mail.files)
    if not encoding_of(data[:4000]):
        raise GoferError("It is damaged, or in a format that Gofer does not read.")
    if start.lstrip().upper().startswith("BEGIN:VCALENDAR"):
        return ical.read_calendar(data)
    if start.startswith("{\\rtf"):
        strikes = bool(re.search(rb"\\strike(?:d1)?(?![a-z0])", data))
        return Content(
            "RTF document", tnef.rtf_text(data), ["Some of it is struck out, which is not marked."] * strikes
        )
    if name.endswith((".html", ".htm", ".xhtml")) or _HTML.match(start):
        content = Content("web page", message.text_of([text.read_html(decode(data, charset))]))
    else:
        content = _plain_text(data[: TEXT_CHARS * 4 + 4], charset)  # No encoding needs more than 4 bytes a character.
    if name.endswith((".pdf", ".docx", ".xlsx", ".jpg", ".png")):  # Often a site's error page, saved as the download.
        return replace(content, notes=[f"Despite its name it is no {name.rpartition('.')[2].upper()} file."])
    return content


def _plain_text(data: bytes, charset: str) -> Content:
    encoding = encoding_of(data, charset) or "utf-8"
    text = decode(data, encoding)
    certain = charset or text.isascii() or encoding.lower().startswith("utf")
    note = f"Its encoding was guessed ({encoding}), so accents and currency signs may be wrong."
    return Content("text", text, [] if certain else [note])


def _is_mail(start: str) -> bool:
    head = re.split(r"\n\r?\n", start)[0].lower()
    return all(re.search(rf"^{name}:", head, re.MULTILINE) for name in ("from", "(?:mime-version|message-id)"))
