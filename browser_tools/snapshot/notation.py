"""How lines and controls are written. Square brackets are Gofer's alone: those in a page's text are escaped."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gofer.browser_tools.page.constants import Region
from gofer.browser_tools.page.replies import Control
from gofer.browser_tools.snapshot.read import Line
from gofer.browser_tools.tabs.document import FrameDocument
from gofer.text import clip

Mask = Callable[[str], str]

REF = "\0"
"""Stands for a ref until it is known that its line is shown. No page text holds it."""

_ESCAPES = str.maketrans(
    {"[": "\\[", "]": "\\]", "\\": "\\\\", REF: "", "\r": "", "\n": "\\n"}
    | dict.fromkeys("\v\f\x1c\x1d\x1e\x85\u2028\u2029", " ")
)
_NOT_A_NAME = re.compile(r"[\W_]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_LABEL_CHARS = 200
_UNSEEN_CHARS = 80
_VALUE_CHARS = 1500
_BARE_CHARS = 90
_ALL_OPTIONS = 14
_SOME_OPTIONS = 6
_MENU_ITEMS = 16
_LINE_CHARS = 3000
_LOOKS = (Region.BOLD, Region.SELECTED, Region.HIGHLIGHTED)


def quoted(text: str, mask: Mask, size: int = _LABEL_CHARS) -> str:
    """A page's words inside a sentence of Gofer's."""
    return '"' + clip(mask(text), size).translate(_ESCAPES).replace('"', '\\"') + '"'


def remark(text: str) -> str:
    return f"[[{text}]]"


def key_of(text: str) -> str:
    """Text as Python searches it: without case, spacing, accents and signs."""
    folded = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    return _NOT_A_NAME.sub("", folded).casefold()


def _name_key(control: Control) -> str:
    """Equal for names that a step cannot tell apart. The page script finds controls, so it decides."""
    return control.get("key", control["name"])


@dataclass(frozen=True)
class Written:
    line: Line
    text: str
    refs: list[tuple[FrameDocument, int]]
    """One for each REF in `text`."""


class Notation:
    def __init__(self, lines: Sequence[Line], mask: Mask, sought: Callable[[str], bool] | None = None) -> None:
        """With `sought`, long lists are given whole, or those of their entries that it accepts."""
        self._mask, self._sought = mask, sought
        self._last_menu: list[str] = []
        self._by_name: dict[str, set[object]] = defaultdict(set)
        for line in lines:
            for control in line.controls:
                self._by_name[_name_key(control)].add((line.document, control.get("same", control["id"])))

    def plain(self, text: str, size: int | None = None) -> str:
        text = self._mask(text)
        return (clip(text, size) if size else text).translate(_ESCAPES)

    def write(self, line: Line) -> list[Written]:
        """One entry, unless the line is too long to be kept or left out as a whole."""
        if line.remark:
            return [Written(line, remark(self.plain(line.remark)), [])]
        written: list[Written] = []
        text = "# " if line.zone & Region.HEADING else "! " if line.zone & Region.ERROR and line.prose else ""
        refs: list[tuple[FrameDocument, int]] = []
        for part in line.parts:
            pieces = _cut(self.plain(part)) if isinstance(part, str) else [self._control(part)]
            for piece in pieces:
                if len(text) + len(piece) > _LINE_CHARS and len(text) > 2:
                    written.append(Written(line, text, refs))
                    text, refs = "", []
                text += piece if not text or text[-1] in " (" or piece[0] in ",.;:)" else f" {piece}"
            if not isinstance(part, str) and REF in pieces[0]:
                refs.append((line.document, part["id"]))
        looks = " ".join(look.name.lower() for look in _LOOKS if line.zone & look)
        return [*written, Written(line, f"{text} ({looks})" if looks else text, refs)]

    def _control(self, control: Control) -> str:
        kind, name = control["kind"], control["name"]
        if kind in ("link", "item"):
            # A name that nothing else has is as good as a ref, and cheaper.
            bare = len(self._by_name[_name_key(control)]) == 1 and len(name) <= _BARE_CHARS and key_of(name)
            words = [REF] * (not bare or name[0] == "@" or "place" in control) + [self.plain(name, _LINE_CHARS // 2)]
        elif kind == "button":
            words = [REF, kind, self.plain(name, _LINE_CHARS // 2)]
        elif kind == "shape":
            words = [REF, self.plain(name, _UNSEEN_CHARS)]
        else:
            words = [REF, kind, quoted(name, self._mask, 600) if name else ""]
        if also := control.get("also"):
            words.append(f"({self.plain(also, _UNSEEN_CHARS)})")
        words += [control.get("place", ""), *self._contents(control)]
        states = " ".join(control.get("states", ()))
        words.append(f"({states})" if states and kind in ("link", "item", "button") else states)
        return f"[{' '.join(filter(None, words))}]{self._menu(control['menu']) if 'menu' in control else ''}"

    def _menu(self, items: list[str]) -> str:
        """Each row of a list may have one."""
        repeated, self._last_menu = items == self._last_menu and not self._sought, items
        return remark("same menu" if repeated else f"closed menu: {self._some(items, _MENU_ITEMS, _MENU_ITEMS)}")

    def _contents(self, control: Control) -> list[str]:
        words = []
        if value := control.get("value"):
            value, half = self._mask(value), (_LINE_CHARS if self._sought else _VALUE_CHARS) // 2
            short = value if len(value) <= 2 * half else f"{value[:half]}…{value[-half:]}"
            words.append(f"={quoted(short, str, _LINE_CHARS + 1)}")
        if hint := control.get("hint"):
            words.append(f"hint={quoted(hint, self._mask, _UNSEEN_CHARS)}")
        if others := [option for option in control.get("options", ()) if option != control.get("value")]:
            words.append(f"{'or' if value else 'of'} {self._some(others, _ALL_OPTIONS, _SOME_OPTIONS)};")
        return words + [f"{limit}={self.plain(bound, 120)}" for limit, bound in control.get("limits", ())]

    def _some(self, names: list[str], most: int, some: int) -> str:
        shown = names if len(names) <= most else names[:some]
        if self._sought:
            shown = ([name for name in names if self._sought(name)] or names)[:300]
        more = [f"+{len(names) - len(shown)} more"] if len(shown) < len(names) else []
        return "|".join([*(self.plain(name, _UNSEEN_CHARS) for name in shown), *more])


def _cut(text: str) -> list[str]:
    if len(text) <= _LINE_CHARS:
        return [text] if text else []
    return [
        piece.strip()
        for piece in re.findall(r"(?:\\.|[^\\]){1,1400}(?:\s|$)|(?:\\.|[^\\]){1,1400}", text)
        if piece.strip()
    ]
