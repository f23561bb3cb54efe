"""The pages that a batch passes through."""

from gofer.browser_tools.host import PageView
from gofer.browser_tools.snapshot.notation import Mask
from gofer.browser_tools.snapshot.outline import dialog_of
from gofer.browser_tools.snapshot.read import PageContent
from gofer.browser_tools.snapshot.render import gist

_MOST_PAGES = 8


class Trail:
    def __init__(self) -> None:
        self._pages: dict[tuple[str, bool], PageContent] = {}

    def add(self, page: PageContent) -> None:
        if page.url.startswith("http"):
            self._pages[_place(page)] = page

    def passed(self, end: PageContent, profile: str, mask: Mask) -> list[PageView]:
        left = [page for place, page in self._pages.items() if place != _place(end)][-_MOST_PAGES:]
        return [PageView(mask(page.url), mask(page.title)[:200], "", gist(page, mask), profile) for page in left]


def _place(page: PageContent) -> tuple[str, bool]:
    return page.url, bool(dialog_of(page))
