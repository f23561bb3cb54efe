"""Nothing hard to take back leaves without the user's approval, and all that leaves gets a receipt."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import urlsplit

from gofer.browser_tools.commits.policy import Outgoing, Stakes, Watch
from gofer.browser_tools.commits.receipt import Submission, Verdict, judge
from gofer.browser_tools.commits.response import answer_to, carriers
from gofer.browser_tools.host import Commit, Host, SiteReply
from gofer.browser_tools.snapshot.notation import Mask, quoted
from gofer.browser_tools.snapshot.read import PageContent, Region, read_tab
from gofer.browser_tools.tabs.document import Gone
from gofer.browser_tools.tabs.requests import PausedRequest, RequestLog, TrackedRequest
from gofer.browser_tools.tabs.screenshot import screenshot_of
from gofer.browser_tools.tabs.session import Session
from gofer.browser_tools.tabs.tab import Held, Interrupted, Tab
from gofer.errors import GoferError
from gofer.text import clip
from gofer.urls import without_fragment

_VALUE_CHARS = 20_000
_REPLY_CHARS = 600
_LISTED = 10
_AFTERMATH_S = 1.5


@dataclass(frozen=True)
class Intent:
    """What an action is about to send, as page/intent.js reads it."""

    stakes: Stakes
    name: str
    url: str
    about: str = ""
    fields: Sequence[Sequence[str]] = ()
    files: Sequence[str] = ()
    unseen: str = ""
    """Where the form goes and its hidden values. They are not shown, but may not change either."""
    typed: Sequence[str] = ()
    labels: Sequence[str] = ()
    objections: Sequence[str] = ()
    editing: bool = False
    submits: bool = False

    def commit(self, verb: str, mask: Mask) -> Commit:
        fields: dict[str, str] = {}
        for label, value in self.fields:
            label = first = clip(mask(label), 200) or "(no label)"
            for number in range(2, len(fields) + 2):
                label = f"{first} ({number})" if label in fields else label
            fields[label] = clip(mask(value), _VALUE_CHARS)
        name = f' "{clip(mask(self.name), 120)}"' if self.name else ""
        about = f' in "{clip(mask(self.about), 120)}"' if self.about else ""
        return Commit(mask(self.url), f"{verb}{name}{about}", fields, [mask(name) for name in self.files])


@dataclass(frozen=True)
class Sending:
    """An approved commit is leaving, and has no receipt yet. Nothing is held."""

    commit: Commit
    sent: Submission
    since: float
    loads: int
    heard: frozenset[str]
    stopped: frozenset[tuple[str, str]] = frozenset()
    """The method and address of requests that Gofer dropped. Their failure is not the site's."""

    def exchanges(self, requests: RequestLog) -> list[TrackedRequest]:
        return [
            each
            for each in requests.since(self.since)
            if each.status or not each.ended or (each.request.method, each.request.url) not in self.stopped
        ]


@dataclass(frozen=True)
class Watching:
    """A batch is running. A request that the last action does not explain is held for the user."""


@dataclass(frozen=True)
class Idle:
    """No batch is running, so nobody could ask the user."""


class Guard:
    def __init__(self, session: Session) -> None:
        self.acted_at = time.monotonic()
        self.last_reading: PageContent | None = None
        self._session = session
        self._state: Idle | Watching | Sending = Idle()
        self._watch = Watch()
        self._last: tuple[Intent, str] | None = None
        self._picture: bytes | None = None
        session.screen = self._screen

    @property
    def sending(self) -> Sending | None:
        return self._state if isinstance(self._state, Sending) else None

    def begin_batch(self) -> None:
        self._state = Watching()

    def end_batch(self, cut_short: bool) -> None:
        """After a batch that was cut short, what its last action still tries to send is dropped."""
        self._session.guarded_until = time.monotonic() + _AFTERMATH_S if cut_short and not self.sending else 0.0
        self._state = Idle()
        self._drop_held()

    def _screen(self, paused: PausedRequest) -> Literal["pass", "hold", "drop"]:
        if self.sending and paused.navigates and paused.method == "GET":
            self._session.spend(paused.url)
        if self.sending or not paused.is_new or not self._watch.holds(_outgoing(paused)):
            return "pass"
        if isinstance(self._state, Watching):
            return "hold"
        return "drop" if time.monotonic() < self._session.guarded_until else "pass"

    def _drop_held(self) -> None:
        for tab in self._session.tabs.values():
            while tab.held:
                tab.release(tab.held.pop(), go=False)

    async def clear(
        self,
        tab: Tab,
        host: Host,
        intent: Intent,
        verb: str,
        again: Callable[[], Awaitable[Intent]] | None,
        flagged: bool,
    ) -> bool:
        """Call before an action. True if the user approved it; the page is then walked afresh and `again` asked."""
        if self.sending and intent.stakes == "commit":
            raise GoferError("This step has made one commit and would go on to another; that needs a step of its own.")
        if self.sending:
            return True
        self._last, self._picture, self.acted_at = (intent, verb), None, time.monotonic()
        if intent.stakes != "commit" and not (flagged and intent.stakes != "asks"):
            self._watch = Watch(intent.stakes, intent.typed, intent.editing, intent.url)
            if intent.stakes == "asks":
                self._picture, self.last_reading = await screenshot_of(tab), await read_tab(tab)
            return False
        commit = intent.commit(verb, host.mask)
        await host.approve(commit, await screenshot_of(tab))
        try:
            before = await read_tab(tab)
            now = await again() if again else intent
        except (Gone, Interrupted):
            now = None
        if not now or (now.commit(verb, str), now.unseen) != (intent.commit(verb, str), intent.unseen):
            raise GoferError(
                "Nothing was sent: the page's values changed while the approval waited, so it is void.", "site"
            )
        await self._begin(tab, host, commit, intent, before)
        return True

    def amend(self, label: str, value: str) -> None:
        """A field is about to change. If that sends its form, the page can no longer be asked for the value."""
        if self._last:
            intent, verb = self._last
            fields = [(name, value if name == label else old) for name, old in intent.fields]
            fields += [(label, value)] * (label not in dict(fields))
            self._last = (replace(intent, fields=fields, typed=[*intent.typed, value], labels=()), verb)

    def watch_upload(self, size: int) -> None:
        self._watch = Watch(trusts=self._session.fence.is_named, file_size=size)

    def watch_answer(self, tab: Tab, typed: str) -> None:
        """The text given to a prompt() counts as typed into the page."""
        self.amend(tab.question.message if tab.question else "", typed)
        self._watch = Watch(typed=[typed])

    async def accept(self, tab: Tab, host: Host, question: str) -> None:
        """Accepting a confirm(). The page stands still behind it, so its values cannot change."""
        if self.sending:
            return
        intent, verb = self._last or (Intent("plain", "", tab.page.url), "")
        cause = f" after {intent.commit(verb, host.mask).action}" if intent.name else ""
        commit = intent.commit("", host.mask)
        commit = replace(commit, action=f'accept "{clip(host.mask(question), 300)}"{cause}')
        await host.approve(commit, self._picture)
        if not tab.question or tab.question.message != question:
            raise GoferError("Nothing was sent: the dialog closed while the approval waited, so it is void.", "site")
        await self._begin(tab, host, commit, intent, self.last_reading)

    async def release(self, tab: Tab, host: Host) -> list[str]:
        """Ask about requests that were caught leaving. They stay as they are meanwhile, so nothing is read again.

        Only those that the user was shown go. Returns a remark on any others.
        """
        mask = host.mask
        picture = await screenshot_of(tab)
        shown = _distinct(tab.held)
        requests = [_outgoing(each.request) for each in shown]
        intent, verb = self._last or (Intent("plain", "", tab.page.url), "send")
        if not intent.fields:
            intent = replace(intent, fields=[pair for request in requests for pair in request.values])
        url = intent.url if urlsplit(intent.url).netloc == urlsplit(requests[0].url).netloc else requests[0].url
        commit = replace(intent, url=url).commit(verb, mask)
        commit = replace(commit, action=f"{commit.action}, which sends {mask(_named(requests, url))}")
        try:
            await host.approve(commit, picture)
            await self._begin(tab, host, commit, intent, self.last_reading, since=self.acted_at)
            for each in shown:
                tab.held.remove(each)
                tab.release(each, go=self._screen(each.request) == "pass")
            stopped = [_outgoing(each.request) for each in tab.held]
        finally:
            self._drop_held()
        assert self.sending
        self._state = replace(self.sending, stopped=frozenset((each.method, each.url) for each in stopped))
        unseen = [each for each in stopped if each not in requests]
        return [f"not sent, as the approval did not show it: {quoted(_named(unseen, url), mask, 300)}"] * bool(unseen)

    async def _begin(
        self,
        tab: Tab,
        host: Host,
        commit: Commit,
        intent: Intent,
        before: PageContent | None,
        since: float | None = None,
    ) -> None:
        await host.sending(commit)
        self.acted_at = since or time.monotonic()
        self._watch = Watch()
        sent = Submission(before, intent.labels, [value for _, value in intent.fields])
        self._state = Sending(commit, sent, self.acted_at, tab.loads, frozenset(tab.activity.notices))

    async def receipt(self, tab: Tab, host: Host, first_tab: bool) -> Verdict:
        """Judge the commit that is under way, once the page has settled."""
        assert self.sending
        sending = self.sending
        exchanges = sending.exchanges(tab.activity.requests)
        carried = carriers(exchanges, sending.commit.url)
        loads = (each.request for each in carried if each.request.is_navigation_request())
        tab.commit_urls |= {without_fragment(request.url) for request in loads if request.method == "GET"}
        if tab.question:
            # The page stands still, so no body can be had.
            status = max((each.status or 0 for each in carried), default=None)
            asks = Verdict(tab.question.message, "the page first asks a question, which a dialog step answers")
            return await self.close(tab, host, asks, status or None, undone=not status)
        picture, after = await asyncio.gather(screenshot_of(tab), read_tab(tab))
        answer = await answer_to(exchanges, sending.commit.url, sending.sent.values)
        if not first_tab and (status := await (await tab.top()).call("pageStatus")):
            answer = replace(answer, status=status, doubtful=False)
        said = [(zone, text) for text, zone in tab.activity.notices.items() if text not in sending.heard]
        said += [(int(Region.NOTICE), text) for kind, text in tab.activity.alerts if kind == "alert"]
        reloaded = tab.loads != sending.loads or not first_tab
        return await self.close(tab, host, judge(sending.sent, after, answer, reloaded, said), answer.status, picture)

    async def close(
        self,
        tab: Tab,
        host: Host,
        verdict: Verdict,
        status: int | None = None,
        picture: bytes | None = None,
        undone: bool = False,
    ) -> Verdict:
        assert self.sending
        commit, self._state, self._last = self.sending.commit, Watching(), None
        mask = host.mask
        verdict = replace(verdict, text=clip(mask(verdict.text), _REPLY_CHARS))
        picture = picture or await screenshot_of(tab)
        reply = SiteReply(mask(tab.page.url), status, verdict.text, not verdict.why, verdict.why, picture)
        await host.sent(commit, replace(reply, undone=undone or verdict.refused))
        return verdict


def _outgoing(paused: PausedRequest) -> Outgoing:
    return Outgoing(paused.method, paused.url, paused.navigates, paused.body)


def _distinct(held: Sequence[Held]) -> list[Held]:
    """A request that the page made twice, as at a double click, goes once. Files cannot be compared."""
    requests = [each.request for each in held]
    return [each for at, each in enumerate(held) if each.request.body is None or each.request not in requests[:at]]


def _named(requests: Sequence[Outgoing], url: str) -> str:
    """As the card lists them. A host is named if it is not that of `url`."""
    host, names = urlsplit(url).netloc, []
    for request in requests[:_LISTED]:
        there = urlsplit(request.url)
        names.append(f"{request.method} {there.netloc * (there.netloc != host)}{there.path}")
    return ", ".join(names) + f" and {len(requests) - _LISTED} more" * (len(requests) > _LISTED)
