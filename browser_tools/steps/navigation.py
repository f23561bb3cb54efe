"""The verbs that act on a tab as a whole: `goto`, `back`, `wait`, `tab` and `profile`."""

import re
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Error

from gofer.browser_tools.commits.action import Action
from gofer.browser_tools.commits.sites import destinations
from gofer.browser_tools.snapshot.notation import key_of
from gofer.browser_tools.snapshot.read import read_tab
from gofer.browser_tools.steps import question
from gofer.browser_tools.steps.context import Done, StepContext
from gofer.browser_tools.steps.http_login import with_login
from gofer.browser_tools.steps.targets import Patience, answers
from gofer.browser_tools.tabs.document import Gone
from gofer.browser_tools.tabs.settle import QUICK_MS, settle
from gofer.errors import GoferError
from gofer.urls import with_scheme, without_fragment

_FRONT_PAGES = (("", "", ""), ("/", "", ""))
_WAIT_IDLE_S, _WAIT_BUSY_S = 10, 30


async def goto(context: StepContext) -> Done:
    url, tab, session = _address(context), context.tab, context.session
    if refusal := await session.fence.refusal(url):
        raise GoferError(refusal)
    if url.removesuffix("/") == session.just_opened and tab.page.url.startswith("http") and not tab.question:
        return Done()  # Some applications break if they are loaded again while they start.
    if tab.question:
        await question.answer(context, accept=False)
    composed = url != tab.page.url and not await context.host.was_mailed(url)
    for destination in destinations(url) if composed else ():
        await context.admit(destination, "open", {"Address": url})
    await context.clear(Action("go to", url, url, kind="link"))
    context.progress.act()
    confined = composed and urlsplit(url)[2:] not in _FRONT_PAGES
    answer = await with_login(context, lambda: _navigate(context, url, confined))
    if (problem := answer.get("errorText")) and not answer.get("isDownload") and "HTTP_RESPONSE_CODE" not in problem:
        raise session.failures.of(url) or GoferError(f"{context.quote(url, 200)} did not load ({problem}).", "site")
    return Done()


async def _navigate(context: StepContext, url: str, confined: bool) -> dict[str, Any]:
    """A site may pass a composed address on to another, so one that is `confined` stays on the errand's sites."""
    tab, screen, session, turned_away = context.tab, context.guard.screen, context.session, list[str]()
    action, under_way = screen.action, True

    def may_open(onward: str) -> bool:
        if not confined or screen.errand.exempt or screen.errand.covers(onward):
            return True
        if screen.action is not action or session.by_hand:
            return True
        turned_away.append(onward)
        if not under_way:
            session.note(f"The page tried to go on to {context.quote(onward, 300)}; a goto there asks the user.")
        return False

    tab.may_open = may_open
    answer = await tab.send(await tab.wire(), "Page.navigate", {"url": url})
    while turned_away:
        if refusal := await session.fence.refusal(onward := turned_away.pop()):
            raise GoferError(refusal)
        await context.admit(onward, "open", {"Address": onward})
        answer = await tab.send(await tab.wire(), "Page.navigate", {"url": onward})
    under_way = False
    return answer


def _address(context: StepContext) -> str:
    url = context.needs(context.step.value or context.step.target, "a URL as its value")
    return with_scheme(url, context.tab.page.url)


async def back(context: StepContext) -> Done:
    tab = context.tab
    if tab.navigating:  # A page that a stopped step asked for is not in the history until it has come.
        await settle(tab, context.guard.acted_at, QUICK_MS)
    history = await tab.send(await tab.wire(), "Page.getNavigationHistory", {})
    earlier = history["entries"][: history["currentIndex"]]
    if not earlier or earlier[-1]["url"] == "about:blank":
        if len(context.session.pages) == 1:
            raise GoferError("There is no earlier page in this tab.")
        return await _close_tab(context)
    url = without_fragment(earlier[-1]["url"])
    if url in tab.commit_urls and url != without_fragment(tab.page.url):
        raise GoferError("Loading the earlier page was a commit, which going back could repeat; use goto.")
    await context.clear(Action("go back", tab.page.url))
    context.progress.act()
    tab.returning_to = url
    try:
        await tab.wait(tab.page.go_back(wait_until="commit", timeout=0))
    except Error:
        raise GoferError("The earlier page answered a form and cannot be shown again; use goto.", "site") from None
    finally:
        tab.returning_to = None
    return Done()


async def wait(context: StepContext) -> Done:
    text = context.needs(context.step.value or context.step.target, "the text to wait for as its value")
    if seconds := re.fullmatch(r"(\d+(?:\.\d+)?)\s*(ms|s|secs?|seconds?)", text):
        await context.tab.until(
            lambda: False, min(float(seconds[1]) / (1000 if seconds[2] == "ms" else 1), _WAIT_BUSY_S)
        )
        return Done()
    patience = Patience(context, _WAIT_IDLE_S, _WAIT_BUSY_S, loading=_WAIT_BUSY_S)
    while True:
        try:
            present = any(answer["present"] for _, answer in await answers(context, "hasText", text))
            present = present and not await _is_only_in_a_secret(context, text)
        except Gone:
            context.tab.check()
            present = False
        said = [*context.activity.notices, *(message for _, message in context.activity.alerts)]
        if present or any(key_of(text) and key_of(text) in key_of(context.host.mask(each)) for each in said):
            return Done()
        if not await patience.more():
            raise GoferError(f"{context.quote(text)} did not appear.", "site")


async def _is_only_in_a_secret(context: StepContext, text: str) -> bool:
    """Else a secret that a page shows could be guessed letter by letter."""
    lines = (await read_tab(context.tab)).lines
    shown = " ".join(
        [*(line.prose for line in lines), *(each.get("value", "") for line in lines for each in line.controls)]
    )
    return key_of(text) in key_of(shown) and key_of(text) not in key_of(context.host.mask(shown))


async def tab(context: StepContext) -> Done:
    which, session = (context.step.value or context.step.target or "").strip(), context.session
    if which.lower() == "close":
        return await _close_tab(context)
    if which.lower() == "new":
        session.switch(None)
    else:
        titles = context.session.titles()
        fitting = [page for at, page in enumerate(session.pages, 1) if which == str(at)] or [
            page
            for page, title in zip(session.pages, titles, strict=True)
            if not which.isdigit() and which.casefold() in f"{title} {page.url}".casefold()
        ]
        if len(fitting) != 1:
            listed = ", ".join(f"{at} {context.quote(title, 60)}" for at, title in enumerate(titles, 1))
            raise GoferError(f"tab takes new, close, or the number of one of these: {listed}.")
        session.switch(fitting[0])
    await context.follow_tab()
    return Done()


async def _close_tab(context: StepContext) -> Done:
    await context.tab.page.close()
    await context.follow_tab()
    return Done("closed the tab")


async def profile(context: StepContext) -> Done:
    await context.session.use_profile(context.needs(context.step.value or context.step.target, "a name as its value"))
    await context.follow_tab()
    return Done()
