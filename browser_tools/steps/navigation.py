"""What each verb does. A verb acts and returns its outcome; waiting for the page afterwards is the batch's job."""

import re
from collections.abc import Awaitable, Callable

from playwright.async_api import Error

from gofer.browser_tools.commits.guard import Intent
from gofer.browser_tools.commits.policy import acts_by_address
from gofer.browser_tools.snapshot.notation import key_of
from gofer.browser_tools.step import Step, Verb
from gofer.browser_tools.steps import download, fill, keyboard, pointer
from gofer.browser_tools.steps.context import StepContext
from gofer.browser_tools.steps.targets import Patience, answers
from gofer.browser_tools.tabs.document import Gone
from gofer.errors import GoferError
from gofer.urls import without_fragment

_WAIT_IDLE_S, _WAIT_BUSY_S = 10, 30
_ACCEPTING, _DISMISSING = ("accept", "ok", "yes", "true", "confirm"), ("dismiss", "cancel", "no", "false")


async def goto(work: StepContext) -> str:
    url, tab, session = _address(work), work.tab, work.tabs.session
    if refusal := await session.fence.refusal(url):
        raise GoferError(refusal)
    if tab.question:
        await _answer(work, accept=False)
    await work.commits.clear(work, Intent("commit" if acts_by_address(url) else "free", url, url), "go to", None)
    work.done = "ok"
    answer = await tab.send(await tab.wire(), "Page.navigate", {"url": url})
    if (problem := answer.get("errorText")) and not answer.get("isDownload") and "HTTP_RESPONSE_CODE" not in problem:
        raise session.failure(url) or GoferError(f"{work.quote(url, 200)} did not load ({problem}).", "site")
    return work.done


def _address(work: StepContext) -> str:
    url = work.needs(work.step.value or work.step.target, "a URL as its value")
    here = work.tab.page.url
    if url.startswith("/") and not url.startswith("//") and here.startswith("http"):
        return "/".join(here.split("/", 3)[:3]) + url
    if re.match(r"[a-z][a-z0-9+.-]*:(?!\d)", url, re.IGNORECASE):
        return url
    local = re.match(r"(localhost|[\d.]+|\[[\d:a-f]+\])(:\d+)?([/?#]|$)", url)
    return f"{'http' if local else 'https'}://{url.lstrip('/')}"


async def back(work: StepContext) -> str:
    tab = work.tab
    history = await tab.send(await tab.wire(), "Page.getNavigationHistory", {})
    earlier = history["entries"][: history["currentIndex"]]
    if not earlier or earlier[-1]["url"] == "about:blank":
        if len(work.tabs.session.pages) == 1:
            raise GoferError("There is no earlier page in this tab.")
        return await _close_tab(work)
    url = without_fragment(earlier[-1]["url"])
    if url in tab.commit_urls and url != without_fragment(tab.page.url):
        raise GoferError("Loading the earlier page was a commit, which going back could repeat; use goto.")
    await work.commits.clear_plain(work, "go back")
    work.done, tab.returning_to = "ok", url
    try:
        await tab.wait(tab.page.go_back(wait_until="commit", timeout=0))
    except Error:
        raise GoferError("The earlier page answered a form and cannot be shown again; use goto.", "site") from None
    finally:
        tab.returning_to = None
    return work.done


async def wait(work: StepContext) -> str:
    text = work.needs(work.step.value or work.step.target, "the text to wait for as its value")
    if seconds := re.fullmatch(r"(\d+(?:\.\d+)?)\s*(ms|s|secs?|seconds?)", text):
        await work.tab.until(lambda: False, min(float(seconds[1]) / (1000 if seconds[2] == "ms" else 1), _WAIT_BUSY_S))
        return "ok"
    patience = Patience(work, _WAIT_IDLE_S, _WAIT_BUSY_S)
    while True:
        try:
            present = any(answer["present"] for _, answer in await answers(work, "hasText", text))
        except Gone:
            work.tab.check()
            present = False
        said = [*work.news, *(message for _, message in work.tabs.alerts)]
        if present or any(key_of(text) and key_of(text) in key_of(each) for each in said):
            return "ok"
        if not await patience.more():
            raise GoferError(f"{work.quote(text)} did not appear.", "site")


def accepts(step: Step) -> bool | None:
    """Whether a dialog step accepts or dismisses. None if it says neither."""
    choice = (step.value or step.target or "").partition(":")[0].strip().lower()
    return True if choice in _ACCEPTING else False if choice in _DISMISSING else None


async def dialog(work: StepContext) -> str:
    typed = (work.step.value or work.step.target or "").partition(":")[2]
    if (accept := accepts(work.step)) is None:
        raise GoferError("dialog takes accept or dismiss; to answer a prompt, accept:TEXT.")
    tab = work.tab
    if not tab.question and work.tabs.alerts:
        return "the alert was accepted already"
    if not await tab.until(lambda: tab.question, 1.5):
        raise GoferError("No confirm or prompt is open. A dialog that the page draws itself has buttons to click.")
    await _answer(work, accept, typed.strip() or (work.step.target if work.step.value else None))
    return "ok"


async def _answer(work: StepContext, accept: bool, typed: str | None = None) -> None:
    question = work.tab.question
    assert question
    if accept and (question.type == "confirm" or work.step.commit):
        await work.commits.accept(work, question.message)
    elif accept:
        work.commits.watch_answer(work, typed or question.default_value)
    work.done, work.tab.question = "ok", None
    try:
        await (question.accept(typed or question.default_value) if accept else question.dismiss())
    except Error:
        raise Gone from None


async def tab(work: StepContext) -> str:
    which, session = (work.step.value or work.step.target or "").strip(), work.tabs.session
    if which.lower() == "close":
        return await _close_tab(work)
    if which.lower() == "new":
        session.switch(None)
    else:
        titles = work.tabs.titles()
        fitting = [page for at, page in enumerate(session.pages, 1) if which == str(at)] or [
            page
            for page, title in zip(session.pages, titles, strict=True)
            if not which.isdigit() and which.casefold() in f"{title} {page.url}".casefold()
        ]
        if len(fitting) != 1:
            listed = ", ".join(f"{at} {work.quote(title, 60)}" for at, title in enumerate(titles, 1))
            raise GoferError(f"tab takes new, close, or the number of one of these: {listed}.")
        session.switch(fitting[0])
    work.tab = await work.tabs.current()
    return "ok"


async def _close_tab(work: StepContext) -> str:
    await work.tab.page.close()
    work.tab = await work.tabs.current()
    return "closed the tab"


async def profile(work: StepContext) -> str:
    await work.tabs.session.use_profile(work.needs(work.step.value or work.step.target, "a name as its value"))
    work.tab = await work.tabs.current()
    return "ok"


VERBS: dict[Verb, Callable[[StepContext], Awaitable[str]]] = {
    "goto": goto, "back": back, "press": keyboard.press, "wait": wait, "dialog": dialog, "tab": tab, "profile": profile,
    "click": pointer.click, "hover": pointer.hover, "drag": pointer.drag, "scroll": pointer.scroll,
    "fill": fill.fill, "upload": download.upload, "download": download.download,
}  # fmt: skip
