"""The pages that a batch passes through, each with the click that led to it."""

from gofer.browser_tools.host import PageView, StepOutcome
from gofer.browser_tools.snapshot.notation import Mask
from gofer.browser_tools.snapshot.outline import dialog_of, outline
from gofer.browser_tools.snapshot.read import PageContent
from gofer.browser_tools.snapshot.render import gist

_MOST_PAGES = 8


class Trail:
    def __init__(self, start: PageContent | None) -> None:
        self._start, self._way = start, ""
        self._pages: dict[tuple[str, bool], tuple[PageContent, str]] = {}

    def follow(self, before: PageContent | None, outcome: StepOutcome) -> None:
        """`before` is the page as it was last read, ahead of that step."""
        if before and before is not self._start and before.url.startswith("http"):
            self._pages[_place(before)] = before, self.way_to(before)
        step = outcome.step
        if step.do in ("click", "goto", "back", "press", "tab") and outcome.ticked is None:
            self._way = step.target or "" if step.do == "click" and outcome.ok else ""

    def way_to(self, page: PageContent) -> str:
        """A click that stayed on a page did not lead to it."""
        if _place(page) in self._pages:
            return self._pages[_place(page)][1]
        return "" if self._start and _place(self._start) == _place(page) else self._way

    def passed(self, end: PageContent, profile: str, mask: Mask) -> list[PageView]:
        left = [each for place, each in self._pages.items() if place != _place(end)][-_MOST_PAGES:]
        return [
            PageView(
                mask(page.url), mask(page.title)[:200], "", gist(page, mask), profile, (), outline(page, way, mask)
            )
            for page, way in left
        ]


def _place(page: PageContent) -> tuple[str, bool]:
    return page.url, bool(dialog_of(page))
