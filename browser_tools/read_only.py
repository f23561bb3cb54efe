"""Loading a page and reading it with nobody there. The page has its logins, but nothing that it writes leaves."""

import asyncio
import contextlib
import secrets
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from playwright.async_api import Error

from gofer.browser_tools.browser import Browser
from gofer.browser_tools.chromium.interceptor import Intercepted, Interceptor, Sender
from gofer.browser_tools.commits.request import Outgoing
from gofer.browser_tools.host import Write
from gofer.browser_tools.page.constants import Region
from gofer.browser_tools.page.replies import Control
from gofer.browser_tools.snapshot.notation import key_of
from gofer.browser_tools.snapshot.read import Line, PageContent, read_tab
from gofer.browser_tools.tabs.document import Gone
from gofer.browser_tools.tabs.senders import whose
from gofer.browser_tools.tabs.session import Session
from gofer.browser_tools.tabs.settle import LOADED_MS, settle
from gofer.browser_tools.tabs.tab import Hung, Interrupted, Tab
from gofer.errors import GoferError
from gofer.urls import host_of, site_of, without_fragment

Place = Literal["main", "heading", "aside", "advert"]

_PATIENCE_S = 45
_MOST_DIALOGS = 5
_MOST_HELD = 20
# The ways out that the interceptor cannot hold. Workers go since this script does not run in them.
_NO_OTHER_WAY_OUT = """
WebSocket.prototype.send = () => {};
window.open = () => null;
for (const name of ["Worker", "SharedWorker", "WebSocketStream", "WebTransport", "fetchLater"]) delete window[name];
for (const name of ["register", "getRegistration", "getRegistrations"])
  if (window.ServiceWorkerContainer) ServiceWorkerContainer.prototype[name] = () => new Promise(() => {});
"""
_ASIDES = "aside, [role=complementary], [role=marquee], marquee"
_ADVERTS = (
    "[class~=ad i], [class~=ads i], [class^=ad- i], [class*=' ad-' i], [class*=advert i], [class*=sponsored i], "
    "[id=ad i], [id=ads i], [id^=ad- i], [id*=advert i], [aria-label*=advert i], [aria-label*=sponsored i], "
    "[rel~=sponsored]"
)


@dataclass(frozen=True)
class ShownLine:
    text: str
    place: Place = "main"
    has_button: bool = False


@dataclass(frozen=True)
class ShownPage:
    url: str
    title: str
    status: int | None
    lines: list[ShownLine]
    asks_for_password: bool = False
    held: dict[str, Write] = field(default_factory=dict)
    """By endpoint, the requests that were held back and by which the page may have wanted only to fetch its content."""
    is_challenge: bool = False


class LedAway(GoferError):
    def __init__(self, url: str) -> None:
        super().__init__(f"The page now leads to another site, {host_of(url)}.", "site")
        self.url = url


class _NoWrites:
    """The listener of a page that is only read."""

    def __init__(self, session: Session, url: str, reading: Collection[str]) -> None:
        self.held: dict[str, Write] = {}
        self.tabs: list[Tab] = []
        """Kept after they close, when the session has forgotten them."""
        self._session, self._url, self._reading = session, without_fragment(url), reading

    def claim(self, sender: Sender) -> tuple[int, float] | None:
        # A thread with an equal claim wins: the request may be part of its commit.
        sureness = whose(sender, [*self.tabs, *self._session.all_tabs])
        return (sureness, 0.0) if sureness else None

    def wants(self, request: Intercepted) -> bool:
        return Outgoing(request.method, request.url).is_write

    def take(self, request: Intercepted, interceptor: Interceptor) -> None:
        write = Outgoing(request.method, request.url, body=request.body)
        fetches = request.kind in ("XHR", "Fetch", "Script") and not write.is_suspect
        asked_for = write.gets and request.kind == "Document" and write.url == self._url
        go = (
            not write.is_write or asked_for or (fetches and (write.is_graphql_query or write.endpoint in self._reading))
        )
        interceptor.release(request, go)
        if not go and fetches and site_of(write.url) == site_of(self._url) and len(self.held) < _MOST_HELD:
            host = urlsplit(write.url).netloc
            self.held[write.endpoint] = Write(
                method=write.method, host=host, path=write.path, operation=write.operation
            )

    def socket_message(self, url: str, text: str) -> None: ...

    def answered(self) -> None: ...


async def read_page(
    browser: Browser,
    url: str,
    profile: str,
    may_open: Callable[[str], bool],
    reading: Collection[str],
    login: tuple[str, str, str] | None = None,
) -> ShownPage:
    """In a tab of its own, which is closed again. Requests to the `reading` endpoints are let go.

    `login` is an origin, with the user name and password for its HTTP authentication.
    """
    if refusal := await browser.fence.refusal(url):
        raise GoferError(refusal)
    key = f"read only {secrets.token_hex(6)}"  # No thread's id has a space.
    session = browser.session(key)
    guard = _NoWrites(session, url, reading)
    session.listen(guard)
    try:
        await session.use_profile(profile)
        guard.tabs.append(tab := await session.tab())
        if login:
            tab.challenges.offer(*login)
        async with asyncio.timeout(_PATIENCE_S):
            content = await _load(session, tab, url, may_open)
            asides, adverts = await asyncio.gather(_texts_in(tab, _ASIDES), _texts_in(tab, _ADVERTS))
        controls = [control for line in content.lines for control in line.controls]
        password = any(control["kind"] == "password" for control in controls)
        lines = _shown(content.lines, asides, adverts)
        return ShownPage(content.url, content.title, tab.status, lines, password, guard.held, tab.is_challenge)
    except (TimeoutError, Hung, Interrupted):
        raise GoferError(f"The page did not finish loading within {_PATIENCE_S} s.", "site") from None
    except (Gone, Error):
        raise GoferError("The page's tab closed before it could be read.", "browser") from None
    finally:
        await asyncio.shield(_close(browser, key, session))


async def _load(session: Session, tab: Tab, url: str, may_open: Callable[[str], bool]) -> PageContent:
    turned_away: list[str] = []

    def opens(onward: str) -> bool:
        turned_away.extend([] if may_open(onward) else [onward])
        return not turned_away

    tab.may_open, wire = opens, await tab.wire()
    await asyncio.gather(
        tab.page.add_init_script(_NO_OTHER_WAY_OUT),
        wire.send("Network.enable", {"maxTotalBufferSize": 1, "maxResourceBufferSize": 1}),
        wire.send("Network.setBypassServiceWorker", {"bypass": True}),
        wire.send("Network.setCacheDisabled", {"cacheDisabled": True}),
    )
    answer = await wire.send("Page.navigate", {"url": url})
    problem = answer.get("errorText", "")
    content = None if problem else await _settled(tab)
    if turned_away:
        raise LedAway(turned_away[0])
    if problem and (tab.status or 0) >= 400:
        return PageContent(url, "")
    if answer.get("isDownload") or (content and "pdf" in content.media_type):
        raise GoferError("That address gives a file, and only a page can be watched.")
    if not (content and content.url):
        raise session.failures.of(url) or GoferError(f"The page did not load ({problem or 'no answer'}).", "site")
    return content


async def _settled(tab: Tab) -> PageContent:
    for _ in range(_MOST_DIALOGS):
        try:
            await settle(tab, 0, LOADED_MS)
            return await read_tab(tab, LOADED_MS)
        except Interrupted:
            question, tab.question = tab.question, None
            if question:
                await question.dismiss()
    raise GoferError("The page keeps asking questions, so it cannot be read.", "site")


async def _close(browser: Browser, key: str, session: Session) -> None:
    """Scripts are stopped first: what a page sends as it closes can get past the interceptor."""
    for tab in session.all_tabs:
        with contextlib.suppress(TimeoutError, Error, Gone, Hung, Interrupted):
            async with asyncio.timeout(2):
                await (await tab.wire()).send("Emulation.setScriptExecutionDisabled", {"value": True})
    await browser.release(key)


async def _texts_in(tab: Tab, selector: str) -> Counter[str]:
    """The lines of the outermost such elements. One that wraps the page's own content is no side matter."""
    side = f":is({selector}):not(html, body, main, :has(h1, main))"
    texts = await tab.page.locator(f"{side}:not({side} *):visible").all_inner_texts()
    return Counter(key_of(line) for text in texts for line in text.splitlines())


def _shown(lines: list[Line], asides: Counter[str], adverts: Counter[str]) -> list[ShownLine]:
    own = [line for line in lines if not line.remark]
    keys = [key_of(" ".join(part if isinstance(part, str) else part["name"] for part in line.parts)) for line in own]
    counts = Counter(keys)

    def place(line: Line, key: str) -> Place:
        # Words that also stand outside such an element count as the page's own.
        if adverts[key] >= counts[key]:
            return "advert"
        if asides[key] >= counts[key] or line.document.owner:
            return "aside"
        return "heading" if line.zone & Region.HEADING else "main"

    return [
        ShownLine(text, place(line, key), any(each["kind"] not in ("link", "item") for each in line.controls))
        for line, key in zip(own, keys, strict=True)
        if (text := " ".join(" ".join(map(_words, line.parts)).split()))
    ]


def _words(part: str | Control) -> str:
    """A button that can now be pressed, or a size that can now be chosen, may be all that changes."""
    if isinstance(part, str):
        return part
    states = [state for state in part.get("states", ()) if "focus" not in state]
    details = [*filter(None, [part.get("value")]), *part.get("options", ()), *states]
    return f"{part['name']} ({', '.join(details)})" if details else part["name"]
