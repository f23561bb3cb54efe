"""What a thread sees and does in its browser: `act` runs a batch of steps, `look` reads the page."""

import asyncio
import contextlib
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from gofer.browser_tools.chromium.profile import DEFAULT
from gofer.browser_tools.commits.action import Field
from gofer.browser_tools.commits.guard import Guard
from gofer.browser_tools.commits.screen import SOON_S
from gofer.browser_tools.host import BatchResult, Host, Outline, PageView, StepOutcome
from gofer.browser_tools.snapshot.controls import page_controls
from gofer.browser_tools.snapshot.notation import Mask, Notation, quoted, remark
from gofer.browser_tools.snapshot.read import PageContent, is_fresh, read_tab
from gofer.browser_tools.snapshot.refs import Refs
from gofer.browser_tools.snapshot.render import gist, matching, snapshot
from gofer.browser_tools.step import Step
from gofer.browser_tools.steps.context import Progress, StepContext
from gofer.browser_tools.steps.report import page_said, steps_done
from gofer.browser_tools.steps.run import HUNG, run_step
from gofer.browser_tools.steps.wall import Wall, wall_in
from gofer.browser_tools.tabs.document import Gone
from gofer.browser_tools.tabs.screenshot import screenshot_of
from gofer.browser_tools.tabs.session import Session
from gofer.browser_tools.tabs.settle import THOROUGH_MS, settle
from gofer.browser_tools.tabs.tab import Hung, Interrupted, Tab
from gofer.browser_tools.trail import Trail
from gofer.browser_tools.ways import Ways
from gofer.errors import Cause, GoferError
from gofer.urls import site_of

MOST_STEPS = 200
_START_S, _SYNCED_S = 10, 1
_NOT_TWICE = ("click", "press", "back", "drag", "dialog")

STEP_HELP = """\
Run steps in the browser until one fails, which cancels later acts too; \
returns each outcome, then the page. On it [Name] is a link, \
[@7 kind "Name"] a control, [[...]] a note from Gofer.
target: a ref (@7), a name or any visible text, in any frame or closed menu; "Edit in Order 12" picks among twins. \
Names work on pages not yet seen, and are waited for.
goto value=URL. click (value: double, right, Shift, Control). \
fill any field: text, option or choice of a group, true/false, ISO date or START/END, slider number, {{secret:NAME}}, \
{{new-secret:NAME}} (makes a password; a reset keeps the NAME); it opens \
lists and calendars itself, and with no target types at the focus. press value=Enter, Control+a, ArrowDown*3. \
upload value=held file. download a link, or \
with no target the open document: it becomes a held file and its text is shown. wait value=text. \
dialog value=accept, dismiss or accept:TEXT answers any "Are you sure?": add it after deleting. \
hover. drag value=a target, +dx,+dy or points "x,y x,y"; with no value \
it selects the text. scroll value=down, up, top, bottom. back. tab value=number, new, close. \
profile value=name: separate logins, for a second account on one site.
Targets reach any row of a list. read: all rows, with sums; target filters ("Rent; Amount > 9"); value=X.csv holds \
them. each repeats the steps up to end for rows that fit such a target, or value="Ana|5; Rui|7": write {row}, {2}, \
"Edit in {row}", "COLUMN in {row}".
Mouse steps also take "x,y" of the screenshot. \
commit=true forces an approval: only for paying, messaging someone or deleting for good."""


class Driver:
    def __init__(self, session: Session) -> None:
        self._session, self._activity = session, session.activity
        self._refs, self._ways = Refs(), Ways()
        self._guard = Guard(session)
        self.ledger = self._guard.screen.ledger
        self._lock = asyncio.Lock()
        self._filled_in: Tab | None = None

    @property
    def is_acting(self) -> bool:
        return self._guard.screen.in_batch

    @property
    def has_its_values(self) -> bool:
        """Whether the tab in which a value was last entered is still there."""
        return self._filled_in in self._session.all_tabs

    def resume_flow(self, url: str, fields: Mapping[str, str]) -> None:
        """Values that earlier pages sent before a restart. The final card still has to show them."""
        earlier = [Field(label, value, entered=True, sent=True) for label, value in fields.items()]
        self.ledger.enter(site_of(url) or "", earlier)

    async def late_writes_are_in(self) -> None:
        """Wait for what the page's workers may still send of the last action."""
        tab, screen = self._session.current_tab, self._guard.screen
        if tab and tab.has_workers and screen.wrote_at < screen.acted_at and screen.action.kind in ("button", "field"):
            await asyncio.sleep(screen.acted_at + 2 * SOON_S - time.monotonic())

    async def act(self, steps: Sequence[Step], host: Host) -> BatchResult:
        if len(steps) > MOST_STEPS:
            raise GoferError(f"A batch has {MOST_STEPS} steps at most; split it.")
        async with self._lock:
            earlier, steps = self._guard.readings.last, list(steps)
            outcomes: list[StepOutcome] = []
            files: list[str] = []
            trail = Trail()
            self._ways.resume(self._session.url or "", self._session.by_hand)
            if steps and steps[0].do == "goto" and "://" in (steps[0].value or ""):
                self._session.reopen_at(None)
            # Tabs that opened since the last batch are listed, but nobody asked for them.
            self._activity.popups, self._activity.notices, self._activity.announced = [], {}, []
            self._activity.requests.forget_before(self._guard.acted_at)
            await self._guard.begin_batch(host)
            try:
                for at, step in enumerate(steps):
                    progress = Progress(await self._session.tab())
                    context = StepContext(step, steps[at + 1 :], self._session, host, self._refs, self._guard, progress)
                    outcomes.append(await self._run(context))
                    self._follow(context, outcomes[-1], trail)
                    files += [name for name, _ in context.progress.files]
                    if repeat := outcomes[-1].repeat:
                        steps[at + 1 : at + 1 + repeat.replaces] = repeat.steps
                    await host.stepped(outcomes[-1])
                    if not outcomes[-1].ok:
                        break
            except BaseException:
                self._ways.lose()
                raise
            finally:
                self._activity.downloading = False
                self._guard.end_batch(cut_short=len(outcomes) < len(steps) or not all(each.ok for each in outcomes))
            tab, reading = await self._read(THOROUGH_MS, self._guard.readings.for_receipt if steps else None)
            ok = all(each.ok for each in outcomes)
            said = page_said(self._session, tab, earlier if ok else None, reading, files, host.mask)
            report = "\n".join([*said, *steps_done(outcomes, len(steps), host.mask)])
            text = snapshot(reading, self._refs, host.mask)
            view = self._view(tab, reading, text, host.mask)
            passed = trail.passed(reading, self._session.profile, host.mask)
            return BatchResult(ok, report, view, None if ok else outcomes[-1].cause, passed)

    def _follow(self, context: StepContext, outcome: StepOutcome, trail: Trail) -> None:
        if (page := self._guard.readings.last) and page.read_at >= context.started:
            trail.add(page)
        # Any other reading may already show what the step has done, such as the menu that it opened.
        is_plain = outcome.step.do == "press" or (outcome.step.do == "click" and outcome.control)
        if is_plain and (before := self._guard.readings.before_action) and before.read_at >= context.started:
            self._ways.see(before)
        self._ways.step(outcome, self._session.url or "", context.progress.acted, context.host.mask)

    def take_outlines(self, mask: Mask) -> list[Outline]:
        """Of the pages and dialogs that have been seen since the last call."""
        return self._ways.take(mask)

    async def _run(self, context: StepContext) -> StepOutcome:
        """A step that is stopped after it has acted is recorded as done, so that going on does not do it twice."""
        screen = self._guard.screen
        refused = set(screen.refused)
        try:
            outcome = _outcome(context, True, await run_step(context))
        except GoferError as error:
            text = "; ".join([str(error), *(line for _, line in context.progress.files)])
            outcome = _outcome(context, False, text, error.cause)
        except asyncio.CancelledError:
            unsent = screen.sending or screen.held or screen.refused != refused
            if context.progress.acted and context.step.do in _NOT_TWICE and not unsent:
                await context.host.stepped(_outcome(context, True, "done, but stopped before the page had answered"))
            elif context.progress.so_far:
                await context.host.stepped(_outcome(context, False, f"stopped after {context.progress.so_far}"))
            raise
        if context.step.do in ("fill", "upload") or outcome.ticked is not None:
            self._filled_in = context.tab
        return outcome

    async def catch_up(self, host: Host) -> PageView:
        """The page once it has finished what a step that was cut short, or the user, set going."""
        with contextlib.suppress(Gone, Hung, Interrupted):
            await settle(await self._session.tab(), time.monotonic(), THOROUGH_MS)
        return await self.look(host)

    async def once_started(self, host: Host, view: PageView) -> PageView:
        """A loading screen, or figures from before an application has synced, would cost the model a round."""
        screen, start, before = self._guard.screen, time.monotonic(), ""
        while tab := self._session.current_tab:
            asking = any(each.open for each in self._activity.requests.since(self._guard.acted_at))
            loading = bool(self._guard.readings.last and self._guard.readings.last.loading)
            # What a worker does with an answer cannot be seen, so the page has to stand still after one.
            syncing = screen.is_waiting or time.monotonic() < screen.wrote_at + _SYNCED_S or view.text != before
            unready = not view.controls or loading or (tab.has_workers and syncing)
            late = time.monotonic() > start + (_START_S / 2 if view.controls else _START_S)
            if late or not (unready and (tab.has_workers or asking)):
                break
            await asyncio.sleep(_START_S / 40)
            before, view = view.text, await self.catch_up(host)
        return view

    async def look(self, host: Host, find: str | None = None, part: int = 1, whole: bool = False) -> PageView:
        async with self._lock:
            tab, reading = await self._read(0)
            if find and find.strip():
                text = matching(reading, self._refs, host.mask, find, part)
            else:
                text = snapshot(reading, self._refs, host.mask, part, whole)
            notes = [remark(Notation([], host.mask).plain(note)) for note in self._session.take_notes()]
            return self._view(tab, reading, "\n".join([*notes, text]), host.mask)

    async def wall(self) -> Wall | None:
        """The page's form for signing in, if it has one."""
        async with self._lock:
            with contextlib.suppress(Gone, Hung, Interrupted, GoferError):
                _, reading = await self._read(0)
                return await wall_in(reading, self._refs)
            return None

    async def screenshot(self) -> bytes:
        picture = await screenshot_of(await self._session.tab(), quality=85)
        if not picture:
            raise GoferError("The page cannot be pictured just now; a dialog may be open.", "browser")
        return picture

    async def _read(self, horizon: int, recent: PageContent | None = None) -> tuple[Tab, PageContent]:
        self._refs.forget_closed()
        for _ in range(3):
            tab = await self._session.tab()
            try:
                reading = recent if recent and is_fresh(recent, tab) else await read_tab(tab, horizon)
            except Interrupted:
                return tab, PageContent(tab.page.url, tab.title)
            except Hung:
                await self._session.replace_tab()
                self._activity.alerts.append(("stuck", HUNG))
            except Gone:
                continue
            else:
                tab.title, self._guard.readings.last = reading.title, reading
                if self._session.by_hand or (tab.status or 0) >= 400:
                    self._ways.lose()
                self._ways.see(reading, keep=(tab.status or 0) < 400 and not self._session.by_hand)
                return tab, reading
        raise GoferError("The browser's tab keeps closing, so the page cannot be read.", "browser")

    def _view(self, tab: Tab, reading: PageContent, text: str, mask: Mask) -> PageView:
        plain, session = Notation([], mask).plain, self._session
        url = mask(reading.url or tab.asked_for)
        facts = [plain(reading.title, 120), plain(url, 200), f"HTTP {tab.status}" * ((tab.status or 0) >= 400)]
        facts.append(f"profile {session.profile}" * (session.profile != DEFAULT))
        head = [remark(" | ".join(filter(None, facts)))]
        head += [remark(f"tabs: {self._tab_list(tab, mask)}")] * (len(session.pages) > 1)
        head += [remark(note) for kind, note in self._activity.alerts if kind == "stuck"]
        self._activity.alerts = [each for each in self._activity.alerts if each[0] != "stuck"]
        if question := tab.question:
            text = remark(
                f"a {question.type} dialog asks {quoted(question.message, mask, 1000)}: answer with a dialog step"
            )
        elif reading.media_type == "application/pdf":
            text = remark("a PDF document: download with no target holds it and shows its text")
        title, controls = mask(reading.title)[:200], page_controls(reading.lines, self._refs, mask)
        return PageView(url, title, "\n".join([*head, text]), gist(reading, mask), session.profile, controls)

    def _tab_list(self, current: Tab, mask: Mask) -> str:
        tabs = self._session.tabs
        several = len({tab.profile for tab in tabs.values()}) > 1
        return ", ".join(
            f"{at} {'(this)' if page is current.page else quoted(title, mask, 30)}"
            + f" in profile {tabs[page].profile.name}" * several
            for at, (page, title) in enumerate(zip(tabs, self._session.titles(), strict=True), 1)
        )


def _outcome(context: StepContext, ok: bool, text: str, cause: Cause | None = None) -> StepOutcome:
    step, mask = context.step, context.host.mask
    named = {"target": context.progress.names.get((step.target or "").strip(), step.target)}
    if step.do == "drag":
        named["value"] = context.progress.names.get((step.value or "").strip(), step.value)
    step = step.model_copy(update={key: value and mask(value) for key, value in named.items()})
    screen, url = context.guard.screen, mask(context.session.url or "")
    boxes = [each for each in screen.action.fields if each.acted_on and each.kind in ("checkbox", "radio")]
    ticked = (boxes[0].kind, boxes[0].value) != ("checkbox", "no") if ok and step.do == "click" and boxes else None
    progress = context.progress
    outcome = StepOutcome(
        step, ok, mask(text), url, cause, screen.ledger.take(), progress.idle, ticked, progress.control
    )
    return replace(outcome, shown=context.progress.shown, repeat=context.progress.repeat if ok else None)
