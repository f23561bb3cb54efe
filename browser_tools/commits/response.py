"""Which of the requests that followed a commit carried it, and how the site answered them."""

import asyncio
import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from playwright.async_api import Error

from gofer.browser_tools.commits.policy import Outgoing, acts_by_address
from gofer.browser_tools.commits.receipt import NetworkAnswer, refuses
from gofer.browser_tools.tabs.requests import TrackedRequest
from gofer.urls import site_of

_BODY_BYTES = 100_000


class _Doubts(NamedTuple):
    """Why a request may have nothing to do with the commit, the weightiest reason first."""

    routine: bool
    foreign: bool
    gets: bool


def carriers(exchanges: Sequence[TrackedRequest], url: str) -> list[TrackedRequest]:
    """Those that write, else those that read; the site's own before others'."""
    first = [each for each in exchanges if each.request.resource_type != "script" and not each.request.redirected_from]
    doubted = [(each, _doubts(_outgoing(each), url)) for each in first]
    # Tracking by another site is no answer from this one.
    doubted = [(each, doubts) for each, doubts in doubted if not (doubts.foreign and (doubts.routine or doubts.gets))]
    least = min((doubts for _, doubts in doubted), default=None)
    best = [each for each, doubts in doubted if doubts == least]
    return best[:1] if least and least.gets else best


async def answer_to(exchanges: Sequence[TrackedRequest], url: str, values: Sequence[str]) -> NetworkAnswer:
    """For a commit of `values` to `url`. Its status is the worst at the end of any redirects."""
    found, by_request, ends = carriers(exchanges, url), {each.request: each for each in exchanges}, []
    for exchange in found:
        while (onward := exchange.request.redirected_to) in by_request and onward:
            exchange = by_request[onward]
        ends.append(exchange)
    if lost := next((each for each in ends if each.status is None), None):
        trouble = "the connection broke before the site answered" if lost.ended else "the site has not answered yet"
        return NetworkAnswer(None, trouble)
    return NetworkAnswer(
        max((each.status for each in ends if each.status), default=None),
        failed=any(map(refuses, await _bodies(found))),
        doubtful=not any(_is_surely_it(_outgoing(each), url, values) for each in found),
    )


def _outgoing(exchange: TrackedRequest) -> Outgoing:
    request = exchange.request
    body = (request.post_data_buffer or b"")[:_BODY_BYTES].decode(errors="replace")
    return Outgoing(request.method, request.url, request.is_navigation_request(), body)


def _doubts(request: Outgoing, url: str) -> _Doubts:
    by_script = not request.navigates
    return _Doubts(by_script and request.only_reads, by_script and site_of(request.url) != site_of(url), request.gets)


def _is_surely_it(request: Outgoing, url: str, values: Sequence[str]) -> bool:
    doubts = _doubts(request, url)
    if request.navigates or acts_by_address(request.url) or not any(doubts):
        return True
    # Many sites keep their API under another name.
    return not (doubts.routine or doubts.gets) and (request.names_a_change or request.carries(values))


async def _bodies(exchanges: Sequence[TrackedRequest]) -> list[bytes]:
    """What the site answered to a script, where that is small and still to be had."""
    bodies = []
    for response in (each.response for each in exchanges if each.ended and each.request.resource_type != "document"):
        if response and int(response.headers.get("content-length") or 0) < _BODY_BYTES:
            with contextlib.suppress(Error, TimeoutError):
                bodies.append(await asyncio.wait_for(response.body(), 2))
    return bodies
