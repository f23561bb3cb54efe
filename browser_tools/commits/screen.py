"""Each write that is about to leave a thread's pages is let go, held for the guard, or dropped. All are noted."""

import asyncio
import contextlib
import re
import time
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import urlsplit

from gofer.browser_tools.chromium.interceptor import Intercepted, Interceptor, Sender
from gofer.browser_tools.commits import card
from gofer.browser_tools.commits.action import Action
from gofer.browser_tools.commits.ledger import Ledger
from gofer.browser_tools.commits.policy import Facts, Ruling, carried_by, leaves_errand, rule
from gofer.browser_tools.commits.receipt import Submission
from gofer.browser_tools.commits.request import Outgoing
from gofer.browser_tools.commits.response import Released
from gofer.browser_tools.host import Approver, Commit, Errand, Level, Write
from gofer.browser_tools.snapshot.notation import Mask
from gofer.browser_tools.tabs.senders import whose
from gofer.browser_tools.tabs.session import Session
from gofer.text import clip, digest, one_line
from gofer.urls import origin_of, site_of

T = TypeVar("T")

SOON_S = 3.0
"""A request within this time of an action is taken to follow from it."""
_MOST_POLLS = 200


@dataclass(frozen=True)
class Held:
    write: Outgoing
    request: Intercepted
    interceptor: Interceptor
    unprompted: bool


@dataclass
class Sending:
    """An approved commit is leaving, and has no receipt yet."""

    commit: Commit
    by: Approver
    facts: Facts
    submission: Submission
    like: str
    url: str
    """Where the tab was."""
    loads: int
    announced: int
    """How many notices there had been."""
    released: list[Released] = field(default_factory=list)
    messages: int = 0
    """Sent over a socket."""

    @property
    def wrote(self) -> bool:
        return bool(self.messages) or any(each.surely_writes for each in self.released)


class Screen:
    def __init__(self, session: Session) -> None:
        self.ledger = Ledger()
        self.errand = Errand()
        self.mask: Mask = str
        self.action, self.site, self.acted_at = Action("open", ""), "", time.monotonic()
        self.wrote_at = 0.0
        self._left: deque[tuple[float, Intercepted]] = deque(maxlen=50)
        self.in_batch = False
        self.asking = False
        """The guard waits for the judge or the user."""
        self.sending: Sending | None = None
        self.harmless: str | None = None
        """The last action was judged to only read. This is its endpoint, or empty if the page did not state one."""
        self.approved = False
        """The user approved the last action."""
        self.refused: set[str] = set()
        """The endpoints of writes that were held and not approved. Pages try again by themselves."""
        self.held: list[Held] = []
        self.holding = asyncio.Event()
        self._session = session
        self._changed_through: set[str] = set()
        self._presses: deque[tuple[float, Action]] = deque(maxlen=3)
        self._polls = Counter[str]()
        session.listen(self)

    def facts(self, action: Action | None = None, site: str | None = None) -> Facts:
        site, tab = self.site if site is None else site, self._session.current_tab
        entered, elsewhere = self.ledger.entered(site), self.ledger.entered_elsewhere(site)
        return Facts(action or self.action, self.errand, entered, elsewhere, socket=bool(tab and tab.sockets))

    @property
    def is_waiting(self) -> bool:
        """Whether a write that left a moment ago is unanswered. An older one is taken for a long poll."""
        now = self._session.activity.clock()
        return any(not request.ended and now < at + SOON_S for at, request in self._left)

    @property
    def overtaken(self) -> list[Action]:
        """The presses just before the last action, of which a page's workers may only now be sending word."""
        tab, since = self._session.current_tab, max(self.wrote_at, self.acted_at - 2 * SOON_S)
        return [action for at, action in self._presses if at > since] if tab and tab.has_workers else []

    def follow(self, action: Action, site: str) -> None:
        """From now on, writes are taken to follow from this action."""
        if self.action.kind == "button" or self.action.submits or "Enter" in self.action.verb:
            self._presses.append((self.acted_at, self.action))
        self.action, self.site, self.acted_at = action, site, time.monotonic()
        self.harmless, self.approved, self._changed_through = None, False, set()

    def claim(self, sender: Sender) -> tuple[int, float] | None:
        sureness = whose(sender, self._session.all_tabs)
        tab, idle = self._session.current_tab, not self.in_batch and time.monotonic() > self.acted_at + SOON_S
        if idle and tab and tab.has_workers and not self._session.by_hand:
            sureness = min(sureness, 2)  # It may be sending what another thread has changed.
        return (sureness, self._session.used_at) if sureness else None

    def answered(self) -> None:
        self._session.activity.notify()

    def wants(self, request: Intercepted) -> bool:
        write = _outgoing(request)
        return write.is_write or (write.navigates and (self.sending is not None or self.action.asks))

    def take(self, request: Intercepted, interceptor: Interceptor) -> None:
        write, tab = _outgoing(request), self._session.tab_of(request.frame)
        if tab and tab.is_spare:
            self._take_from_spare(Held(write, request, interceptor, unprompted=True))
            return
        if tab and self.sending and write.navigates and write.gets and not self.sending.released:
            self._session.spend(write.url)
            tab.commit_urls.add(write.url)
        from_cache = tab is not None and write.navigates and tab.from_cache == write.url
        # A control that was to ask first may just go ahead.
        unasked = write.navigates and self.action.asks and self.in_batch and not self.sending
        if from_cache or not (write.is_write or unasked):
            interceptor.release(request, go=True)
            return
        loading = tab is not None and tab.loaded_since(request.frame, self.acted_at)
        late = (self.asking or not self.in_batch) and time.monotonic() > self.acted_at + SOON_S
        poll = digest(write.method, re.sub(r"\d{9,}", "", f"{write.url} {write.body}"))
        if late and len(self._polls) < _MOST_POLLS:
            self._polls[poll] += 1
        # Pictures and scripts are fetched for all sorts of reasons, and often with a token as their key.
        unprompted = loading or late or self._polls[poll] > 1 or request.kind in ("Image", "Script")
        self.sort(Held(write, request, interceptor, unprompted), can_ask=self.in_batch)

    def _take_from_spare(self, held: Held) -> None:
        """Reading a change back must not send anything again, so no approval reaches there."""
        ruling = self.ruling(held) if held.write.is_write else None
        if ruling is None:
            held.interceptor.release(held.request, go=True)
        elif ruling in ("none", "record"):
            self.let_go(held, "none" if ruling == "none" else None)
        else:
            self.drop(held, told=False)

    def sort(self, held: Held, can_ask: bool) -> None:
        write, facts = held.write, self.facts()
        if self._session.by_hand and not self.in_batch:
            self.let_go(held, None)
            return
        ruling = self.ruling(held)
        if ruling in ("none", "record"):
            self.let_go(held, "none" if ruling == "none" else None)
        elif self.sending and _covers(self.sending, write, facts, ruling):
            self.carry(held)
        elif leaves_errand(facts, write) and not write.navigates and (held.unprompted or write.beacon or self._wrote):
            self.drop(held, told=False)  # Tracking, which is not worth a card.
        elif can_ask:
            self.held.append(held)
            self.holding.set()
        elif self._must_not_leave(write, ruling):
            self.drop(held, told=True)
        else:
            self.let_go(held, None)

    def ruling(self, held: Held) -> Ruling:
        ruling = rule(self.facts(), held.write, held.unprompted)
        if held.write.endpoint in self.refused and ruling != "final":
            return "judge"
        goes_on_saving = held.write.endpoint in self._changed_through and not (self.sending or held.write.is_suspect)
        if ruling == "judge" and goes_on_saving and not held.write.navigates:
            return "record"
        return "none" if ruling == "judge" and held.write.endpoint == self.harmless else ruling

    @property
    def _wrote(self) -> bool:
        return self.sending is not None and self.sending.wrote

    def _must_not_leave(self, write: Outgoing, ruling: Ruling) -> bool:
        """When nobody can be asked."""
        cut_short = time.monotonic() < self._session.guarded_until or write.endpoint in self.refused
        return cut_short or ruling == "final" or (write.is_grave and not self.approved)

    async def attending(
        self, work: Coroutine[Any, Any, T], on_held: Callable[[], Awaitable[None]], lock: asyncio.Lock | None = None
    ) -> T:
        """A held navigation keeps its page from answering, so work that needs the page has `on_held` run beside it."""
        task = asyncio.create_task(work)
        try:
            while True:
                holding = asyncio.create_task(self.holding.wait())
                try:
                    await asyncio.wait([task, holding], return_when=asyncio.FIRST_COMPLETED)
                finally:
                    holding.cancel()
                if task.done() and (task.exception() or not self.held):
                    return task.result()
                async with lock or contextlib.nullcontext():
                    if not (task.done() and task.exception()):
                        await on_held()
        finally:
            if task.cancel():
                await asyncio.wait([task])
            if not task.cancelled():
                task.exception()

    def sort_again(self, can_ask: bool) -> None:
        for held in self.take_held():
            self.sort(held, can_ask)

    def take_held(self) -> list[Held]:
        held, self.held = self.held, []
        self.holding.clear()
        return held

    def let_go(self, held: Held, level: Level | None) -> None:
        if level is None and held.write.endpoint in self._changed_through:
            level = "change"  # The page goes on saving the change that was just told.
        self.wrote_at = time.monotonic()
        self._left.append((self._session.activity.clock(), held.request))
        self._session.activity.notify()
        self.ledger.note(self._entry(held.write, level), held.request)
        held.interceptor.release(held.request, go=True, follower=self)

    def carry(self, held: Held) -> None:
        """Let it go as part of the commit that is being sent."""
        assert self.sending
        released = self.sending.released
        follows = any(each.request.ended for each in released)
        released.append(Released(held.write, held.request, bool(carried_by(self.sending.facts, held.write)), follows))
        held.request.wants_answer = True
        self.refused.discard(held.write.endpoint)
        if self.sending.commit.level == "change":
            self._changed_through.add(held.write.endpoint)
        self._session.note_change(self.site)
        self.let_go(held, self.sending.commit.level or "final")

    def drop(self, held: Held, told: bool) -> None:
        held.interceptor.release(held.request, go=False)
        if told:
            self.ledger.note(self._entry(held.write, None).model_copy(update={"dropped": True}))
            request = self.mask(card.named([held.write], self.action.page))
            self._session.note(f"Not sent, as no approval covered it: {request}")

    def socket_message(self, url: str, text: str) -> None:
        level: Level | None = "none" if self.harmless is not None else None
        if self.sending:
            self.sending.messages += 1
            level = self.sending.commit.level or "final"
        self.wrote_at = time.monotonic()
        self.ledger.note(self._entry(Outgoing("SOCKET", url, body=text), level))

    def _entry(self, write: Outgoing, level: Level | None) -> Write:
        where = Write(method=write.method, host=urlsplit(write.url).netloc, path=clip(self.mask(write.path), 200))
        if self._session.by_hand and not self.in_batch:
            return where.model_copy(update={"by_hand": True})
        facts = self.facts()
        own_site = site_of(write.url) == site_of(facts.action.page) or write.method == "SOCKET"
        unseen = own_site and not self.sending
        # Short values cannot be found in a request, nor any in one that the browser does not show.
        fields = [each for each in facts.unsent if write.carries(each.text) or (unseen and each.is_changed)]
        values = [*(f"{each.label}: {each.shown}" for each in fields[-10:]), *facts.action.files] * (level is None)
        return where.model_copy(
            update={
                "operation": self.mask(write.operation),
                "level": level,
                "after": card.wording(facts.action, self.mask),
                "values": [one_line(self.mask(each), 120) for each in values],
            }
        )


def _outgoing(request: Intercepted) -> Outgoing:
    return Outgoing(request.method, request.url, request.kind == "Document", request.body, request.kind == "Ping")


def _covers(sending: Sending, write: Outgoing, facts: Facts, ruling: Ruling) -> bool:
    """Whether a commit's approval reaches to this write too."""
    as_shown = origin_of(write.url) == origin_of(sending.commit.url)
    if leaves_errand(facts, write) and not as_shown:
        return False
    if sending.by != "errand":
        return as_shown or sending.by == "user"
    # Nobody has seen a card, so the verdict serves only for the request that it was about.
    stated = facts.action.request
    elsewhere = stated is not None and not stated.gets and stated.path != write.path
    expected = not write.is_suspect or (stated is not None and stated.is_suspect and stated.is_grave >= write.is_grave)
    return ruling == "judge" and as_shown and expected and not elsewhere and not sending.released
