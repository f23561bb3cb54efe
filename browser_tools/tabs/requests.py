"""The requests of a thread's tabs: which are still under way, and how they were answered."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from playwright.async_api import Page, Request, Response

_KINDS = {"document", "xhr", "fetch", "script"}
_KEPT = 400
# A body that keeps coming for longer than this is a stream.
_BODY_S = 1.0
POLL_S = 8.0
"""A request that is held open for longer is taken for a long poll, even where rows may depend on it."""


@dataclass
class TrackedRequest:
    request: Request
    started: float = field(default_factory=time.monotonic)
    response: Response | None = None
    answered: float | None = None
    ended: bool = False

    @property
    def status(self) -> int | None:
        return self.response.status if self.response else None

    @property
    def open(self) -> bool:
        return not self.ended and (self.answered is None or time.monotonic() - self.answered < _BODY_S)

    @property
    def shape(self) -> str:
        """The same for each round of a poll."""
        return re.sub(r"\d+", "", self.request.url)


class RequestLog:
    def __init__(self, notify: Callable[[], None]) -> None:
        self.endings = 0
        self._notify = notify
        self._tracked: dict[Request, TrackedRequest] = {}
        self._endless: set[str] = set()
        self._polls: set[str] = set()

    def follow(self, page: Page) -> None:
        page.on("request", self._began)
        page.on("response", self._answered)
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._ended)

    def since(self, moment: float) -> list[TrackedRequest]:
        return [tracked for tracked in self._tracked.values() if tracked.started >= moment]

    def pending(self, moment: float) -> list[TrackedRequest]:
        return [each for each in self.since(moment) if each.open and each.shape not in self._endless]

    def slow(self, moment: float) -> list[TrackedRequest]:
        """As `pending`, with those that were given up on too soon to be sure that they are long polls."""
        unanswered = [each for each in self.since(moment) if each.open and each.shape not in self._polls]
        self._polls.update(each.shape for each in unanswered if time.monotonic() - each.started > POLL_S)
        return unanswered

    def give_up(self, moment: float) -> None:
        """What is still pending is taken for a long poll, and its like is not waited for again."""
        self._endless.update(each.shape for each in self.pending(moment) if each.request.resource_type != "document")

    def forget_before(self, moment: float) -> None:
        self._tracked = {each.request: each for each in self.since(moment)}

    def _began(self, request: Request) -> None:
        if request.resource_type in _KINDS:
            self._tracked[request] = TrackedRequest(request)
            if len(self._tracked) > _KEPT:
                del self._tracked[next(iter(self._tracked))]

    def _answered(self, response: Response) -> None:
        if tracked := self._tracked.get(response.request):
            tracked.response, tracked.answered = response, time.monotonic()
            self._notify()

    def _ended(self, request: Request) -> None:
        if tracked := self._tracked.get(request):
            tracked.ended = True
            self.endings += tracked.shape not in self._endless
            self._notify()
