"""Nothing is changed or sent that the user has not asked for or approved, and all that leaves gets a receipt."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from gofer.browser_tools.commits import card, covering, evidence, weighing, words
from gofer.browser_tools.commits.action import Action
from gofer.browser_tools.commits.policy import Facts, leaves_errand, rule
from gofer.browser_tools.commits.readings import Readings
from gofer.browser_tools.commits.receipt import Submission, Verdict
from gofer.browser_tools.commits.request import Outgoing
from gofer.browser_tools.commits.response import answer_to
from gofer.browser_tools.commits.screen import SOON_S, Held, Screen, Sending
from gofer.browser_tools.host import Approver, Commit, Host, SiteReply
from gofer.browser_tools.snapshot.read import PageContent, read_tab
from gofer.browser_tools.tabs.document import Gone
from gofer.browser_tools.tabs.screenshot import screenshot_of
from gofer.browser_tools.tabs.session import Session
from gofer.browser_tools.tabs.tab import Interrupted, Tab
from gofer.errors import GoferError
from gofer.text import clip
from gofer.urls import site_of

T = TypeVar("T")
Again = Callable[[], Awaitable[Action]]

_REPLY_CHARS = 600
_AFTERMATH_S = 1.5
_MOST_ROWS = 50
_OVERTAKEN = Verdict("", "a further step followed at once", more=True)


class Guard:
    def __init__(self, session: Session) -> None:
        self.screen = Screen(session)
        self.readings = Readings()
        self.likes: Sequence[Action] = ()
        """The later steps of the batch that do the same as this one to other rows."""
        self.boxes: Sequence[str] = ()
        """The names of the boxes that this step and the next ones set alike."""
        self._confirmed: Action | None = None
        """The action of this batch's last confirmed commit."""
        self._session = session
        self._host: Host
        self._deciding = asyncio.Lock()
        self._last = self._before_step = self.screen.action
        self._rows: list[str] = []
        """Those that were clicked on this page since the last commit."""
        self._filling: Action | None = None
        self._hidden_at: dict[str, float] = {}
        self._identity: tuple[object, ...] = ()
        self._together: set[tuple[object, ...]] = set()
        self._questioned: covering.Questioned | None = None
        self._picture: bytes | None = None
        self._quotes: dict[str, str] = {}

    @property
    def sending(self) -> Sending | None:
        return self.screen.sending

    @property
    def acted_at(self) -> float:
        return self.screen.acted_at

    @property
    def has_just_confirmed(self) -> bool:
        return self._confirmed is self._last

    def is_answered_by(self, action: Action) -> bool:
        """Whether it says yes to the question that the site put in answer to an approved commit."""
        facts = self.screen.facts(action.after(self._last))
        return self._questioned is not None and covering.answers(self._questioned, facts)

    async def begin_batch(self, host: Host) -> None:
        self._host, screen = host, self.screen
        screen.errand, screen.mask = await host.errand(), host.mask
        screen.in_batch, self._session.by_hand = True, False

    def begin_step(self, verb: str, tab: Tab) -> None:
        self.likes, self.readings.for_receipt = self.likes if tab.question else (), None
        if time.monotonic() > self.acted_at + SOON_S and not tab.question and not self.sending:
            self.screen.follow(Action(verb, tab.page.url), _site(tab))
        self._before_step = self.screen.action

    def end_batch(self, cut_short: bool) -> None:
        """After a batch that was cut short, what its last action still tries to send is dropped."""
        screen = self.screen
        self._session.guarded_until = time.monotonic() + _AFTERMATH_S if cut_short and not self.sending else 0.0
        if self.sending:
            self._forget_action(self.sending)
        screen.in_batch, screen.sending, self._together, self.boxes = False, None, set(), ()
        self._confirmed = None
        screen.sort_again(can_ask=False)

    async def attend(self, work: Coroutine[Any, Any, T]) -> T:
        """Run a step's work, and decide meanwhile on the writes that it sets off. A refusal ends the work."""
        return await self.screen.attending(work, self._decide_on_held, self._deciding)

    async def clear(self, tab: Tab, action: Action, again: Again | None = None) -> bool:
        """Call before an action. True if it is a commit that was approved; `again` has then read the page afresh."""
        async with self._deciding:
            await self._decide_before(tab, action)
            screen, site, bare = self.screen, _site(tab), action
            self._rows = self._rows[-_MOST_ROWS:] * (action.page == self._last.page) + [action.row] * bool(action.row)
            action = self._last = action.after(self._last)
            if not any(each.is_changed for each in screen.facts(action, site).unsent):
                self.readings.note_untouched()
            await weighing.enter(self.screen, self._host, action, site)
            facts, earlier = screen.facts(action, site), self._questioned
            ruling = rule(facts)
            covered = earlier is not None and covering.answers(earlier, facts)
            if self.sending and ruling in ("none", "record"):
                return True
            if action.kind != "other" or action.verb == "go to":
                self._questioned = None
            identity = self._identity if action.verb == "accept" else bare.identity
            if action.verb != "accept":
                self._picture = await screenshot_of(tab) if action.asks else None
                unread = bool(site) and not (self.readings.last and self.readings.last.url == tab.page.url)
                presses = action.is_press and (action.kind != "link" or unread)
                if presses or covered or ruling in ("judge", "final"):
                    await screen.attending(self.readings.read_before(tab, action), self._decide_on_held)
            with self._asking():
                commit = await self._weigh(facts, [], identity, earlier.commit if earlier and covered else None)
                await self._decide_before(tab, action)
                self._identity = identity
                by = await self._approve(tab, commit) if commit else None
            if not commit or not by:
                harmless = ruling in ("none", "judge")
                screen.follow(action, site)
                screen.harmless = (action.request.endpoint if action.request else "") if harmless else None
                return False
            await self._check_unchanged(tab, bare, again, bool(commit.details))
            await self._begin(tab, commit, by, facts, [])
            return True

    async def fill(self, tab: Tab, action: Action, value: str) -> None:
        self._filling = action
        await self.clear(tab, action.with_value(value))

    async def amend(self, tab: Tab, value: str, hidden_value: str = "") -> None:
        """The field that is being filled is about to get this value, which the step only hinted at."""
        if self._filling and not self.sending:
            action = self._filling.with_value(value, hidden_value)
            self._hidden_at |= {hidden_value: time.monotonic()} if hidden_value else {}
            await weighing.enter(self.screen, self._host, action, _site(tab))
            self.screen.follow(action, _site(tab))

    async def accept(self, tab: Tab, question: str, typed: str | None, flagged: bool) -> None:
        """Call before accepting a confirm(), or answering a prompt() with `typed`."""
        asker, sending = self.screen.action, self.sending
        if sending and sending.by != "errand" and typed is None and covering.adds_no_amount(sending.commit, question):
            return
        if sending:
            await self.close(tab, Verdict(question, "the site first asks a question", more=True))
        earlier = sending or self._questioned
        action = (earlier.facts.action if earlier else asker).accepting(question, typed)
        action = replace(action, page=action.page or tab.page.url, flagged=flagged or action.flagged)

        async def again() -> Action:
            if not tab.question or tab.question.message != question:
                raise Gone
            return action

        await self.clear(tab, action, again)

    async def _weigh(
        self, facts: Facts, held: Sequence[Held], identity: tuple[object, ...], covered_by: Commit | None = None
    ) -> Commit | None:
        commit = await weighing.weigh(
            self.screen, self._host, facts, held, self.readings.current, covered_by, self.boxes
        )
        commit = commit and covering.with_rows_clicked(commit, self._rows, self._host.mask)
        return replace(commit, covered=True) if commit and identity in self._together else commit

    async def _approve(self, tab: Tab, commit: Commit) -> Approver | None:
        async def picture() -> bytes | None:
            return self._picture if tab.question else await screenshot_of(tab)

        if self.sending:
            await self.close(tab, _OVERTAKEN)
        self._check_goods(tab, commit)
        likes = () if commit.covered or commit.asked else self.likes
        by = await self._host.approve(covering.with_likes(commit, likes, self._host.mask) if likes else commit, picture)
        self._check_goods(tab, commit)
        self._together.discard(self._identity)
        self._together |= {each.identity for each in likes if by == "user"}
        if not by:
            self.screen.errand = await self._host.errand()
        return by

    def _check_goods(self, tab: Tab, commit: Commit) -> None:
        """Threads share their logins, and so their baskets."""
        if commit.details and self._session.was_changed_by_another(tab, _site(tab)):
            raise GoferError(
                "Nothing was sent: another thread has changed something on this site since the page was loaded, so "
                "the goods may no longer be those shown. Load the page again and check them.",
                "site",
            )

    async def _check_unchanged(self, tab: Tab, action: Action, again: Again | None, priced: bool) -> None:
        async def clear_the_way() -> None:
            for held in self.screen.take_held():
                if held.write.is_suspect or held.write.navigates or self.screen.ruling(held) == "final":
                    self.screen.drop(held, told=True)
                else:
                    self.screen.let_go(held, None)

        async def read_again() -> Action:
            if not tab.question:
                self.readings.last = await read_tab(tab)
            return await again() if again else action

        await clear_the_way()
        shown = self.readings.current if priced else None
        with contextlib.suppress(Gone, Interrupted):
            now = await self.screen.attending(read_again(), clear_the_way)
            same_prices = not shown or _prices(shown) == _prices(self.readings.last)
            if now.identity == action.identity and list(now.files) == list(action.files) and same_prices:
                return
        raise GoferError("Nothing was sent: the page changed while the approval waited, so it is void.", "site")

    async def _decide_before(self, tab: Tab, action: Action) -> None:
        """An earlier step's late write, such as a draft, must not take this press into its approval and receipt."""
        await self._decide_on_held()
        is_late = self.sending is not None and self.sending.facts.action is self._before_step
        if is_late and action.verb != "accept" and (action.is_press or "Enter" in action.verb):
            await self.close(tab, _OVERTAKEN)

    async def _decide_on_held(self) -> None:
        """The step stands still meanwhile. The writes stay as they are, so nothing has to be read again."""
        screen = self.screen
        while screen.held and (tab := self._session.current_tab):
            with self._session.activity.paused(), self._asking():
                for url in {leaves_errand(screen.facts(), each.write) or "" for each in screen.held} - {""}:
                    await weighing.is_errands(screen, self._host, url)
                screen.sort_again(can_ask=True)
                if screen.held and not (tab.navigating or self.sending):
                    await self.readings.glance(tab, screen.action)
                if held := screen.take_held():
                    try:
                        await self._decide_on(tab, held)
                    except BaseException:
                        screen.refused |= {each.write.endpoint for each in held}
                        for each in [*held, *screen.take_held()]:
                            screen.drop(each, told=False)
                        raise
        for each in screen.take_held():
            screen.drop(each, told=False)

    async def _decide_on(self, tab: Tab, held: list[Held]) -> None:
        screen = self.screen
        # A request that the page made twice, as at a double click, goes once. Files cannot be compared.
        once = [a for at, a in enumerate(held) if a.write.body is None or a.write not in [b.write for b in held[:at]]]
        facts = screen.facts()
        commit = await self._weigh(facts, once, self._identity)
        part_of_it = commit is not None and commit.asked and self.sending is not None
        by = await self._approve(tab, commit) if commit and not part_of_it else None
        if commit and by:
            await self._begin(tab, commit, by, facts, [each.write for each in once])
        for each in held:
            if not (by or part_of_it):
                screen.refused.discard(each.write.endpoint)
                screen.let_go(each, "none")
            elif each in once:
                screen.carry(each)
            else:
                screen.drop(each, told=False)
        if by in ("user", "trust"):
            for each in screen.take_held():
                # The card did not show what came while it waited.
                if each.write.is_suspect:
                    screen.drop(each, told=True)
                else:
                    screen.sort(each, can_ask=True)

    @contextlib.contextmanager
    def _asking(self) -> Iterator[None]:
        was, self.screen.asking = self.screen.asking, True
        try:
            yield
        finally:
            self.screen.asking = was

    async def _begin(self, tab: Tab, commit: Commit, by: Approver, facts: Facts, held: Sequence[Outgoing]) -> None:
        # A password that was left behind on an earlier page is not sent, unless a script has kept it.
        self._hidden_at = {
            value: at
            for value, at in self._hidden_at.items()
            if any(each.hidden_value == value for each in facts.unsent)
            and (not tab.loaded_since("", at) or any(request.carries(value) for request in held))
        }
        await self._host.sending(replace(commit, hidden=list(self._hidden_at)))
        action, screen = facts.action, self.screen
        if not held:
            screen.follow(action, _site(tab))
        labels = [each.label for each in action.form if each.kind not in ("checkbox", "radio", "file")]
        changed = [each for each in facts.unsent if each.is_changed and each.row not in action.selected]
        rows = action.selected or [action.row] * bool(action.row)
        removes = rows if commit.harm == "destroys" else ()
        submission = Submission(
            self.readings.current,
            labels * action.is_press,
            changed,
            removes,
            self.readings.untouched,
            opened=self.readings.opened,
        )
        if commit.level == "change" and self.readings.is_for(action):
            submission = replace(submission, row=action.row, control=action.name or action.verb)
        like, announced = card.likeness(facts, held), len(tab.activity.announced)
        screen.sending = Sending(commit, by, facts, submission, like, tab.page.url, tab.loads, announced)

    async def receipt(self, tab: Tab, first_tab: bool) -> Verdict | None:
        """Judge the commit that is under way, once the page has settled. None if more has left meanwhile."""
        sending = self.sending
        assert sending
        if tab.question:
            asks = Verdict(
                tab.question.message, "the page first asks a question, which a dialog step answers", more=True
            )
            return await self.close(tab, asks)
        count = len(sending.released)
        seen = await evidence.look(sending, tab, self.acted_at, first_tab)
        async with self._deciding:
            if sending is not self.sending or count != len(sending.released) or self.screen.held:
                return None
            with self._asking():
                verdict = await evidence.weigh(seen, sending, self._session, tab, self._host, self._quotes)
            self.readings.for_receipt = seen.page.after
            return await self.close(tab, verdict, seen)

    async def close(self, tab: Tab, verdict: Verdict, seen: evidence.Seen | None = None) -> Verdict:
        sending, mask, ledger = self.sending, self._host.mask, self.screen.ledger
        assert sending
        self.screen.sending, site, commit = None, self.screen.site, sending.commit
        unsent, self._confirmed = verdict.more and not sending.wrote, None if verdict.why else self._last
        if unsent and sending.by == "user":
            question = " | ".join(seen.page.said) if seen else verdict.text
            self._questioned = covering.Questioned(
                commit, sending.facts, question, seen.page.new_button if seen else None
            )
        if not unsent and not verdict.refused:
            self._rows = []
            ledger.mark_sent(site, sending.facts.entered)
            if not verdict.more and (commit.level == "final" or (commit.level is None and not verdict.why)):
                ledger.forget(site, sending.facts.entered)
        self._forget_action(sending)
        verdict = replace(verdict, text=clip(mask(verdict.text), _REPLY_CHARS))
        status = (seen.answer if seen else answer_to(sending.released)).status
        picture = seen.picture if seen else await screenshot_of(tab)
        reply = SiteReply(mask(tab.page.url), status, verdict.text, not verdict.why, verdict.why, picture)
        reply = replace(reply, undone=verdict.refused or unsent, more=verdict.more, evidence=verdict.evidence)
        await self._host.sent(commit, replace(reply, stayed=verdict.stayed))
        return verdict

    def _forget_action(self, sending: Sending) -> None:
        """Else the page's next request would be taken for the same commit again."""
        action = sending.facts.action
        self.screen.action = Action(action.verb, action.page, name=action.name, row=action.row)
        self.screen.approved = sending.by != "errand"


def _site(tab: Tab) -> str:
    return site_of(tab.page.url) or ""


def _prices(page: PageContent | None) -> set[str]:
    return words.amounts(" | ".join(card.goods(page))) if page else set()
