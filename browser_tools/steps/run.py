"""One step, from its action to the moment when the page has finished answering it."""

import contextlib

from playwright.async_api import Error

from gofer.browser_tools.commits.receipt import Verdict
from gofer.browser_tools.commits.response import carriers
from gofer.browser_tools.steps import download
from gofer.browser_tools.steps.context import StepContext
from gofer.browser_tools.steps.navigation import VERBS, accepts
from gofer.browser_tools.steps.pointer import undo_drag
from gofer.browser_tools.tabs.document import HUNG_S, Gone
from gofer.browser_tools.tabs.settle import LOADED_MS, QUICK_MS, THOROUGH_MS, Calm, settle
from gofer.browser_tools.tabs.tab import SERVER_S, Hung, Interrupted, Tab
from gofer.errors import GoferError

HUNG = f"The page is stuck: its script gave no answer for {HUNG_S:.0f} s. Its tab was closed and a fresh one opened."
_TRIES = 4


async def run_step(work: StepContext) -> str:
    """The outcome in words, or a `GoferError`. Either way a commit that left has had its receipt."""
    try:
        first, loads = work.tab, work.tab.loads
        outcome = await _act(work)
        remarks = await _conclude(work, first, loads)
        return "; ".join(each for each in [outcome, *remarks] if each != "ok") or "ok"
    except Hung:
        await work.tabs.session.replace_tab()
        failure = GoferError(HUNG, "site")
        if await work.tabs.session.was_lost(work.tab.page):
            failure = GoferError("The browser stopped answering in this step.", "browser")
    except (Gone, Interrupted, Error):
        failure = GoferError("The page changed under this step.", "site")
        if work.tab.closed:
            failure = GoferError("The tab was lost in this step.", "browser")
    except GoferError as error:
        failure = error
    if work.commits.underway:
        await work.commits.close(work, Verdict("", f"its outcome is unknown. {failure}"))
    raise failure


async def _act(work: StepContext) -> str:
    for _ in range(_TRIES):
        try:
            await undo_drag(work)
            return await VERBS[work.step.do](work)
        except Gone:
            if work.done is not None:
                return work.done
            # An approval is for the page that it was asked on.
            if work.tab.closed or work.commits.underway:
                raise
        except Interrupted:
            if work.done is not None:
                return work.done
            if question := work.tab.question:
                asked = work.quote(question.message, 300)
                raise GoferError(
                    f"A dialog is open and asks {asked}; a dialog step must accept or dismiss it first."
                ) from None
            # An earlier step's request has left late.
            await _conclude(work, work.tab, work.tab.loads)
    raise Gone


async def _conclude(work: StepContext, first: Tab, loads: int) -> list[str]:
    tabs = work.tabs
    calm, remarks = await _come_to_rest(work, loads)
    moved = work.tab is not first or first.loads != loads
    if not work.tab.question:
        await download.hold_downloads(work)
        if moved and calm and calm.pdf and not work.files and work.step.do in ("goto", "click", "press"):
            with contextlib.suppress(Gone, Interrupted):
                await download.take_open_file(work)
    if moved and not work.files:
        tabs.last_file = None
    remarks += [line for _, line in work.files]

    accepted_next = work.following and work.following.do == "dialog" and accepts(work.following)
    if work.commits.underway and not (work.tab.question and accepted_next):
        return [*remarks, _verdict(work, await work.commits.receipt(work, work.tab is first))]
    if moved and work.step.do in ("goto", "click", "press") and not work.files:
        _check_page(work)
    happened = moved or remarks or work.tab.question or tabs.alerts or tabs.traffic.since(work.commits.acted_at)
    if calm and work.changes is not None and calm.changes == work.changes and not calm.expecting and not happened:
        remarks.append("nothing changed on the page")
    return remarks


async def _come_to_rest(work: StepContext, loads: int) -> tuple[Calm | None, list[str]]:
    """Follow the action through held requests, popups and closing tabs. None if a dialog stops the page."""
    tabs, remarks = work.tabs, list[str]()
    for _ in range(20):
        try:
            calm = await _settled(work, loads)
            await work.tab.until(lambda: not tabs.expecting, SERVER_S)
            work.tab.check()
        except Interrupted:
            if work.tab.question:
                return None, remarks
            remarks += await work.commits.release(work)
            continue
        except Gone:
            if work.tab.crashed or await tabs.session.was_lost(work.tab.page):
                raise
            work.tab = await tabs.current()
            remarks.append("the tab closed")
            continue
        opened, tabs.popups = [page for page in tabs.popups if page in tabs.session.pages and not page.is_closed()], []
        if not opened or work.step.do not in ("click", "press", "dialog", "wait"):
            return calm, remarks
        tabs.session.switch(opened[-1])
        work.tab, work.still = await tabs.current(), False
        remarks.append("it opened a new tab, which is now the current one")
    return None, remarks


async def _settled(work: StepContext, loads: int) -> Calm | None:
    tab, traffic, commits = work.tab, work.tabs.traffic, work.commits
    if work.still and work.following and not (tab.navigating or traffic.pending(commits.acted_at) or commits.underway):
        return None
    calm = await settle(tab, traffic, commits.acted_at, QUICK_MS, work.acted_in)
    if work.following and not commits.underway:
        return calm
    if calm.expecting:
        # A notice may be gone again by the time the page's timers have run.
        with contextlib.suppress(Gone):
            work.heard(await (await tab.top()).call("glance"))
    horizon = LOADED_MS if tab.loads != loads else THOROUGH_MS
    calm = await settle(tab, traffic, commits.acted_at, horizon, work.acted_in)
    if underway := commits.underway:

        def answered() -> bool:
            return not any(each.open for each in carriers(underway.exchanges(traffic), underway.commit.url))

        if not answered() and await tab.until(answered, SERVER_S):
            calm = await settle(tab, traffic, commits.acted_at, horizon, work.acted_in)
    return calm


def _verdict(work: StepContext, verdict: Verdict) -> str:
    said = f": {work.quote(verdict.text, 300)}" if verdict.text else ""
    if verdict.refused:
        raise GoferError(f"The site refused it, so it is not confirmed: {verdict.why}{said}", "site")
    if verdict.stops:
        raise GoferError(f"It was sent but is not confirmed, since {verdict.why}{said}", "site")
    return f"not confirmed, since {verdict.why}" if verdict.why else f"sent, and the site confirmed it{said}"


def _check_page(work: StepContext) -> None:
    tab = work.tab
    if (tab.status or 0) >= 400:
        raise GoferError(f"The site answered with HTTP {tab.status}.", "site")
    if tab.page.url.startswith("chrome-error:"):
        raise GoferError("The page did not load.", "site")
