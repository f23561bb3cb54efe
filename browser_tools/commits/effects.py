"""What a change has done to the page, and whether that is still so when the page is loaded again.

Only what the page has gained counts. A menu that closes takes things away, whether or not anything was saved.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from gofer.browser_tools.commits.action import Field
from gofer.browser_tools.commits.own_row import lines_for, word_counts
from gofer.browser_tools.commits.receipt import Submission, Verdict, rows_are_gone
from gofer.browser_tools.page.replies import Control
from gofer.browser_tools.snapshot.notation import key_of
from gofer.browser_tools.snapshot.read import Line, PageContent, Region
from gofer.browser_tools.values import holds

_SAME_ROW = 0.5
_LONGEST_SPELLING = 3
_ASIDE = Region.NAVIGATION | Region.NOTICE | Region.DIALOG

Mark = tuple[str, str, str]
"""A word, or a control: its kind, its name and its value or state."""


def lasting_effect(sent: Submission, after: PageContent, again: PageContent) -> Verdict | None:
    """For a click that carries no value. `after` is the page that was clicked on, and `again` that page loaded anew."""
    if not sent.before:
        return None
    pages = sent.before, after, again
    rows = [_row(page, sent.row) for page in pages]
    if rows[0] and rows[1] and rows[2]:
        before, now, served = (_marks([line]) for line in rows if line)
        # A list that draws only some rows may lack this one, and show one like it.
        is_same_row = _words(sent.row) & _words(rows[1].prose) <= _words(rows[2].prose)
        return _read_back(rows[2]) if is_same_row and (now - before) & (served - before) else None
    if rows[0]:
        left = replace(sent, removes=[sent.row])
        gone = not rows[1] and not rows[2] and rows_are_gone(left, after) and rows_are_gone(left, again)
        return Verdict("", evidence="gone") if gone else None
    return None if sent.row or not key_of(sent.control) else _of_control(sent.control, *pages)


def lasting_values(sent: Submission, again: PageContent) -> Verdict | None:
    """For values that the site shows in its own spelling, such as 75 as 75.00, or that are too short to search for."""
    lines = [
        _line_with(each, sent.untouched and sent.without(each), again)
        for each in sent.changed
        if each.label or not _is_copy(each, sent)
    ]
    texts = [_read_back(line).text for line in lines if line]
    return Verdict(" ".join(dict.fromkeys(texts)), evidence="read_back") if lines and all(lines) else None


def _is_copy(field: Field, sent: Submission) -> bool:
    """The nameless box in which a cell is edited."""
    return any(each.label and each.value == field.value for each in sent.changed)


def _line_with(field: Field, untouched: PageContent | None, again: PageContent) -> Line | None:
    """Its row, if that has the new value in place of the old. Else a line that the same page did not have before."""
    if not field.text or field.text != field.value:
        return None
    if field.old and (row := _row(again, field.row or field.label.partition(" in ")[2])):
        return row if _shows(row, field.value) and not _shows(row, field.old) else None
    if not untouched or len(field.value) < 2 or not _is_same_page(_marks(_content(untouched)), _marks(_content(again))):
        return None
    old, now = (
        [line for line in lines_for(field, untouched, page) if not line.zone & _ASIDE and _shows(line, field.value)]
        for page in (untouched, again)
    )
    known = [_marks([line]) for line in old]
    return next((line for line in now if _marks([line]) not in known), None) if len(now) > len(old) else None


def _shows(line: Line, value: str) -> bool:
    words = " ".join(
        part if isinstance(part, str) else part.get("value") or part["name"] for part in line.parts
    ).split()
    runs = (" ".join(words[at : at + size]) for at in range(len(words)) for size in range(1, _LONGEST_SPELLING + 1))
    return any(holds(value, run) for run in runs)


def _is_same_page(old: Counter[Mark], now: Counter[Mark]) -> bool:
    return (old & now).total() >= 0.8 * now.total()


def _of_control(control: str, before: PageContent, after: PageContent, again: PageContent) -> Verdict | None:
    """With no row to watch: the control stays switched, the option stays chosen, or another has taken its place."""
    old, now, served = (_marks(_content(page)) for page in (before, after, again))
    # A dialog may have hidden the page behind it.
    if not _is_same_page(old, now):
        return None
    name, words, gained = key_of(control), _words(control), (now - old) & (served - old)
    buttons = [line for line in _content(before) for each in line.controls if _is_button(each, name)]
    has_left = len(buttons) == 1 and not any(kind == "button" and said == name for kind, said, _ in now + served)
    beside = _marks(buttons) & served if has_left else Counter[Mark]()
    for line in _content(again):
        marks = _marks([line])
        switched = any(name in (said, state) for kind, said, state in marks & gained if kind)
        chosen = words <= marks & gained and all(marks != _marks([each]) for each in before.lines)
        in_its_place = marks.total() == _marks(buttons).total() and (marks & beside).total() == marks.total() - 1
        replaced = has_left and in_its_place and any(kind == "button" for kind, _, _ in marks & gained)
        if switched or chosen or replaced:
            return _read_back(line)
    return None


def _is_button(control: Control, name: str) -> bool:
    return control["kind"] == "button" and key_of(control["name"]) == name


def _content(page: PageContent) -> list[Line]:
    return [line for line in page.lines if not line.zone & _ASIDE]


def _row(page: PageContent, row: str) -> Line | None:
    """The one line that has most of the row's words. Some of them may be what has changed."""
    wanted = _words(row)
    shared = sorted(
        (((_words(line.prose) & wanted).total(), at) for at, line in enumerate(_content(page))), reverse=True
    )
    if not wanted or not shared or shared[0][0] <= _SAME_ROW * wanted.total():
        return None
    return None if len(shared) > 1 and shared[1][0] == shared[0][0] else _content(page)[shared[0][1]]


def _words(text: str) -> Counter[Mark]:
    return Counter({("", word, ""): count for word, count in word_counts(text).items()})


def _marks(lines: Sequence[Line]) -> Counter[Mark]:
    marks = _words(" ".join(part for line in lines for part in line.parts if isinstance(part, str)))
    marks.update((each["kind"], key_of(each["name"]), _state(each)) for line in lines for each in line.controls)
    return marks


def _state(control: Control) -> str:
    """A button that is selected is switched on. A row or tab that is selected is only being looked at."""
    on = "selected" if control["kind"] == "button" else "checked"
    return key_of(control.get("value", "")) or "on" * (on in control.get("states", ()))


def _read_back(line: Line) -> Verdict:
    said = (part if isinstance(part, str) else _shown(part) for part in line.parts)
    return Verdict(" ".join(filter(None, said)).strip(), evidence="read_back")


def _shown(control: Control) -> str:
    state = control.get("value") or _state(control)
    return f"[{control['name']}{f': {state}' * bool(state)}]"
