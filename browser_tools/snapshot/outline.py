"""What is worth knowing of a page before the next visit: what its forms ask, and what can be clicked."""

import re
from collections import Counter
from collections.abc import Sequence

from gofer.browser_tools.host import Outline
from gofer.browser_tools.page.replies import Control
from gofer.browser_tools.snapshot.notation import Mask, Notation
from gofer.browser_tools.snapshot.read import Line, PageContent, Region

_CLICKED = ("link", "item", "button", "tab")
_NO_CONTROLS = ("shape", "frame")
_PLAIN = ("text", "textarea", "select", "textbox")
_NAME_CHARS = 40
_MOST_FIELDS, _MOST_CONTROLS, _MOST_BUTTONS, _MOST_OPTIONS = 40, 60, 4, 8


def dialog_of(page: PageContent) -> list[Line]:
    return [line for line in page.lines if line.zone & Region.DIALOG]


def is_field(control: Control) -> bool:
    return control["kind"] not in (*_CLICKED, *_NO_CONTROLS)


def outline(page: PageContent, mask: Mask, beside: PageContent | None = None) -> Outline:
    """With `beside`, the page as it was before, only what has come since."""
    plain, dialog = Notation([], mask).plain, dialog_of(page)
    lines = dialog or page.lines
    old = {_identity(line, each) for line in beside.lines for each in line.controls} if beside and not dialog else ()
    count = Counter(control["name"] for line in lines for control in line.controls)
    # What only one row of a list has is its content. What several have is something to do with a row.
    kept = [
        (line, control)
        for line in lines
        for control in line.controls
        if control["name"] and (count[control["name"]] > 1 or not _is_row(line)) and _identity(line, control) not in old
    ]
    fields = [each for _, each in kept if is_field(each)]
    clicked = [
        (line, each, plain(each["name"], _NAME_CHARS) + _listed(each.get("menu", ()), _MOST_OPTIONS, mask))
        for line, each in kept
        if each["kind"] in _CLICKED and (each.get("menu") or _is_label(each["name"]))
    ]
    worded = [(line, name) for line, each, name in clicked if each["kind"] == "button" and "mute" not in each]
    own = [name for line, name in worded if line.zone & (Region.FORM | Region.DIALOG)] or [name for _, name in worded]
    buttons = tuple(dict.fromkeys(own))[-_MOST_BUTTONS:] if fields or dialog else ()
    # Bare icons come last, since their names say least.
    others = [name for _, each, name in sorted(clicked, key=lambda each: "mute" in each[1])]
    return Outline(
        url=mask(page.url),
        title=plain(page.title, 60),
        in_dialog=bool(dialog),
        fields=tuple(dict.fromkeys(_field(each, mask) for each in fields))[:_MOST_FIELDS],
        controls=tuple(dict.fromkeys([*buttons, *others]))[:_MOST_CONTROLS],
        buttons=buttons,
        passwords=tuple(plain(each["name"], _NAME_CHARS) for each in fields if each["kind"] == "password")[:3],
    )


def _identity(line: Line, control: Control) -> tuple[object, ...]:
    return line.document, control["id"], control["name"]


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
