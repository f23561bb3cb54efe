"""How each page and dialog was reached: all the steps between two readings, since a page is not read after each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gofer.browser_tools.host import Outline, StepOutcome
from gofer.browser_tools.snapshot.notation import Mask, quoted
from gofer.browser_tools.snapshot.outline import dialog_of, is_field, outline
from gofer.browser_tools.snapshot.read import PageContent, Region

_PASSIVE = ("wait", "scroll", "read", "each", "end", "download")
_NO_NAME = re.compile(r"@\d+|[-+\d.,() ]+,[-+\d.,() ]+|")
_MOST_STEPS, _MOST_KEPT = 6, 12

Way = tuple[str, ...] | None
"""Steps in words. None if they are not known, or are none to take again."""


@dataclass(frozen=True)
class _Move:
    words: str | None
    before: str
    after: str
    """The addresses."""
    field: str | None = None
    """Set if it only entered something, and empty if the field has no name."""
    changed: bool = False
    """It changed something on the site."""
    is_goto: bool = False
    is_link: bool = False


@dataclass(frozen=True)
class _Screen:
    page: PageContent
    way: Way
    """From what its address shows."""


@dataclass(frozen=True)
class _Sighting:
    page: PageContent
    start: str = ""
    way: tuple[str, ...] = ()
    beside: PageContent | None = None
    """What its address showed before it. None if it is what the address shows."""


class Ways:
    def __init__(self) -> None:
        self._screens = [_Screen(PageContent("", ""), None)]
        """Those that led to the present one, at its address."""
        self._moves: list[_Move] = []
        self._url = ""
        self._filled = False
        """Whether the last steps entered values."""
        self._seen: list[_Sighting] = []

    def resume(self, url: str, by_hand: bool) -> None:
        """Call before a batch."""
        moved, self._url = url != self._url, url
        if by_hand or moved:
            self.lose()

    def lose(self) -> None:
        """Something has happened that no step tells of."""
        self._moves.append(_Move(None, self._url, self._url))

    def step(self, outcome: StepOutcome, url: str, acted: bool, mask: Mask) -> None:
        before, self._url, step = self._url, url, outcome.step
        if step.do in _PASSIVE or outcome.idle or not (outcome.ok or acted):
            return
        levels = {each.level for each in outcome.writes if not each.dropped}
        words = _words(outcome, self._filled, mask) if outcome.ok and "final" not in levels else None
        field = (outcome.control.name if outcome.control else "") if words == Outline.FILL else None
        if before == self._screens[0].page.url and self._is_in_main_menu(outcome):
            self._screens, self._moves = self._screens[:1], []
        elif self._filled and words != Outline.FILL and (step.do == "press" or _is_button(outcome)):
            self._moves.append(_Move(Outline.FILL, before, before))  # It sends what the last reading showed filled.
        self._filled, changed = words == Outline.FILL, bool(levels & {"change", "final"})
        is_link = outcome.control is not None and outcome.control.kind == "link"
        self._moves.append(_Move(words, before, url, field, changed, step.do == "goto" and outcome.ok, is_link))

    def see(self, page: PageContent, keep: bool = True) -> None:
        """`page` was read after all the steps that have been told."""
        moves, last = _without_own_fields(self._moves, page), self._screens[-1]
        self._moves, self._url = [], page.url
        signed_in = bool(moves) and _has_password(last.page) and not _has_password(page)
        arrives = page.url != last.page.url or signed_in or any(each.is_goto for each in moves)
        seen = self._arrive(page, moves) if arrives else self._stay(page, moves)
        if seen and keep and page.url.startswith("http"):
            others = [each for each in self._seen if (each.page.url, each.way) != (page.url, seen.way)]
            self._seen = [*others, seen][-_MOST_KEPT:]

    def take(self, mask: Mask) -> list[Outline]:
        """What has been seen since the last call."""
        seen, self._seen = self._seen, []
        return [
            replace(
                outline(each.page, mask, each.beside), start=mask(each.start), way=each.way, at_address=not each.beside
            )
            for each in seen
        ]

    def _arrive(self, page: PageContent, moves: Sequence[_Move]) -> _Sighting | None:
        last = self._screens[-1]
        leaving = [at for at, each in enumerate(moves) if each.is_goto or each.before != page.url]
        arrived = leaving[-1] + 1 if leaving else len(moves) * (page.url == last.page.url)
        inner = _joined((), moves[arrived:])
        self._screens = [_Screen(page, inner)]
        if inner != ():
            return _Sighting(page, page.url, inner, last.page) if inner else None
        start, way = last.page.url, _joined(last.way, moves) if moves else None
        if gone_to := [at for at, each in enumerate(moves) if each.is_goto]:
            start, way = moves[gone_to[-1]].after, _joined((), moves[gone_to[-1] + 1 :])
        return _Sighting(page, start, way) if way else _Sighting(page)

    def _stay(self, page: PageContent, moves: Sequence[_Move]) -> _Sighting | None:
        screens, place = self._screens, _place(page)
        last, known = screens[-1], [at for at, each in enumerate(screens) if _place(each.page) == place]
        way = _joined(last.way, moves)
        if known and (known[-1] < len(screens) - 1 or way is None or any(each.changed for each in moves)):
            screens[known[-1] :] = [_Screen(page, screens[known[-1]].way)]
            return None
        if moves:
            screens.append(_Screen(page, way))
        elif dialog_of(page) and not dialog_of(last.page) and _offers(last.page):
            screens.append(_Screen(page, None))  # No step opened it.
        else:
            screens[-1] = _Screen(page, way)
        del screens[1:-_MOST_STEPS]
        if (way := screens[-1].way) and len(screens) > 1:
            return _Sighting(page, page.url, way, screens[0].page)
        return _Sighting(page) if way == () else None

    def _is_in_main_menu(self, outcome: StepOutcome) -> bool:
        """A link that has stood there since the address was opened needs none of the steps before it."""
        if outcome.step.do != "click" or not outcome.control or self._screens[0].way != ():
            return False
        first, last = (_menu_links(each.page, outcome.control.name) for each in (self._screens[0], self._screens[-1]))
        return len(first) == 1 and first == last


def _is_button(outcome: StepOutcome) -> bool:
    return outcome.control is not None and outcome.control.kind == "button"


def _words(outcome: StepOutcome, is_filling: bool, mask: Mask) -> str | None:
    step = outcome.step
    if step.do == "press" and (not is_filling or "enter" in (step.value or "").lower()):
        return f"press {quoted(step.value or '', mask, 20)}"
    if step.do in ("fill", "upload", "press") or outcome.ticked is not None:
        return Outline.FILL
    target = (step.target or step.value or "").strip()
    if step.do not in ("click", "hover") or _NO_NAME.fullmatch(target):
        return None
    how = f" ({quoted(step.value, mask, 20)[1:-1]})" if step.target and step.value else ""
    return f"{step.do} {quoted(target, mask, 80)}{how}"


def _without_own_fields(moves: Sequence[_Move], page: PageContent) -> list[_Move]:
    """Filling in a page is no part of the way to it."""
    names, kept = {"", *(each["name"] for line in page.lines for each in line.controls)}, list(moves)
    while kept and kept[-1].field in names and kept[-1].before == kept[-1].after:
        kept.pop()
    return kept


def _joined(way: Way, moves: Sequence[_Move]) -> Way:
    for move in moves:
        # Only the sending of a form leads on. Any other change is not to be made for the sake of a page.
        if way is None or move.words is None or (move.changed and Outline.FILL not in (*way[-1:], move.words)):
            return None
        if move.is_link and Outline.FILL in way[:-1] and way[-1] != Outline.FILL:
            return None  # The form was another job's.
        way += () if way[-1:] == (move.words,) == (Outline.FILL,) else (move.words,)
    return way if way is None or len(way) <= _MOST_STEPS else None


def _place(page: PageContent) -> tuple[object, ...]:
    """Tells the screens at one address apart."""
    dialog = dialog_of(page)
    lines = dialog or page.lines
    fields = {each["name"] for line in lines if not line.zone & Region.BULK for each in line.controls if is_field(each)}
    buttons = {each["name"] for line in dialog for each in line.controls}
    return bool(dialog), fields, buttons, [line.prose for line in lines if line.zone & Region.HEADING]


def _offers(page: PageContent) -> bool:
    return any(line.controls for line in page.lines)


def _has_password(page: PageContent) -> bool:
    return any(each["kind"] == "password" for line in page.lines for each in line.controls)


def _menu_links(page: PageContent, name: str) -> list[object]:
    return [
        (line.document, each["id"])
        for line in page.lines
        if line.zone & Region.NAVIGATION
        for each in line.controls
        if each["name"] == name and each["kind"] in ("link", "item")
    ]
