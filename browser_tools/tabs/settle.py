"""Waiting for a page by watching it: its navigations, its requests, its timers and its changes."""

from collections.abc import Sequence
from dataclasses import dataclass

from gofer.browser_tools.page.replies import LoadState
from gofer.browser_tools.tabs.document import FrameDocument, Gone, Question
from gofer.browser_tools.tabs.tab import SERVER_S, Tab

QUICK_MS = 0
"""Between two steps: the next one waits for its own target anyway."""
THOROUGH_MS = 1000
"""Before the page is shown: timers of up to this long are waited for."""
LOADED_MS = 1600
"""The same on a page that has just loaded."""

_PATIENCE_S = 3.0
_PARSING_S = 10.0
_MOST_PAGES = 8


@dataclass(frozen=True)
class Calm:
    changes: int | None
    """How many times the document that was acted in has changed; None if it is gone."""
    expecting: bool
    """Whether the page has more to do yet."""
    pdf: bool = False
    printed: bool = False


def settling(horizon: int) -> Question:
    """What `settle` first asks of a document."""
    return "calm", horizon, _PATIENCE_S * 1000


async def settle(
    tab: Tab,
    since: float,
    horizon: int,
    acted_in: FrameDocument | None = None,
    patience: float = _PATIENCE_S,
    then: Sequence[Question] = (),
) -> Calm:
    """Requests that began before `since` are the page's own business. `then` is as for `FrameDocument.call`."""
    for _ in range(_MOST_PAGES):
        if not await tab.until(lambda: not tab.navigating, SERVER_S):
            await tab.stop_loading()
        try:
            calm = await _settle_document(tab, since, horizon, acted_in, patience, then)
        except Gone:
            tab.check()
            continue
        if not tab.navigating:
            return calm
    return Calm(None, expecting=True)


async def _settle_document(
    tab: Tab, since: float, horizon: int, acted_in: FrameDocument | None, patience: float, then: Sequence[Question]
) -> Calm:
    clock, requests = tab.activity.clock, tab.activity.requests
    top, start = await tab.top(), clock()
    documents = [top, acted_in] if acted_in and acted_in.alive and acted_in is not top else [top]
    rounds = 0
    while True:
        endings, states = requests.endings, list[LoadState]()
        for document in documents:
            spent = clock() - start if rounds or states else 0
            left = max(min(patience, _PATIENCE_S) - spent, 0.05)
            alone = len(documents) == 1 and not requests.pending(since)
            states.append(await document.call("calm", horizon, left * 1000, then=then if alone else ()))
        waited, rounds = clock() - start, rounds + 1
        changes = states[-1]["changes"] if documents[-1] is acted_in else None
        expecting = any(state["busy"] or state["expecting"] for state in states)
        printed = any(state["printed"] for state in states)
        calm = Calm(changes, expecting, pdf=states[0]["type"] == "application/pdf", printed=printed)
        if tab.navigating:
            return calm
        if states[0]["parsing"] and waited < _PARSING_S:
            continue
        # An answer that came while the page was being looked at may not have been drawn yet.
        if not requests.pending(since) and (requests.endings == endings or rounds > 4):
            return calm
        if waited >= patience or not await tab.until(lambda: not requests.pending(since), patience - waited):
            requests.give_up(since)
            return Calm(calm.changes, expecting=True)
