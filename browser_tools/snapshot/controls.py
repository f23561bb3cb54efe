"""A page's controls as data, for callers that would otherwise have to parse the snapshot."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from gofer.browser_tools.host import PageControl
from gofer.browser_tools.page.replies import Control
from gofer.browser_tools.snapshot.notation import Mask
from gofer.browser_tools.snapshot.read import Line
from gofer.browser_tools.snapshot.refs import Refs
from gofer.text import digest

_LINKS = ("link", "item")
_NOT_FIELDS = (*_LINKS, "button", "shape")


def page_controls(lines: Sequence[Line], refs: Refs, mask: Mask) -> tuple[PageControl, ...]:
    found, count = [], Counter[str]()
    for row in _rows(lines):
        if not (controls := [(line.document, control) for line in row for control in line.controls]):
            continue
        key = digest(mask("\n".join(_words(part) for line in row for part in line.parts)))
        for document, control in controls:
            count[key] += 1
            is_field, ref = control["kind"] not in _NOT_FIELDS, refs.given(document, control["id"])
            found.append(PageControl(mask(control["name"]), is_field, ref, f"{key} {count[key]}"))
    return tuple(found)


def _words(part: str | Control) -> str:
    if isinstance(part, str):
        return part
    return "\t".join([part["kind"], part["name"], part.get("also", ""), part.get("place", ""), part.get("value", "")])


def _rows(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """Lines of one link each count as one row, as in the snapshot: only its neighbours tell one "Edit" from another."""
    for are_links, run in groupby(lines, _is_one_link):
        together = list(run)
        yield from [together] if are_links else [[line] for line in together]


def _is_one_link(line: Line) -> bool:
    return len(line.parts) == 1 and not isinstance(line.parts[0], str) and line.parts[0]["kind"] in _LINKS
