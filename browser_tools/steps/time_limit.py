"""The longest that a step may take. Time spent waiting for the user or the judge does not count."""

import asyncio
import contextlib
import inspect
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any, cast

from gofer.browser_tools.host import Host
from gofer.browser_tools.steps.context import StepContext
from gofer.errors import GoferError

STEP_S = 90.0
LONGER_S: dict[str, float] = {"upload": 600, "download": 600}
"""For verbs that may take longer. Any step that sets off a download gets as long as `download`."""

_TICK_S = 0.25


class _WatchedHost:
    """Knows whether a step is waiting for its host, which may be asking the user."""

    def __init__(self, host: Host) -> None:
        self._host, self.waiting = host, 0

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._host, name)

        async def watched(*arguments: Any, **named: Any) -> Any:
            self.waiting += 1
            try:
                return await member(*arguments, **named)
            finally:
                self.waiting -= 1

        return watched if inspect.iscoroutinefunction(member) else member


def _limit(context: StepContext) -> float:
    downloading = context.activity.downloads or context.progress.files
    return max(LONGER_S.get(context.step.do, STEP_S), LONGER_S["download"] if downloading else 0)


@contextlib.asynccontextmanager
async def time_limit(context: StepContext) -> AsyncIterator[StepContext]:
    """Gives the context to work with. Once its time is spent, the work is cancelled as by Stop, and the step fails."""
    loop, host = asyncio.get_running_loop(), _WatchedHost(context.host)
    spent, last = 0.0, loop.time()
    timer: asyncio.TimerHandle

    def tick() -> None:
        nonlocal spent, last, timer
        spent += 0 if host.waiting or context.guard.screen.asking else loop.time() - last
        last = loop.time()
        if spent < _limit(context):
            timer = loop.call_later(_TICK_S, tick)
        else:
            timeout.reschedule(last)

    timer = loop.call_later(_TICK_S, tick)
    try:
        async with asyncio.timeout(None) as timeout:
            yield replace(context, host=cast(Host, host))
    except TimeoutError:
        if not timeout.expired():
            raise
        raise GoferError(
            f"The step was given up after {_limit(context):g} s. Part of it may have been done; check the page.", "site"
        ) from None
    finally:
        timer.cancel()
