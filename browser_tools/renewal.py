"""Changing a worn tab for a fresh one, as a step leaves its page anyway.

Playwright keeps some 15 kB for each of a tab's requests, and only closing the tab frees them.
"""

import contextlib
from urllib.parse import urldefrag

from gofer.browser_tools.document import Gone
from gofer.browser_tools.session import MOST_TABS
from gofer.browser_tools.tab import Hung, Tab
from gofer.browser_tools.work import Work

MOST_LOADS, MOST_REQUESTS = 50, 2000
_OPEN_S = 10


async def renew_if_worn(work: Work, bound_for: str) -> None:
    """The fresh tab takes over the worn one's place, session storage and history."""
    worn, tabs = work.tab, work.tabs
    if not _is_worn(worn) or not _can_be_left(worn, bound_for):
        return
    if work.commits.underway or len(tabs.session.pages) >= MOST_TABS:
        return
    with contextlib.suppress(Gone, Hung):
        visited = [*worn.inherited, *(await worn.history()).values()]
        if await _holds_input(worn):
            return
        if not await (await worn.top()).open_twin():
            tabs.expect_nothing()
        elif await worn.until(lambda: tabs.popups, _OPEN_S):
            work.tab = tabs.of(tabs.popups.pop())
            work.tab.inherited = [url for url in visited if url.startswith("http")][-MOST_LOADS:]
            await tabs.session.hand_over(worn.page, work.tab.page)
            tabs.traffic.forget()


def _is_worn(tab: Tab) -> bool:
    return tab.loads >= MOST_LOADS or tab.requests >= MOST_REQUESTS


def _can_be_left(tab: Tab, bound_for: str) -> bool:
    within_page = "#" in bound_for and urldefrag(bound_for).url == urldefrag(tab.page.url).url
    # A page that waits for its successor answers nothing, and a sandboxed one passes its sandbox on for good.
    return not (within_page or tab.navigating or tab.sandboxed)


async def _holds_input(tab: Tab) -> bool:
    """`back` brings that back, and a download leaves it standing, but only in the same tab."""
    return any([await document.call("wasEdited") for document in list(tab.documents.values())])


async def back_to_inherited(work: Work) -> bool:
    """From a renewed tab's first page to the one before it. False if there is none that is safe to load again."""
    tab = work.tab
    if not tab.inherited or tab.inherited[-1] in work.tabs.session.spent:
        return False
    tab.undone |= {entry for entry, url in (await tab.history()).items() if url != "about:blank"}
    await tab.send(await tab.wire(), "Page.navigate", {"url": tab.inherited.pop()})
    return True
