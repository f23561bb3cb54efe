"""Gathering what shows how a commit went: the network, the page, the judge's reading, and the page loaded again."""

import asyncio
import base64
import contextlib
import time
from dataclasses import dataclass, replace
from itertools import chain, repeat

from playwright.async_api import Error

from gofer.browser_tools.commits.action import Field
from gofer.browser_tools.commits.effects import lasting_effect, lasting_values
from gofer.browser_tools.commits.own_row import lines_for, row_words
from gofer.browser_tools.commits.receipt import (
    Aftermath,
    Submission,
    Verdict,
    is_quiet,
    rows_are_gone,
    values_shown,
    verdict_on,
    without_reading,
)
from gofer.browser_tools.commits.request import Outgoing
from gofer.browser_tools.commits.response import NetworkAnswer, answer_to, carriers, holds_what_was_put
from gofer.browser_tools.commits.screen import Sending
from gofer.browser_tools.commits.unread import plain_verdict, says_only
from gofer.browser_tools.host import Finding, Host
from gofer.browser_tools.snapshot.notation import key_of
from gofer.browser_tools.snapshot.read import PageContent, Region, read_tab
from gofer.browser_tools.tabs.document import Gone
from gofer.browser_tools.tabs.screenshot import screenshot_of
from gofer.browser_tools.tabs.session import Session
from gofer.browser_tools.tabs.settle import LOADED_MS, settle
from gofer.browser_tools.tabs.tab import Hung, Interrupted, Tab
from gofer.errors import GoferError

_READ_BACK_S = 40
_RECORD_BYTES = 200_000
_REST_S, _WORKER_REST_S = 0.4, 3


@dataclass(frozen=True)
class Seen:
    page: Aftermath
    answer: NetworkAnswer
    picture: bytes | None


async def look(sending: Sending, tab: Tab, since: float, first_tab: bool) -> Seen:
    """Once the page has settled."""
    picture, after = await asyncio.gather(screenshot_of(tab), read_tab(tab))
    activity, answer = tab.activity, answer_to(sending.released)
    reloaded = tab.loads != sending.loads or not first_tab
    if not sending.released:
        loaded = await (await tab.top()).call("pageStatus") if tab.loaded_since("", since) else None
        busy = bool(sending.messages or reloaded or activity.requests.since(since))
        answer = NetworkAnswer(loaded or None, wrote=bool(sending.messages), busy=busy)
    alerts = [(int(Region.NOTICE), text) for kind, text in activity.alerts if kind == "alert"]
    page = Aftermath(sending.submission, after, reloaded, [*activity.announced[sending.announced :], *alerts])
    return Seen(page, answer, picture)


async def _weigh(seen: Seen, sending: Sending, host: Host, quotes: dict[str, str]) -> tuple[Verdict, bool]:
    """The verdict, and whether the judge has read the page.

    `quotes` has the words with which the site confirmed like commits. The judge need not read those again.
    """
    page, answer = seen.page, seen.answer
    finding: Finding | None = None
    if (quote := quotes.get(sending.like)) and _says_again(page, quote):
        finding = Finding("done", quote)
    elif page.said:
        finding = await host.outcome(sending.commit, [host.mask(text) for text in page.said])
    verdict = verdict_on(page, answer, finding)
    if finding and verdict.evidence == "words":
        quotes[sending.like] = verdict.text
    return verdict, finding is not None


def _says_again(page: Aftermath, quote: str) -> bool:
    return list(page.news) == [quote] or (not page.news and page.said[:1] == [quote] and says_only(page, quote))


async def weigh(
    seen: Seen, sending: Sending, session: Session, tab: Tab, host: Host, quotes: dict[str, str]
) -> Verdict:
    """Where the site gave no sign, the change is read back. By then the page may have spoken after all."""
    page, answer = seen.page, seen.answer
    plain = without_reading(page, answer) or plain_verdict(page, answer, sending.commit)
    if plain and not plain.silent:
        return plain

    async def read_back() -> Verdict | None:
        return await _fetch_back(sending, tab) or await _read_back(sending, page.after, session, tab)

    if plain and (shown := await read_back()):
        return shown
    verdict, was_read = await _weigh(seen, sending, host, quotes)
    if not verdict.silent or not is_quiet(page, was_read):
        return verdict
    if not plain and (shown := await read_back()):
        return shown
    if tab.navigating:  # Its next page may be held until this receipt is made.
        return verdict
    with contextlib.suppress(Gone, Interrupted):
        later = replace(seen.page, after=await read_tab(tab))
        if later.news.keys() - seen.page.news.keys():
            return without_reading(later, answer) or (await _weigh(replace(seen, page=later), sending, host, quotes))[0]
    return verdict


async def _fetch_back(sending: Sending, tab: Tab) -> Verdict | None:
    """What was PUT, PATCHed or DELETEd at an address can be asked for there."""
    sent, writes = sending.submission, [each.write for each in carriers(sending.released)]
    deletes = any(each.method == "DELETE" for each in writes)
    # A stored record shows that a change was saved, but not that anything was paid or sent.
    shows = sending.commit.level != "final" or (deletes and sending.commit.harm == "destroys")
    carried = all(any(write.carries(value) for write in writes) for value in sent.values if len(value) > 3)
    askable = all(
        each.method in ("PUT", "PATCH", "DELETE") and not Outgoing("GET", each.url).is_write for each in writes
    )
    if not (writes and shows and carried and askable):
        return None
    with contextlib.suppress(Gone, Hung, Interrupted):
        top = await tab.top()
        for write in writes:
            head = await top.call("fetchFile", write.url, _RECORD_BYTES)
            if write.method == "DELETE":
                same = bool(head) and head["status"] in (404, 410)
            elif same := bool(head) and head["status"] == 200 and head["size"] <= _RECORD_BYTES:
                same = holds_what_was_put(
                    write.body or "", base64.b64decode(await top.call("sendPart", 0, head["size"]))
                )
            if not same:
                return None
        if deletes and not sent.changed:
            return Verdict("", evidence="gone")
        values = "; ".join(f"{each.label}: {each.shown}" for each in sent.changed)
        return Verdict(values or "what was saved", evidence="read_back")
    return None


async def _read_back(sending: Sending, after: PageContent, session: Session, tab: Tab) -> Verdict | None:
    """Load the page in a tab of its own, so that nothing in the user's is lost."""
    sent, url = sending.submission, sending.url
    # A socket's messages cannot be held, so the spare tab gets none. A worker's socket cannot be denied it.
    needs_socket = tab.sockets and (tab.has_workers or not sending.released)
    risky = session.is_spent(url) or Outgoing("GET", url).is_write or needs_socket
    if risky or not url.startswith("http") or not (sent.changed or sent.removes or sent.control):
        return None
    with contextlib.suppress(TimeoutError, Error, Gone, Hung, Interrupted, GoferError):
        place = 0 if tab.navigating else (await _hollow_list(tab))[1]
        async with session.spare_tab(tab) as spare, asyncio.timeout(_READ_BACK_S):
            if tab.sockets:
                await spare.page.route_web_socket("**", lambda _: None)
            await spare.send(await spare.wire(), "Page.navigate", {"url": url})
            last, changed_at = None, time.monotonic()
            # What a worker is still doing cannot be seen, so such a page gets longer to come to rest.
            while time.monotonic() < changed_at + (_WORKER_REST_S if tab.has_workers else _REST_S):
                calm = await settle(spare, 0, LOADED_MS)
                page = await _with_its_row(sent, spare, place)
                if sent.changed and not sent.removes and (verdict := _shown_again(sending, page)):
                    return verdict
                if (now := [line.prose for line in page.lines]) != last or calm.expecting:
                    last, changed_at = now, time.monotonic()
                await asyncio.sleep(_REST_S / 2)
            # A page that is still loading lacks every row.
            if sent.removes and rows_are_gone(sent, await read_tab(spare)):
                return Verdict("", evidence="gone")
            if sending.commit.level == "change" and not sent.removes:
                page = await read_tab(spare)
                return lasting_values(sent, page) if sent.changed else lasting_effect(sent, after, page)
    return None


async def _hollow_list(tab: Tab) -> tuple[str, float]:
    """The key of the page's main list and how far it is scrolled, if it draws only the rows in view."""
    top = await tab.top()
    for listed in (await top.call("listsOnPage"))["lists"][:1]:
        ways = (await top.call("listState", listed["key"]))["ways"]
        if ways and ways["hollow"]:
            return listed["key"], ways["scrolled"]
    return "", 0


async def _with_its_row(sent: Submission, spare: Tab, place: float) -> PageContent:
    """The changed row is likeliest at the `place` where it was. But a list that is loaded anew has lost its filter."""
    page = await read_tab(spare)
    in_rows = [(each, earlier) for each in sent.changed if row_words(each, earlier := sent.without(each))]

    def has_row(page: PageContent) -> bool:
        return all(lines_for(each, earlier, page) for each, earlier in in_rows)

    if has_row(page) and (in_rows or not place):
        return page
    top, (key, _) = await spare.top(), await _hollow_list(spare)
    for stop in chain([place, 0], repeat(None)) if key else ():
        if not await top.call("scrollRows", key, stop, 1) and stop is None:
            break
        if has_row(page := await read_tab(spare)):
            break
    return page


def _shown_again(sending: Sending, page: PageContent) -> Verdict | None:
    sent = sending.submission
    # A form that keeps a draft shows its values whether or not it was sent.
    in_fields = [each for each in sent.changed if sending.commit.level != "final" and _holds(page, each)]
    rest = replace(sent, changed=[each for each in sent.changed if each not in in_fields])
    if not rest.changed:
        return Verdict("; ".join(f"{each.label}: {each.shown}" for each in in_fields), evidence="read_back")
    shown = values_shown(rest, page)
    return Verdict(shown, evidence="read_back") if shown else None


def _holds(page: PageContent, field: Field) -> bool:
    name = field.value if field.kind == "radio" else field.label
    lines = [line for line in page.lines if key_of(field.row) in key_of(line.prose)]
    named = [control for line in lines for control in line.controls if control["name"] == name]
    if field.kind in ("checkbox", "radio"):
        checked = field.value != "no" or field.kind == "radio"
        return len(named) == 1 and ("checked" in named[0].get("states", ())) == checked
    # Of several fields with its name, an empty one proves nothing.
    holding = [each for each in named if "value" in each and each["value"].split() == field.value.split()]
    return bool(holding) and (len(named) == 1 or bool(field.value))
