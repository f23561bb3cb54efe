"""One step, from its action to the moment when the page has finished answering it."""

import contextlib
import time

from playwright.async_api import Error

from gofer.browser_tools.commits.receipt import Verdict
from gofer.browser_tools.commits.response import carriers
from gofer.browser_tools.commits.screen import SOON_S
from gofer.browser_tools.steps import download
from gofer.browser_tools.steps.arrival import check_arrival
from gofer.browser_tools.steps.context import Done, StepContext
from gofer.browser_tools.steps.http_login import load_again_with_login
from gofer.browser_tools.steps.pointer import undo_drag
from gofer.browser_tools.steps.question import accepts
from gofer.browser_tools.steps.targets import next_finding
from gofer.browser_tools.steps.time_limit import time_limit
from gofer.browser_tools.steps.verbs import VERBS
from gofer.browser_tools.tabs.document import HUNG_S, Gone
from gofer.browser_tools.tabs.settle import LOADED_MS, QUICK_MS, THOROUGH_MS, Calm, settle, settling
from gofer.browser_tools.tabs.tab import SERVER_S, Hung, Interrupted, Tab
from gofer.errors import GoferError

HUNG = f"The page is stuck: its script gave no answer for {HUNG_S:.0f} s. Its tab was closed and a fresh one opened."
_TRIES = 4
_OPENING_MS, _OPENING_S = 300, 1.0
_MOST_EXCHANGES = 8


async def run_step(context: StepContext) -> str:
    """The outcome in words, or a `GoferError`. Either way a commit that left has had its receipt."""
    guard = context.guard
    try:
        first, loads = context.tab, context.tab.loads
        guard.begin_step(context.step.do, first)
        async with time_limit(context) as timed:
            done = await guard.attend(_act(timed))
            remarks = await guard.attend(_conclude(timed, done, first, loads))
            while guard.sending and not _accepts_next(context):
                remarks += await guard.attend(_conclude(timed, Done(), first, loads))
        return "; ".join(each for each in [done.text, *remarks] if each != "ok") or "ok"
    except Hung:
        await context.session.replace_tab()
        failure = GoferError(HUNG, "site")
        if await context.session.was_lost(context.tab.page):
            failure = GoferError("The browser stopped answering in this step.", "browser")
    except (Gone, Interrupted, Error):
        failure = GoferError("The page changed under this step.", "site")
        if context.tab.closed:
            failure = GoferError("The tab was lost in this step.", "browser")
    except GoferError as error:
        failure = error
    finally:
        context.session.just_opened = None
    if guard.sending:
        await guard.close(context.tab, Verdict("", f"its outcome is unknown. {failure}"))
    raise failure


async def _act(context: StepContext) -> Done:
    for _ in range(_TRIES):
        try:
            await undo_drag(context)
            return await VERBS[context.step.do](context)
        except Gone:
            if context.progress.acted:
                return Done()
            # An approval is for the page that it was asked on.
            if context.tab.closed or context.guard.sending:
                raise
        except Interrupted:
            if context.progress.acted:
                return Done()
            if question := context.tab.question:
                asked = context.quote(question.message, 300)
                raise GoferError(
                    f"A dialog is open and asks {asked}; a dialog step must accept or dismiss it first."
                ) from None
    raise Gone


async def _conclude(context: StepContext, done: Done, first: Tab, loads: int) -> list[str]:
    activity = context.activity
    calm, remarks = await _come_to_rest(context, loads, done.still)
    moved = context.tab is not first or first.loads != loads
    followed = moved and context.step.do in ("click", "press") and not context.guard.sending
    if followed and await load_again_with_login(context):
        calm, _ = await _come_to_rest(context, loads, still=False)
    if not context.tab.question:
        await download.hold_downloads(context)
        if moved and calm and calm.pdf and not context.progress.files and context.step.do in ("goto", "click", "press"):
            with contextlib.suppress(Gone, Interrupted):
                await download.take_open_file(context)
        if calm and calm.printed and await download.hold_printed(context):
            await _come_to_rest(context, loads, still=False)
    if moved and not context.progress.files:
        activity.last_file = None
    remarks += [line for _, line in context.progress.files]

    if context.guard.sending and not _accepts_next(context):
        verdict = await context.guard.receipt(context.tab, context.tab is first)
        return [*remarks, *([_verdict(context, verdict)] if verdict else [])]
    if moved and context.step.do in ("goto", "click", "press") and not context.progress.files:
        await check_arrival(context, bool(calm and calm.expecting))
    happened = (
        moved or remarks or context.tab.question or activity.alerts or activity.requests.since(context.guard.acted_at)
    )
    if calm and done.changes is not None and calm.changes == done.changes and not calm.expecting and not happened:
        context.progress.idle = True
        remarks.append("nothing changed on the page")
    return remarks


def _accepts_next(context: StepContext) -> bool:
    """The page asks whether the commit is meant, and the next step says so. Its receipt comes after that."""
    following = context.following
    return bool(context.tab.question and following and following.do == "dialog" and accepts(following))


async def _come_to_rest(context: StepContext, loads: int, still: bool) -> tuple[Calm | None, list[str]]:
    """Follow the action through popups and closing tabs. None if a dialog stops the page."""
    activity, remarks = context.activity, list[str]()
    for _ in range(20):
        try:
            calm = await _settled(context, loads, still)
            await context.tab.until(lambda: not activity.expecting, SERVER_S)
            context.tab.check()
        except Interrupted:
            return None, remarks
        except Gone:
            if context.tab.crashed or await context.session.was_lost(context.tab.page):
                raise
            await context.follow_tab()
            remarks.append("the tab closed")
            continue
        opened, activity.popups = (
            [page for page in activity.popups if page in context.session.pages and not page.is_closed()],
            [],
        )
        if not opened or context.step.do not in ("click", "press", "dialog", "wait"):
            return calm, remarks
        context.session.switch(opened[-1])
        await context.follow_tab()
        still = False
        remarks.append("it opened a new tab, which is now the current one")
    return None, remarks


async def _settled(context: StepContext, loads: int, still: bool) -> Calm | None:
    tab, requests, guard = context.tab, context.activity.requests, context.guard
    if still and context.following and not (tab.navigating or requests.pending(guard.acted_at) or guard.sending):
        return None
    thorough = settling(LOADED_MS if tab.loads != loads or tab.navigating else THOROUGH_MS)
    then = [thorough] if guard.sending else next_finding(context) if context.following else [thorough, ("read",)]
    calm = await settle(tab, guard.acted_at, QUICK_MS, context.progress.document, then=then)
    if context.following and not guard.sending:
        # A menu may open a moment late, with a twin of what the next step would else take from the page.
        if context.step.do == "click" and guard.screen.action.kind == "opener" and calm.expecting:
            return await settle(tab, guard.acted_at, _OPENING_MS, context.progress.document, _OPENING_S)
        return calm
    if calm.expecting:
        # A notice may be gone again by the time the page's timers have run.
        with contextlib.suppress(Gone):
            context.activity.add_notices(await (await tab.top()).call("glance"))
    horizon, settling_from = LOADED_MS if tab.loads != loads else THOROUGH_MS, time.monotonic()
    calm = await settle(tab, guard.acted_at, horizon, context.progress.document)
    if await _waited_for_late_write(context):
        calm = await settle(tab, guard.acted_at, horizon, context.progress.document)

    def answered() -> bool:
        carrying = carriers(guard.sending.released) if guard.sending else []
        return all(each.request.ended for each in carrying) and not guard.screen.is_waiting

    # A page may check the values, then save them, then load them again, and only then say so.
    for _ in range(_MOST_EXCHANGES):
        over = answered() and guard.screen.wrote_at < settling_from
        if not guard.sending or over or not await tab.until(answered, SERVER_S):
            break
        settling_from = time.monotonic()
        await settle(tab, guard.acted_at, QUICK_MS, context.progress.document)
        with contextlib.suppress(Gone):
            context.activity.add_notices(await (await tab.top()).call("glance"))
        calm = await settle(tab, guard.acted_at, horizon, context.progress.document)
    return calm


async def _waited_for_late_write(context: StepContext) -> bool:
    """A page's workers may send a change a moment after the page shows it, and their timers cannot be seen."""
    tab, screen = context.tab, context.guard.screen
    changed = screen.sending or any(each.is_changed for each in screen.facts().unsent)
    if not tab.has_workers or not (changed or screen.action.kind == "button") or screen.wrote_at > screen.acted_at:
        return False
    left = screen.acted_at + (SOON_S if changed else SOON_S / 2) - time.monotonic()
    return await tab.until(lambda: screen.wrote_at > screen.acted_at, left)


def _verdict(context: StepContext, verdict: Verdict) -> str:
    said = f": {context.quote(verdict.text, 300)}" if verdict.text else ""
    if verdict.refused:
        raise GoferError(f"The site refused it, so it is not confirmed: {verdict.why}{said}", "site")
    if verdict.stops:
        raise GoferError(f"It was sent but is not confirmed, since {verdict.why}{said}", "site")
    if verdict.more:
        return f"not finished: {verdict.why}"
    if verdict.why:
        return f"not confirmed, since {verdict.why}"
    return f"sent, and the site confirmed it{said}"
