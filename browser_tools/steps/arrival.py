"""Whether the page that a step led to is one to go on with, or the site has failed or turned Gofer away."""

import contextlib

from gofer.browser_tools.snapshot.read import read_tab
from gofer.browser_tools.steps.context import StepContext
from gofer.browser_tools.tabs.document import Gone
from gofer.browser_tools.tabs.settle import LOADED_MS, settle
from gofer.browser_tools.tabs.tab import Interrupted
from gofer.errors import GoferError

_CHALLENGE_S, _TIMER_S = 10, 6
_WORDS = 400


async def check_arrival(context: StepContext, has_timers: bool) -> None:
    """`has_timers`: the page has yet to do something by itself."""
    tab = context.tab
    # Many a challenge lets an ordinary browser through by itself, after a moment.
    if tab.is_turned_away and (tab.is_challenge or has_timers):
        with contextlib.suppress(Interrupted):
            if await tab.until(lambda: not tab.is_turned_away, _CHALLENGE_S if tab.is_challenge else _TIMER_S):
                await settle(tab, context.guard.acted_at, LOADED_MS)
    if tab.is_turned_away:
        how = f"{'a challenge, ' * tab.is_challenge}HTTP {tab.status}"
        raise GoferError(
            f"The site turned Gofer away ({how}){await _its_words(context)}. "
            "Gofer does not work around that. A person can take over the page, or it can be tried later.",
            "site",
        )
    if tab.status == 401 and tab.challenges.unmet:
        address = context.quote(tab.asked_for, 300)
        raise GoferError(f"{address} wants a user name and password (HTTP 401); a goto there signs in.", "site")
    if (tab.status or 0) >= 400:
        raise GoferError(f"The site answered with HTTP {tab.status}.", "site")
    if tab.page.url.startswith("chrome-error:"):
        raise GoferError("The page did not load.", "site")


async def _its_words(context: StepContext) -> str:
    with contextlib.suppress(Gone, Interrupted, GoferError):
        page = await read_tab(context.tab)
        # A site's menus would crowd out what it has to say.
        lines = [line for line in page.lines if any(isinstance(part, str) for part in line.parts)]
        if words := " ".join(line.prose for line in lines) or page.title:
            return f" and says {context.quote(words, _WORDS)}"
    return ""
