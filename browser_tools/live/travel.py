"""The browser's own controls, worked by hand: back, forward, reload and the address."""

import contextlib
from typing import Any

from playwright.async_api import CDPSession, Error
from tenacity import AsyncRetrying, retry_if_exception_message, stop_after_delay, wait_fixed

from gofer.browser_tools.tabs.document import Gone
from gofer.browser_tools.tabs.session import Session
from gofer.browser_tools.tabs.tab import Hung, Interrupted, Tab
from gofer.errors import GoferError
from gofer.urls import with_scheme

_CHANGING_S = 15


async def send_when_attached(wire: CDPSession, method: str, arguments: dict[str, Any] | None = None) -> dict[str, Any]:
    """Some commands are refused for the moment in which a tab passes from one document to the next."""
    changing = retry_if_exception_message(match=".*Not attached")
    retrying = AsyncRetrying(retry=changing, wait=wait_fixed(0.03), stop=stop_after_delay(_CHANGING_S), reraise=True)
    return await retrying(wire.send, method, arguments)


async def step_through_history(tab: Tab, by: int) -> None:
    """Back from a popup's first page closes it, as on a phone."""
    wire = await tab.wire()
    history = await send_when_attached(wire, "Page.getNavigationHistory")
    entries, at = history["entries"], history["currentIndex"] + by
    if 0 <= at < len(entries) and entries[at]["url"] != "about:blank":
        await send_when_attached(wire, "Page.navigateToHistoryEntry", {"entryId": entries[at]["id"]})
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
        await send_when_attached(await tab.wire(), "Page.reload")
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
            history = await send_when_attached(await tab.wire(), "Page.getNavigationHistory")
            return str(history["entries"][history["currentIndex"]]["url"])
    return None
