"""Commands whose answer the caller does not wait for."""

import asyncio
import contextlib
from collections.abc import Awaitable

from playwright.async_api import Error


def start_task(work: Awaitable[object], running: set[asyncio.Task[None]]) -> None:
    """`running` holds the task until it ends, since the event loop does not."""

    async def quietly() -> None:
        with contextlib.suppress(Error):  # Its tab, request or dialog is gone.
            await work

    task = asyncio.create_task(quietly())
    running.add(task)
    task.add_done_callback(running.discard)
