"""The fields of a PDF form, as reading shows them and filling finds them."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pypdf import PdfReader, PdfWriter
from pypdf.generic import DictionaryObject

from gofer.agent.formats.content import NESTING

Kind = Literal["text", "checkbox", "radio", "choice", "signature"]

_READ_ONLY, _REQUIRED, _MULTILINE, _RADIO, _PUSH = 1, 1 << 1, 1 << 12, 1 << 15, 1 << 16
_EDITABLE, _SEVERAL = 1 << 18, 1 << 21
_HIDDEN = 1 << 1


@dataclass
class FormField:
    name: str
    kind: Kind
    node: DictionaryObject
    """Where its value is stored."""
    page: int
    widgets: list[DictionaryObject] = field(default_factory=list)
    """Where it is shown."""

    @property
    def label(self) -> str:
        return " ".join(text_of(inherited(self.node, "/TU")).split())

    @property
    def read_only(self) -> bool:
        return self._has(_READ_ONLY)

    @property
    def required(self) -> bool:
        return self._has(_REQUIRED)

    @property
    def multiline(self) -> bool:
        return self.kind == "text" and self._has(_MULTILINE)

    @property
    def takes_any(self) -> bool:
        return self.kind == "text" or (self.kind == "choice" and self._has(_EDITABLE))

    @property
    def takes_several(self) -> bool:
        return self.kind == "choice" and self._has(_SEVERAL)

    @property
    def max_chars(self) -> int:
        return int(inherited(self.node, "/MaxLen") or 0)

    @property
    def options(self) -> dict[str, str]:
        """For each value that can be stored, what a person would call it."""
        listed = [option.get_object() for option in inherited(self.node, "/Opt") or ()]
        if self.kind == "choice":
            pairs = (option if isinstance(option, list) else [option] for option in listed)
            return {text_of(pair[0]): text_of(pair[-1]) for pair in pairs if pair}
        names = map(text_of, listed) if len(listed) == len(self.widgets) else [""] * len(self.widgets)
        states = zip(map(on_state, self.widgets), names, strict=True)
        return {state: name or state[1:] for state, name in states} if self.kind in ("checkbox", "radio") else {}

    @property
    def value(self) -> str:
        stored, options = inherited(self.node, "/V"), self.options
        if self.kind == "signature":
            return "signed" * bool(stored)
        if self.kind in ("checkbox", "radio"):
            shown = (text_of(widget.get("/AS")) for widget in self.widgets)
            state = next((state for state in (*shown, text_of(stored)) if state in options), None)
            return "" if not state else "yes" if self.kind == "checkbox" else options[state]
        values = map(text_of, stored if isinstance(stored, list) else [stored])
        return ", ".join(options.get(value, value) for value in values)

    def _has(self, flag: int) -> bool:
        return bool(int(inherited(self.node, "/Ff") or 0) & flag)


def fields_of(document: PdfReader | PdfWriter) -> list[FormField]:
    """Those that a person sees, in the order of the pages."""
    found: dict[str, FormField] = {}
    for number, page in enumerate(document.pages):
        for widget in (annotation.get_object() for annotation in page.annotations or ()):
            if not isinstance(widget, DictionaryObject) or widget.get("/Subtype") != "/Widget":
                continue
            named = [node for node in _ancestry(widget) if "/T" in node]
            if named and (kind := _kind(widget)) and not int(widget.get("/F", 0)) & _HIDDEN:
                name = ".".join(text_of(node["/T"]) for node in reversed(named))
                found.setdefault(name, FormField(name, kind, named[0], number)).widgets.append(widget)
    for each in found.values():
        if each.kind == "checkbox" and len(each.options) > 1:  # Boxes that share a name exclude each other.
            each.kind = "radio"
    return list(found.values())


def on_state(widget: DictionaryObject) -> str:
    """The name of a box's look when it is ticked."""
    normal = inherited(inherited(widget, "/AP"), "/N") or {}
    return next((str(state) for state in normal if state != "/Off" and "/BBox" not in normal), "/Yes")


def inherited(node: DictionaryObject, key: str) -> Any:
    return next((each[key] for each in _ancestry(node) if key in each), None)


def text_of(value: Any) -> str:
    value = value.get_object() if hasattr(value, "get_object") else value
    value = value.get_data() if hasattr(value, "get_data") else value
    return value.decode("latin-1") if isinstance(value, bytes) else str(value) if isinstance(value, str) else ""


def _ancestry(node: Any) -> list[DictionaryObject]:
    line: list[DictionaryObject] = []
    while isinstance(node, DictionaryObject) and len(line) < NESTING:
        line.append(node)
        node = node["/Parent"] if "/Parent" in node else None  # noqa: SIM401
    return line


def _kind(widget: DictionaryObject) -> Kind | None:
    flags = int(inherited(widget, "/Ff") or 0)
    button: Kind | None = None if flags & _PUSH else "radio" if flags & _RADIO else "checkbox"
    kinds: dict[str, Kind | None] = {"/Tx": "text", "/Ch": "choice", "/Sig": "signature", "/Btn": button}
    return kinds.get(text_of(inherited(widget, "/FT")))
