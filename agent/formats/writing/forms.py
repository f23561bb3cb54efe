"""Filling a PDF form.

A form's own fonts seldom have more than Latin letters. So the browser prints each value, and that print becomes the
field's look. The fields stay fields, and can be changed in any PDF reader.
"""

import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import Any

from pypdf import PdfReader, PdfWriter
from pypdf.generic import (
    ArrayObject,
    BooleanObject,
    DecodedStreamObject,
    DictionaryObject,
    NameObject,
    NumberObject,
    RectangleObject,
    TextStringObject,
)

from gofer.agent.formats.form_fields import FormField, fields_of, inherited, on_state
from gofer.agent.formats.words import fold
from gofer.agent.formats.writing.pages import PRINT_STYLE, drawing_of, opened, saved, signature_notes
from gofer.errors import GoferError

_YES, _NO = ("true", "yes", "on", "x", "1", "checked"), ("false", "no", "off", "0", "unchecked", "")
_LISTED = 30
_COMB = 1 << 24
_LARGEST_PT, _SMALLEST_PT = 11.0, 4.0


def looks_html(name: str, data: bytes, values: Mapping[str, str]) -> str:
    """A page for each place where a text is shown, to print and give to `filled`. Empty if there is none."""
    places = _texts(_chosen(name, fields_of(opened(name, data)), values))
    boxes = "".join(_box(*place) for place in places)
    style = f"{PRINT_STYLE}@page{{margin:0}}div{{box-sizing:border-box;break-after:page;line-height:1.15}}"
    return f"<!doctype html><meta charset=utf-8><style>{style}</style>{boxes}" if boxes else ""


def filled(name: str, data: bytes, values: Mapping[str, str], looks: bytes) -> tuple[bytes, list[str]]:
    reader = opened(name, data)
    writer = PdfWriter(clone_from=reader)
    fields = fields_of(writer)
    chosen = _chosen(name, fields, values)
    for field, stored in chosen:
        _store(field, stored)
    prints = PdfReader(io.BytesIO(looks)).pages if looks else []
    for (_, widget, _), page in zip(_texts(chosen), prints, strict=True):
        widget[NameObject("/AP")] = DictionaryObject({NameObject("/N"): _look(writer, widget, page)})
    form: Any = writer.root_object["/AcroForm"] if "/AcroForm" in writer.root_object else {}  # noqa: SIM401
    form.pop("/XFA", None)  # Acrobat would show the values in there instead.
    form[NameObject("/NeedAppearances")] = BooleanObject(False)
    writer.root_object.pop("/Perms", None)  # Rights that were signed for the empty form.
    empty = [field.name for field in fields if field.required and not field.value]
    notes = [f"Required and still empty: {_listed(empty)}."] * bool(empty)
    return saved(writer), [*signature_notes(name, reader), *notes]


def _chosen(name: str, fields: Sequence[FormField], values: Mapping[str, str]) -> list[tuple[FormField, list[str]]]:
    """Each field with what is to be stored in it. One value that does not fit refuses them all."""
    if not fields:
        raise GoferError(f'"{name}" has no form fields that can be filled.')
    found = {field.name: (field, value) for wanted, value in values.items() for field in [_find(fields, wanted)]}
    if len(found) < len(values):
        raise GoferError("Two of the values are for the same field.")
    return [(field, _stored(field, unicodedata.normalize("NFC", value))) for field, value in found.values()]


def _find(fields: Sequence[FormField], wanted: str) -> FormField:
    def plain(text: str) -> str:
        return fold(text).strip(" :*")

    found = (
        [field for field in fields if field.name == wanted]
        or [field for field in fields if plain(wanted) in (plain(field.name), plain(field.name.rpartition(".")[2]))]
        or [field for field in fields if field.label and plain(wanted) == plain(field.label)]
    )
    if len(found) == 1:
        return found[0]
    lead = f"{len(found)} fields are" if found else "No field is"
    raise GoferError(f"{lead} named {wanted[:80]!r}. Name one of: {_listed([f.name for f in found or fields])}.")


def _stored(field: FormField, value: str) -> list[str]:
    if field.read_only or field.kind == "signature":
        raise GoferError(f"The field {field.name!r} {'is read-only' if field.read_only else 'takes a signature'}.")
    options, wanted = field.options, fold(value)

    def option(text: str) -> str | None:
        by_label = (stored for stored, label in options.items() if fold(label) == fold(text))
        by_value = (stored for stored in options if fold(stored.lstrip("/")) == fold(text.lstrip("/")))
        return next(by_label, next(by_value, None))

    if (one := option(value)) is not None:
        return [one]
    if field.kind == "checkbox":
        if wanted not in _YES + _NO:
            raise GoferError(f"The field {field.name!r} is a checkbox; give true or false.")
        return list(options) * (wanted in _YES)
    if not wanted:
        return []
    if field.takes_any:
        if 0 < field.max_chars < len(value):
            raise GoferError(f"The field {field.name!r} takes {field.max_chars} characters, and this has {len(value)}.")
        return [value if field.multiline else " ".join(value.splitlines())]
    several = [option(part) for part in value.split(",")]
    if field.takes_several and all(several):
        return list(filter(None, several))
    raise GoferError(f"The field {field.name!r} takes one of: {_listed(list(options.values()))}.")


def _store(field: FormField, stored: list[str]) -> None:
    for stale in ("/I", "/RV"):
        field.node.pop(stale, None)
    value: Any
    if field.kind in ("checkbox", "radio"):
        value = NameObject(stored[0] if stored else "/Off")
        for widget in field.widgets:
            widget[NameObject("/AS")] = value if on_state(widget) == value else NameObject("/Off")
    else:
        texts = [TextStringObject(text) for text in stored or [""]]
        value = ArrayObject(texts) if len(texts) > 1 else texts[0]
    # Some programs repeat a field on each page instead of giving it several widgets.
    for node in (field.node, *(widget for widget in field.widgets if "/T" in widget or "/V" in widget)):
        node[NameObject("/V")] = value


def _texts(chosen: Sequence[tuple[FormField, list[str]]]) -> Iterator[tuple[FormField, DictionaryObject, str]]:
    for field, stored in chosen:
        if field.kind in ("text", "choice"):
            text = ", ".join(field.options.get(each, each) for each in stored)
            yield from ((field, widget, text) for widget in field.widgets)


def _box(field: FormField, widget: DictionaryObject, text: str) -> str:
    width, height = _size(widget)
    style = f"width:{width:.1f}pt;height:{height:.1f}pt;{_frame(widget)}"
    if field.max_chars and int(inherited(widget, "/Ff") or 0) & _COMB:
        cell = f"display:inline-block;width:{100 / field.max_chars:.3f}%;text-align:center"
        size = min(_LARGEST_PT, height * 0.8, width / field.max_chars * 1.2)
        letters = "".join(f'<span style="{cell}">{escape(letter)}</span>' for letter in text)
        return f'<div style="{style}white-space:pre;font-size:{size:.1f}pt;align-content:center">{letters}</div>'
    align = {1: "center", 2: "right"}.get(inherited(widget, "/Q"), "start")
    style += f"padding:0 2pt;text-align:{align};font-size:{_font_size(field, widget, text):.1f}pt;"
    style += (
        "white-space:pre-wrap;overflow-wrap:anywhere" if field.multiline else "white-space:pre;align-content:center"
    )
    return f'<div dir=auto style="{style}">{escape(text)}</div>'


def _font_size(field: FormField, widget: DictionaryObject, text: str) -> float:
    """The form's own size, or a smaller one at which all of the text shows."""
    width, height = _size(widget)
    stated = re.search(r"(\d+\.?\d*)\s+Tf", str(inherited(widget, "/DA") or ""))
    size = min((stated and float(stated[1])) or _LARGEST_PT, max(height * 0.8, _SMALLEST_PT))
    lengths = [sum(map(_ems, line)) for line in text.splitlines()]
    while size >= _SMALLEST_PT:
        lines = sum(int(length * size / max(width - 4, 1)) + 1 for length in lengths)
        if lines <= 1 or (field.multiline and (lines + lines // 8) * size * 1.15 <= height):
            return size
        size -= 0.25
    raise GoferError(f"The text for {field.name!r} is too long for its box.")


def _ems(letter: str) -> float:
    """About how wide it is, erring on the wide side."""
    wide = unicodedata.east_asian_width(letter) in "WF" or letter in "MW@"
    return 1.0 if wide else 0.75 if letter.isupper() else 0.33 if letter in " .,:;'!ijl" else 0.64


def _frame(widget: DictionaryObject) -> str:
    """The border and background that the form gives the field."""
    given = inherited(widget, "/MK") or {}

    def colour(key: str) -> str:
        parts = [round(float(part) * 255) for part in given[key]] if key in given else []
        return f"rgb{tuple((parts * 3)[:3])}" if len(parts) in (1, 3) else "transparent"

    return f"background:{colour('/BG')};outline:1px solid {colour('/BC')};outline-offset:-1px;"


def _turn(widget: DictionaryObject) -> int:
    return int((inherited(widget, "/MK") or {}).get("/R", 0)) % 360


def _size(widget: DictionaryObject) -> tuple[float, float]:
    box = RectangleObject(inherited(widget, "/Rect"))
    width, height = abs(float(box.width)), abs(float(box.height))
    return (height, width) if _turn(widget) in (90, 270) else (width, height)


def _look(writer: PdfWriter, widget: DictionaryObject, page: Any) -> Any:
    """The top left corner of a printed page, as a drawing that fills the widget."""
    width, height = _size(widget)
    top, look = float(page.mediabox.top), DecodedStreamObject()
    look.set_data(drawing_of(page))
    cosine, sine = {90: (0, 1), 180: (-1, 0), 270: (0, -1)}.get(_turn(widget), (1, 0))
    entries = {
        "/Type": NameObject("/XObject"),
        "/Subtype": NameObject("/Form"),
        "/BBox": RectangleObject((0, top - height, width, top)),
        "/Matrix": ArrayObject(map(NumberObject, (cosine, sine, -sine, cosine, 0, 0))),
        "/Resources": page["/Resources"].clone(writer),
    }
    look.update({NameObject(key): value for key, value in entries.items()})
    return writer._add_object(look)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_LISTED]) + f" and {len(names) - _LISTED} more" * (len(names) > _LISTED)
