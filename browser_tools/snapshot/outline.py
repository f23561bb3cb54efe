"""What is worth knowing of a page before the next visit: what its forms ask, and what can be clicked."""

import re
from collections import Counter
from collections.abc import Sequence

from gofer.browser_tools.host import Outline
from gofer.browser_tools.page.replies import Control
from gofer.browser_tools.snapshot.notation import Mask, Notation
from gofer.browser_tools.snapshot.read import Line, PageContent, Region

_CLICKED = ("link", "item", "button", "shape", "tab", "frame")
_PLAIN = ("text", "textarea", "select", "textbox")
_NAME_CHARS = 40
_MOST_FIELDS, _MOST_CONTROLS, _MOST_OPTIONS = 40, 60, 8


def dialog_of(page: PageContent) -> list[Line]:
    return [line for line in page.lines if line.zone & Region.DIALOG]


def outline(page: PageContent, way: str, mask: Mask) -> Outline:
    plain, dialog = Notation([], mask).plain, dialog_of(page)
    lines = dialog or page.lines
    count = Counter(control["name"] for line in lines for control in line.controls)
    # What only one row of a list has is its content. What several have is something to do with a row.
    kept = [
        control
        for line in lines
        for control in line.controls
        if control["name"] and (count[control["name"]] > 1 or not _is_row(line))
    ]
    fields = [_field(each, mask) for each in kept if each["kind"] not in _CLICKED]
    controls = [
        plain(each["name"], _NAME_CHARS) + _listed(each.get("menu", ()), 2 * _MOST_OPTIONS, mask)
        for each in kept
        if each["kind"] in _CLICKED and (each.get("menu") or _is_label(each["name"]))
    ]
    return Outline(
        url=mask(page.url),
        title=plain(page.title, 60),
        way=plain(way, 80),
        in_dialog=bool(dialog),
        fields=tuple(dict.fromkeys(fields))[:_MOST_FIELDS],
        controls=tuple(dict.fromkeys(controls))[:_MOST_CONTROLS],
    )


def _is_row(line: Line) -> bool:
    in_table = any(isinstance(part, str) and "|" in part for part in line.parts)
    return bool(line.zone & Region.BULK) or (in_table and not line.zone & Region.FORM)


def _is_label(name: str) -> bool:
    return len(name) <= _NAME_CHARS and bool(re.search(r"[^\W\d]", name)) and not re.search(r"\d\d", name)


def _field(control: Control, mask: Mask) -> str:
    kind = "" if control["kind"] in _PLAIN else f" [{control['kind']}]"
    name = Notation([], mask).plain(control["name"], 2 * _NAME_CHARS)
    return name + kind + _listed(control.get("options", ()), _MOST_OPTIONS, mask)


def _listed(names: Sequence[str], most: int, mask: Mask) -> str:
    plain = Notation([], mask).plain
    shown = [*(plain(name, _NAME_CHARS) for name in names[:most]), *["…"] * (len(names) > most)]
    return f" ({'|'.join(shown)})" if shown else ""
