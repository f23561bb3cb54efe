"""Nothing hard to take back leaves without the user's approval, and all that leaves gets a receipt."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from gofer.browser_tools.commits.policy import Outgoing, Stakes, Watch
from gofer.browser_tools.commits.receipt import Submission, Verdict, judge
from gofer.browser_tools.commits.response import answer_to, carriers
from gofer.browser_tools.host import Commit, SiteReply
from gofer.browser_tools.snapshot.notation import Mask
from gofer.browser_tools.snapshot.read import PageContent, Region, read_tab
from gofer.browser_tools.tabs.document import Gone
from gofer.browser_tools.tabs.requests import RequestLog, TrackedRequest
from gofer.browser_tools.tabs.screenshot import screenshot_of
from gofer.browser_tools.tabs.tab import Held, Interrupted
from gofer.errors import GoferError
from gofer.text import clip
from gofer.urls import without_fragment

if TYPE_CHECKING:
    from gofer.browser_tools.steps.context import StepContext

_VALUE_CHARS = 20_000
_REPLY_CHARS = 600
_LISTED = 10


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
class Underway:
    commit: Commit
    sent: Submission
    since: float
    loads: int
    heard: frozenset[str]
    stopped: frozenset[tuple[str, str]] = frozenset()
    """The method and address of requests that Gofer dropped. Their failure is not the site's."""

    def exchanges(self, traffic: RequestLog) -> list[TrackedRequest]:
        return [
            each
            for each in traffic.since(self.since)
            if each.status or not each.ended or (each.request.method, each.request.url) not in self.stopped
        ]


class Commits:
    def __init__(self) -> None:
        self.acted_at = time.monotonic()
        self.underway: Underway | None = None
        self.last_reading: PageContent | None = None
        self._last: tuple[Intent, str] | None = None
        self._picture: bytes | None = None

    async def clear(
        self,
        work: StepContext,
        intent: Intent,
        verb: str,
        again: Callable[[], Awaitable[Intent]] | None,
        deciding: bool = True,
    ) -> bool:
        """Call before an action. True if the user approved it; the page is then walked afresh and `again` asked."""
        if self.underway and intent.stakes == "commit":
            raise GoferError("This step has made one commit and would go on to another; that needs a step of its own.")
        if self.underway:
            return True
        self._last, self._picture, self.acted_at = (intent, verb), None, time.monotonic()
        if intent.objections:
            raise GoferError(
                f"Nothing was sent: the form refuses {work.listed(list(intent.objections), 12, 200)}.", "site"
            )
        if intent.stakes != "commit" and not (work.step.commit and deciding and intent.stakes != "asks"):
            work.tabs.watch = Watch(intent.stakes, intent.typed, intent.editing, intent.url)
            if intent.stakes == "asks":
                self._picture, self.last_reading = await screenshot_of(work.tab), await read_tab(work.tab)
            return False
        commit = intent.commit(verb, work.host.mask)
        await work.host.approve(commit, await screenshot_of(work.tab))
        try:
            before = await read_tab(work.tab)
            now = await again() if again else intent
        except (Gone, Interrupted):
            now = None
        if not now or (now.commit(verb, str), now.unseen) != (intent.commit(verb, str), intent.unseen):
            raise GoferError(
                "Nothing was sent: the page's values changed while the approval waited, so it is void.", "site"
            )
        await self._begin(work, commit, intent, before)
        return True

    async def clear_plain(self, work: StepContext, verb: str) -> None:
        """For an action that is a commit only if its step says so."""
        await self.clear(work, Intent("plain", "", work.tab.page.url), verb, None)

    def amend(self, label: str, value: str) -> None:
        """A field is about to change. If that sends its form, the page can no longer be asked for the value."""
        if self._last:
            intent, verb = self._last
            fields = [(name, value if name == label else old) for name, old in intent.fields]
            fields += [(label, value)] * (label not in dict(fields))
            self._last = (replace(intent, fields=fields, typed=[*intent.typed, value], labels=()), verb)

    def watch_upload(self, work: StepContext, size: int) -> None:
        work.tabs.watch = Watch(trusts=work.tabs.session.fence.is_named, file_size=size)

    def watch_answer(self, work: StepContext, typed: str) -> None:
        """The text given to a prompt() counts as typed into the page."""
        self.amend(work.tab.question.message if work.tab.question else "", typed)
        work.tabs.watch = Watch(typed=[typed])

    async def accept(self, work: StepContext, question: str) -> None:
        """Accepting a confirm(). The page stands still behind it, so its values cannot change."""
        if self.underway:
            return
        intent, verb = self._last or (Intent("plain", "", work.tab.page.url), "")
        cause = f" after {intent.commit(verb, work.host.mask).action}" if intent.name else ""
        commit = intent.commit("", work.host.mask)
        commit = replace(commit, action=f'accept "{clip(work.host.mask(question), 300)}"{cause}')
        await work.host.approve(commit, self._picture)
        if not work.tab.question or work.tab.question.message != question:
            raise GoferError("Nothing was sent: the dialog closed while the approval waited, so it is void.", "site")
        await self._begin(work, commit, intent, self.last_reading)

    async def release(self, work: StepContext) -> list[str]:
        """Ask about requests that were caught leaving. They stay as they are meanwhile, so nothing is read again.

        Only those that the user was shown go. Returns a remark on any others.
        """
        tab, mask = work.tab, work.host.mask
        picture = await screenshot_of(tab)
        shown = _distinct(tab.held)
        requests = [each.request for each in shown]
        intent, verb = self._last or (Intent("plain", "", tab.page.url), "send")
        if not intent.fields:
            intent = replace(intent, fields=[pair for request in requests for pair in request.values])
        url = intent.url if urlsplit(intent.url).netloc == urlsplit(requests[0].url).netloc else requests[0].url
        commit = replace(intent, url=url).commit(verb, mask)
        commit = replace(commit, action=f"{commit.action}, which sends {mask(_named(requests, url))}")
        try:
            await work.host.approve(commit, picture)
            await self._begin(work, commit, intent, self.last_reading, since=self.acted_at)
            for each in shown:
                tab.held.remove(each)
                tab.release(each, go=True)
            stopped = [each.request for each in tab.held]
        finally:
            work.tabs.drop_held()
        assert self.underway
        self.underway = replace(self.underway, stopped=frozenset((each.method, each.url) for each in stopped))
        unseen = [each for each in stopped if each not in requests]
        return [f"not sent, as the approval did not show it: {work.quote(_named(unseen, url), 300)}"] * bool(unseen)

    async def _begin(
        self, work: StepContext, commit: Commit, intent: Intent, before: PageContent | None, since: float | None = None
    ) -> None:
        await work.host.sending(commit)
        self.acted_at = since or time.monotonic()
        work.tabs.watch = None
        sent = Submission(before, intent.labels, [value for _, value in intent.fields])
        self.underway = Underway(commit, sent, self.acted_at, work.tab.loads, frozenset(work.news))

    async def receipt(self, work: StepContext, first_tab: bool) -> Verdict:
        """Judge the commit that is under way, once the page has settled."""
        assert self.underway
        underway, tab = self.underway, work.tab
        exchanges = underway.exchanges(work.tabs.traffic)
        carried = carriers(exchanges, underway.commit.url)
        loads = (each.request for each in carried if each.request.is_navigation_request())
        tab.commit_urls |= {without_fragment(request.url) for request in loads if request.method == "GET"}
        if tab.question:
            # The page stands still, so no body can be had.
            status = max((each.status or 0 for each in carried), default=None)
            asks = Verdict(tab.question.message, "the page first asks a question, which a dialog step answers")
            return await self.close(work, asks, status or None, undone=not status)
        picture, after = await asyncio.gather(screenshot_of(tab), read_tab(tab))
        answer = await answer_to(exchanges, underway.commit.url, underway.sent.values)
        if not first_tab and (status := await (await tab.top()).call("pageStatus")):
            answer = replace(answer, status=status, doubtful=False)
        said = [(zone, text) for text, zone in work.news.items() if text not in underway.heard]
        said += [(int(Region.NOTICE), text) for kind, text in work.tabs.alerts if kind == "alert"]
        reloaded = tab.loads != underway.loads or not first_tab
        return await self.close(work, judge(underway.sent, after, answer, reloaded, said), answer.status, picture)

    async def close(
        self,
        work: StepContext,
        verdict: Verdict,
        status: int | None = None,
        picture: bytes | None = None,
        undone: bool = False,
    ) -> Verdict:
        assert self.underway
        commit, self.underway, self._last = self.underway.commit, None, None
        work.tabs.watch = Watch()
        mask = work.host.mask
        verdict = replace(verdict, text=clip(mask(verdict.text), _REPLY_CHARS))
        picture = picture or await screenshot_of(work.tab)
        reply = SiteReply(mask(work.tab.page.url), status, verdict.text, not verdict.why, verdict.why, picture)
        await work.host.sent(commit, replace(reply, undone=undone or verdict.refused))
        return verdict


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
