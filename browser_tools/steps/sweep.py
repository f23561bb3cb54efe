"""Going through a list that is not all drawn at once: scrolling it, loading more of it, and turning its pages."""

import contextlib
import time
from collections.abc import AsyncGenerator
from typing import Any

from gofer.browser_tools.commits.action import Action
from gofer.browser_tools.commits.policy import rule
from gofer.browser_tools.page.list_replies import Ways
from gofer.browser_tools.page.replies import Target as Control
from gofer.browser_tools.steps.context import StepContext
from gofer.browser_tools.steps.pointer import press_on
from gofer.browser_tools.steps.targets import Patience, Target, answers
from gofer.browser_tools.tabs.document import FrameDocument, Gone
from gofer.browser_tools.tabs.requests import POLL_S
from gofer.browser_tools.tabs.settle import THOROUGH_MS, settle

LIST_S = 60.0
MOST_PAGES = 50

_SCROLLED_MS = 200
_LATE_S = 0.3
_LOADING_S = POLL_S + 2
_LOOK_MS = 150


class Sweep:
    """One pass over a list. At each stop it puts a question to the page script, whose answer has the list's `ways`."""

    def __init__(self, context: StepContext, document: FrameDocument, key: str, seconds: float = LIST_S) -> None:
        self.pages = 1
        self.turned = 0
        """How many pages on from the one where it began."""
        self.cut_short = ""
        """Why it did not come to the list's end."""
        self.pace = 1.0
        """The part of a screenful by which it scrolls."""
        self._context, self._document, self._key = context, document, key
        self._seconds, self._end = seconds, context.activity.clock() + seconds
        self._ways: Ways | None = None
        self._start: float | None = None
        self._moved_at = float("inf")
        self._saw_all_at_once = True

    async def ask(self, question: str, *arguments: object) -> Any:
        """In the frame that has the list. A new page may have it in a new frame, and not yet."""
        patience = Patience(self._context)
        while True:
            with contextlib.suppress(Gone):
                if self._document.alive:
                    found = [(self._document, await self._document.call(question, *arguments, self._key))]
                else:
                    found = await answers(self._context, question, *arguments, self._key)
                for document, answer in found:
                    if answer["ways"]:
                        self._document, self._ways = document, answer["ways"]
                        self._start = answer["ways"]["scrolled"] if self._start is None else self._start
                        return answer
            if not await patience.more():
                self._ways = None
                return None

    async def onward(self, question: str, *arguments: object, paging: bool = True) -> AsyncGenerator[Any]:
        """The answer here, and at each further stop down to the end."""
        while answer := await self.ask(question, *arguments):
            yield answer
            if not await self._move_on(paging):
                self.cut_short = self.cut_short or self._rows_left(paging)
                return
        self.cut_short = self.cut_short or "the list was no longer on the page"

    async def rewind(self, paging: bool = True) -> None:
        await self._look()
        for _ in range(MOST_PAGES):
            back = self._ways and self._ways.get("back")
            if not (paging and back and await self._turn(back, -1)):
                break
        if self._ways and self._ways["scrolls"]:
            await self._scroll(0)

    async def go_back(self) -> None:
        """To where the list stood before, so that a search that found nothing changes nothing."""
        reason, self._end = self.cut_short, self._context.activity.clock() + self._seconds / 3
        await self._look()
        while self.turned and self._ways:
            step = self._ways.get("back") if self.turned > 0 else self._ways.get("next")
            if not step or not await self._turn(step, -1 if self.turned > 0 else 1):
                break
        await self.scroll_back()
        self.cut_short = reason

    async def scroll_back(self) -> None:
        if self._ways and self._ways["scrolls"] and not self.turned:
            await self._scroll(self._start or 0)

    async def _look(self) -> None:
        await self.ask("listState")

    def _has_time(self) -> bool:
        if self._context.activity.clock() > self._end:
            self.cut_short = f"{self._seconds:g} s is the most for one list"
        return self._context.activity.clock() <= self._end

    async def _move_on(self, paging: bool) -> bool:
        assert self._ways
        ways = self._ways
        self._saw_all_at_once &= not (ways["hollow"] or "next" in ways or "back" in ways)
        if ways["loading"] and (await self._loaded(ways) or self.cut_short):
            return not self.cut_short
        if ways["scrolls"] and (not self._has_time() or await self._scroll(None) or await self._grew(ways)):
            return not self.cut_short
        if not (paging and (onward := ways.get("next"))):
            return await self._loaded(ways)
        if self.pages >= MOST_PAGES:
            self.cut_short = f"{MOST_PAGES} pages are the most for one list"
            return False
        if not await self._turn(onward, 0 if ways["grows"] else 1):
            return False
        self.pages += not ways["grows"]
        if self._ways and self._ways["scrolls"] and not ways["grows"]:
            await self._scroll(0)
        return True

    def _rows_left(self, paging: bool) -> str:
        """What the page's own counts say against this being the end."""
        ways = self._ways
        if not ways:
            return "the list was no longer on the page"
        if paging and 0 < ways["page"] < ways["pages"]:
            return f"nothing was found that leads on from page {ways['page']} of {ways['pages']}"
        return f"the page counts {ways['total']}" * (self._saw_all_at_once and ways["total"] > ways["count"] + 1)

    async def _loaded(self, before: Ways) -> bool:
        """Waits while rows may be on their way. True if the list is to be looked at again."""
        context, requests = self._context, self._context.activity.requests
        end, waited = context.activity.clock() + _LOADING_S, False
        latest = time.monotonic() + 1  # A page that polls often may never be without a request.
        while self._ways:
            slow = [each for each in requests.slow(context.guard.acted_at) if each.started < latest]
            if not slow and not self._ways["loading"]:
                break
            asked_for = [each for each in slow if each.started >= self._moved_at]
            if context.activity.clock() > end or any(time.monotonic() - each.started > POLL_S for each in asked_for):
                self.cut_short = "it was still loading" * bool(asked_for or self._ways["loading"])
                return False
            if not self._has_time():
                return False
            await self._document.call("rest", _LOOK_MS)
            await self._look()
            waited = True
        if waited:
            await settle(context.tab, context.guard.acted_at, THOROUGH_MS, self._document)
            await self._look()
        return bool(self._ways and (before["loading"] or self._ways["mark"] != before["mark"]))

    async def _scroll(self, place: float | None) -> bool:
        since, now = self._context.guard.acted_at, time.monotonic()
        moved: bool = await self._document.call("scrollRows", self._key, place, self.pace)
        if moved:
            self._moved_at = now
            await settle(self._context.tab, since, _SCROLLED_MS, self._document)
        return moved

    async def _grew(self, before: Ways) -> bool:
        """An endless list loads more only once it has stood at its end."""
        await settle(self._context.tab, self._context.guard.acted_at, THOROUGH_MS, self._document)
        return await self._differs_from(before, _LATE_S)

    async def _differs_from(self, before: Ways, idle: float) -> bool:
        patience = Patience(self._context, idle)
        while True:
            await self._look()
            if not self._ways or self._ways["mark"] != before["mark"]:
                return bool(self._ways)
            if not await patience.more():
                return False

    async def _turn(self, control: Control, way: int) -> bool:
        """Only by a control that plainly just reads. Whatever it does send still passes the guard."""
        context, before, target = self._context, self._ways, Target(self._document, **control)
        assert before
        action = Action.of("click", await target.call("intentOfControl"))
        if action.asks or rule(context.guard.screen.facts(action)) not in ("none", "record"):
            self.cut_short = f"{context.quote(target.name)} may do more than read, so it needs a click step of its own"
        elif before["entries"]:
            self.cut_short = "turning the page would lose what has been entered on it"
        elif self._has_time():
            self._moved_at = time.monotonic()
            with contextlib.suppress(Gone):
                await press_on(context, target, deciding=False)
            await settle(context.tab, context.guard.acted_at, THOROUGH_MS, self._document)
            if context.guard.sending:
                self.cut_short = f"{context.quote(target.name)} sent something"
            elif await self._differs_from(before, 1.0) or await self._loaded({**before, "loading": False}):
                now = self._ways["page"] if self._ways else 0
                self.turned += now - before["page"] if now and before["page"] else way
                return True
            elif not self._ways:
                self.cut_short = f"{context.quote(target.name)} led to a page without the list"
            elif way and (before["page"] < before["pages"] if way > 0 else before["page"] > 1):
                self.cut_short = f"{context.quote(target.name)} showed no other rows"
        return False
