"""What one page of a PDF says: its text, and what is drawn or stuck on top of that."""

import ctypes
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import groupby, islice

import pypdfium2 as pdfium
from pypdfium2 import raw

from gofer.agent.formats.cleanup import joined_strikes, struck_out
from gofer.agent.formats.content import Enclosed
from gofer.agent.formats.direction import RIGHT_TO_LEFT, Letter, in_reading_order
from gofer.text import one_line

Box = tuple[float, float, float, float]
"""Left, bottom, right, top."""

_ANNOTATIONS, _PATHS = 500, 2000
_LINE_POINTS = 2.5
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_NO_NOTES = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_POPUP)


def page_text(page: pdfium.PdfPage, letters: pdfium.PdfTextPage) -> str:
    text: str = letters.get_text_range()
    struck = {index for box in (*_thin_lines(page), *_strikes(page)) for index in _crossed(letters, box)}
    if struck or RIGHT_TO_LEFT.search(text):
        text = joined_strikes("\n".join(_line(letters, line, struck) for line in _lines(letters)))
    return text.strip()


def additions(page: pdfium.PdfPage, letters: pdfium.PdfTextPage, text: str) -> list[str]:
    """Filled fields, notes and the addresses of links, none of which is among the page's text."""
    lines = []
    for annotation in _annotations(page):
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_WIDGET and page.formenv:
            name = _wide(raw.FPDFAnnot_GetFormFieldName, page.formenv, annotation)
            value = _wide(raw.FPDFAnnot_GetFormFieldValue, page.formenv, annotation)
            lines += [f"{name}: {value}"] * (value not in ("", "Off"))
        elif raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
            continue
        elif kind == raw.FPDF_ANNOT_LINK and (address := _address(page, annotation)) and address not in text:
            label = one_line(letters.get_text_bounded(*_box(annotation)), 80)
            lines.append(f"Link{f' on “{label}”' * bool(label)}: {address}")
        elif kind not in _NO_NOTES and (note := _wide(raw.FPDFAnnot_GetStringValue, annotation, b"Contents").strip()):
            lines.append(f"Note on the page: {note}")
        elif kind in (raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_INK):
            name = _wide(raw.FPDFAnnot_GetStringValue, annotation, b"Name")
            lines.append(f"(A stamp or drawing is on the page{f': {name}' * bool(name)}.)")
    return list(dict.fromkeys(lines))


def pinned_files(page: pdfium.PdfPage) -> Iterator[Enclosed]:
    for annotation in _annotations(page):
        if handle := raw.FPDFAnnot_GetFileAttachment(annotation):
            yield from enclosed(pdfium.PdfAttachment(handle, page.pdf))


def enclosed(attachment: pdfium.PdfAttachment) -> Iterator[Enclosed]:
    with suppress(pdfium.PdfiumError):  # It only points to a file elsewhere.
        yield Enclosed(attachment.get_name() or "attachment", bytes(attachment.get_data()))


def _annotations(page: pdfium.PdfPage) -> Iterator[object]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            yield annotation
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def _wide(getter: Callable[..., int], *arguments: object) -> str:
    buffer = ctypes.create_string_buffer(max(getter(*arguments, None, 0), 2))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), len(buffer))
    return buffer.raw[:-2].decode("utf-16-le", "replace")


def _address(page: pdfium.PdfPage, annotation: object) -> str:
    if not (action := raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))):
        return ""
    buffer = ctypes.create_string_buffer(max(raw.FPDFAction_GetURIPath(page.pdf, action, None, 0), 1))
    raw.FPDFAction_GetURIPath(page.pdf, action, buffer, len(buffer))
    return one_line(buffer.value.decode(errors="replace"), 1000)


def _box(annotation: object) -> Box:
    raw.FPDFAnnot_GetRect(annotation, box := raw.FS_RECTF())
    return box.left, min(box.bottom, box.top), box.right, max(box.bottom, box.top)


def _strikes(page: pdfium.PdfPage) -> Iterator[Box]:
    for annotation in islice(_annotations(page), _ANNOTATIONS):
        if raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_STRIKEOUT:
            count = raw.FPDFAnnot_CountAttachmentPoints(annotation)
            yield from [_box(annotation)] * (not count)
            for index in range(count):
                raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad := raw.FS_QUADPOINTSF())
                xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
                yield min(xs), min(ys), max(xs), max(ys)


def _thin_lines(page: pdfium.PdfPage) -> Iterator[Box]:
    for path in islice(page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1), _PATHS):
        left, bottom, right, top = box = path.get_bounds()
        if top - bottom <= _LINE_POINTS < right - left:
            yield box


def _crossed(letters: pdfium.PdfTextPage, box: Box) -> range:
    """The letters that a line runs through, if it begins and ends with them. A table's rule runs on."""
    left, bottom, right, top = box
    height, inset = (bottom + top) / 2, min(2, (right - left) / 2)

    def letter_near(x: float, inward: int) -> int:
        """The line may cover a space at its end."""
        found = (letters.get_index(x + inward * inset * steps, height, 3, 0.1) for steps in (1, 3))
        return next((at for at in found if at is not None and raw.FPDFText_GetUnicode(letters, at) > ord(" ")), -1)

    ends = [letter_near(left, 1), letter_near(right, -1)]
    if min(ends) < 0 or max(ends) - min(ends) > right - left:
        return range(0)
    for index in ends:
        size = letters.get_charbox(index, loose=True)
        if not 0.12 < (height - _origin(letters, index)[1]) / max(size[3] - size[1], 1) < 0.5:
            return range(0)
    return range(min(ends), max(ends) + 1)


def _origin(letters: pdfium.PdfTextPage, index: int) -> tuple[float, float]:
    raw.FPDFText_GetCharOrigin(letters, index, x := ctypes.c_double(), y := ctypes.c_double())
    return x.value, y.value


def _lines(letters: pdfium.PdfTextPage) -> Iterator[list[tuple[int, str]]]:
    codes = ((index, raw.FPDFText_GetUnicode(letters, index)) for index in range(letters.count_chars()))
    chars = ((index, chr(code)) for index, code in codes if 0 < code < 0x110000)
    return (list(line) for ends, line in groupby(chars, lambda each: each[1] in "\r\n") if not ends)


def _line(letters: pdfium.PdfTextPage, line: list[tuple[int, str]], struck: set[int]) -> str:
    runs = [(gone, list(run)) for gone, run in groupby(line, lambda each: each[0] in struck)]
    upright = abs(raw.FPDFText_GetCharAngle(letters, line[0][0])) < 0.5
    if upright and any(RIGHT_TO_LEFT.match(char) for _, char in line):
        whole, gone = _ordered(letters, line), [_ordered(letters, run) for gone, run in runs if gone]
        text = re.sub("|".join(map(re.escape, gone)), lambda part: struck_out(part[0]), whole) if gone else whole
    else:
        text = "".join((struck_out if gone else str)("".join(char for _, char in run)) for gone, run in runs)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _ordered(letters: pdfium.PdfTextPage, run: list[tuple[int, str]]) -> str:
    def letter(index: int, char: str) -> Letter:
        left, _, right, _ = letters.get_charbox(index, loose=True)
        raw.FPDFText_GetMatrix(letters, index, matrix := raw.FS_MATRIX())
        size = abs(raw.FPDFText_GetFontSize(letters, index) * matrix.a)
        return Letter(char, _origin(letters, index)[0], left, right, size)

    return in_reading_order([letter(*each) for each in run])
