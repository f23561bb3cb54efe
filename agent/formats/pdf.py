"""The text of a PDF, and its pages as pictures."""

from contextlib import closing

import pypdfium2 as pdfium
from PIL.Image import Image
from pypdfium2 import raw

from gofer.agent.formats.content import TEXT_CHARS, Content, Enclosed
from gofer.agent.formats.pdf_page import additions, enclosed, page_text, pinned_files
from gofer.agent.formats.pictures import OutputFormat, check_pages, fit
from gofer.errors import GoferError
from gofer.text import counted

PAGES = 2000
_FILES = 100
_SEEN_PIXELS, _PRINTED_PIXELS = 1600, 2339
_CAPTION_CHARS = 40


def read_pdf(data: bytes) -> Content:
    with closing(_open(data)) as document:
        pages, to_see, length = [], [], 0
        attachments = map(document.get_attachment, range(min(document.count_attachments(), _FILES)))
        files = [file for attachment in attachments for file in enclosed(attachment)]
        for number in range(min(len(document), PAGES)):
            text, pictured = _page(document, number, files)
            pages.append(f"[page {number + 1}]\n{text}" if len(document) > 1 and text else text)
            to_see += [number] * pictured
            if (length := length + len(text)) > TEXT_CHARS:
                break
        notes = [f"Only its first {len(pages):,} pages were read."] * (len(pages) < len(document))
        notes += [f"Only its first {_FILES} attached files were read."] * (document.count_attachments() > _FILES)
        is_xfa = raw.FPDF_GetFormType(document) == raw.FORMTYPE_XFA_FULL
        notes += ["It is a form of Adobe's XFA kind, whose content Gofer does not read."] * is_xfa
        if to_see and len(to_see) == len(pages):
            notes.append("It is a scan: its pages are pictures, with no text to read.")
        elif to_see:
            listed = ", ".join(str(number + 1) for number in to_see[:10]) + ", …" * (len(to_see) > 10)
            notes.append(f"Scanned, with no text to read: page {listed}.")
        return Content(f"PDF, {counted(len(document), 'page')}", "\n\n".join(pages), notes, files, to_see)


def page_pictures(data: bytes, numbers: list[int]) -> list[bytes]:
    with closing(_open(data)) as document:
        return [fit([_render(document[number], _SEEN_PIXELS)], "jpg", None, None) for number in numbers]


def convert_pdf(data: bytes, to: OutputFormat, max_bytes: int | None, max_pixels: int | None) -> bytes:
    """Its pages as pictures: in a smaller PDF, or as one picture if it has one page."""
    with closing(_open(data)) as document:
        check_pages(len(document), to)
        if to == "pdf" and not max_pixels and len(data) <= (max_bytes or len(data)):
            return data
        return fit([_render(page, _PRINTED_PIXELS) for page in document], to, max_bytes, max_pixels)


def _render(page: pdfium.PdfPage, side: int) -> Image:
    picture: Image = page.render(scale=side / max(page.get_size())).to_pil().convert("RGB")
    return picture


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise GoferError("It is a PDF locked with a password, so it cannot be read.") from None
        raise GoferError("It is a damaged PDF, so it cannot be read.") from None
    document.init_forms()
    return document


def _page(document: pdfium.PdfDocument, number: int, files: list[Enclosed]) -> tuple[str, bool]:
    """Its text, and whether it is a picture with a caption at most. Files pinned to it are added to `files`."""
    try:
        page = document[number]
    except pdfium.PdfiumError:
        return "(This page is damaged.)", False
    with closing(page):
        printed = page_text(page, letters := page.get_textpage())
        text = "\n".join([printed, *additions(page, letters, printed)]).strip()
        files += pinned_files(page)
        if len(printed) > _CAPTION_CHARS:
            return text, False
        if not text:
            return "", any(True for _ in page.get_objects())
        half = page.get_width() * page.get_height() / 2
        boxes = (picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
        return text, any((right - left) * (top - bottom) > half for left, bottom, right, top in boxes)
