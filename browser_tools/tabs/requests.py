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
    def __init__(self, stir: Callable[[], None]) -> None:
        self.endings = 0
        self._stir = stir
        self._exchanges: dict[Request, TrackedRequest] = {}
        self._endless: set[str] = set()

    def follow(self, page: Page) -> None:
        page.on("request", self._began)
        page.on("response", self._answered)
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._ended)

    def since(self, moment: float) -> list[TrackedRequest]:
        return [exchange for exchange in self._exchanges.values() if exchange.started >= moment]

    def pending(self, moment: float) -> list[TrackedRequest]:
        return [each for each in self.since(moment) if each.open and each.shape not in self._endless]

    def give_up(self, moment: float) -> None:
        """What is still pending is taken for a long poll, and its like is not waited for again."""
        self._endless.update(each.shape for each in self.pending(moment) if each.request.resource_type != "document")

    def forget_before(self, moment: float) -> None:
        self._exchanges = {each.request: each for each in self.since(moment)}

    def _began(self, request: Request) -> None:
        if request.resource_type in _KINDS:
            self._exchanges[request] = TrackedRequest(request)
            if len(self._exchanges) > _KEPT:
                del self._exchanges[next(iter(self._exchanges))]

    def _answered(self, response: Response) -> None:
        if exchange := self._exchanges.get(response.request):
            exchange.response, exchange.answered = response, time.monotonic()
            self._stir()

    def _ended(self, request: Request) -> None:
        if exchange := self._exchanges.get(request):
            exchange.ended = True
            self.endings += exchange.shape not in self._endless
            self._stir()
