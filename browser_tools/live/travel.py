"""The browser's own controls, worked by hand: back, forward, reload and the address."""

import contextlib

from playwright.async_api import Error

from gofer.browser_tools.tabs.document import Gone
from gofer.browser_tools.tabs.session import Session
from gofer.browser_tools.tabs.tab import Hung, Interrupted, Tab
from gofer.errors import GoferError
from gofer.urls import with_scheme


async def step_through_history(tab: Tab, by: int) -> None:
    """Back from a popup's first page closes it, as on a phone."""
    wire = await tab.wire()
    history = await wire.send("Page.getNavigationHistory")
    entries, at = history["entries"], history["currentIndex"] + by
    if 0 <= at < len(entries) and entries[at]["url"] != "about:blank":
        await wire.send("Page.navigateToHistoryEntry", {"entryId": entries[at]["id"]})
    elif by < 0 and await tab.page.opener():
        await tab.page.close()
    else:
        raise GoferError(f"There is no {'earlier' if by < 0 else 'later'} page in this tab.")


async def reload(session: Session, tab: Tab) -> None:
    """The browser would send a form again without asking."""
    url = await unreachable_address(tab) or tab.page.url
    if tab.answers_form or session.is_spent(url):
        raise GoferError(
            "Loading this page sent something, and reloading would send it again. Enter an address instead."
        )
    if tab.status:
        await (await tab.wire()).send("Page.reload")
    else:  # How it was loaded is not known. This way nothing is posted.
        await open_address(session, tab, url)


async def open_address(session: Session, tab: Tab, typed: str) -> None:
    if refusal := await session.fence.refusal(url := with_scheme(typed.strip(), tab.url)):
        raise GoferError(refusal)
    # Its answer waits for the site's, and the picture shows that.
    tab.activity.later((await tab.wire()).send("Page.navigate", {"url": url}))


async def unreachable_address(tab: Tab) -> str | None:
    """What the tab failed to load, if it shows the browser's own error page."""
    with contextlib.suppress(Error, Gone, Hung, Interrupted):
        if tab.page.url.startswith("chrome-error:"):
            history = await (await tab.wire()).send("Page.getNavigationHistory")
            return str(history["entries"][history["currentIndex"]]["url"])
    return None
